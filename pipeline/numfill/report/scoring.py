"""Accuracy, its interval and its breakdowns."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from numfill.corpora.records import BLANK, Headline, Prediction
from numfill.quantities.calculations import operators_in
from numfill.quantities.numerals import has_digit, same_number


def score(answers: Sequence[str], gold: Sequence[Headline]) -> dict[str, Any]:
    """The accuracy by exact text, which is the task's measure, and its breakdowns.

    A row counts under every operator that it uses. Its kind is `copy` if it uses only `Copy`.
    """
    exact, by_value = [], []
    by_operator: dict[str, list[bool]] = defaultdict(list)
    by_kind: dict[str, list[bool]] = defaultdict(list)
    by_headline: dict[str, list[bool]] = defaultdict(list)
    for answer, row in zip(answers, gold, strict=True):
        right = answer == row.answer
        exact.append(right)
        by_value.append(right or same_number(answer, row.answer or "?"))
        numbers_in_headline = "second number" if has_digit(row.masked_headline) else "one number"
        if row.masked_headline != BLANK:  # A gold file may hold the answers alone.
            by_headline[numbers_in_headline].append(right)
        operators = operators_in(row.calculation or "")
        for operator in operators:
            by_operator[operator].append(right)
        if operators:
            by_kind["copy" if operators == ["Copy"] else "reasoning"].append(right)
    commonest_first = sorted(by_operator, key=lambda name: (-len(by_operator[name]), name))
    return _score_results(exact) | {
        "by_value": _score_results(by_value),
        "by_kind": {kind: _score_results(by_kind[kind]) for kind in sorted(by_kind)},
        "by_headline": {kind: _score_results(by_headline[kind]) for kind in sorted(by_headline)},
        "by_operator": {name: _score_results(by_operator[name]) for name in commonest_first},
    }


def count_changes(
    predictions: Sequence[Prediction], rows: Sequence[Headline]
) -> dict[str, int | None]:
    """Count the answers that post-processing changed and, given gold ones, fixed and broke."""
    pairs = zip(predictions, rows, strict=True)
    changed = [(p.before, p.answer, row.answer) for p, row in pairs if p.before != p.answer]
    known = any(row.answer for row in rows)
    return {
        "changed": len(changed),
        "fixed": sum(new == right for _, new, right in changed) if known else None,
        "broken": sum(old == right for old, _, right in changed) if known else None,
    }


def _score_results(results: Sequence[bool]) -> dict[str, Any]:
    return accuracy_of(sum(results), len(results))


def accuracy_of(correct: float, total: int) -> dict[str, Any]:
    """The accuracy and its 95% interval. `correct` need not be whole: it may be a mean."""
    return {
        "correct": correct,
        "total": total,
        "accuracy": correct / total if total else None,
        "interval": _wilson_interval(correct, total) if total else None,
    }


def _wilson_interval(correct: float, total: int) -> list[float]:
    """Wilson's 95% interval, which unlike the normal approximation holds for few rows."""
    # scipy.stats is slow to import, and every command imports this module.
    from scipy import stats

    if correct == int(correct):
        interval = stats.binomtest(int(correct), total).proportion_ci(method="wilson")
        return [float(interval.low), float(interval.high)]
    # scipy takes only whole counts, so a mean over seeds goes into the formula directly.
    z = float(stats.norm.ppf(0.975))
    centre = (correct + z**2 / 2) / (total + z**2)
    margin = z * math.sqrt(correct * (total - correct) / total + z**2 / 4) / (total + z**2)
    return [centre - margin, centre + margin]
