"""Compare two systems' answers to the same rows. Each system is a run, an ensemble or a file."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from numfill.corpora.predictions import read_predictions
from numfill.corpora.readers import read_gold
from numfill.corpora.records import Headline
from numfill.errors import NumfillError
from numfill.experiments.ensemble import ENSEMBLE_FILE
from numfill.report.paired import paired_difference
from numfill.report.scoring import accuracy_of
from numfill.runs.scores import answered_rows


def evaluated_answers(run_dir: Path) -> tuple[list[Headline], list[str]]:
    """A run's evaluation rows, and its answers to them."""
    rows, predictions = answered_rows(run_dir, "eval")
    if not rows:
        raise NumfillError(f"{run_dir}: this run has no data.eval to compare on")
    return rows, [prediction.answer for prediction in predictions]


def compare_systems(first: Path, second: Path, gold: Path | None) -> dict[str, Any]:
    """Both scores, the test of their difference, and the rows where the answers differ."""
    first, second = (
        path / "eval.jsonl" if (path / ENSEMBLE_FILE).is_file() else path
        for path in (first, second)
    )
    rows, answers_a, answers_b = _read_systems(first, second, gold)
    correct_a = [answer == row.answer for answer, row in zip(answers_a, rows, strict=True)]
    correct_b = [answer == row.answer for answer, row in zip(answers_b, rows, strict=True)]
    return {
        "a": accuracy_of(sum(correct_a), len(rows)),
        "b": accuracy_of(sum(correct_b), len(rows)),
        **asdict(paired_difference(correct_a, correct_b)),
        "changed": [
            _describe_change(row, a, b)
            for row, a, b in zip(rows, answers_a, answers_b, strict=True)
            if a != b
        ],
    }


def _read_systems(
    first: Path, second: Path, gold: Path | None
) -> tuple[list[Headline], list[str], list[str]]:
    """The rows and each system's answers. Without `gold`, the rows come from one of the runs."""
    for path in (first, second):
        if not path.exists():
            raise NumfillError(f"{path}: no such run or file")
    runs = {path: evaluated_answers(path) for path in (first, second) if path.is_dir()}
    if gold:
        rows = read_gold(gold)
    elif runs:
        rows, _ = next(iter(runs.values()))
    else:
        raise NumfillError("two prediction files need the right answers: add --gold FILE")

    def answers_of(path: Path) -> list[str]:
        if path not in runs:
            return read_predictions(path, rows)
        run_rows, answers = runs[path]
        if _headlines_and_answers(run_rows) != _headlines_and_answers(rows):
            raise NumfillError(f"{path} and {gold or first} hold different evaluation rows")
        return answers

    return rows, answers_of(first), answers_of(second)


def _headlines_and_answers(rows: list[Headline]) -> list[tuple[str, str | None]]:
    return [(row.masked_headline, row.answer) for row in rows]


def _describe_change(row: Headline, a: str, b: str) -> dict[str, Any]:
    if b == row.answer:
        change = "fixed"
    elif a == row.answer:
        change = "broken"
    else:
        change = "wrong"
    return {
        "id": row.id,
        "change": change,
        "a": a,
        "b": b,
        "answer": row.answer,
        "headline": row.masked_headline,
    }
