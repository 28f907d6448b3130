"""Call Slurm's commands, and keep the record of which jobs a run has submitted."""

import subprocess
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from numfill.errors import NumfillError
from numfill.recipe import RunSettings
from numfill.runs.run_folder import run_dir_of
from numfill.storage import formats

_JOBS_FILE = "jobs.json"


@dataclass(frozen=True)
class SubmittedJob:
    name: str
    id: str
    log: str

    def __str__(self) -> str:
        return f"job {self.id} {self.name}: log {self.log}"


@dataclass(frozen=True)
class _JobsFile:
    jobs: list[SubmittedJob]


def slurm_folder(recipe: RunSettings) -> Path:
    """Where a run keeps its job scripts, their logs and their ids."""
    return run_dir_of(recipe).absolute() / "slurm"


def call_slurm(command: Sequence[str]) -> str:
    """Run one of Slurm's commands, and return what it prints."""
    try:
        result = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    except FileNotFoundError:
        raise NumfillError(f"{command[0]} is not on the PATH. Run this on a login node.") from None
    if result.returncode:
        raise NumfillError(f"{command[0]} failed: {result.stderr.strip()}")
    return result.stdout


def record_jobs(folder: Path, jobs: Sequence[SubmittedJob]) -> None:
    formats.SLURM_JOBS.write(folder / _JOBS_FILE, {"jobs": [asdict(job) for job in jobs]})


def refuse_if_queued(recipe: RunSettings) -> None:
    if queued := _queue_states(_read_jobs(slurm_folder(recipe))):
        raise NumfillError(
            f"this run still has jobs in the queue ({', '.join(queued)}). Wait, or use --cancel."
        )


def cancel_jobs(folder: Path) -> list[SubmittedJob]:
    """Cancel the recorded jobs that are still in the queue, and return them."""
    jobs = _read_jobs(folder)
    states = _queue_states(jobs)
    queued = [job for job in jobs if job.id in states]
    if queued:
        # The last goes first. Otherwise Slurm could remove a dependent job before scancel names it.
        call_slurm(["scancel", *(job.id for job in reversed(queued))])
    return queued


def describe_jobs(folder: Path) -> list[str]:
    """One line for each recorded job. This also works on a machine without Slurm."""
    jobs = _read_jobs(folder)
    try:
        states, if_unlisted = _queue_states(jobs), "ended"
    except NumfillError:
        states, if_unlisted = {}, "unknown here"
    return [
        f"job {job.id} {job.name}: {states.get(job.id, if_unlisted)}, log {job.log}" for job in jobs
    ]


def _read_jobs(folder: Path) -> list[SubmittedJob]:
    path = folder / _JOBS_FILE
    if not path.is_file():
        return []
    return formats.SLURM_JOBS.read_as(path, _JobsFile).jobs


def _queue_states(jobs: Sequence[SubmittedJob]) -> dict[str, str]:
    """The state of each job that is still in the queue, by id.

    This asks squeue because sacct needs accounting, which not every cluster has.
    """
    if not jobs:
        return {}
    # Slurm reuses ids, so a job is ours only if its name matches too.
    ours = {(job.id, f"numfill-{job.name}") for job in jobs}
    # %F is the id of a job, or of the whole array for one of an array's tasks.
    listing = call_slurm(["squeue", "--me", "--all", "--noheader", "--format=%F %T %j"])
    rows = (line.split(" ", 2) for line in listing.splitlines())
    return {job_id: state.lower() for job_id, state, name in rows if (job_id, name) in ours}
