"""Decide which stages are up to date, and run the others."""

import logging
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from numfill.corpora.storage import digest, remove_drafts
from numfill.errors import NumfillError
from numfill.recipe import Recipe
from numfill.runs.manifest import (
    FORMAT,
    Manifest,
    describe_outputs,
    installed_versions,
    read_manifest,
)
from numfill.runs.run_folder import RunFolder
from numfill.runs.slurm.inside_job import launcher_here
from numfill.stages import (
    align,
    augment,
    discover,
    evaluate,
    infer,
    postprocess,
    prepare,
    shortlist,
    submit,
    train,
)
from numfill.stages.contract import Stage, Workspace

log = logging.getLogger(__name__)

STAGES = {
    module.STAGE.name: module.STAGE
    for module in (
        *(prepare, discover, augment, align, shortlist),
        *(train, infer, postprocess, evaluate, submit),
    )
}
FINAL_STAGES = ["evaluate", "submit"]


@dataclass(frozen=True)
class _Demand:
    """What a stage's result must have been made from."""

    stage: Stage
    settings: dict[str, Any]
    inputs: dict[str, str]

    @property
    def fingerprint(self) -> str:
        return digest(self.stage.name, self.stage.version, self.settings, self.inputs)

    def why_stale(self, manifest: Manifest, folder: Path) -> str | None:
        if manifest.fingerprint == self.fingerprint:
            altered = manifest.altered_files(folder)
            return f"{altered[0]} is missing or altered" if altered else None
        now, then = self.settings | self.inputs, manifest.settings | manifest.inputs
        changed = [name for name in now | then if digest(now.get(name)) != digest(then.get(name))]
        return f"{', '.join(changed) or 'numfill'} changed"


def run_dir_of(recipe: Recipe) -> Path:
    return Path(recipe.run_dir).expanduser()


def run_stages(recipe: Recipe, targets: Sequence[str]) -> dict[str, Manifest]:
    """Bring the targets, and the stages that they need, up to date."""
    folder = RunFolder(run_dir_of(recipe))
    # Gathered first, so that a missing file or model stops the run before any work.
    settings = {stage.name: stage.settings(recipe) for stage in needed_stages(recipe, targets)}
    done: dict[str, Manifest] = {}
    unchecked = list(settings)
    # Libraries print, but standard output is for results.
    with folder.locked(), redirect_stdout(sys.stderr):
        for name in settings:
            stage, place = STAGES[name], folder.path / name
            demand = _Demand(stage, settings[name], _inputs(stage, recipe, done))
            manifest = read_manifest(place)
            if manifest and not demand.why_stale(manifest, place):
                log.info("%s: up to date, skipped", name)
            elif origin := folder.reuse(stage, demand.fingerprint, siblings=recipe.reuse_siblings):
                log.info("%s: reused from %s", name, origin)
            else:
                while unchecked:
                    STAGES[unchecked.pop(0)].check(recipe)
                _run(demand, recipe, folder)
            manifest = read_manifest(place)
            assert manifest is not None
            done[name] = manifest
            unchecked = [other for other in unchecked if other != name]
    return done


def stage_states(recipe: Recipe) -> Iterator[tuple[str, Manifest | str]]:
    """Each stage's manifest if it is up to date, else why not. Writes nothing to the run."""
    run_dir = run_dir_of(recipe)
    done: dict[str, Manifest] = {}
    needed = needed_stages(recipe, FINAL_STAGES)
    for name, stage in STAGES.items():
        manifest = read_manifest(run_dir / name)
        awaited = [earlier for earlier in _earlier(stage, recipe) if earlier not in done]
        if manifest is None and stage not in needed:
            yield name, "not needed"
        elif manifest is None:
            yield name, "to do (begun)" if any(run_dir.glob(f"unfinished/{name}-*")) else "to do"
        elif awaited:
            yield name, f"stale if {awaited[0]} gives other files"
        else:
            try:
                demand = _Demand(stage, stage.settings(recipe), _inputs(stage, recipe, done))
                reason = demand.why_stale(manifest, run_dir / name)
            except NumfillError as error:
                reason = str(error)
            if reason is None:
                done[name] = manifest
            yield name, f"stale: {reason}" if reason else manifest


def finished_stages(recipe: Recipe) -> dict[str, Manifest]:
    return {name: state for name, state in stage_states(recipe) if isinstance(state, Manifest)}


def describe_counts(manifest: Manifest) -> str:
    dropped = ", ".join(f"{count} {reason}" for reason, count in manifest.dropped.items())
    counts = f"{manifest.rows_in} rows in, {manifest.rows_out} out"
    return f"{counts} (dropped: {dropped})" if dropped else counts


def _earlier(stage: Stage, recipe: Recipe) -> list[str]:
    return [name.partition("/")[0] for name in stage.reads(recipe)]


def needed_stages(recipe: Recipe, targets: Sequence[str]) -> list[Stage]:
    names = set(targets)
    for stage in reversed(STAGES.values()):
        if stage.name in names:
            names.update(_earlier(stage, recipe))
    return [stage for stage in STAGES.values() if stage.name in names]


def _inputs(stage: Stage, recipe: Recipe, done: dict[str, Manifest]) -> dict[str, str]:
    parts = {name: name.partition("/") for name in stage.reads(recipe)}
    return {name: done[earlier].digest_of(file) for name, (earlier, _, file) in parts.items()}


def _run(demand: _Demand, recipe: Recipe, folder: RunFolder) -> None:
    stage = demand.stage
    log.info("%s: running", stage.name)
    out = folder.unfinished(stage, demand.fingerprint)
    out.mkdir(parents=True, exist_ok=True)
    remove_drafts(out)
    started = time.monotonic()
    outcome = stage.run(Workspace(recipe, folder.path, out, demand.inputs, launcher_here()))
    manifest = Manifest(
        format=FORMAT,
        stage=stage.name,
        version=stage.version,
        fingerprint=demand.fingerprint,
        settings=demand.settings,
        inputs=demand.inputs,
        rows_in=outcome.rows_in,
        rows_out=outcome.rows_out,
        dropped=dict(outcome.dropped),
        details=outcome.details,
        notes=outcome.notes,
        seconds=round(time.monotonic() - started, 1),
        outputs=describe_outputs(out),
        versions=installed_versions(),
    )
    manifest.write(out)
    folder.install(stage, out)
    for line in (describe_counts(manifest), *manifest.notes):
        log.info("%s: %s", stage.name, line)
