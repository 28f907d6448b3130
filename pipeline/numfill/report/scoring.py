"""Accuracy, its interval and its breakdowns."""

import math
from collections import defaultdict
from collections.abc import Sequence
from statistics import NormalDist
from typing import Any

from numfill.corpora.records import Headline, Prediction
from numfill.text.calculations import operators_in
from numfill.text.numerals import has_digit, same_number


def score(answers: Sequence[str], gold: Sequence[Headline]) -> dict[str, Any]:
    """Accuracy by exact text, with that by value and by operator beside it.

    A row counts under every operator that it uses. It is a copy if it uses no other.
    """
    exact, by_value = [], []
    by_operator: dict[str, list[bool]] = defaultdict(list)
    by_kind: dict[str, list[bool]] = defaultdict(list)
    by_headline: dict[str, list[bool]] = defaultdict(list)
    for answer, row in zip(answers, gold, strict=True):
        right = answer == row.answer
        exact.append(right)
        by_value.append(right or same_number(answer, row.answer or "?"))
        by_headline["second number" if has_digit(row.masked_headline) else "one number"].append(
            right
        )
        operators = operators_in(row.calculation or "")
        for operator in operators:
            by_operator[operator].append(right)
        if operators:
            by_kind["copy" if operators == ["Copy"] else "reasoning"].append(right)
    commonest_first = sorted(by_operator, key=lambda name: (-len(by_operator[name]), name))
    return _accuracy(exact) | {
        "by_value": _accuracy(by_value),
        "by_kind": {kind: _accuracy(by_kind[kind]) for kind in sorted(by_kind)},
        "by_headline": {kind: _accuracy(by_headline[kind]) for kind in sorted(by_headline)},
        "by_operator": {name: _accuracy(by_operator[name]) for name in commonest_first},
    }


def count_changes(
    predictions: Sequence[Prediction], rows: Sequence[Headline]
) -> dict[str, int | None]:
    """How many answers changed and, if the right ones are known, were fixed and broken."""
    pairs = zip(predictions, rows, strict=True)
    changed = [(p.before, p.answer, row.answer) for p, row in pairs if p.before != p.answer]
    known = any(row.answer for row in rows)
    return {
        "changed": len(changed),
        "fixed": sum(new == right for _, new, right in changed) if known else None,
        "broken": sum(old == right for old, _, right in changed) if known else None,
    }


def _accuracy(results: Sequence[bool]) -> dict[str, Any]:
    return accuracy_of(sum(results), len(results))


def accuracy_of(correct: float, total: int) -> dict[str, Any]:
    """`correct` may be a mean over seeds."""
    return {
        "correct": correct,
        "total": total,
        "accuracy": correct / total if total else None,
        "interval": _wilson_interval(correct, total) if total else None,
    }


def _wilson_interval(correct: float, total: int) -> list[float]:
    """At 95%. Unlike the normal approximation, it holds for the rare operators."""
    z = NormalDist().inv_cdf(0.975)
    centre = (correct + z**2 / 2) / (total + z**2)
    spread = z * math.sqrt(correct * (total - correct) / total + z**2 / 4) / (total + z**2)
    return [max(0.0, centre - spread), min(1.0, centre + spread)]
