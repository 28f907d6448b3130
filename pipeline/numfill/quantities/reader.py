"""Find each quantity in English text, however a newsroom writes it.

A rule reads the bare number. `long_numbers.py` adds its scale and any further parts, and the other
files of this package read the sign, currency, unit and bounds around it.
"""

from dataclasses import replace

import regex

from numfill.quantities import digit_rules, times, word_rules
from numfill.quantities.bounds import bounds_after, bounds_before, with_meant_bound
from numfill.quantities.long_numbers import mixed_measure, with_all_parts
from numfill.quantities.measures import (
    Found,
    currency_after,
    currency_before,
    unit_after,
    with_what_it_counts,
)
from numfill.quantities.names import is_name, name_around, roman_numeral
from numfill.quantities.number_words import WORD_OF_SCALE
from numfill.quantities.quantity import Quantity
from numfill.quantities.ranges import with_what_they_share
from numfill.quantities.scales import other_reading_of_letter, scale_word_after
from numfill.quantities.signs import is_a_fall, is_below_zero, sign_before
from numfill.quantities.typography import Text
from numfill.quantities.units import plural_of

# Where a number may start. `WWII` has one at its third letter.
_START = regex.compile(
    rf"(?P<digits>[0-9]+|(?<![\w.])\.[0-9]+|[{digit_rules.FRACTION_SIGNS}])|\bww(?=i+\b)|\p{{L}}+"
)
_FIRST_WORDS = word_rules.FIRST_WORDS | times.FIRST_WORDS
_WORD_RULES = (*times.RULES, *word_rules.RULES)
_ROMAN_LETTERS = "IVXLCDM"
_DASH_AFTER = regex.compile(r"[-–]|[ -]to[ -]")
_END_OF_CHANGE = regex.compile(r"(?<=\b(?P<word>from|to) )")
_TAIL = regex.compile(r"[ -]olds?\b| below zero|(?<=0)'?s\b")


def quantities_in(original: str) -> list[Quantity]:
    """Every quantity, in order and without overlap."""
    text = Text.of(original)
    found: list[Quantity] = []
    for match in _START.finditer(text.lower):
        last = found[-1] if found else None
        if last and match.start() < last.span_with_unit[1]:
            continue
        if number := _bare_number(text, match):
            number = _in_context(text, number, last)
            if last and (whole := mixed_measure(text, last, number)):
                found[-1] = whole
            else:
                found.append(number)
    return [described(text, number) for number in with_what_they_share(text, found)]


def _bare_number(text: Text, match: regex.Match[str]) -> Quantity | None:
    start = match.start()
    if match["digits"] or match[0] in _FIRST_WORDS:
        rules = digit_rules.RULES if match["digits"] else _WORD_RULES
        return next(filter(None, (rule(text, start) for rule in rules)), None)
    is_roman = not text.plain[start : match.end()].strip(_ROMAN_LETTERS)
    return roman_numeral(text, start) if is_roman else None


def _in_context(text: Text, number: Quantity, last: Quantity | None) -> Quantity:
    earliest = last.end if last else 0
    # A minus sign may stand on either side of a currency sign: `-$5` or `$-5`.
    sign = sign_before(text, earliest, number.start) if _may_be_negative(number) else None
    start = number.start if sign is None else sign
    currency = currency_before(text, last.span_with_unit[1] if last else 0, start)
    outer_sign = sign_before(text, earliest, currency.edge) if currency else None

    # A name has no scale: `H-1B` is not a billion.
    if not currency and is_name(text, number) and not _is_measured(text, number):
        named = replace(number, is_name=True, span_with_unit=(number.start, number.end))
        return _with_bounds(text, named, earliest)

    # The 7 of `$5-7m` is money too, which makes its `m` a million.
    dash = _DASH_AFTER.fullmatch(text.lower, earliest, start)
    number = with_all_parts(text, number, bool(currency or (last and dash and last.is_money)))
    is_negative = sign is not None or outer_sign is not None or is_below_zero(text, number.end)
    if is_negative and number.value and _may_be_negative(number):
        number = _negated(text, number, start)

    if currency:
        start = currency.edge if outer_sign is None else outer_sign
    return _with_bounds(text, _with_unit(text, number, currency, start), earliest)


