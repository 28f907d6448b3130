"""Find each quantity in English text, however a newsroom writes it.

A rule reads the bare number. `long_numbers.py` adds its scale and any further parts, and the other
files of this package read the sign, currency, unit and bounds around it.
"""

from dataclasses import replace
from fractions import Fraction

import regex

from numfill.text.quantities import digit_rules, word_rules
from numfill.text.quantities.bounds import bounds_after, bounds_before
from numfill.text.quantities.long_numbers import with_all_parts
from numfill.text.quantities.names import is_name, roman_numeral
from numfill.text.quantities.quantity import Quantity
from numfill.text.quantities.ranges import are_linked, is_range
from numfill.text.quantities.scales import MeaningOfM, scale_word_after
from numfill.text.quantities.signs import is_below_zero, sign_before
from numfill.text.quantities.typography import Text
from numfill.text.quantities.units import Found, currency_after, currency_before, unit_after

# Where a number may start. `WWII` has one at its third letter.
_START = regex.compile(
    rf"(?P<digits>[0-9]+|(?<![\w.])\.[0-9]+|[{digit_rules.FRACTION_SIGNS}])|\bww(?=i+\b)|\p{{L}}+"
)
_ROMAN_LETTERS = "IVXLCDM"
_YEAR = regex.compile(r"(?:19|20)[0-9]{2}")
_DASH_AFTER = regex.compile(r"[-–]|[ -]to[ -]")
_BEFORE_A_PLURAL = regex.compile(r" (?:people|\p{L}{2,}[^\Wsu]s)\b")
_FACTORS = {"hundred": 100, "dozen": 12}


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
                found[-2:] = _sharing(text, last, found[-1])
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
    number = with_all_parts(
        text, number, bool(currency or (last and last.currency and dash)), bare_m
    )
    is_negative = sign is not None or outer_sign is not None or is_below_zero(text, number.end)
    if is_negative and number.value and _may_be_negative(number):
        number = _negated(text, number, start)

    lead = next(
        edge for edge in (outer_sign, currency and currency.edge, start) if edge is not None
    )
    return _with_bounds(text, _with_unit(text, number, currency, lead), earliest)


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
    start, bounds = bounds_before(text, earliest, number.span_with_unit[0], _is_year(number))
    end = number.end
    # A bound may stand between the currency and the number: `Rs more than 500`.
    if bounds and not number.currency and (currency := currency_before(text, earliest, start)):
        start, outer = bounds_before(text, earliest, currency.edge, is_year=False)
        number, bounds = replace(number, currency=currency.name), outer + bounds
    if not bounds:
        end, bounds = bounds_after(text, end)
    return replace(number, bounds=tuple(bounds), span_with_bounds=(start, end))


def _is_year(number: Quantity) -> bool:
    return _YEAR.fullmatch(number.text) is not None


def _sharing(text: Text, low: Quantity, high: Quantity) -> tuple[Quantity, Quantity]:
    """The two ends of a range share what is written once: `$5 to 7 million`, `5-7%`."""
    if low.value is None or high.value is None or not _measure_one_thing(text, low, high):
        return low, high
    currency = low.currency or high.currency
    scale = low.scale
    # `from 900 to 1.2 million` does not start at 900 million.
    if low.scale == 1 and low.value < high.value:
        scale = high.scale * _factor_inside(high, low.value)
    low = replace(low, scale=scale, unit=high.unit, currency=currency)
    high = replace(high, currency=currency)
    if (low.amount or 0) < (high.amount or 0) and is_range(text.lower, *_edges(low, high)):
        return replace(low, end_of_range="low"), replace(high, end_of_range="high")
    return low, high


def _measure_one_thing(text: Text, low: Quantity, high: Quantity) -> bool:
    if low.is_name or low.form == "implied" or not are_linked(text.lower, *_edges(low, high)):
        return False
    if low.currency:  # In `gave $5 to 7 million people`, the second number is not money.
        has_to = "to" in text.lower[low.end : high.start]
        counts_things = has_to and _BEFORE_A_PLURAL.match(text.lower, high.end)
        return bool(high.currency) or not (high.unit or counts_things)
    # Each of these joins two different things: `from 1990 to 2,500 miles`, `rose 5 to $7 million`.
    has_leading_currency = high.currency and high.span_with_unit[0] < high.start
    return low.unit in ("", high.unit) and not _is_year(low) and not has_leading_currency


def _edges(low: Quantity, high: Quantity) -> tuple[int, int, int]:
    return *low.span_with_unit, high.span_with_unit[0]


def _factor_inside(high: Quantity, low_value: Fraction) -> int:
    """The 100 that `two` takes from `three hundred`. It is part of that number's value."""
    factor = _FACTORS.get(high.text.lower().rpartition(" ")[2], 1)
    return factor if low_value * factor < (high.value or 0) else 1
