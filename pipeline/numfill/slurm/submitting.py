"""Submit a recipe's unfinished stages to Slurm, as a chain of jobs."""

import logging
import shlex
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from numfill.corpora.downloads import download_missing
from numfill.errors import NumfillError
from numfill.recipe import Recipe
from numfill.runs.fetching import fetch_for_recipe, models_of
from numfill.runs.runner import finished_stages, run_stages
from numfill.slurm.chain import sbatch_arguments, submit_chain
from numfill.slurm.preflight import capacity_warnings, find_errors, refuse_errors
from numfill.slurm.queue import SubmittedJob, call_slurm, refuse_if_queued, slurm_folder
from numfill.slurm.site import Site
from numfill.slurm.stage_jobs import CONVERSION_JOB, conversion_jobs, doctor_job, stage_jobs
from numfill.stages.contract import Stage
from numfill.stages.pipeline import FIRST_STAGE, needed_stages

log = logging.getLogger(__name__)


def submit_stages(
    recipe: Recipe,
    site: Site,
    targets: Sequence[str],
    after: Sequence[str] = (),
    inherited: Collection[str] = (),
    *,
    with_doctor: bool = False,
) -> list[SubmittedJob]:
    """Queue jobs for the unfinished stages that the targets need.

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
    jobs = [doctor_job(recipe, site)] if with_doctor else []
    jobs += [] if CONVERSION_JOB in inherited else conversion_jobs(recipe, site, stages)
    return submit_chain(recipe, [*jobs, *stage_jobs(recipe, site, stages)], after)


def submit_doctor(recipe: Recipe, site: Site) -> list[SubmittedJob]:
    """Queue the trial alone. It needs no data, and of each model only the config and tokenizer."""
    recipe = recipe.on_ranks(site.train.ranks)
    refuse_if_queued(recipe)
    call_slurm(["sbatch", "--version"])
    for model in models_of(recipe):  # Compute nodes may be unable to reach the Hub.
        model.download(weights=False)
    return submit_chain(recipe, [doctor_job(recipe, site)])


def describe_submission(
    recipe: Recipe, site: Site, targets: Sequence[str], *, with_doctor: bool = False
) -> Iterator[str]:
    """A dry run: each job's script and sbatch command. Nothing is written, and errors only warn."""
    recipe = recipe.on_ranks(site.train.ranks)
    stages = unfinished_stages(recipe, site, targets)
    for error in find_errors(recipe, site, stages):
        log.warning("warning: %s", error)
    jobs = stage_jobs(recipe, site, stages)
    with suppress(NumfillError):  # These need the model. If it is missing, that was reported above.
        for warning in capacity_warnings(recipe, site, stages):
            log.warning("warning: %s", warning)
        jobs = conversion_jobs(recipe, site, stages) + jobs
    after: list[str] = []
    for job in [doctor_job(recipe, site), *jobs] if with_doctor else jobs:
        command = shlex.join(["sbatch", *sbatch_arguments(job, slurm_folder(recipe), after)])
        yield f"# ---- {job.name} ----\n{job.script}\n{command}\n"
        after = [f"{job.name.upper()}_JOB_ID"]


def unfinished_stages(recipe: Recipe, site: Site, targets: Sequence[str]) -> list[Stage]:
    finished = finished_stages(recipe.on_ranks(site.train.ranks))
    return [stage for stage in needed_stages(recipe, targets) if stage.name not in finished]
