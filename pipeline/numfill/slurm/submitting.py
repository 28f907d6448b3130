"""Submit a recipe's unfinished stages to Slurm, one job for each."""

import logging
import shlex
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from numfill.corpora.downloads import download_missing
from numfill.errors import NumfillError
from numfill.models.native import conversion_folder
from numfill.models.source import ModelSource
from numfill.recipe import Recipe
from numfill.runs.fetching import fetch_for_recipe, models_of
from numfill.runs.runner import finished_stages, run_stages
from numfill.slurm.chain import frozen_recipe_path, sbatch_arguments, submit_chain
from numfill.slurm.jobs import Job, make_job
from numfill.slurm.preflight import capacity_warnings, find_errors, refuse_errors
from numfill.slurm.queue import SubmittedJob, call_slurm, refuse_if_queued, slurm_folder
from numfill.slurm.site import Site
from numfill.stages.contract import Stage
from numfill.stages.pipeline import FIRST_STAGE, needed_stages

log = logging.getLogger(__name__)

CONVERSION_JOB = "convert"


def submit_stages(
    recipe: Recipe,
    site: Site,
    targets: Sequence[str],
    after: Sequence[str] = (),
    inherited: Collection[str] = (),
) -> list[SubmittedJob]:
    """Queue a job for each unfinished stage that the targets need.

    The `inherited` stages get no job here, and nor does converting the models if `CONVERSION_JOB`
    is among them. Sibling runs have queued those, and `after` has the ids of their jobs.
    """
    recipe = recipe.on_ranks(site.train.ranks)
    refuse_if_queued(recipe)
    stages = unfinished_stages(recipe, site, targets)
    if not stages:
        return []
    call_slurm(["sbatch", "--version"])  # On a machine without Slurm, stop before any download.
    download_missing(recipe.sources)
    refuse_errors(recipe, site, stages)
    # The first stage reads the user's data, so running it here finds bad rows without a wait.
    run_stages(recipe, [FIRST_STAGE])
    for _ in fetch_for_recipe(recipe):  # Compute nodes may be unable to reach the Hub.
        pass
    stages = [
        stage for stage in unfinished_stages(recipe, site, targets) if stage.name not in inherited
    ]
    for warning in capacity_warnings(recipe, site, stages):
        log.warning("warning: %s", warning)
    jobs = [] if CONVERSION_JOB in inherited else _conversion_jobs(recipe, site, stages)
    jobs += [_stage_job(stage, recipe, site) for stage in stages]
    return submit_chain(recipe, jobs, after)


def describe_submission(recipe: Recipe, site: Site, targets: Sequence[str]) -> Iterator[str]:
    """A dry run: each job's script and sbatch command. Nothing is written, and errors only warn."""
    recipe = recipe.on_ranks(site.train.ranks)
    stages = unfinished_stages(recipe, site, targets)
    for error in find_errors(recipe, site, stages):
        log.warning("warning: %s", error)
    jobs = [_stage_job(stage, recipe, site) for stage in stages]
    with suppress(NumfillError):  # These need the model. If it is missing, that was reported above.
        for warning in capacity_warnings(recipe, site, stages):
            log.warning("warning: %s", warning)
        jobs = _conversion_jobs(recipe, site, stages) + jobs
    after: list[str] = []
    for job in jobs:
        command = shlex.join(["sbatch", *sbatch_arguments(job, slurm_folder(recipe), after)])
        yield f"# ---- {job.name} ----\n{job.script}\n{command}\n"
        after = [f"{job.name.upper()}_JOB_ID"]


def unfinished_stages(recipe: Recipe, site: Site, targets: Sequence[str]) -> list[Stage]:
    finished = finished_stages(recipe.on_ranks(site.train.ranks))
    return [stage for stage in needed_stages(recipe, targets) if stage.name not in finished]


def _stage_job(stage: Stage, recipe: Recipe, site: Site) -> Job:
    size_name = stage.job_size_name(recipe)
    return make_job(
        stage.name,
        [stage.name, str(frozen_recipe_path(recipe))],
        site,
        slurm_folder(recipe),
        size_name=size_name,
        resumable=stage.resumable,
        distributed=size_name == "train" and recipe.train.deepspeed is not None,
    )


def _conversion_jobs(recipe: Recipe, site: Site, stages: Sequence[Stage]) -> list[Job]:
    """A first-generation Qwen is converted in a separate job, so that no GPU waits for it."""
    if not any(stage.may_load_model for stage in stages):
        return []
    unconverted: dict[Path, ModelSource] = {}
    for model in models_of(recipe):
        destination = conversion_folder(model)
        if destination and not destination.is_dir():
            unconverted[destination] = model
    jobs = []
    for number, (destination, model) in enumerate(unconverted.items(), start=1):
        name = CONVERSION_JOB if number == 1 else f"{CONVERSION_JOB}-{number}"
        arguments = ["convert", str(model.folder()), str(destination)]
        jobs.append(make_job(name, arguments, site, slurm_folder(recipe)))
    return jobs
