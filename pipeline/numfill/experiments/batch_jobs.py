"""Submit a batch to Slurm. A run waits only for the jobs that make the stages that it shares."""

from collections.abc import Sequence

from numfill.corpora.downloads import download_missing
from numfill.experiments.batch import TARGETS, Member, share_cache, stage_signatures
from numfill.models.native import conversion_folder
from numfill.recipe import Recipe
from numfill.runs.fetching import models_of
from numfill.slurm.preflight import refuse_errors
from numfill.slurm.queue import SubmittedJob, cancel_jobs, refuse_if_queued, slurm_folder
from numfill.slurm.site import Site
from numfill.slurm.stage_jobs import CONVERSION_JOB, work_of
from numfill.slurm.submitting import submit_stages, unfinished_stages
from numfill.storage.digests import digest


def submit_batch(batch: Sequence[Member], site: Site) -> list[SubmittedJob]:
    """Queue every unfinished run, or none if one is refused."""
    for member in batch:
        refuse_if_queued(member.recipe)
        download_missing(member.recipe.sources)
        refuse_errors(member.recipe, site, unfinished_stages(member.recipe, site, TARGETS))
    submitted: list[SubmittedJob] = []
    # The id of the job that makes a stage or converts a model, by the signature of that work.
    makers: dict[str, str] = {}
    try:
        previous: list[str] = []
        for member in batch:
            share_cache(member.recipe)
            signatures = _signatures(member.recipe)
            inherited = {name: makers[key] for name, key in signatures.items() if key in makers}
            after = [*inherited.values(), *(previous if member.follows_previous else [])]
            jobs = submit_stages(member.recipe, site, TARGETS, sorted(set(after)), inherited)
            for job in jobs:
                makers |= {signatures[name]: job.id for name in work_of(job.name)}
            submitted += jobs
            previous = [jobs[-1].id] if jobs else previous
    except BaseException:
        cancel_batch(batch)
        raise
    return submitted


def _signatures(recipe: Recipe) -> dict[str, str]:
    converted = sorted(
        str(folder) for model in models_of(recipe) if (folder := conversion_folder(model))
    )
    return stage_signatures(recipe) | {CONVERSION_JOB: digest(converted)}


def cancel_batch(batch: Sequence[Member]) -> list[SubmittedJob]:
    return [job for member in reversed(batch) for job in cancel_jobs(slurm_folder(member.recipe))]
