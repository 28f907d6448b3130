"""A sweep's figures: one row for each setting, over its seeds, and the best by validation rows."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from numfill.corpora.records import Headline
from numfill.experiments.settings_text import setting_text
from numfill.experiments.sweep import Point
from numfill.recipe import Recipe
from numfill.report.paired import paired_difference
from numfill.report.parts import SIGNIFICANCE
from numfill.report.table_formats import Table
from numfill.runs.manifest import whole_stage
from numfill.runs.run_folder import run_dir_of
from numfill.runs.scores import answered_rows, cross_validated_accuracy
from numfill.storage import formats

log = logging.getLogger(__name__)

# The keys of `metrics.json` that lead to each column's score. A column without scores is left out.
_COLUMNS = {
    "validation": ("validation",),
    "cross-validated": ("cross_validated",),
    "accuracy": (),
    "ranker alone": ("parts", "ranker"),
    "model alone": ("parts", "model"),
}
_SEEDS = ("seed", "train.seed")
_WITH_SPREAD = ("validation", "accuracy", "model alone")


@dataclass(frozen=True)
class Setting:
    """The runs that differ only in their seed. Those that failed are left out."""

    values: dict[str, str]
    runs: list[Recipe]
    metrics: list[dict[str, Any]]

    def accuracies(self, *keys: str) -> list[float]:
        found = []
        for score in self.metrics:
            for key in keys:
                score = score.get(key, {})
            found.append(score.get("accuracy"))
        return [accuracy for accuracy in found if accuracy is not None]

    def merit(self) -> list[float]:
        """Cross-validated accuracy, then the model's alone, as the ranker often makes a tie."""
        alone = self.accuracies("validation", "parts", "model") or [0]
        # Equal counts must tie, whatever the order in which their means were added up.
        return [round(fmean(each), 9) for each in (self.accuracies("cross_validated"), alone)]

    def best_run(self) -> Recipe:
        accuracies = self.accuracies("cross_validated")
        return self.runs[accuracies.index(max(accuracies))]


def group_by_setting(points: Sequence[Point], failed: Sequence[Path]) -> list[Setting]:
    settings: dict[tuple[str, ...], Setting] = {}
    for point in points:
        values = {
            key: setting_text(value) for key, value in point.values.items() if key not in _SEEDS
        }
        setting = settings.setdefault(tuple(values.values()), Setting(values, [], []))
        if (run_dir := run_dir_of(point.member.recipe)) not in failed:
            setting.runs.append(point.member.recipe)
            metrics = formats.METRICS.read(run_dir / "evaluate" / "metrics.json")
            metrics["cross_validated"] = {"accuracy": cross_validated_accuracy(run_dir, metrics)}
            setting.metrics.append(metrics)
    return list(settings.values())


def best_setting(settings: Sequence[Setting]) -> Setting | None:
    scored = [setting for setting in settings if setting.metrics]
    if not all(setting.accuracies("validation") for setting in scored):
        log.warning(
            "warning: no best is picked, as some runs have no validation rows. Set data.validation"
        )
        return None

    rows_by_seed = {(run.seed, _validation_rows(run)) for each in scored for run in each.runs}
    if len(rows_by_seed) > len({seed for seed, _ in rows_by_seed}):
        log.warning(
            "warning: no best is picked, as the settings had different validation rows. "
            "Set data.validation"
        )
        return None
    return max(scored, key=Setting.merit, default=None)


def _validation_rows(run: Recipe) -> str:
    return whole_stage(run_dir_of(run), "prepare").digest_of("validation.jsonl")


def describe_lead(settings: Sequence[Setting], best: Setting) -> list[str]:
    """Whether the best is ahead of the next, by `compare`'s test over the seeds that both have.

    The evaluation rows had no part in picking the two, so the test takes those if it can.
    """
    others = [setting for setting in settings if setting.metrics and setting is not best]
    if not others:
        return []
    second = max(others, key=Setting.merit)
    by_seed = [{(run.seed, run.train.seed): run for run in each.runs} for each in (second, best)]
    pairs = [[runs[seed] for runs in by_seed] for seed in by_seed[0] if seed in by_seed[1]]
    for split, label in (("eval", "evaluation"), ("validation", "validation")):
        # For each row, how many seeds of the second and of the best setting got it right.
        right: dict[tuple[int, Headline], list[int]] = {}
        for pair in pairs:
            for side, run in enumerate(pair):
                rows, predictions = answered_rows(run_dir_of(run), split)
                for index, (row, prediction) in enumerate(zip(rows, predictions, strict=True)):
                    right.setdefault((index, row), [0, 0])[side] += row.answer == prediction.answer
        if right and len(right) == len(rows):  # Every run answered the same rows.
            of_second, of_best = zip(*right.values(), strict=True)
            test = paired_difference(of_second, of_best, len(pairs))
            is_ahead = test.gain > 0 and test.p < SIGNIFICANCE
            name = " ".join(f"{key}={value}" for key, value in second.values.items())
            return [
                f"The best is {'ahead' if is_ahead else 'not clearly ahead'} of the next, {name}: "
                f"{test.gain:+.3f} on the {label} rows (95% interval {test.interval[0]:.3f} to "
                f"{test.interval[1]:.3f}; p = {test.p:.2g})."
            ]
    return ["The best and the next answered different rows, so they cannot be compared."]


def sweep_table(settings: Sequence[Setting], best: Setting | None) -> Table:
    """Each figure is the mean over seeds, and `sd` is their sample standard deviation."""
    has_seeds = any(len(setting.metrics) > 1 for setting in settings)
    columns = {
        name: keys for name, keys in _COLUMNS.items() if any(s.accuracies(*keys) for s in settings)
    }
    rows = []
    for setting in settings:
        row = setting.values | {"seeds": str(len(setting.metrics))}
        for name, keys in columns.items():
            accuracies = setting.accuracies(*keys)
            row[name] = f"{fmean(accuracies):.3f}" if accuracies else ""
            if has_seeds and name in _WITH_SPREAD:
                row[f"{name} sd"] = f"{stdev(accuracies):.3f}" if len(accuracies) > 1 else ""
        rows.append(row | {"best": "yes" if setting is best else ""})
    return [list(rows[0]), *(list(row.values()) for row in rows)]
