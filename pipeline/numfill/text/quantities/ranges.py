"""When two neighbouring numbers belong together, as in `5 to 7 million` or `between 4 and 6`."""

from dataclasses import replace
from fractions import Fraction

import regex

from numfill.text.lexicon import words_in
from numfill.text.quantities.quantity import Quantity
from numfill.text.quantities.typography import Text, plain_typography

_LINK = regex.compile(r"[\s-]?(?P<word>to|and|or|[-–])[\s-]?\p{Sc}?\s?", regex.IGNORECASE)
_LONGEST_LINK = 8
# How many characters before the first number to search for `between` or `from`.
_LEAD_IN = 40
_BEFORE_A_PLURAL = regex.compile(r" (?:people|\p{L}{2,}[^\Wsu]s)\b")
_FACTORS = {"hundred": 100, "dozen": 12}


def with_what_they_share(text: Text, low: Quantity, high: Quantity) -> tuple[Quantity, Quantity]:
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
    if low.is_name or low.form == "implied" or not _are_linked(text.lower, *_edges(low, high)):
        return False
    if low.currency:  # In `gave $5 to 7 million people`, the second number is not money.
        has_to = "to" in text.lower[low.end : high.start]
        counts_things = has_to and _BEFORE_A_PLURAL.match(text.lower, high.end)
        return bool(high.currency) or not (high.unit or counts_things)
    # Each of these joins two different things: `from 1990 to 2,500 miles`, `rose 5 to $7 million`.
    has_leading_currency = high.currency and high.span_with_unit[0] < high.start
    return low.unit in ("", high.unit) and not low.is_year and not has_leading_currency


def _edges(low: Quantity, high: Quantity) -> tuple[int, int, int]:
    return *low.span_with_unit, high.span_with_unit[0]


def _factor_inside(high: Quantity, low_value: Fraction) -> int:
    """The 100 that `two` takes from `three hundred`. It is part of that number's value."""
    factor = _FACTORS.get(high.text.lower().rpartition(" ")[2], 1)
    return factor if low_value * factor < (high.value or 0) else 1


def _are_linked(text: str, low_start: int, low_end: int, high_start: int) -> bool:
    """Whether they measure one thing, and so may share a scale, a currency or a unit.

    `5 and 7` are two things, unless they follow `between`. In `up by 5 to 7 million`, the 5 is the
    size of a change, and the 7 million its result.
    """
    link, words_before = _link(text, low_start, low_end, high_start)
    if link == "and":
        return "between" in words_before
    return bool(link) and not (link == "to" and words_before[-1:] == ["by"])


def is_range(text: str, low_start: int, low_end: int, high_start: int) -> bool:
    """Whether the two numbers stand for every value from the first to the second.

    `from 5 to 7` is a change and `5 or 7` a choice.
    """
    link, words_before = _link(text, low_start, low_end, high_start)
    if link == "and":
        return "between" in words_before
    return link not in ("", "or") and "from" not in words_before


def _link(text: str, low_start: int, low_end: int, high_start: int) -> tuple[str, list[str]]:
    """The word or dash that joins them, if any, and the two words before the first number."""
    if high_start - low_end > _LONGEST_LINK:
        return "", []
    link = _LINK.fullmatch(plain_typography(text[low_end:high_start]))
    if link is None:
        return "", []
    lead_in = text[max(0, low_start - _LEAD_IN) : low_start]
    return link["word"].lower(), words_in(lead_in.lower())[-2:]
