"""Find each quantity in English text, however a newsroom writes it.

A rule reads the bare number. `long_numbers.py` adds its scale and any further parts, and the other
files of this package read the sign, currency, unit and bounds around it.
"""

from dataclasses import replace

import regex

from numfill.text.quantities import digit_rules, word_rules
from numfill.text.quantities.bounds import bounds_after, bounds_before
from numfill.text.quantities.long_numbers import with_all_parts
from numfill.text.quantities.names import is_name, roman_numeral
from numfill.text.quantities.quantity import Quantity
from numfill.text.quantities.ranges import with_what_they_share
from numfill.text.quantities.scales import MeaningOfM, scale_word_after
from numfill.text.quantities.signs import is_below_zero, sign_before
from numfill.text.quantities.typography import Text
from numfill.text.quantities.units import Found, currency_after, currency_before, unit_after

# Where a number may start. `WWII` has one at its third letter.
_START = regex.compile(
    rf"(?P<digits>[0-9]+|(?<![\w.])\.[0-9]+|[{digit_rules.FRACTION_SIGNS}])|\bww(?=i+\b)|\p{{L}}+"
)
_ROMAN_LETTERS = "IVXLCDM"
_DASH_AFTER = regex.compile(r"[-–]|[ -]to[ -]")


def quantities_in(original: str, bare_m: MeaningOfM = "million") -> list[Quantity]:
    """Every quantity, in order and without overlap.

    `bare_m` is what the `m` of `30m` means, where the words around it do not tell.
    """
    text = Text.of(original)
    found: list[Quantity] = []
    for match in _START.finditer(text.lower):
        last = found[-1] if found else None
        if last and match.start() < last.span_with_unit[1]:
            continue
        if number := _bare_number(text, match):
            found.append(_in_context(text, number, last, bare_m))
            if last:
                found[-2:] = with_what_they_share(text, last, found[-1])
    return found


def _bare_number(text: Text, match: regex.Match[str]) -> Quantity | None:
    start = match.start()
    if match["digits"] or match[0] in word_rules.FIRST_WORDS:
        rules = digit_rules.RULES if match["digits"] else word_rules.RULES
        return next(filter(None, (rule(text, start) for rule in rules)), None)
    is_roman = not text.plain[start : match.end()].strip(_ROMAN_LETTERS)
    return roman_numeral(text, start) if is_roman else None


def _in_context(
    text: Text, number: Quantity, last: Quantity | None, bare_m: MeaningOfM
) -> Quantity:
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
    is_money = bool(currency or (last and last.currency and dash))
    number = with_all_parts(text, number, is_money, bare_m)
    is_negative = sign is not None or outer_sign is not None or is_below_zero(text, number.end)
    if is_negative and number.value and _may_be_negative(number):
        number = _negated(text, number, start)

    if currency:
        start = currency.edge if outer_sign is None else outer_sign
    return _with_bounds(text, _with_unit(text, number, currency, start), earliest)


def _is_measured(text: Text, number: Quantity) -> bool:
    """A scale word or a unit shows that the number in `a then-5 million` is no name."""
    unit = unit_after(text, number.end)
    has_unit = unit is not None and unit.name != "metre"
    return number.form == "digits" and (has_unit or scale_word_after(text, number.end).factor > 1)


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
        return replace(number, currency=currency.name, span_with_unit=(lead, number.end))
    # A rank has no unit: `his first year` is not one year.
    if not number.unit and number.value is not None and number.form not in ("ordinal", "roman"):
        if currency := currency_after(text, number.end, number.scale):
            return replace(number, currency=currency.name, span_with_unit=(lead, currency.edge))
        if unit := unit_after(text, number.end):
            return replace(number, unit=unit.name, span_with_unit=(lead, unit.edge))
    return replace(number, span_with_unit=(lead, number.end))


def _with_bounds(text: Text, number: Quantity, earliest: int) -> Quantity:
    start, bounds = bounds_before(text, earliest, number.span_with_unit[0], number.is_year)
    end = number.end
    # A bound may stand between the currency and the number: `Rs more than 500`.
    if bounds and not number.currency and (currency := currency_before(text, earliest, start)):
        start, outer = bounds_before(text, earliest, currency.edge, is_year=False)
        number, bounds = replace(number, currency=currency.name), outer + bounds
    if not bounds:
        end, bounds = bounds_after(text, end)
    return replace(number, bounds=tuple(bounds), span_with_bounds=(start, end))
