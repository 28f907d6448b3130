"""Rules that use one mention: restate it, or convert it to what the blank asks for."""

from collections.abc import Iterator
from itertools import takewhile

import regex

from numfill.grounding.derivations import Proposal, call
from numfill.grounding.mentions import Blank, Mention, Token
from numfill.grounding.rules.proposal import (
    HOURS_PER_UNIT,
    as_written,
    at_scale,
    suits_scale,
)
from numfill.text.numerals import is_answer

# Days become years, but nobody turns minutes into months.
_MAX_TIME_FACTOR = 400
# The table's year of 360 days gives these factors, where people use the calendar's.
_CALENDAR_FACTORS = {360: 365, 51: 52}
# `____ Goals` wants one side of a score.
_COUNTED_IN_A_SCORE = ("goals", "points", "runs", "votes", "games", "sets", "seats", "times")
_PART_BREAK = regex.compile("[/: ]")


def restated(mention: Mention, blank: Blank) -> Iterator[Proposal]:
    """The same number, in digits, with or without a change of scale."""
    quantity, sources = mention.quantity, (mention,)
    same_scale = quantity.scale == blank.scale
    can_rescale = not same_scale and mention.amount > 0 and suits_scale(mention, blank)
    kind = "words" if quantity.text[-1].isalpha() else "copy"
    if not same_scale:
        kind = "off_scale"
    elif _is_in_another_unit(mention, blank):
        kind = "off_unit"

    if can_rescale and min(quantity.scale, blank.scale) > 1:
        # Both state a scale, so `£1.4bn` gives 1400 for `£____m`, and never 1.4.
        yield Proposal("rescaled", at_scale(mention, blank.scale), sources)
        return
    if mention.amount < 0:
        yield from _with_and_without_sign(mention, blank, kind)
    elif quantity.digits:
        yield Proposal(kind, call("Copy", quantity.digits), sources)
        if same_scale and "," in quantity.digits:
            yield Proposal("separators", call("Copy", as_written(mention)), sources)
        # The blank may be one part of `9/11` or `4:20`, and `25 100` may be two numbers after all.
        parts = _PART_BREAK.split(quantity.text)
        if len(parts) > 1 and all(map(is_answer, parts)) and "000" not in parts:
            for part in parts[:3]:
                yield Proposal("part", call("Copy", part), sources)
    elif same_scale or blank.scale == 1:
        yield Proposal(kind, as_written(mention), sources)
    if can_rescale:
        yield Proposal("rescaled", at_scale(mention, blank.scale), sources)


def _is_in_another_unit(mention: Mention, blank: Blank) -> bool:
    given, wanted = mention.context.unit, blank.context.unit
    if given in HOURS_PER_UNIT and wanted in HOURS_PER_UNIT:
        return given != wanted
    if mention.is_year and (wanted in HOURS_PER_UNIT or wanted == "ordinal"):
        return given != wanted  # 1982 is no answer for `____ Years On` or `____th Anniversary`.
    return wanted == "percent" and given != "percent" and _is_a_proportion(mention)


def _is_a_proportion(mention: Mention) -> bool:
    """`a quarter` is one, but `half an hour` is not."""
    quantity = mention.quantity
    return quantity.form == "fraction" and 0 < mention.amount < 1 and not quantity.unit


def _with_and_without_sign(mention: Mention, blank: Blank, kind: str) -> Iterator[Proposal]:
    """`Low of ____` wants -3, and `Low of Minus ____` wants 3."""
    signed = as_written(mention)
    if mention.quantity.scale != blank.scale and suits_scale(mention, blank):
        kind, signed = "rescaled", at_scale(mention, blank.scale)
    if blank.is_signed:
        yield Proposal(kind, call("Subtract", "0", signed), (mention,))
    else:
        yield Proposal(kind, signed, (mention,))
        yield Proposal("part", call("Subtract", "0", signed), (mention,))


