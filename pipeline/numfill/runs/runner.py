"""Decide which of a run's stages are up to date, and run the others."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from numfill.corpora.downloads import download_missing
from numfill.errors import HandedOver, NumfillError
from numfill.host import prints_to_stderr
from numfill.recipe import Recipe
from numfill.runs.cache_key import CacheKey
from numfill.runs.kept_submissions import keep_submission
from numfill.runs.manifest import MANIFEST, Manifest, read_manifest
from numfill.runs.run_folder import RunFolder, run_dir_of
from numfill.runs.stored_recipe import store_recipe
from numfill.stages.contract import Outcome, Stage, Workspace
from numfill.stages.pipeline import (
    FINAL_STAGES,
    FIRST_STAGE,
    STAGES,
    inputs_of,
    needed_stages,
    stage_of,
)
from numfill.training.distributed.cluster_environment import ClusterEnvironment


def run_stages(
    recipe: Recipe, targets: Sequence[str], cluster: ClusterEnvironment | None = None
) -> dict[str, Manifest]:
    """Bring the targets and the stages that they need up to date, and return their manifests.

    A caller that may train inside a Slurm job passes the job's `cluster`. Without one, training
    starts its ranks on this machine and does not pause before a time limit.
    """
    run = RunFolder(run_dir_of(recipe))
    cluster = cluster or ClusterEnvironment()
    recipe = recipe.on_ranks(cluster.ranks)
    stages = needed_stages(recipe, targets)
    download_missing(recipe.sources)
    # A stage's settings include digests of the user's files and models. Working them all out first
    # means that a missing file stops the run before any stage has started.
    settings = {stage.name: stage.settings(recipe) for stage in stages}
    finished: dict[str, Manifest] = {}
    checked = False
    with run.locked(), prints_to_stderr():
        run.drop_broken_cache_link()
        keep_submission(run.path)  # It may have no copy yet, and be replaced now.
        for index, stage in enumerate(stages):
            key = _cache_key(stage, recipe, settings[stage.name], finished)
            manifest = key.reuse(run, siblings=recipe.reuse_siblings and stage.shareable)
            if manifest is None:
                if cluster.takes_over and not key.is_filled(run):
                    raise NumfillError(
                        f"{stage.name}: this job was to finish a saved model, but the stage's "
                        "files or settings have changed since. Undo that, or submit again."
                    )
                # Refuse now what would make a later stage fail hours from now. These checks may
                # import torch, so they wait until it is clear that there is work to do.
                if not checked and not key.is_filled(run):
                    _check_stages(stages[index:], recipe, cluster)
                    checked = True
                # The first stage reads the user's files. A slip that it finds must not replace
                # the recipe that the run remembers.
                if stage.name != FIRST_STAGE:
                    store_recipe(recipe)
                work = partial(_run_stage, stage, recipe, key.inputs, cluster)
                if cluster.hands_over and stage is stages[-1]:
                    if not key.is_filled(run):
                        key.fill(run, work)
                    raise HandedOver(f"{stage.name}: saved. The next job hashes its files.")
                manifest = key.make(run, work, stage.tidy)
            finished[stage.name] = manifest
        store_recipe(recipe)
        keep_submission(run.path)
    return finished


def _check_stages(stages: Sequence[Stage], recipe: Recipe, cluster: ClusterEnvironment) -> None:
    # Where a launcher starts ranks, this process needs no GPU, and each rank checks its own.
    if not cluster.launcher and any(stage.job_size_name(recipe) != "data" for stage in stages):
        from numfill.models.devices import require_device

        require_device(recipe.model)
    for stage in stages:
        stage.check(recipe)


def _cache_key(
    stage: Stage, recipe: Recipe, settings: dict[str, Any], finished: dict[str, Manifest]
) -> CacheKey:
    inputs = {}
    for name in inputs_of(stage, recipe):
        producer, _, file = name.partition("/")
        inputs[name] = finished[producer].digest_of(file)
    return CacheKey(
        stage.name,
        stage.version,
        settings,
        inputs,
        stage.precious,
        stage.kept_versions,
        partial(stage.objection, recipe),
        lambda folder: stage.was_wrong(
            _workspace(stage, recipe, inputs, ClusterEnvironment(), folder)
        ),
    )


def _run_stage(
    stage: Stage, recipe: Recipe, inputs: dict[str, str], cluster: ClusterEnvironment, out: Path
) -> Outcome:
    return stage.run(_workspace(stage, recipe, inputs, cluster, out))


def _workspace(
    stage: Stage, recipe: Recipe, inputs: dict[str, str], cluster: ClusterEnvironment, out: Path
) -> Workspace:
    run = RunFolder(run_dir_of(recipe))

    def earlier_results() -> Iterator[tuple[Path, dict[str, Any]]]:
        for folder, manifest in run.finished_folders(stage.name, siblings=recipe.reuse_siblings):
            yield folder, asdict(manifest)

    return Workspace(recipe, run.path, out, inputs, cluster, earlier_results)


def stage_states(recipe: Recipe) -> Iterator[tuple[str, Manifest | str]]:
    """Yield each stage's name, with its manifest if it is up to date, or else with its state.

    This writes nothing to the run, so it works while another process holds the lock.
    """
    run = RunFolder(run_dir_of(recipe))
    needed = needed_stages(recipe, FINAL_STAGES)
    finished: dict[str, Manifest] = {}
    for name, stage in STAGES.items():
        manifest = read_manifest(run.path / name)
        if manifest is None and stage not in needed:
            yield name, "not needed"
        elif manifest is None and (run.path / name / MANIFEST).exists():
            yield name, f"stale: its {MANIFEST} is damaged"
        elif manifest is None:
            yield name, "to do (begun)" if run.has_begun(name) else "to do"
        elif staleness := _describe_staleness(stage, recipe, manifest, finished):
            yield name, staleness
        else:
            finished[name] = manifest
            yield name, manifest


def finished_stages(recipe: Recipe) -> dict[str, Manifest]:
    """The manifests of the stages that are up to date."""
    return {name: state for name, state in stage_states(recipe) if isinstance(state, Manifest)}


def awaits_hashing(recipe: Recipe, stage: Stage) -> bool:
    """Whether the stage has written all its files, so that little is left to do."""
    finished = finished_stages(recipe)
    if not all(stage_of(name) in finished for name in inputs_of(stage, recipe)):
        return False
    key = _cache_key(stage, recipe, stage.settings(recipe), finished)
    return key.is_filled(RunFolder(run_dir_of(recipe)))


def _describe_staleness(
    stage: Stage, recipe: Recipe, manifest: Manifest, finished: dict[str, Manifest]
) -> str | None:
    for producer in map(stage_of, inputs_of(stage, recipe)):
        if producer not in finished:
            # Only when the producer has run is it known whether its files change.
            return f"stale if {producer} gives other files"
    try:
        key = _cache_key(stage, recipe, stage.settings(recipe), finished)
    except NumfillError as error:
        return f"stale: {error}"
    reason = key.why_stale(manifest, run_dir_of(recipe) / stage.name)
    return f"stale: {reason}" if reason else None
