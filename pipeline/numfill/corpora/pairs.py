"""Pairs of statements, in the Quantitative-101, EQUATE and premise/hypothesis layouts."""

from collections.abc import Collection
from functools import partial
from typing import Literal

from numfill.corpora.cells import id_or_position, required_cell, text_cell
from numfill.corpora.fields import HYPOTHESIS, LABEL, PREMISE, has_column, read_fields
from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.formats.rows import Row
from numfill.corpora.formats.tables import Layout
from numfill.corpora.limits import refuse_oversized
from numfill.corpora.parsing import SkippedRow, parse_rows
from numfill.corpora.records import RELATIONS, Pair, Relation
from numfill.errors import NumfillError
from numfill.text.language import foreign_language

Labels = Literal["required", "optional", "ignored"]

PAIR_COLUMNS = "`premise` and `hypothesis` (or `statement1` and `statement2`, or `sentence1` ...)"


def is_pair_header(columns: Collection[str]) -> bool:
    return has_column(columns, PREMISE) and has_column(columns, HYPOTHESIS)


def read_pairs(
    file: DataFile, labels: Labels, skipped: list[SkippedRow] | None = None
) -> list[Pair]:
    rows = read_fields(file, Layout(is_pair_header, PAIR_COLUMNS))
    return list(parse_rows(file, rows, partial(parse_pair, labels=labels), skipped))


def parse_pair(row: Row, position: int, labels: Labels = "optional") -> Pair:
    premise = required_cell(row, PREMISE, "the `premise`")
    hypothesis = required_cell(row, HYPOTHESIS, "the `hypothesis`")
    refuse_oversized("statement", [premise, hypothesis], row.location)
    # Only the pairs that are to be answered are checked, as for headlines.
    if labels == "ignored" and (language := foreign_language(f"{premise} {hypothesis}")):
        raise NumfillError(f"{row.location}: this is in {language}, and numfill reads only English")
    label = None if labels == "ignored" else _label(row)
    if label is None and labels == "required":
        raise NumfillError(f"{row.location}: the `label` is missing or empty")
    options = _options(row)
    return Pair(id_or_position(row, position), premise, hypothesis, label, options)


def _options(row: Row) -> tuple[Relation, ...]:
    """The labels that the `options` cell names. With fewer than two named, all are allowed."""
    text = (text_cell(row, ["options"]) or "").lower()
    named = tuple(relation for relation in RELATIONS if relation in text)
    return named if len(named) > 1 else RELATIONS


def _label(row: Row) -> Relation | None:
    text = text_cell(row, LABEL)
    if text is None:
        return None
    for relation in RELATIONS:
        if relation == text.lower():
            return relation
    # A label of 0, 1 or 2 is refused too, since data sets number the three in different orders.
    raise NumfillError(
        f"{row.location}: the label {text!r:.40} must be a word: {', '.join(RELATIONS)}"
    )
