"""Features whose values are codes: the kind of proposal, and the kinds of word nearby."""

from typing import get_args

from numfill.grounding.features.declaring import per_proposal, per_row, per_source
from numfill.grounding.features.row import Row
from numfill.grounding.mentions import Mention
from numfill.grounding.proposals import KINDS, Proposal
from numfill.quantities import Form
from numfill.text.lexicon import CONCEPTS


@per_proposal(categorical=True)
def kind(row: Row, proposal: Proposal) -> float:
    return KINDS.index(proposal.kind)


@per_proposal(categorical=True)
def rounding(row: Row, proposal: Proposal) -> float:
    return proposal.rounding


@per_row(categorical=True)
def blank_concept_before(row: Row) -> float:
    return CONCEPTS[row.blank.context.before[0].concept]


@per_row(categorical=True)
def blank_second_concept_before(row: Row) -> float:
    return CONCEPTS[row.blank.context.before[1].concept]


@per_row(categorical=True)
def blank_concept_after(row: Row) -> float:
    return CONCEPTS[row.blank.context.after[0].concept]


@per_row(categorical=True)
def blank_second_concept_after(row: Row) -> float:
    return CONCEPTS[row.blank.context.after[1].concept]


@per_row(categorical=True)
def blank_unit(row: Row) -> float:
    return CONCEPTS[row.blank.context.unit]


@per_row(categorical=True)
def blank_character_before(row: Row) -> float:
    return _character_class(row.blank.context.touching[0])


@per_row(categorical=True)
def blank_character_after(row: Row) -> float:
    return _character_class(row.blank.context.touching[1])


@per_source(categorical=True)
def source_form(row: Row, source: Mention) -> float:
    return get_args(Form).index(source.quantity.form)


@per_source(categorical=True)
def source_concept_before(row: Row, source: Mention) -> float:
    return CONCEPTS[source.context.before[0].concept]


@per_source(categorical=True)
def source_second_concept_before(row: Row, source: Mention) -> float:
    return CONCEPTS[source.context.before[1].concept]


@per_source(categorical=True)
def source_concept_after(row: Row, source: Mention) -> float:
    return CONCEPTS[source.context.after[0].concept]


@per_source(categorical=True)
def source_second_concept_after(row: Row, source: Mention) -> float:
    return CONCEPTS[source.context.after[1].concept]


@per_source(categorical=True)
def source_unit(row: Row, source: Mention) -> float:
    return CONCEPTS[source.context.unit]


@per_source(categorical=True)
def source_character_before(row: Row, source: Mention) -> float:
    return _character_class(source.context.touching[0])


@per_source(categorical=True)
def source_character_after(row: Row, source: Mention) -> float:
    return _character_class(source.context.touching[1])


def _character_class(character: str) -> int:
    """Tells apart `____th` (a letter), `'____` (an apostrophe), `$____` (a mark) and a space."""
    if character.isalpha():
        return 3
    if character in ("'", "’"):
        return 2
    return 1 if character.strip() else 0
