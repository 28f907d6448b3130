"""Features of the answer as a number, and the sizes of the row that it competes in."""

import math

from numfill.corpora.records import BLANK
from numfill.grounding.derivations import Derivation
from numfill.grounding.features.declaring import (
    per_derivation,
    per_row,
    per_source,
)
from numfill.grounding.features.row import Row
from numfill.grounding.mentions import Mention


@per_derivation()
def value(row: Row, derivation: Derivation) -> float:
    return _value(derivation)


@per_derivation()
def years_after_dateline(row: Row, derivation: Derivation) -> float:
    """Near zero if the answer is a recent year."""
    year = row.article.dateline_year
    return _value(derivation) - float(year.amount) if year else math.nan


@per_derivation()
def answer_length(row: Row, derivation: Derivation) -> float:
    return len(derivation.answer)


@per_derivation()
def decimal_places(row: Row, derivation: Derivation) -> float:
    return len(derivation.answer.partition(".")[2])


@per_derivation()
def trailing_zeros(row: Row, derivation: Derivation) -> float:
    return len(derivation.answer) - len(derivation.answer.rstrip("0"))


@per_derivation()
def has_separator(row: Row, derivation: Derivation) -> float:
    return "," in derivation.answer


@per_derivation()
def fits_ordinal_suffix(row: Row, derivation: Derivation) -> float:
    """For `____rd`, 3 and 23 fit, and 13 does not."""
    if row.blank.context.unit != "ordinal":
        return math.nan
    return _ordinal_suffix(derivation.answer) == row.blank.context.after[0].text.lower()


@per_derivation()
def answer_in_headline(row: Row, derivation: Derivation) -> float:
    """A headline seldom states the same number twice."""
    if any(other.digits == derivation.answer for other in row.blank.others):
        return True
    exact = derivation.value
    return exact is not None and exact * row.blank.scale in row.headline_amounts


@per_derivation()
def source_in_headline(row: Row, derivation: Derivation) -> float:
    amounts = row.headline_amounts
    return bool(amounts) and any(source.amount in amounts for source in derivation.sources)


@per_derivation()
def derivations_of_answer(row: Row, derivation: Derivation) -> float:
    return row.derivations_per_answer[derivation.answer]


@per_derivation()
def statements_of_answer(row: Row, derivation: Derivation) -> float:
    return row.statements_per_answer[derivation.answer]


@per_source()
def source_amount(row: Row, source: Mention) -> float:
    return _in_scale_of_blank(row, source)


@per_derivation()
def value_over_source_amount(row: Row, derivation: Derivation) -> float:
    """1 for a copy. Its distance from 1 shows how coarse a rounding is."""
    amount = _in_scale_of_blank(row, derivation.source) if derivation.source else 0
    return _value(derivation) / amount if amount else math.nan


@per_source()
def log_scale_ratio(row: Row, source: Mention) -> float:
    """3 if the article speaks in billions and the headline in millions."""
    return math.log10(source.quantity.scale / row.blank.scale)


@per_source()
def source_is_year(row: Row, source: Mention) -> float:
    return source.is_year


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


def _value(derivation: Derivation) -> float:
    return math.nan if derivation.value is None else float(derivation.value)


def _in_scale_of_blank(row: Row, source: Mention) -> float:
    return float(source.amount) / row.blank.scale


def _ordinal_suffix(answer: str) -> str:
    if answer[-2:-1] == "1":  # 11th, 12th and 13th are the exceptions.
        return "th"
    return {"1": "st", "2": "nd", "3": "rd"}.get(answer[-1], "th")
