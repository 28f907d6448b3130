"""Write the script of a Slurm job, from the templates in the top-level `slurm/` folder."""

import shlex
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2

from numfill.errors import PAUSED_EXIT
from numfill.shipped import shipped_root
from numfill.slurm.site import JobSize, Site
from numfill.stages.contract import JobSizeName
from numfill.storage.cache import cache_dir


@dataclass(frozen=True)
class Job:
    """`options` go on sbatch's command line because an #SBATCH line cannot hold every path."""

    name: str
    script: str
    options: list[str]

    def log_path(self, folder: Path, job_id: str) -> Path:
        """For an array this is a pattern, since each of its tasks has a separate id and log."""
        is_array = any(option.startswith("--array=") for option in self.options)
        return folder / f"{self.name}-{'*' if is_array else job_id}.log"


def make_job(
    name: str,
    arguments: Sequence[str],
    site: Site,
    folder: Path,
    *,
    size_name: JobSizeName = "data",
    resumable: bool = False,
    distributed: bool = False,
    hands_over: bool = False,
    takes_over: bool = False,
    then: Sequence[str] = (),
) -> Job:
    """A job that runs `numfill ARGUMENTS`, and logs to `folder`.

    A `resumable` job requeues itself near its time limit. A `distributed` one gets a task for
    each of the site's training ranks. One that `hands_over` leaves its stage for one that
    `takes_over`. A job that is not resumable may run `numfill THEN` afterwards.
    """
    size = site.job_size(size_name)
    # A short job must still get half of its time before it is told to stop.
    warning_seconds = min(site.warning_seconds, size.seconds // 2)
    script = _template("resumable.sh.j2" if resumable else "job.sh.j2").render(
        name=name,
        site=site,
        size=size,
        nodes=site.train.nodes if distributed else 1,
        tasks_per_node=site.train.ranks_per_node if distributed else 1,
        distributed=distributed,
        checkpoints_before_stopping=size_name == "train",
        warning_seconds=warning_seconds,
        grace_seconds=warning_seconds * 9 // 10,
        paused_exit=PAUSED_EXIT,
        working_dir=Path.cwd(),
        programs=Path(sys.executable).parent,
        folder=folder,
        cache=cache_dir().absolute(),
        hands_over=hands_over,
        takes_over=takes_over,
        rank_prefix=shlex.join([*_srun_options(site), *site.container]),
        # The process that starts ranks needs `srun`, which a container does not have.
        command=_command(arguments, site, size, on_host=distributed),
        then=_command(then, site, size, on_host=False) if then else None,
    )
    # Slurm expands % patterns throughout a log's path, such as %j for the job's id.
    escaped_folder = str(folder).replace("%", "%%")
    options = [f"--output={escaped_folder}/{name}-%j.log", *site.options, *size.options]
    return Job(name, script, options)


def _command(arguments: Sequence[str], site: Site, size: JobSize, *, on_host: bool) -> str:
    if on_host:
        return shlex.join([sys.executable, "-m", "numfill", *arguments])
    # Pyxis starts a container through options of srun.
    one_task = ["srun", "--nodes=1", "--ntasks=1", f"--cpus-per-task={size.cpus}", "--export=ALL"]
    srun = [*one_task, *_srun_options(site)] if site.srun_options else []
    python = site.python or sys.executable
    return shlex.join([*srun, *site.container, python, "-m", "numfill", *arguments])


def _srun_options(site: Site) -> list[str]:
    """Pyxis would start in the image's own working directory, where no relative path is found."""
    names = {option.partition("=")[0] for option in site.srun_options}
    if names & {"--container-image", "--container-name"} and "--container-workdir" not in names:
        return [*site.srun_options, f"--container-workdir={Path.cwd()}"]
    return site.srun_options


def _template(name: str) -> jinja2.Template:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(shipped_root() / "slurm"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["quote"] = lambda value: shlex.quote(str(value))
    return templates.get_template(name)
