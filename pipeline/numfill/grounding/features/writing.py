"""Features of how a number is written: as a name, in a range, rounded, or in another unit."""

import math
from typing import get_args

from numfill.grounding.derivations import Derivation
from numfill.grounding.features.declaring import per_derivation, per_row, per_source
from numfill.grounding.features.row import Row
from numfill.grounding.mentions import Mention
from numfill.grounding.rules.single import other_side_of_ratio
from numfill.text.quantities.quantity import Bound


@per_row()
def blank_is_name(row: Row) -> float:
    return row.blank.is_name


@per_source()
def source_is_name(row: Row, source: Mention) -> float:
    return source.quantity.is_name


@per_source(categorical=True)
def source_bound(row: Row, source: Mention) -> float:
    return (None, *get_args(Bound)).index(source.quantity.bound)


@per_row(categorical=True)
def blank_bound(row: Row) -> float:
    return (None, *get_args(Bound)).index(row.blank.bound)


@per_source()
def source_end_of_range(row: Row, source: Mention) -> float:
    return {"low": -1, None: 0, "high": 1}[source.quantity.end_of_range]


@per_source()
def end_of_range_fits_bound(row: Row, source: Mention) -> float:
    """`At Least ____` wants a range's low end, and `Up to ____` its high end."""
    wanted = {"at least": "low", "above": "low", "at most": "high"}.get(row.blank.bound or "")
    end = source.quantity.end_of_range
    return end == wanted if end and wanted else math.nan


@per_derivation()
def rounding_error(row: Row, derivation: Derivation) -> float:
    """An editor writes 1.2M for 1,234,567 sooner than 1M, but 12M for 12,345,678."""
    source = derivation.source
    if not derivation.is_direct or source is None or not source.amount or derivation.value is None:
        return math.nan
    return abs(float(derivation.value) * row.blank.scale / float(source.amount) - 1)


@per_derivation()
def significant_digits(row: Row, derivation: Derivation) -> float:
    return len("".join(filter(str.isdecimal, derivation.answer)).strip("0"))


@per_row()
def blank_is_in_a_contest(row: Row) -> float:
    return row.blank.is_in_a_contest


@per_row()
def blank_is_in_a_ratio(row: Row) -> float:
    context = row.blank.context
    return bool(other_side_of_ratio(context.before) or other_side_of_ratio(context.after))


@per_derivation()
def source_is_part_of_a_score(row: Row, derivation: Derivation) -> float:
    """Unless the blank is one part too, the whole score is the likelier answer."""
    source = derivation.source
    if source is None or derivation.kind == "compound" or row.blank.is_a_part:
        return False
    return any(start <= source.quantity.start < end for start, end in row.score_spans)


@per_row()
def statements_in_unit_of_blank(row: Row) -> float:
    """If the article states nothing in the blank's unit, the answer has to be worked out."""
    unit = row.blank.context.unit
    return sum(
        derivation.is_direct and not derivation.rounding and source.context.unit == unit
        for derivation in row.derivations
        if (source := derivation.source)
    )
