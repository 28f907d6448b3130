"""The report of a run, as one HTML page that needs no other file."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import accumulate
from typing import Any

from numfill.corpora.records import Headline, Prediction
from numfill.quantities.calculations import operators_in
from numfill.report.charts import Points, line_chart
from numfill.report.mistakes import describe_mistake
from numfill.report.parts import PART_LABELS, describe_gain
from numfill.report.rendering import render_page
from numfill.report.summaries import describe_overlap, slice_groups, slices_of


@dataclass(frozen=True)
class RunRecord:
    """Everything that the page shows. `metrics`, `rows` and `predictions` are those of `split`."""

    name: str
    date: date
    model: str
    split: str
    metrics: dict[str, Any]
    rows: Sequence[Headline]
    predictions: Sequence[Prediction]
    training_rows: Sequence[Headline]
    training_log: Sequence[dict[str, Any]]
    manifests: dict[str, dict[str, Any]]
    recipe: dict[str, Any]


def render_report(run: RunRecord) -> str:
    answered = list(zip(run.rows, run.predictions, strict=True))
    mistakes = [describe_mistake(row, p) for row, p in answered if p.answer != row.answer]
    changed = [(row, p) for row, p in answered if p.before != p.answer]
    losses = [(entry["step"], entry["loss"]) for entry in run.training_log]
    rates = [(entry["step"], entry["learning_rate"]) for entry in run.training_log]
    validation = [
        (entry["step"], 100 * entry["eval_accuracy"])
        for entry in run.training_log
        if "eval_accuracy" in entry
    ]
    gain = run.metrics.get("model_gain")
    coverage = _accuracy_by_coverage(answered)
    versions = {
        (package, version)
        for manifest in run.manifests.values()
        for package, version in manifest.get("versions", {}).items()
    }
    return render_page(
        "report.html.j2",
        run.recipe,
        run=run,
        title=f"report: {run.name}",
        parts={PART_LABELS[name]: part for name, part in run.metrics.get("parts", {}).items()},
        gain=gain and describe_gain(gain),
        overlap=describe_overlap(run.metrics),
        slice_groups=slice_groups(run.metrics),
        slices_before=slices_of(run.metrics["before_postprocess"]),
        training_operators=Counter(
            name for row in run.training_rows for name in operators_in(row.calculation or "")
        ).most_common(),
        loss_chart=line_chart(losses, "step", "loss", from_zero=True),
        learning_rate_chart=line_chart(rates, "step", "learning rate", from_zero=True),
        validation=validation,
        validation_chart=line_chart(validation, "step", "% right"),
        coverage_chart=line_chart(coverage, "% of rows answered, surest first", "% right"),
        fixed=[(row, p) for row, p in changed if p.answer == row.answer],
        broken=[(row, p) for row, p in changed if p.before == row.answer],
        mistakes=mistakes,
        operators=Counter(name for mistake in mistakes for name in mistake.operators).most_common(),
        kinds=Counter(mistake.kind for mistake in mistakes).most_common(),
        versions=sorted(versions),
    )


def _accuracy_by_coverage(answered: Sequence[tuple[Headline, Prediction]]) -> Points:
    """The accuracy if only the most confident x% of rows were answered, in percent."""
    surest_first = sorted(answered, key=lambda pair: -pair[1].confidence)
    right_so_far = accumulate(int(p.answer == row.answer) for row, p in surest_first)
    points = [
        (100 * count / len(answered), 100 * right / count)
        for count, right in enumerate(right_so_far, start=1)
    ]
    # The first 5% of the curve rests on too few rows to mean much.
    return points[len(points) // 20 :]
