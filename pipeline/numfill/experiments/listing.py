"""List the runs in a folder: their state, their accuracy, and the settings in which they differ."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from numfill.errors import NumfillError
from numfill.experiments.settings_text import setting_text, settings_by_key
from numfill.recipe import Recipe
from numfill.report.table_formats import Table
from numfill.runs.manifest import MANIFEST, Manifest, read_manifest
from numfill.runs.recipe_files import load_recipe
from numfill.runs.runner import stage_states
from numfill.runs.scores import current_metrics
from numfill.runs.stored_recipe import has_stored_recipe
from numfill.stages.pipeline import FIRST_STAGE, STAGES, needed_stages

# Sweeps and ablations lie up to this many folders below the one that holds their parent run.
_MAX_DEPTH = 4
_NOT_RUNS = {*STAGES, "cache", "doctor", "slurm", "submissions", "set-aside", "unfinished"}


@dataclass(frozen=True)
class ListedRun:
    """`runs --json` prints these fields."""

    run_dir: str
    state: str
    accuracy: float | None = None
    validation_accuracy: float | None = None
    # It is None for a run that has stored no recipe.
    settings: dict[str, Any] | None = None


def list_runs(folder: Path) -> list[ListedRun]:
    if not folder.is_dir():
        raise NumfillError(f"{folder}: no such folder")
    runs = [_describe(run_dir) for run_dir in _run_dirs(folder, _MAX_DEPTH)]
    known = [run.settings for run in runs if run.settings]
    differing = [
        key
        for key in dict.fromkeys(key for settings in known for key in settings)
        if key != "run_dir" and any(settings.get(key) != known[0].get(key) for settings in known)
    ]
    return [
        replace(run, settings=run.settings and {key: run.settings.get(key) for key in differing})
        for run in runs
    ]


def _run_dirs(folder: Path, depth: int) -> Iterator[Path]:
    is_run = has_stored_recipe(folder) or (folder / FIRST_STAGE / MANIFEST).is_file()
    if is_run := is_run or _is_qnli_run(folder):
        yield folder
    for inner in sorted(folder.glob("[!.]*/")) if depth else ():
        if not (is_run and inner.name in _NOT_RUNS):
            yield from _run_dirs(inner, depth - 1)


def _is_qnli_run(folder: Path) -> bool:
    return (folder / "train" / "model.json").is_file()


def _describe(run_dir: Path) -> ListedRun:
    """One run that cannot be read must not hide the others."""
    if _is_qnli_run(run_dir):
        return ListedRun(str(run_dir), "a QNLI run")
    try:
        metrics, settings = current_metrics(run_dir), None
        if has_stored_recipe(run_dir):
            recipe = load_recipe(str(run_dir.absolute()))
            state, settings = _state(recipe, is_scored=bool(metrics)), settings_by_key(recipe)
        elif (prepare := read_manifest(run_dir / FIRST_STAGE)) and prepare.details.get("doubt"):
            # Without its recipe, a run's files cannot be found and read again.
            state = f"prepare stale: {prepare.details['doubt']}. Run its recipe again."
        else:
            state = "done, no stored recipe" if metrics else "unfinished, no stored recipe"
    except NumfillError as error:
        return ListedRun(str(run_dir), f"unreadable: {error}")
    if metrics is None or not state.startswith("done"):
        return ListedRun(str(run_dir), state, settings=settings)
    validation = metrics["validation"]["accuracy"]
    return ListedRun(str(run_dir), state, metrics["accuracy"], validation, settings)


def _state(recipe: Recipe, *, is_scored: bool) -> str:
    """A run is done once it is scored. Otherwise this names the first stage that it lacks."""
    needed = {stage.name for stage in needed_stages(recipe, ["postprocess"])}
    for name, state in stage_states(recipe):
        if name in needed and not isinstance(state, Manifest):
            return f"{name} {state}"
    return "done" if is_scored else "evaluate to do"


def runs_table(runs: list[ListedRun]) -> Table:
    table = [["run", "state", "accuracy", "validation", "settings that differ"]]
    for run in runs:
        figures = [
            "" if each is None else f"{each:.3f}"
            for each in (run.accuracy, run.validation_accuracy)
        ]
        settings = [f"{key}={setting_text(value)}" for key, value in (run.settings or {}).items()]
        table.append([run.run_dir, run.state, *figures, " ".join(settings)])
    return table
