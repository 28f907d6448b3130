"""The headline scores that the commands print, as plain text."""

from collections import Counter
from typing import Any

from numfill.report.parts import PART_LABELS, describe_gain

Score = dict[str, Any]


def format_score(score: Score, before: Score | None = None) -> str:
    """A table of slices, then the accuracy. `before` is the score before post-processing."""
    heading = f"{'':<14}{'correct':>8}{'total':>7}{'accuracy':>10}  95% interval"
    lines = [heading + ("  before post-processing" if before else "")]
    earlier = slices_of(before) if before else {}
    for name, part in slices_of(score).items():
        line = (
            f"{name:<14}{part['correct']:>8}{part['total']:>7}{part['accuracy']:>10.3f}"
            f"  {_interval_text(part, '-'):<12}"
        )
        lines.append(f"{line}  {earlier[name]['accuracy']:.3f}" if before else line.rstrip())
    return "\n".join([*lines, "", f"accuracy: {_accuracy_text(score)}"])


def format_metrics(metrics: Score) -> str:
    """Summarise the evaluate stage's `metrics.json`."""
    if metrics["total"]:
        changes, confidence = metrics["postprocess"], metrics["confidence"]
        lines = [
            format_score(metrics, metrics["before_postprocess"]),
            f"post-processing ({changes['mode']}) fixed {changes['fixed']} answers "
            f"and broke {changes['broken']}",
            f"the surest 70% are {confidence['accuracy_of_surest_70_percent']:.3f} right; "
            f"calibration error {confidence['calibration_error']:.3f}",
            *_describe_parts(metrics),
            *(f"warning: {line}" for line in describe_overlap(metrics)),
        ]
    else:
        lines = ["there is no data.eval to score"]
    if metrics["validation"]["total"]:
        lines.append(f"on validation rows: {_accuracy_text(metrics['validation'])}")
        lines += [] if metrics["total"] else _describe_parts(metrics["validation"])
    return "\n".join(lines)


def describe_overlap(score: Score) -> list[str]:
    splits = {"train": "training", "validation": "validation"}
    return [
        f"{count} of the evaluation rows have an article that is also in the {splits[split]} rows, "
        "so the score is too high."
        for split, count in score.get("overlap", {}).items()
        if count
    ]


def _describe_parts(score: Score) -> list[str]:
    if "parts" not in score:
        return []
    parts = score["parts"].items()
    figures = ", ".join(f"{PART_LABELS[name]} {part['accuracy']:.3f}" for name, part in parts)
    return [figures, describe_gain(score["model_gain"])] if score["model_gain"] else [figures]


def format_ensemble(record: Score) -> str:
    if not record["total"]:
        return "the runs share no data.eval, so there is nothing to score"
    runs = [f"{name}: {_accuracy_text(score)}" for name, score in record["runs"].items()]
    return "\n".join([*runs, f"the ensemble, by {record['method']}: {_accuracy_text(record)}"])


def format_comparison(result: Score) -> str:
    """List the rows on which two systems differ, then the difference in accuracy."""
    changed = result["changed"]
    lines = [
        f"{row['change']:<7} id {row['id']}: {row['a'] or '(none)'} -> {row['b'] or '(none)'}, "
        f"answer {row['answer']}: {' '.join(row['headline'].split())}"
        for row in changed
    ]
    counts = Counter(row["change"] for row in changed)
    return "\n".join(
        [
            *lines,
            f"A: {_accuracy_text(result['a'])}",
            f"B: {_accuracy_text(result['b'])}",
            f"B fixed {counts['fixed']} answers and broke {counts['broken']}; "
            f"{counts['wrong']} changed and stayed wrong",
            f"B - A: {result['gain']:+.3f} (95% interval {_interval_text(result, ' to ')}); "
            f"McNemar's exact p = {result['p']:.2g}",
        ]
    )


def slices_of(score: Score) -> dict[str, Score]:
    """The overall scores and every breakdown, by the name of their row in a table."""
    return {name: part for group in slice_groups(score).values() for name, part in group.items()}


def slice_groups(score: Score) -> dict[str, dict[str, Score]]:
    """The same, with the operators apart: unlike the slices, a row counts under several of them."""
    overall = {"exact text": score, "by value": score["by_value"]}
    return {
        "slice": {**overall, **score["by_kind"], **score["by_headline"]},
        "operator": {f"{name}()": part for name, part in score["by_operator"].items()},
    }


def _accuracy_text(score: Score) -> str:
    return (
        f"{score['accuracy']:.3f} ({score['correct']} of {score['total']}; "
        f"95% interval {_interval_text(score, ' to ')})"
    )


def _interval_text(score: Score, separator: str) -> str:
    return separator.join(f"{end:.3f}" for end in score["interval"])
