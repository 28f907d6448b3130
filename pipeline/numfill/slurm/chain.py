"""Queue jobs so that each starts only when the one before it has succeeded."""

from collections.abc import Sequence
from pathlib import Path

from numfill.corpora.formats.yaml_files import dump_yaml
from numfill.recipe import RunSettings
from numfill.runs.run_folder import RunFolder
from numfill.slurm.jobs import Job
from numfill.slurm.queue import SubmittedJob, call_slurm, cancel_jobs, record_jobs, slurm_folder
from numfill.storage.atomic import atomic_write
from numfill.storage.digests import digest


def frozen_recipe_path(recipe: RunSettings) -> Path:
    """Where `submit_chain` saves the copy of the recipe that the job scripts name.

    Jobs read a copy so that editing the original cannot change one that is queued.
    """
    return slurm_folder(recipe) / f"recipe-{digest(recipe.model_dump())[:12]}.yaml"


def sbatch_arguments(job: Job, folder: Path, after: Sequence[str]) -> list[str]:
    """`after` has the ids of the jobs that must succeed first."""
    # Without the second option, a job whose dependency failed would wait for ever.
    dependency = (
        [f"--dependency=afterok:{':'.join(after)}", "--kill-on-invalid-dep=yes"] if after else []
    )
    return ["--parsable", *dependency, *job.options, str(_script_path(job, folder))]


def submit_chain(
    recipe: RunSettings, jobs: Sequence[Job], after: Sequence[str] = ()
) -> list[SubmittedJob]:
    """Queue all of the jobs, or none if Slurm refuses one. The first waits for the jobs `after`."""
    folder = slurm_folder(recipe)
    # This locks only the Slurm folder, since the first job may start before we return, and will
    # need the lock of the run itself.
    with RunFolder(folder).locked():
        with atomic_write(frozen_recipe_path(recipe)) as out:
            out.write(dump_yaml(recipe.model_dump(mode="json", exclude_unset=True)))
        submitted: list[SubmittedJob] = []
        try:
            for job in jobs:
                # The first job is held, so that nothing starts until Slurm has accepted the last.
                is_first = not submitted
                submitted.append(_submit_job(job, folder, after, hold=is_first))
                record_jobs(folder, submitted)
                after = [submitted[-1].id]
            if submitted:
                call_slurm(["scontrol", "release", submitted[0].id])
        except BaseException:
            if submitted:  # Until then, the folder's record is that of an earlier chain.
                cancel_jobs(folder)
            raise
        return submitted


def _submit_job(job: Job, folder: Path, after: Sequence[str], *, hold: bool) -> SubmittedJob:
    with atomic_write(_script_path(job, folder)) as out:
        out.write(job.script)
    sbatch = ["sbatch", "--hold"] if hold else ["sbatch"]
    printed = call_slurm([*sbatch, *sbatch_arguments(job, folder, after)])
    # sbatch prints `ID` or `ID;CLUSTER`, and a site's wrapper may print a notice before that.
    job_id = printed.split()[-1].partition(";")[0]
    return SubmittedJob(job.name, job_id, str(job.log_path(folder, job_id)))


def _script_path(job: Job, folder: Path) -> Path:
    return folder / f"{job.name}.sh"
