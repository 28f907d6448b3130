"""A sweep's figures: one row for each setting, over its seeds, and the best by validation rows."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from numfill.experiments.settings_text import setting_text
from numfill.experiments.sweep import Point
from numfill.report.table_formats import Table
from numfill.runs.manifest import whole_stage
from numfill.runs.run_folder import run_dir_of
from numfill.runs.scores import cross_validated_accuracy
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
_WITH_SPREAD = ("validation", "accuracy", "model alone")


@dataclass(frozen=True)
class Setting:
    """The runs that differ only in their seed. Those that failed are left out."""

    values: dict[str, str]
    run_dirs: list[Path]
    metrics: list[dict[str, Any]]

    def accuracies(self, *keys: str) -> list[float]:
        found = []
        for score in self.metrics:
            for key in keys:
                score = score.get(key, {})
            found.append(score.get("accuracy"))
        return [accuracy for accuracy in found if accuracy is not None]


def group_by_setting(points: Sequence[Point], failed: Sequence[Path]) -> list[Setting]:
    settings: dict[tuple[str, ...], Setting] = {}
    for point in points:
        values = {key: setting_text(value) for key, value in point.values.items() if key != "seed"}
        setting = settings.setdefault(tuple(values.values()), Setting(values, [], []))
        if (run_dir := run_dir_of(point.member.recipe)) not in failed:
            setting.run_dirs.append(run_dir)
            metrics = formats.METRICS.read(run_dir / "evaluate" / "metrics.json")
            metrics["cross_validated"] = {"accuracy": cross_validated_accuracy(run_dir, metrics)}
            setting.metrics.append(metrics)
    return list(settings.values())


def best_setting(settings: Sequence[Setting]) -> Setting | None:
    """By cross-validated accuracy, then by the model's alone, as the ranker often makes a tie."""
    scored = [setting for setting in settings if setting.metrics]
    if not all(setting.accuracies("validation") for setting in scored):
        log.warning(
            "warning: no best is picked, as some runs have no validation rows. Set data.validation"
        )
        return None

    def merit(setting: Setting) -> list[float]:
        alone = setting.accuracies("validation", "parts", "model") or [0]
        # Equal counts must tie, whatever the order in which their means were added up.
        return [round(fmean(each), 9) for each in (setting.accuracies("cross_validated"), alone)]

    if len({frozenset(map(_validation_rows, setting.run_dirs)) for setting in scored}) > 1:
        log.warning(
            "warning: no best is picked, as the settings had different validation rows. "
            "Set data.validation"
        )
        return None
    return max(scored, key=merit, default=None)


def _validation_rows(run_dir: Path) -> str:
    return whole_stage(run_dir, "prepare").digest_of("validation.jsonl")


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
