"""Rules that combine two mentions: sums, differences, ratios and products."""

from collections.abc import Iterator
from itertools import islice

from numfill.grounding.derivations import Proposal, call
from numfill.grounding.mentions import Blank, Mention
from numfill.grounding.rules.proposal import (
    HOURS_PER_UNIT,
    MAX_PAIRS,
    as_written,
    at_scale,
    suits_scale,
)

# Numbers that a headline combines stand close together in the article.
_MAX_TOKENS_APART = 45
# A product is a few of something, stated in one phrase: `three fines of $200`.
_MAX_MULTIPLIER = 12
_MAX_TOKENS_APART_IN_PRODUCT = 9
_MEASURES = ("money", "percent", "length", "weight", *HOURS_PER_UNIT)


def from_pairs(mentions: list[Mention], blank: Blank) -> Iterator[Proposal]:
    """The mentions come most relevant first, so the pairs that are kept are the most relevant."""
    amounts = [mention for mention in mentions if _is_an_amount(mention, blank)]
    pairs = (
        (first, second)
        for index, second in enumerate(amounts)
        for first in amounts[:index]
        if abs(first.token - second.token) <= _MAX_TOKENS_APART
    )
    for sources in islice(pairs, MAX_PAIRS):
        yield from _combine(sources, blank)


def _is_an_amount(mention: Mention, blank: Blank) -> bool:
    """Years, names, ranks (3rd), times of day (5 pm) and decades (90s) are not amounts."""
    return (
        not mention.is_year
        and not mention.quantity.is_name
        and mention.amount > 0
        and mention.context.unit not in ("ordinal", "clock", "plural")
        and mention.quantity.form not in ("implied", "ordinal")
        and suits_scale(mention, blank)
    )


def _combine(sources: tuple[Mention, Mention], blank: Blank) -> Iterator[Proposal]:
    large, small = sorted(sources, key=lambda mention: -mention.amount)
    large_term, small_term = at_scale(large, blank.scale), at_scale(small, blank.scale)
    if _measure(large) == _measure(small):
        yield Proposal("sum", call("Add", large_term, small_term), sources)
        yield Proposal("difference", call("Subtract", large_term, small_term), sources)
        if blank.context.unit == "percent" and _measure(large) != "percent":
            ratio = call("Divide", small_term, large_term)
            yield Proposal("percentage", call("Multiply", ratio, "100"), sources)
        if blank.context.unit == "times":
            yield Proposal("product", call("Divide", large_term, small_term), sources)
    elif (
        small.amount <= _MAX_MULTIPLIER
        and abs(large.token - small.token) <= _MAX_TOKENS_APART_IN_PRODUCT
    ):
        yield Proposal("product", call("Multiply", large_term, as_written(small)), sources)


def _measure(mention: Mention) -> str:
    """Dollars are added only to dollars, but any counts may be added: `11 men and six boys`."""
    unit = mention.context.unit
    return unit if unit in _MEASURES else "count"
