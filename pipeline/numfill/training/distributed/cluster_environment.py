"""How training ranks are started and paused: on this machine, or inside a cluster's job."""

import os
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class ClusterEnvironment:
    """By default, the ranks are child processes on this machine, and connect over loopback."""

    # A launcher such as `srun`. Put before the worker's command, it starts all the ranks.
    launcher: tuple[str, ...] = ()
    # The Python that the ranks run, if it is not this one. In a container it may be another.
    python: str | None = None
    # The number of ranks that the launcher starts.
    ranks: int | None = None
    # The address at which the ranks reach this process. None stands for this host's name.
    address: str | None = "127.0.0.1"
    # It picks the first port to try, so that jobs on one host seldom want the same port.
    job_number: int = field(default_factory=os.getpid)
    # As soon as this file exists, training saves a checkpoint and stops.
    pause_file: Path | None = None
    # Whether to stop once the model is saved, and leave hashing it to a job without GPUs.
    hands_over: bool = False
    # Whether this is that later job, which must never start training.
    takes_over: bool = False
    # Whether this is `numfill doctor`, whose model is random and need not give any answer.
    is_trial: bool = False
