"""When neighbouring numbers belong together, as in `5 to 7 million` or `between 4 and 6`."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

import regex

from numfill.quantities.quantity import Quantity
from numfill.quantities.typography import Text

_LINK = regex.compile(r"[\s-]?(?P<word>to|and|or|[-–])[\s-]?\p{Sc}?\s?")
_LONGEST_LINK = 8
_BEFORE_A_PLURAL = regex.compile(r" (?:people|\p{L}{2,}[^\Wsu]s)\b")
_FACTORS = {"hundred": 100, "dozen": 12}
_IN_A_LIST = regex.compile(r",? and |, ")
_RESPECTIVELY = regex.compile(r"(?:,? [\p{L}-]+){0,4},? respectively\b")
_RATIO_LINK = regex.compile(r"[ -](?:in|out[ -]of|of)[ -](?:every |the )?")


def with_what_they_share(text: Text, numbers: Sequence[Quantity]) -> list[Quantity]:
    """Neighbours share what is written once: `5-7%`, `$3, $4 and $5 million respectively`."""
    shared = list(numbers)
    is_in_a_list = False
    for index in reversed(range(1, len(shared))):
        first, second = shared[index - 1 : index + 1]
        if first.value is None or second.value is None:
            is_in_a_list = False
            continue
        between = first.span_with_unit[1], second.span_with_unit[0]
        is_in_a_list = bool(
            (is_in_a_list or _RESPECTIVELY.match(text.lower, second.span_with_unit[1]))
            and _IN_A_LIST.fullmatch(text.lower, *between)
            and first.unit in ("", second.unit)
            and not (first.is_year or first.is_name)
        )
        if is_in_a_list:
            is_bare = first.scale == 1 and first.value < 1000
            scale = second.scale if is_bare else first.scale
            shared[index - 1] = replace(first, scale=scale, unit=second.unit)
        elif _measure_one_thing(text, first, second):
            shared[index - 1 : index + 1] = _as_two_ends(text, first, second)
        elif is_a_ratio(text, first, second):  # `8 out of 10` is neither 8% nor $10.
            shared[index - 1 : index + 1] = (replace(each, noun="of") for each in (first, second))
    return shared


def _as_two_ends(text: Text, low: Quantity, high: Quantity) -> tuple[Quantity, Quantity]:
    low_value, high_value, scale = low.value or Fraction(0), high.value or Fraction(0), low.scale
    # `from 5 to 3 million` starts at 5 million, but `from 900 to 1.2 million` not at 900 million.
    if low.scale == 1 and low_value < 10 * high_value:
        scale = high.scale * _factor_inside(high, low_value)
    unit = low.unit or high.unit
    low, high = replace(low, scale=scale, unit=unit), replace(high, unit=high.unit or unit)
    if (low.amount or 0) < (high.amount or 0) and _is_range(text, low, high):
        return replace(low, end_of_range="low"), replace(high, end_of_range="high")
    return low, high


def joined_ranges(original: str, quantities: Sequence[Quantity]) -> list[Quantity]:
    """Make one quantity of the two ends of each range."""
    text = Text.of(original)
    joined: list[Quantity] = []
    for high in quantities:
        if joined and _are_plain_ends(low := joined[-1], high) and _is_range(text, low, high):
            span = low.span_with_bounds[0], high.span_with_bounds[1]
            joined[-1] = replace(low, end=high.end, high=high.amount, span_with_bounds=span)
        else:
            joined.append(high)
    return joined


def _are_plain_ends(low: Quantity, high: Quantity) -> bool:
    is_rising = low.amount is not None and low.amount < (high.amount or 0)
    return is_rising and low.unit == high.unit and not (low.bounds or high.bounds or low.high)


def is_a_ratio(text: Text, part: Quantity, whole: Quantity) -> bool:
    """`1 in 5`, or `300 of the 1,200`."""
    is_plain = not (part.unit or whole.unit or whole.is_year or part.is_proportion)
    is_linked = is_plain and _RATIO_LINK.fullmatch(text.lower, part.end, whole.start)
    return bool(is_linked) and 0 < (part.amount or 0) < (whole.amount or 0)


def _measure_one_thing(text: Text, low: Quantity, high: Quantity) -> bool:
    if low.is_name or low.form == "implied" or not _are_linked(text, low, high):
        return False
    if low.is_money:  # In `gave $5 to 7 million people`, the second number is not money.
        has_to = "to" in text.lower[low.end : high.start]
        counts_things = has_to and _BEFORE_A_PLURAL.match(text.lower, high.end)
        return high.is_money or not (high.unit or counts_things)
    # Each of these joins two different things: `from 1990 to 2,500 miles`, `rose 5 to $7 million`.
    has_leading_currency = high.is_money and high.span_with_unit[0] < high.start
    is_a_year = low.is_year and low.amount != round(low.amount or 0, -2)
    return low.unit in ("", high.unit) and not is_a_year and not has_leading_currency


def _factor_inside(high: Quantity, low_value: Fraction) -> int:
    """The 100 that `two` takes from `three hundred`. It is part of that number's value."""
    factor = _FACTORS.get(high.text.lower().rpartition(" ")[2], 1)
    return factor if low_value * factor < (high.value or 0) else 1


def _are_linked(text: Text, low: Quantity, high: Quantity) -> bool:
    """Whether they measure one thing, and so may share a scale, a currency or a unit.

    `5 and 7` are two things, unless they follow `between`. In `up by 5 to 7 million`, the 5 is the
    size of a change, and the 7 million its result.
    """
    link, words_before = _link(text, low, high)
    if link == "and":
        return "between" in words_before
    return bool(link) and not (link == "to" and words_before[:1] == ["by"])


def _is_range(text: Text, low: Quantity, high: Quantity) -> bool:
    """Whether the two numbers stand for every value from the first to the second.

    `from 5 to 7` is a change and `5 or 7` a choice.
    """
    link, words_before = _link(text, low, high)
    if link == "and":
        return "between" in words_before
    return link not in ("", "or") and "from" not in words_before


def _link(text: Text, low: Quantity, high: Quantity) -> tuple[str, list[str]]:
    """The word or dash that joins them, if any, and the two words before the first number."""
    (low_start, low_end), high_start = low.span_with_unit, high.span_with_unit[0]
    is_near = 0 <= high_start - low_end <= _LONGEST_LINK
    link = _LINK.fullmatch(text.lower, low_end, high_start) if is_near else None
    return (link["word"], text.words_before(low_start)[:2]) if link else ("", [])