def _is_measured(text: Text, number: Quantity) -> bool:
    """A scale word or a unit shows that the number in `a then-5 million` is no name."""
    unit = unit_after(text, number.end)
    # One letter is as likely to end a name: `F-35C`, `737-8X`.
    has_unit = unit is not None and unit.name != "metre" and not _is_one_letter(text, number, unit)
    return number.form == "digits" and (has_unit or scale_word_after(text, number.end).factor > 1)


def _is_one_letter(text: Text, number: Quantity, unit: Found) -> bool:
    return unit.edge == number.end + 1 and text.lower[number.end].isalpha()


def _may_be_negative(number: Quantity) -> bool:
    return number.value is not None and number.form in ("digits", "words", "fraction")


def _negated(text: Text, number: Quantity, start: int) -> Quantity:
    return replace(
        number,
        start=start,
        text=text.original[start : number.start] + number.text,
        value=number.value and -number.value,
        digits=number.digits and f"-{number.digits}",
    )


def _with_unit(text: Text, number: Quantity, currency: Found | None, lead: int) -> Quantity:
    """`lead` is where its sign or leading currency starts."""
    if currency:
        return replace(number, unit=currency.name, span_with_unit=(lead, number.end))
    # A rank has no unit: `his first year` is not one year.
    if not number.unit and number.value is not None and number.form not in ("ordinal", "roman"):
        unit = currency_after(text, number.end, number.scale) or unit_after(text, number.end)
        if unit:
            return replace(number, unit=unit.name, span_with_unit=(lead, unit.edge))
    return replace(number, span_with_unit=(lead, number.end))


def _with_bounds(text: Text, number: Quantity, earliest: int) -> Quantity:
    start, bounds = bounds_before(text, earliest, number.span_with_unit[0], number.is_year)
    end = number.span_with_unit[1]
    # A bound may stand between the currency and the number: `Rs more than 500`.
    if bounds and not number.unit and (currency := currency_before(text, earliest, start)):
        start, outer = bounds_before(text, earliest, currency.edge, is_year=False)
        number, bounds = replace(number, unit=currency.name), outer + bounds
    if not bounds:
        after_plus, bounds = bounds_after(text, number.end)
        end = max(end, after_plus)
    return replace(number, bounds=tuple(bounds), span_with_bounds=(start, end))


def described(text: Text, number: Quantity) -> Quantity:
    """Add what the wider phrase says of a number whose own words are settled."""
    if timed := times.with_time_of_day(text, number):
        (number, end), start = timed, number.start
        number = replace(number, span_with_bounds=(number.span_with_bounds[0], end))
    else:
        number, start, end = with_what_it_counts(text, number)
    number, start = with_meant_bound(text, number, start, end)
    end = max(end, number.span_with_bounds[1])
    if tail := _TAIL.match(text.lower, end):
        end = tail.end()
    label, name_start = name_around(text, number) if number.is_name else ("", start)
    change = _END_OF_CHANGE.match(text.lower, start) if number.unit or number.month else None
    number = replace(
        number,
        label=label,
        end_of_change=change["word"] if change else "",
        phrase=_phrase(text, number, min(start, name_start), end),
        phrase_start=start,
    )

    alternatives = []
    if other := other_reading_of_letter(text, number):
        alternatives.append(other)
    if number.value and number.value > 0 and is_a_fall(text, start, end):
        alternatives.append(
            replace(number, value=-number.value, digits=None, bound=None, bounds=())
        )
    if alternatives:
        number = replace(number, alternatives=tuple(alternatives))
    return times.with_full_years(text, number)


def _phrase(text: Text, number: Quantity, start: int, end: int) -> str:
    """The `5` of `5 to 7 million miles` gets its scale and unit."""
    phrase = " ".join(text.original[start:end].split())
    if end == number.start + len(number.text) and number.form in ("digits", "words"):
        phrase += f" {WORD_OF_SCALE.get(number.scale, '')}".rstrip()
        if number.unit and not number.is_money:
            phrase += "%" if number.unit == "percent" else f" {plural_of(number.unit)}"
    return phrase
