"""A row with its answer or its verdicts, as every format takes it, and as lines of JSON."""

import json
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from numfill.corpora.records import BLANK, Question

# The fields of a `Filled` or a `Verdict`.
Line = dict[str, Any]
# A `Filler`'s `fill_many` or `check_many`. This package lies below it, and cannot import it.
_Asking = Callable[[Any], Sequence[Any]]
# Below this confidence, a filled number is shown as one to look at.
_DOUBTFUL_BELOW = 0.5


class Finding(NamedTuple):
    """One number, as the table and the page show it."""

    # Its span in `AnsweredRow.headline`.
    start: int
    end: int
    is_flagged: bool
    label: str
    explanation: str
    confidence: float
    evidence: list[dict[str, Any]]
    # What might stand in its place: a verdict's suggestion, or an answer's alternatives.
    others: list[str]


@dataclass(frozen=True)
class AnsweredRow:
    question: Question
    lines: Sequence[Line]
    # With its blank filled, if it had one.
    headline: str
    findings: Sequence[Finding]
    fixed_headline: str | None = None
    # With `--per-row`, the chance that all its numbers are right.
    score: float | None = None

    @property
    def is_flagged(self) -> bool:
        return any(finding.is_flagged for finding in self.findings)


def skipped_row(question: Question) -> AnsweredRow:
    return AnsweredRow(question, [{"error": question.error}], "", [])


def filled_rows(rows: Sequence[Question], fill_many: _Asking) -> list[AnsweredRow]:
    filled = fill_many((row.news, row.headline, row.date) for row in rows)
    return list(map(_filled_row, rows, map(asdict, filled)))


def checked_rows(
    rows: Sequence[Question], check_many: _Asking, *, fix: bool, per_row: bool
) -> list[AnsweredRow]:
    checked = check_many((row.news, row.headline, row.date) for row in rows)
    return [
        _checked_row(row, list(map(asdict, verdicts)), fix=fix, per_row=per_row)
        for row, verdicts in zip(rows, checked, strict=True)
    ]


def _filled_row(question: Question, line: Line) -> AnsweredRow:
    answer, confidence = line["answer"], line["confidence"]
    start = question.headline.index("___")  # A typed blank may be as short as this.
    is_flagged = not line["in_article"] or confidence < _DOUBTFUL_BELOW
    if line["in_article"]:
        explanation = line["calculation"]
    else:
        explanation = "not in the article" if answer else "no answer"
    label = "doubtful" if is_flagged else "filled"
    finding = Finding(
        start,
        start + len(answer or BLANK),
        is_flagged,
        label,
        explanation,
        confidence,
        line["evidence"],
        [each["answer"] for each in line["alternatives"]],
    )
    return AnsweredRow(question, [line], line["headline"], [finding])


def verdict_fields(*, fix: bool, per_row: bool = False) -> list[str]:
    """The fields of `check`'s lines, but for `id`."""
    of_a_number = "number supported suggestion evidence start end reason explanation confidence"
    names = "headline supported score verdicts" if per_row else of_a_number
    return names.split() + ["fixed_headline"] * fix


def _checked_row(
    question: Question, verdicts: Sequence[Line], *, fix: bool, per_row: bool
) -> AnsweredRow:
    lines = [{name: each[name] for name in verdict_fields(fix=fix)} for each in verdicts]
    findings = [
        Finding(
            line["start"],
            line["end"],
            not line["supported"],
            line["reason"],
            line["explanation"],
            line["confidence"],
            line["evidence"],
            [line["suggestion"]] if line["suggestion"] else [],
        )
        for line in lines
    ]
    fixed = next(filter(None, (line.get("fixed_headline") for line in lines)), None)
    if not per_row:
        return AnsweredRow(question, lines, question.headline, findings, fixed)
    chances = (1 - each.confidence if each.is_flagged else each.confidence for each in findings)
    score = round(math.prod(chances, start=1.0), 4)
    values = [question.headline, not any(each.is_flagged for each in findings), score, lines, fixed]
    line = dict(zip(verdict_fields(fix=fix, per_row=True), values, strict=False))
    return AnsweredRow(question, [line], question.headline, findings, fixed, score)


def as_json_lines(rows: Iterable[AnsweredRow]) -> Iterator[str]:
    for row in rows:
        for line in row.lines:
            yield json.dumps({"id": row.question.id, **line}) + "\n"
