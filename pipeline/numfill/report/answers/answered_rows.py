"""A row with its answer or its verdicts, as every format takes it, and as lines of JSON."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from numfill.corpora.records import BLANK, Question

# The fields of a `Filled` or a `Verdict`.
Line = dict[str, Any]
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


@dataclass(frozen=True)
class AnsweredRow:
    question: Question
    lines: Sequence[Line]
    # With its blank filled, if it had one.
    headline: str
    findings: Sequence[Finding]
    fixed_headline: str | None = None

    @property
    def is_flagged(self) -> bool:
        return any(finding.is_flagged for finding in self.findings)


def skipped_row(question: Question) -> AnsweredRow:
    return AnsweredRow(question, [{"error": question.error}], "", [])


def filled_row(question: Question, line: Line) -> AnsweredRow:
    answer, calculation, confidence = line["answer"], line["calculation"], line["confidence"]
    start = question.headline.index("___")  # A typed blank may be as short as this.
    is_flagged = not calculation or confidence < _DOUBTFUL_BELOW
    explanation = calculation or ("The article does not give it." if answer else "No answer.")
    label = "doubtful" if is_flagged else "filled"
    finding = Finding(
        start,
        start + len(answer or BLANK),
        is_flagged,
        label,
        explanation,
        confidence,
        line["evidence"],
    )
    return AnsweredRow(question, [line], line["headline"], [finding])


def checked_row(question: Question, lines: Sequence[Line]) -> AnsweredRow:
    findings = [
        Finding(
            line["start"],
            line["end"],
            not line["supported"],
            line["reason"],
            line["explanation"],
            line["confidence"],
            line["evidence"],
        )
        for line in lines
    ]
    fixed = next(filter(None, (line.get("fixed_headline") for line in lines)), None)
    return AnsweredRow(question, lines, question.headline, findings, fixed)


def as_json_lines(rows: Iterable[AnsweredRow]) -> Iterator[str]:
    for row in rows:
        for line in row.lines:
            yield json.dumps({"id": row.question.id, **line}) + "\n"
