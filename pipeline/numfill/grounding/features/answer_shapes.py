"""Features of the answer as a number, and the sizes of the row that it competes in."""

import math

from numfill.corpora.records import BLANK
from numfill.grounding.features.declaring import (
    per_proposal,
    per_row,
    per_source,
)
from numfill.grounding.features.row import Row
from numfill.grounding.mentions import Mention
from numfill.grounding.proposals import Proposal


@per_proposal()
def value(row: Row, proposal: Proposal) -> float:
    return _value(proposal)


@per_proposal()
def years_after_dateline(row: Row, proposal: Proposal) -> float:
    """Near zero if the answer is a recent year."""
    year = row.article.dateline_year
    return _value(proposal) - float(year.amount) if year else math.nan


@per_proposal()
def answer_length(row: Row, proposal: Proposal) -> float:
    return len(proposal.answer)


@per_proposal()
def decimal_places(row: Row, proposal: Proposal) -> float:
    return len(proposal.answer.partition(".")[2])


@per_proposal()
def trailing_zeros(row: Row, proposal: Proposal) -> float:
    return len(proposal.answer) - len(proposal.answer.rstrip("0"))


@per_proposal()
def has_separator(row: Row, proposal: Proposal) -> float:
    return "," in proposal.answer


@per_proposal()
def fits_ordinal_suffix(row: Row, proposal: Proposal) -> float:
    """For `____rd`, 3 and 23 fit, and 13 does not."""
    if row.blank.context.unit != "ordinal":
        return math.nan
    return _ordinal_suffix(proposal.answer) == row.blank.context.after[0].text.lower()


@per_proposal()
def answer_in_headline(row: Row, proposal: Proposal) -> float:
    """A headline seldom states the same number twice."""
    if any(other.digits == proposal.answer for other in row.blank.others):
        return True
    exact = proposal.value
    return exact is not None and exact * row.blank.scale in row.headline_amounts


@per_proposal()
def source_in_headline(row: Row, proposal: Proposal) -> float:
    amounts = row.headline_amounts
    return bool(amounts) and any(source.amount in amounts for source in proposal.sources)


@per_proposal()
def derivations_of_answer(row: Row, proposal: Proposal) -> float:
    return row.proposals_per_answer[proposal.answer]


@per_proposal()
def statements_of_answer(row: Row, proposal: Proposal) -> float:
    return row.statements_per_answer[proposal.answer]


@per_source()
def source_amount(row: Row, source: Mention) -> float:
    return _in_scale_of_blank(row, source)


@per_proposal()
def value_over_source_amount(row: Row, proposal: Proposal) -> float:
    """1 for a copy. Its distance from 1 shows how coarse a rounding is."""
    amount = _in_scale_of_blank(row, proposal.source) if proposal.source else 0
    return _value(proposal) / amount if amount else math.nan


@per_source()
def log_scale_ratio(row: Row, source: Mention) -> float:
    """3 if the article speaks in billions and the headline in millions."""
    return math.log10(source.quantity.scale / row.blank.scale)


@per_source()
def source_is_year(row: Row, source: Mention) -> float:
    return source.quantity.is_year


@per_row()
def log_blank_scale(row: Row) -> float:
    return math.log10(row.blank.scale)


@per_row()
def headline_length(row: Row) -> float:
    return len(row.blank.headline)


@per_row()
def stated_answers(row: Row) -> float:
    return len(row.statements_per_answer)


@per_row()
def article_length(row: Row) -> float:
    return len(row.article.tokens)


@per_row()
def blank_position(row: Row) -> float:
    return row.blank.headline.index(BLANK) / len(row.blank.headline)


def _value(proposal: Proposal) -> float:
    return math.nan if proposal.value is None else float(proposal.value)


def _in_scale_of_blank(row: Row, source: Mention) -> float:
    return float(source.amount) / row.blank.scale


def _ordinal_suffix(answer: str) -> str:
    if answer[-2:-1] == "1":  # 11th, 12th and 13th are the exceptions.
        return "th"
    return {"1": "st", "2": "nd", "3": "rd"}.get(answer[-1], "th")