def as_compounds(mentions: list[Mention], blank: Blank) -> Iterator[Proposal]:
    """`3-2`, `9/11` for `Sept. 11`, and `2/3` for `two-thirds`. None has a scale or unit."""
    if blank.scale > 1 or blank.is_a_part or blank.context.unit in ("money", "percent", "ordinal"):
        return
    counts_things = blank.context.after[0].text in _COUNTED_IN_A_SCORE
    for mention in mentions:
        form = mention.quantity.form
        if form == "date" or (form == "score" and not counts_things):
            yield Proposal("compound", call("Copy", mention.quantity.digits or ""), (mention,))
        elif _is_a_proportion(mention) and blank.context.unit == "of":
            yield Proposal("compound", call("Copy", str(mention.amount)), (mention,))


def converted(mention: Mention, blank: Blank) -> Iterator[Proposal]:
    yield from _in_another_unit_of_time(mention, blank)
    yield from _as_a_proportion(mention, blank)
    yield from _one_more_or_less(mention, blank)


def _in_another_unit_of_time(mention: Mention, blank: Blank) -> Iterator[Proposal]:
    given, wanted = mention.context.unit, blank.context.unit
    if given == wanted or given not in HOURS_PER_UNIT or wanted not in HOURS_PER_UNIT:
        return
    ratio = HOURS_PER_UNIT[given] / HOURS_PER_UNIT[wanted]
    factor = round(max(ratio, 1 / ratio))
    if factor <= _MAX_TIME_FACTOR:
        operator = "Multiply" if ratio > 1 else "Divide"
        term = call(operator, as_written(mention), str(_CALENDAR_FACTORS.get(factor, factor)))
        yield Proposal("converted", term, (mention,))


def _as_a_proportion(mention: Mention, blank: Blank) -> Iterator[Proposal]:
    """Moves between fractions, percentages and `1 in 5`."""
    sources, written = (mention,), as_written(mention)
    is_percentage = mention.context.unit == "percent"
    if blank.context.unit == "percent":
        if _is_a_proportion(mention):
            yield Proposal("percentage", call("Multiply", written, "100"), sources)
        if is_percentage and 0 < mention.amount < 100:  # If 70% are for, 30% may be against.
            yield Proposal("difference", call("Subtract", "100", written), sources)

    if mention.amount > 0 and (is_percentage or _is_a_proportion(mention)):
        proportion = call("Divide", written, "100") if is_percentage else written
        if count := other_side_of_ratio(blank.context.before):  # `1 in ____`
            yield Proposal("one_in", call("Divide", count, proportion), sources)
        elif whole := other_side_of_ratio(blank.context.after):  # `____ in 10`
            yield Proposal("one_in", call("Multiply", whole, proportion), sources)


def other_side_of_ratio(tokens: list[Token]) -> str | None:
    """The small number across an `in` or an `out of`. The tokens go outwards from the blank."""
    links = list(takewhile(lambda token: token.concept in ("in", "of", "hyphen"), tokens[:3]))
    other = tokens[len(links)].text
    is_a_ratio = any(link.concept != "hyphen" for link in links) and other.isdecimal()
    return other if is_a_ratio and len(other) <= 3 else None


def _one_more_or_less(mention: Mention, blank: Blank) -> Iterator[Proposal]:
    sources, written, amount = (mention,), as_written(mention), mention.amount
    # She has two children, so the headline announces her 3rd.
    if blank.context.unit == "ordinal" and amount.denominator == 1 and amount < 100:
        yield Proposal("next", call("Add", written, "1"), sources)
        return
    # Nine died, and the headline names one of them: `Mayor, 8 Others Die`.
    if blank.context.after[0].stem == "other" and amount > 2 and not mention.is_year:
        yield Proposal("next", call("Subtract", written, "1"), sources)
    # The article names one of them, as in `Texas and 16 other states`, and the headline counts all.
    elif mention.context.after[0].stem == "other" and amount.denominator == 1 and blank.scale == 1:
        yield Proposal("sum", call("Add", written, "1"), sources)
