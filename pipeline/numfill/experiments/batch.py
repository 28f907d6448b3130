"""Many runs as one batch, here or on Slurm. Sweeps and ablations are both made of these.

The runs of a batch are in sibling folders, so each takes the stages that another has finished.
"""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from numfill.corpora.downloads import download_missing
from numfill.errors import NumfillError, is_full_disk
from numfill.recipe import Recipe
from numfill.runs.manifest import differing_keys, read_manifest
from numfill.runs.run_folder import run_dir_of
from numfill.runs.runner import run_stages
from numfill.stages.contract import SHARED_CACHE
from numfill.stages.pipeline import STAGES, inputs_of, needed_stages, stage_of
from numfill.storage.digests import digest
from numfill.training.distributed.cluster_environment import ClusterEnvironment

log = logging.getLogger(__name__)

# A table needs each run's score, and no submission.
TARGETS = ["evaluate"]


@dataclass(frozen=True)
class Member:
    """One run of a batch."""

    # How the log speaks of it.
    label: str
    recipe: Recipe
    # On Slurm, whether it waits for the whole run before it, and not just for shared stages.
    follows_previous: bool = False


def _refuse_missing_files(batch: Sequence[Member]) -> None:
    """Settings hash the user's files. This finds a missing one before hours are spent."""
    for member in batch:
        download_missing(member.recipe.sources)
        for stage in needed_stages(member.recipe, TARGETS):
            stage.settings(member.recipe)


def refuse_to_replace_runs(command: str, batch: Sequence[Member]) -> None:
    """A run's folder is named for what varies, so a batch with other settings may have made it."""
    for recipe in (member.recipe for member in batch):
        run_dir = run_dir_of(recipe)
        if not (scored := read_manifest(run_dir / "evaluate")):
            continue
        download_missing(recipe.sources)
        changed = []
        for stage in needed_stages(recipe, TARGETS):
            if manifest := read_manifest(run_dir / stage.name):
                keys = differing_keys(stage.settings(recipe), manifest.settings)
                changed += [f"{key} in {stage.name}" for key in keys]
        if changed or set(scored.inputs) != set(inputs_of(STAGES["evaluate"], recipe)):
            raise NumfillError(
                f"{run_dir}: this {command} would replace a finished run that had other settings "
                f"({', '.join(changed) or 'other stages'}). Set run_dir to keep both, or delete it."
            )


def run_batch(
    command: str, batch: Sequence[Member], cluster: ClusterEnvironment
) -> Iterator[tuple[Member, NumfillError]]:
    """Run the members in turn, and yield each that fails. The caller may stop there, or go on."""
    _refuse_missing_files(batch)
    for number, member in enumerate(batch, start=1):
        log.info("%s: run %d of %d: %s", command, number, len(batch), member.label)
        share_cache(member.recipe)
        try:
            run_stages(member.recipe, TARGETS, cluster)
        except NumfillError as error:
            if is_full_disk(error):  # The later runs would fail too, perhaps hours from now.
                raise
            yield member, error


def share_cache(recipe: Recipe) -> None:
    """Give the run its siblings' cache, so that no reply or verdict is worked out twice."""
    mark = run_dir_of(recipe).parent / SHARED_CACHE
    mark.parent.mkdir(parents=True, exist_ok=True)
    mark.touch()


def stage_signatures(recipe: Recipe) -> dict[str, str]:
    """Sibling runs whose signatures agree for a stage will share it.

    Unlike a fingerprint, a signature is known before any earlier stage has run.
    """
    signatures: dict[str, str] = {}
    for stage in needed_stages(recipe, TARGETS):
        inputs = {name: signatures[stage_of(name)] for name in inputs_of(stage, recipe)}
        run_dir = run_dir_of(recipe)
        shared_within = run_dir.parent if stage.shareable else run_dir
        signatures[stage.name] = digest(
            str(shared_within), stage.name, stage.settings(recipe), inputs
        )
    return signatures
