"""Run QNLI training and searches in run folders, so that they resume and are not repeated.

A training's result is the folder `train`. A search has a run folder for each configuration, and a
folder `report` beside them.
"""

import logging
import os
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from numfill.errors import NumfillError
from numfill.host import prints_to_stderr
from numfill.models.source import find_model
from numfill.qnli.decisions import MODEL_FILE, PairModel
from numfill.qnli.settings import QnliRecipe
from numfill.qnli.splits import Splits, identity_of, load_splits
from numfill.qnli.study.configurations import Configuration, configurations_of
from numfill.runs.cache_key import CacheKey
from numfill.runs.manifest import Manifest, read_manifest, refuse_damaged_manifest, whole_stage
from numfill.runs.process_pool import run_in_processes
from numfill.runs.run_folder import RunFolder, run_dir_of
from numfill.stages.contract import Outcome
from numfill.storage import formats
from numfill.storage.atomic import atomic_write

log = logging.getLogger(__name__)

_TRAIN, _REPORT, _METRICS = "train", "report", "metrics.json"


def train(recipe: QnliRecipe) -> dict[str, Any]:
    """Train the recipe's model, unless it is up to date, and return its metrics."""
    run_dir, architecture = run_dir_of(recipe), recipe.model.architecture
    if architecture == "quantity":
        pretrained = find_model(recipe.model.pretrained)
        settings = {"model": pretrained.identity(), "folds": recipe.data.folds}
    else:
        settings = recipe.network.model_dump() | {"seed": recipe.seed}
    settings |= {"architecture": architecture} | identity_of(recipe.data)

    def work(out: Path) -> Outcome:
        from numfill.qnli.train_and_score import train_and_score

        splits = load_splits(recipe.data, out)
        metrics = train_and_score(recipe, splits, out, run_dir / "cache")
        formats.QNLI_METRICS.write(out / _METRICS, metrics)
        return _outcome(splits)

    _find_or_make(CacheKey(_TRAIN, 1, settings, {}, precious=True), run_dir, work)
    return formats.QNLI_METRICS.read(run_dir / _TRAIN / _METRICS)


def open_model(folder: Path) -> PairModel:
    """Open the model of a run, of its `train` folder, or of one configuration of a search."""
    for candidate in (folder / _TRAIN, folder):
        refuse_damaged_manifest(candidate)
        manifest = read_manifest(candidate)
        if manifest and "architecture" in manifest.settings:
            whole_stage(candidate.parent, candidate.name)  # This refuses missing or altered files.
            return load_model(candidate)
    nested = sorted(path.parents[1] for path in folder.glob(f"*/{_TRAIN}/{MODEL_FILE}"))
    advice = f"Name one, such as {nested[0]}" if nested else "Make one with: numfill qnli train"
    raise NumfillError(f"{folder}: not a saved inference model. {advice}")


def load_model(folder: Path) -> PairModel:
    """Each kind's code is imported only when it is needed, as the networks' loads torch."""
    stored = formats.QNLI_MODEL.read(folder / MODEL_FILE)
    if stored["architecture"] == "quantity":
        from numfill.qnli.quantity.model import QuantityModel

        return QuantityModel.load(folder, stored)
    from numfill.qnli.study.classifier import NetworkClassifier

    return NetworkClassifier.load(folder, stored)


def unfinished_configurations(recipe: QnliRecipe) -> list[Configuration]:
    unfinished = []
    for configuration in configurations_of(recipe):
        folder = RunFolder(_configuration_dir(recipe, configuration))
        if not _cache_key(recipe, configuration).matching_manifest(folder):
            unfinished.append(configuration)
    return unfinished


def search(recipe: QnliRecipe) -> dict[str, Any]:
    """Finish every configuration, then write the report and return its findings."""
    run_dir = run_dir_of(recipe)
    with RunFolder(run_dir).locked():
        if unfinished := unfinished_configurations(recipe):
            # Reading the data here reports a bad row once, and not once from every worker.
            load_splits(recipe.data)
            workers = recipe.search.workers or _usable_cores()
            run_in_processes(partial(search_configuration, recipe), unfinished, workers)
    inputs = {c.name: _cache_key(recipe, c).fingerprint for c in configurations_of(recipe)}
    settings = {"order": list(inputs)}
    _find_or_make(CacheKey(_REPORT, 1, settings, inputs), run_dir, partial(_write_report, recipe))
    return formats.QNLI_FINDINGS.read(run_dir / _REPORT / _METRICS)


def search_configuration(recipe: QnliRecipe, configuration: Configuration) -> None:
    def work(out: Path) -> Outcome:
        from numfill.qnli.study.search import Search
        from numfill.qnli.study.training_loop import TrainingData

        splits = load_splits(recipe.data, out)
        data = TrainingData.of(splits, configuration.network_settings(recipe))
        trials = Search(recipe, configuration, data, out).run()
        best = max(trial.accuracy for trial in trials)
        return _outcome(splits, f"{configuration.name} reached {best:.3f} on dev")

    _find_or_make(
        _cache_key(recipe, configuration), _configuration_dir(recipe, configuration), work
    )


def _configuration_dir(recipe: QnliRecipe, configuration: Configuration) -> Path:
    return run_dir_of(recipe) / configuration.name


def _cache_key(recipe: QnliRecipe, configuration: Configuration) -> CacheKey:
    bounds = configuration.bounds(recipe.search.ranges)
    # The search draws the other network settings itself, so the recipe's values do not matter.
    not_drawn = {"optimizer", "clip", "epochs", "patience", "dropout"}
    settings = (
        recipe.network.model_dump(include=not_drawn)
        | asdict(configuration)
        | recipe.search.model_dump(include={"draws", "prune"})
        | identity_of(recipe.data)
        | {"ranges": bounds, "seed": recipe.seed}
    )
    return CacheKey(_TRAIN, 1, settings, {}, precious=True)


def _write_report(recipe: QnliRecipe, out: Path) -> Outcome:
    from numfill.qnli.study.findings import findings_of
    from numfill.report.search_page import render_search_report

    splits = load_splits(recipe.data)
    folders = {c: _configuration_dir(recipe, c) / _TRAIN for c in configurations_of(recipe)}
    findings = findings_of(folders, splits, load_model)
    formats.QNLI_FINDINGS.write(out / _METRICS, findings)
    shown = recipe.model_dump(mode="json", exclude={"run_dir", "model"})
    with atomic_write(out / "report.html") as page:
        page.write(render_search_report(findings, shown, identity_of(recipe.data)))
    return _outcome(splits)


def _find_or_make(key: CacheKey, run_dir: Path, work: Callable[[Path], Outcome]) -> Manifest:
    folder = RunFolder(run_dir)
    with folder.locked(), prints_to_stderr():
        return key.reuse(folder, siblings=False) or key.make(folder, work)


def _outcome(splits: Splits, *notes: str) -> Outcome:
    kept = len(splits.all_training) + len(splits.dev) + len(splits.test)
    return Outcome(kept + splits.dropped.total(), kept, splits.dropped, notes=list(notes))


def _usable_cores() -> int:
    """Inside a Slurm job, this counts the job's cores and not the whole node's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
