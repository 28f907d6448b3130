"""Rules that use one mention: restate it, or convert it to what the blank asks for."""

from collections.abc import Iterator

from numfill.grounding.derivations import Proposal, call
from numfill.grounding.mentions import Blank, Mention
from numfill.grounding.version_1.proposal import (
    HOURS_PER_UNIT,
    as_written,
    at_scale,
    suits_scale,
)
from numfill.text.numerals import in_digits

# Days become years, but nobody turns minutes into months.
_MAX_TIME_FACTOR = 400
# The table's year of 360 days gives these factors, where people use the calendar's.
_CALENDAR_FACTORS = {360: 365, 51: 52}


def restated(mention: Mention, blank: Blank) -> Iterator[Proposal]:
    """The same number, in digits, with or without a change of scale."""
    quantity, sources = mention.quantity, (mention,)
    same_scale = quantity.scale == blank.scale
    if quantity.form == "digits":
        yield Proposal("copy" if same_scale else "off_scale", call("Copy", quantity.text), sources)
        if same_scale and "," in quantity.text:
            yield Proposal("separators", call("Copy", as_written(mention)), sources)
        # The blank may be one part of `9/11` or `4:20`, or a negative number without its sign.
        parts = quantity.text.lstrip("-").replace(":", "/").split("/")
        if parts != [quantity.text]:
            for part in parts[:3]:
                yield Proposal("part", call("Copy", part), sources)
    elif same_scale or blank.scale == 1:
        yield Proposal("words" if same_scale else "off_scale", as_written(mention), sources)
    if not same_scale and quantity.value and suits_scale(mention, blank):
        yield Proposal("rescaled", at_scale(mention, blank.scale), sources)


def converted(mention: Mention, blank: Blank) -> Iterator[Proposal]:
    yield from _in_another_unit_of_time(mention, blank)
    yield from _as_a_proportion(mention, blank)
    yield from _one_more_or_less(mention, blank)


def _in_another_unit_of_time(mention: Mention, blank: Blank) -> Iterator[Proposal]:
    # A group such as `two decades` has its value in years.
    given = "year" if mention.quantity.form == "group" else mention.context.unit
    wanted = blank.context.unit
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
    is_percentage = mention.quantity.form != "group" and mention.context.unit == "percent"
    is_below_one = 0 < mention.amount < 1
    if blank.context.unit == "percent":
        if mention.quantity.form == "fraction" and is_below_one:
            yield Proposal("percentage", call("Multiply", written, "100"), sources)
        if is_percentage and mention.amount < 100:  # If 70% are for, 30% may be against.
            yield Proposal("difference", call("Subtract", "100", written), sources)

    if blank.others and mention.amount and (is_percentage or is_below_one):
        proportion = call("Divide", written, "100") if is_percentage else written
        other = in_digits(blank.others[0].value or mention.amount) or "1"
        if blank.context.before[0].concept in ("in", "of"):  # `1 in ____`
            yield Proposal("one_in", call("Divide", other, proportion), sources)
        elif blank.context.after[0].concept in ("in", "of"):  # `____ in 10`
            yield Proposal("one_in", call("Multiply", other, proportion), sources)


def _one_more_or_less(mention: Mention, blank: Blank) -> Iterator[Proposal]:
    sources, written, amount = (mention,), as_written(mention), mention.amount
    # She has two children, so the headline announces her 3rd.
    if blank.context.unit == "ordinal" and amount.denominator == 1 and amount < 100:
        yield Proposal("next", call("Add", written, "1"), sources)
    # Nine died, and the headline names one of them: `Mayor, 8 Others Die`.
    if blank.context.after[0].stem == "other" and amount > 2 and not mention.is_year:
        yield Proposal("next", call("Subtract", written, "1"), sources)
