"""Start DeepSpeed ranks on a training job, and wait for them."""

import errno
import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import torch
from torch.distributed import TCPStore

from numfill.errors import NumfillError, Paused
from numfill.models.native import native_source
from numfill.recipe import ModelSettings, TrainSettings
from numfill.training.checkpoints import checkpoint_layout, latest_complete_checkpoint
from numfill.training.distributed.cluster_environment import ClusterEnvironment
from numfill.training.distributed.job_files import write_job
from numfill.training.job import HANDOVER_FOLDER, QuestionRow, TrainingJob, TrainingRow

_WORKER_MODULE = "numfill.training.distributed.worker"
# These lie below the ephemeral range, in which any outgoing connection could take the port.
_PORTS = range(20000, 30000)
_POLL_SECONDS = 0.2
_SECONDS_TO_TERMINATE = 30


def rank_count(settings: TrainSettings, model: ModelSettings) -> int:
    """How many processes train. In a Slurm job, `Recipe.on_ranks` has set the job's count."""
    if settings.deepspeed is None:
        return 1
    return settings.ranks or _gpu_count(model) or 1


def _gpu_count(model: ModelSettings) -> int:
    return 0 if model.device == "cpu" else torch.cuda.device_count()


def train_on_ranks(
    job: TrainingJob,
    rows: Sequence[TrainingRow],
    validation_rows: Sequence[QuestionRow],
    cluster: ClusterEnvironment,
) -> None:
    """Train in one process for each rank, and raise `Paused` if they stop before the last step.

    Rows and weights are ready before any rank starts, so none times out waiting for another.
    """
    ranks = rank_count(job.settings, job.source.settings)
    if not cluster.launcher and 0 < _gpu_count(job.source.settings) < ranks:
        raise NumfillError(f"train.ranks={ranks}, but {torch.cuda.device_count()} GPUs are visible")
    # A checkpoint that cannot be continued is refused here, once, and not later by every rank.
    latest_complete_checkpoint(job.folder, checkpoint_layout(job.settings, ranks))
    # This also converts a first-generation Qwen checkpoint into one that transformers can load.
    native_source(job.source, weights=True).download()
    handover = job.folder / HANDOVER_FOLDER  # The ranks read the job and its rows from here.
    write_job(handover, job, rows, validation_rows)
    with _rendezvous(cluster) as (host, port):
        python = cluster.python or sys.executable
        command = [*cluster.launcher, python, "-m", _WORKER_MODULE, str(handover), host, str(port)]
        if cluster.launcher:
            environments = [_worker_environment()]
        else:
            environments = [_local_environment(rank, ranks) for rank in range(ranks)]
        if job.source.settings.device == "cpu":  # DeepSpeed takes any GPU that it can see.
            environments = [each | {"CUDA_VISIBLE_DEVICES": ""} for each in environments]
        exit_code = _run_processes(command, environments)
    # srun's exit code cannot tell a kill from an error. A rank that fails removes this file.
    if exit_code and job.saving_file and job.saving_file.exists():
        raise Paused("train: a rank was killed after the last step, whose checkpoint is whole")
    if exit_code:
        raise NumfillError(
            f"train: a rank ended with exit code {exit_code}; its message is above. "
            "The same command continues from the last whole checkpoint."
        )
    shutil.rmtree(handover)
    if not job.is_finished():
        raise Paused("train: paused at a checkpoint")


@contextmanager
def _rendezvous(cluster: ClusterEnvironment) -> Iterator[tuple[str, int]]:
    """Serve the store through which the ranks find each other, and yield its host and port."""
    listener = _listen_on_free_port(cluster)
    host = cluster.address or socket.gethostname()
    port = listener.getsockname()[1]
    # The store takes over the bound socket, so no other process can take the port in between.
    store = TCPStore(
        host, port, is_master=True, wait_for_workers=False, master_listen_fd=listener.detach()
    )
    yield host, port
    del store  # The store serves for as long as it is referenced.


def _listen_on_free_port(cluster: ClusterEnvironment) -> socket.socket:
    """A local run listens on loopback. With no address, a cluster's job uses every interface."""
    for attempt in range(len(_PORTS)):
        port = _PORTS[(cluster.job_number + attempt) % len(_PORTS)]
        try:
            return socket.create_server((cluster.address or "", port), backlog=1024)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise NumfillError(f"cannot listen on {cluster.address}: {error}") from error
    raise NumfillError(f"every port from {_PORTS[0]} to {_PORTS[-1]} is in use")


def _worker_environment() -> dict[str, str]:
    environment = dict(os.environ)
    # A worker takes its rank from Slurm only if RANK is unset, so it must not inherit one.
    environment.pop("RANK", None)
    return environment


def _local_environment(rank: int, ranks: int) -> dict[str, str]:
    """The environment of one rank on this machine. The ranks divide its cores among them."""
    threads = max(1, torch.get_num_threads() // ranks)
    # Gloo, which connects CPU ranks, would otherwise listen on the network.
    defaults = {"OMP_NUM_THREADS": str(threads), "GLOO_SOCKET_IFNAME": "lo"}
    rank_variables = {
        "RANK": str(rank),
        "LOCAL_RANK": str(rank),
        "WORLD_SIZE": str(ranks),
        "LOCAL_WORLD_SIZE": str(ranks),
    }
    return defaults | _worker_environment() | rank_variables


def _run_processes(command: list[str], environments: list[dict[str, str]]) -> int:
    """Run the command in each environment at once, and return the first exit code that is not 0.

    When one fails, the others are ended, since they would otherwise wait for it for hours.
    """
    processes = [
        subprocess.Popen(command, env=environment, stdout=sys.__stderr__)
        for environment in environments
    ]
    try:
        while True:
            exit_codes = [process.poll() for process in processes]
            if failures := [code for code in exit_codes if code]:
                return failures[0]
            if None not in exit_codes:
                return 0
            time.sleep(_POLL_SECONDS)
    finally:
        # These calls do nothing to a process that has already ended.
        for process in processes:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(_SECONDS_TO_TERMINATE)
            process.kill()
