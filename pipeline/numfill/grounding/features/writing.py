"""Features of how a number is written: as a name, in a range, rounded, or in another unit."""

import math
from typing import get_args

from numfill.grounding.features.declaring import per_pair, per_proposal, per_row, per_source
from numfill.grounding.features.row import Row
from numfill.grounding.mentions import PER_HEAD, Mention, word_before
from numfill.grounding.proposals import Proposal, other_side_of_ratio
from numfill.quantities.quantity import Bound
from numfill.quantities.units import conversion


@per_row()
def blank_is_name(row: Row) -> float:
    return row.blank.quantity.is_name


@per_source()
def source_is_name(row: Row, source: Mention) -> float:
    return source.quantity.is_name


@per_source(categorical=True)
def source_bound(row: Row, source: Mention) -> float:
    return (None, *get_args(Bound)).index(source.quantity.bound)


@per_row(categorical=True)
def blank_bound(row: Row) -> float:
    return (None, *get_args(Bound)).index(row.blank.quantity.bound)


@per_source()
def source_end_of_range(row: Row, source: Mention) -> float:
    return {"low": -1, None: 0, "high": 1}[source.quantity.end_of_range]


@per_source()
def end_of_range_fits_bound(row: Row, source: Mention) -> float:
    """`At Least ____` wants a range's low end, and `Up to ____` its high end."""
    wanted = {"at least": "low", "above": "low", "at most": "high"}.get(
        row.blank.quantity.bound or ""
    )
    end = source.quantity.end_of_range
    return end == wanted if end and wanted else math.nan


@per_proposal()
def rounding_error(row: Row, proposal: Proposal) -> float:
    """An editor writes 1.2M for 1,234,567 sooner than 1M, but 12M for 12,345,678."""
    source = proposal.source
    if not proposal.is_direct or source is None or not source.amount or proposal.value is None:
        return math.nan
    return abs(float(proposal.value) * row.blank.scale / float(source.amount) - 1)


@per_proposal()
def significant_digits(row: Row, proposal: Proposal) -> float:
    return len("".join(filter(str.isdecimal, proposal.answer)).strip("0"))


@per_row()
def blank_is_in_a_contest(row: Row) -> float:
    return row.blank.is_in_a_contest


@per_row()
def blank_is_in_a_ratio(row: Row) -> float:
    context = row.blank.context
    return bool(other_side_of_ratio(context.before) or other_side_of_ratio(context.after))


@per_proposal()
def source_is_part_of_a_score(row: Row, proposal: Proposal) -> float:
    """Unless the blank is one part too, the whole score is the likelier answer."""
    source = proposal.source
    if source is None or proposal.kind == "compound" or row.blank.is_a_part:
        return False
    return any(start <= source.quantity.start < end for start, end in row.score_spans)


@per_row()
def statements_in_unit_of_blank(row: Row) -> float:
    """If the article states nothing in the blank's unit, the answer has to be worked out."""
    unit = row.blank.context.unit
    return sum(
        proposal.is_direct and not proposal.rounding and source.context.unit == unit
        for proposal in row.proposals
        if (source := proposal.source)
    )


@per_row()
def blank_is_per_head(row: Row) -> float:
    return row.blank.is_per_head


@per_source()
def source_is_per_head(row: Row, source: Mention) -> float:
    return any(token.text in PER_HEAD for token in source.context.after[:4])


@per_source()
def source_has_unit_of_blank(row: Row, source: Mention) -> float:
    """Unlike `same_unit`, this tells miles from kilometres. It is NaN if the blank has no unit."""
    wanted, given = row.blank.quantity.unit, source.quantity.unit
    return bool(given) and conversion(given, wanted) == () if wanted else math.nan


@per_pair()
def sources_are_ends_of_a_change(row: Row, first: Mention, second: Mention) -> float:
    """1 for a rise, as in `from 40 to 50`, and -1 for a fall."""
    ends = {word_before(each): each.amount for each in (first, second)}
    if ends.keys() != {"from", "to"}:
        return 0
    return 1 if ends["to"] > ends["from"] else -1


@per_proposal()
def growth_is_from_the_start(row: Row, proposal: Proposal) -> float:
    """Two numbers give two rates, and the right one is a share of the number after `from`."""
    starts = [each.amount for each in proposal.sources if word_before(each) == "from"]
    if proposal.kind != "growth" or len(proposal.sources) != 2 or len(starts) != 1:
        return math.nan
    first, second = (source.amount for source in proposal.sources)
    rates = {each: float(100 * abs(first - second) / each) for each in (first, second)}
    return min(rates, key=lambda each: abs(rates[each] - float(proposal.value or 0))) == starts[0]
