"""How much of a run's accuracy each of its parts gives: the ranker, the model, and their blend."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from numfill.corpora.records import Headline
from numfill.report.scoring import accuracy_of

# Each part's name in `metrics.json`, and in a table.
PART_LABELS = {
    "ranker": "ranker alone",
    "reranker": "reranked",
    "model": "model alone",
    "nearest": "with nearest",
    "blend": "blend",
}
SIGNIFICANCE = 0.05


def count_parts(
    rows: Sequence[Headline], answers: Sequence[str], by_part: Mapping[str, Sequence[str]]
) -> dict[str, Any]:
    """Count the rows that each part gets right, and what the run's last model changes.

    That is measured from the best that the run could do without it, to the run's `answers`.
    """

    def is_right(some_answers: Sequence[str]) -> list[bool]:
        return [answer == row.answer for answer, row in zip(some_answers, rows, strict=True)]

    counts: dict[str, Any] = {"correct": {name: sum(is_right(by_part[name])) for name in by_part}}
    without = "reranker" if {"model", "reranker"} <= by_part.keys() else "ranker"
    if without in by_part and len(by_part) > 1:
        pairs = list(zip(is_right(by_part[without]), is_right(answers), strict=True))
        fixed, broken = pairs.count((False, True)), pairs.count((True, False))
        counts["gain"] = {"over": without, "fixed": fixed, "broken": broken}
    return counts


@dataclass(frozen=True)
class _Gain:
    over: str
    fixed: int
    broken: int


@dataclass(frozen=True)
class PartCounts:
    """What `count_parts` gave, as it is read back from a manifest."""

    correct: dict[str, int]
    gain: _Gain | None = None


def score_parts(counts: PartCounts, total: int) -> dict[str, Any]:
    """The fields `parts` and `model_gain` of `metrics.json`."""
    from numfill.report.paired import mcnemar_p  # It loads scipy, which `--help` must not.

    gain = counts.gain
    return {
        "parts": {name: accuracy_of(count, total) for name, count in counts.correct.items()},
        "model_gain": gain and asdict(gain) | {"p": mcnemar_p(gain.fixed, gain.broken)},
    }


def describe_gain(gain: Mapping[str, Any]) -> str:
    changes = (
        f"it fixes {gain['fixed']} of the {gain['over']}'s answers and breaks {gain['broken']} "
        f"(p = {gain['p']:.2g})"
    )
    if gain["fixed"] <= gain["broken"]:
        return f"warning: the model adds nothing to the {gain['over']}: {changes}"
    if gain["p"] > SIGNIFICANCE:
        return f"warning: the model adds nothing beyond chance to the {gain['over']}: {changes}"
    return f"the model helps: {changes}"
