"""Compare two systems' answers to the same rows. Each system is a run, an ensemble or a file."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.formats.pipes import is_pipe
from numfill.corpora.predictions.matching import Gold, read_gold_to_match
from numfill.corpora.predictions.reading import read_predictions
from numfill.corpora.records import BLANK, Headline
from numfill.corpora.source_options import split_source
from numfill.corpora.sources import source_file
from numfill.errors import NumfillError
from numfill.experiments.ensemble import ENSEMBLE_FILE
from numfill.report.paired import paired_difference
from numfill.report.scoring import accuracy_of
from numfill.runs.scores import answered_rows
from numfill.shipped import locate


def evaluated_answers(run_dir: Path) -> tuple[list[Headline], list[str]]:
    """A run's evaluation rows, and its answers to them."""
    rows, predictions = answered_rows(run_dir, "eval")
    if not rows:
        raise NumfillError(f"{run_dir}: this run has no data.eval to compare on")
    return rows, [prediction.answer for prediction in predictions]


def compare_systems(first: str, second: str, gold: DataFile | None) -> dict[str, Any]:
    """Both scores, the test of their difference, and the rows where the answers differ."""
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
    first: str, second: str, gold_file: DataFile | None
) -> tuple[Sequence[Headline], list[str], list[str]]:
    """The rows and each system's answers. Without a gold file, the rows come from a run."""
    systems = {name: _find_system(name) for name in (first, second)}
    runs = {name: evaluated_answers(at) for name, at in systems.items() if isinstance(at, Path)}
    if gold_file:
        gold = read_gold_to_match(gold_file)
    elif runs:
        gold = Gold(next(iter(runs.values()))[0])
    else:
        raise NumfillError("two prediction files need the right answers: add --gold FILE")

    def answers_of(name: str) -> list[str]:
        if isinstance(file := systems[name], DataFile):
            return read_predictions(file, gold).answers
        run_rows, answers = runs[name]
        if len(run_rows) != len(gold.headlines) or not all(map(_is_same, run_rows, gold.headlines)):
            raise NumfillError(f"{name} and {gold_file or first} hold different evaluation rows")
        return answers

    return gold.headlines, answers_of(first), answers_of(second)


def _find_system(name: str) -> Path | DataFile:
    """A run's folder, or a file of predictions, as an ensemble has."""
    path = locate(split_source(name)[0])
    if path.is_dir():
        return DataFile(path / "eval.jsonl") if (path / ENSEMBLE_FILE).is_file() else path
    if not (path.exists() or is_pipe(path)):
        raise NumfillError(f"{path}: no such run or file")
    return source_file(name)


def _is_same(row: Headline, gold: Headline) -> bool:
    """A gold file of one answer a line has only blanks for headlines."""
    return row.answer == gold.answer and gold.masked_headline in (row.masked_headline, BLANK)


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
