"""A site profile: what one cluster offers, and what each job asks of it."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveFloat, PositiveInt

from numfill.corpora.formats.yaml_files import read_yaml_mapping
from numfill.recipe import Name, Names, Section, as_list
from numfill.runs.validating import validated
from numfill.stages.contract import JobSizeName

TimeLimit = Annotated[
    str, Field(pattern=r"^(([0-9]+-)?[0-9]+(:[0-9]+){0,2}|(?i:unlimited|infinite))$")
]
# These are written into #SBATCH lines, where a space or a line break would start something else.
SlurmName = Annotated[str, Field(pattern=r"^[\w.,:=@/+-]+$")]
Constraint = Annotated[str, Field(pattern=r"^[\w.,:=@/+&|*()\[\]-]+$")]
SbatchOption = Annotated[str, Field(pattern=r"^--[^\n]+$")]
_NO_TIME_LIMIT = sys.maxsize


def _as_words(value: object) -> object:
    """A command may be written as one line, which is split as a shell would split it."""
    return shlex.split(value) if isinstance(value, str) else as_list(value)


class JobSize(Section):
    """What one kind of job asks Slurm for."""

    partition: SlurmName | None = None
    qos: SlurmName | None = None
    constraint: Constraint | None = None
    time: TimeLimit = "02:00:00"
    gpus: NonNegativeInt = 0
    cpus: PositiveInt = 4
    memory_gb: PositiveInt | None = None
    options: list[SbatchOption] = Field(default_factory=list)

    @property
    def seconds(self) -> int:
        """The time limit, as sbatch reads it. `90` and `90:00` are minutes; `2-12` has hours."""
        if self.time.isalpha():
            return _NO_TIME_LIMIT
        days, _, clock = self.time.rpartition("-")
        parts = [int(part) for part in clock.split(":")]
        units = (3600, 60, 1) if days or len(parts) == 3 else (60, 1)
        seconds = sum(part * unit for part, unit in zip(parts, units, strict=False))
        return int(days or 0) * 86400 + seconds or _NO_TIME_LIMIT  # Slurm takes 0 for no limit.


class TrainSize(JobSize):
    """`gpus` is per node and `cpus` per rank. A node runs one rank per GPU, or one without."""

    nodes: PositiveInt = 1

    @property
    def ranks_per_node(self) -> int:
        return max(1, self.gpus)

    @property
    def ranks(self) -> int:
        return self.nodes * self.ranks_per_node


class Site(Section):
    """docs/cluster.md describes each key."""

    account: SlurmName | None = None
    partition: SlurmName | None = None
    qos: SlurmName | None = None
    constraint: Constraint | None = None
    options: list[SbatchOption] = Field(default_factory=list)
    gpu_type: SlurmName | None = None
    gpu_memory_gb: PositiveFloat = 80
    setup: Names = Field(default_factory=list)
    container: Annotated[list[Name], BeforeValidator(_as_words)] = Field(default_factory=list)
    srun_options: list[SbatchOption] = Field(default_factory=list)
    python: Name | None = None
    offline: bool = True
    # The upper bound is that of sbatch's --signal.
    warning_seconds: Annotated[int, Field(gt=0, le=65535)] = 1200
    max_requeues: NonNegativeInt = 20
    rendezvous_address: Name | None = None
    data: JobSize = Field(default_factory=JobSize)
    discover: JobSize = Field(default_factory=JobSize)
    train: TrainSize = Field(default_factory=TrainSize)
    infer: JobSize = Field(default_factory=JobSize)

    def job_size(self, name: JobSizeName) -> JobSize:
        size: JobSize = getattr(self, name)
        return size


def load_site(path: Path) -> Site:
    return validated(Site, read_yaml_mapping(path), str(path))
