"""One DeepSpeed rank: `python -m numfill.training.distributed.worker JOB_FOLDER HOST PORT`."""

import logging
import os
import sys
from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path

from numfill.errors import FULL_DISK_ADVICE, NumfillError, Paused, is_full_disk
from numfill.process_setup import start_as_child
from numfill.training.distributed.job_files import read_job

log = logging.getLogger("numfill")

# This is long enough for one rank to write a 72B model's checkpoint while the others wait.
_TIMEOUT = timedelta(hours=2)


def main() -> None:
    job_folder, host, port = sys.argv[1:]
    os.environ.update(MASTER_ADDR=host, MASTER_PORT=port)
    os.environ.update(rank_variables(os.environ))
    start_as_child(logging.INFO if os.environ["RANK"] == "0" else logging.ERROR)

    # These are imported only now, so that the libraries see the variables that were just set.
    import torch

    os.environ["LOCAL_RANK"] = str(device_index(os.environ, torch.cuda.device_count()))

    from numfill.models.devices import require_device
    from numfill.training.fine_tuning import fine_tune

    job, rows, validation_rows = read_job(Path(job_folder))
    try:
        require_device(job.source.settings)  # One node may have a broken GPU or driver.
        _join_process_group(host, int(port))
        fine_tune(job, rows, validation_rows)
    except Paused as pause:
        log.info("%s", pause)
    except Exception as error:
        if not (isinstance(error, NumfillError) or is_full_disk(error)):
            raise  # It may be no more than the loss of another rank.
        if job.saving_file:
            job.saving_file.unlink(missing_ok=True)  # Requeueing would meet the same fault again.
        if is_full_disk(error):
            sys.exit(f"numfill: {FULL_DISK_ADVICE}")
        log.error("numfill: %s", error)
        sys.exit(2)
    torch.distributed.barrier()
    torch.distributed.destroy_process_group()


def rank_variables(environment: Mapping[str, str]) -> dict[str, str]:
    """The variables that torch needs, taken from Slurm's unless the launcher has set them.

    They are read here, inside the task. A job script would expand them once, before `srun`, and
    give every node the same rank.
    """
    if "RANK" in environment:
        return {}
    return {
        "RANK": environment["SLURM_PROCID"],
        "LOCAL_RANK": environment["SLURM_LOCALID"],
        "WORLD_SIZE": environment["SLURM_NTASKS"],
    }


def device_index(environment: Mapping[str, str], visible_gpus: int) -> int:
    """The rank's GPU, which DeepSpeed takes from LOCAL_RANK.

    Under `--gres` a task sees all of its node's GPUs. Under `--gpus-per-task` it sees only its own,
    as number 0.
    """
    local_rank = int(environment["LOCAL_RANK"])
    return local_rank % visible_gpus if visible_gpus else local_rank


def _join_process_group(host: str, port: int) -> None:
    import accelerate
    import deepspeed
    import torch
    from torch.distributed import TCPStore

    rank, ranks = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
    on_gpu = torch.cuda.is_available()
    if on_gpu:
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    backend = "nccl" if on_gpu else "gloo"
    store = TCPStore(host, port, is_master=False, timeout=_TIMEOUT)
    torch.distributed.init_process_group(
        backend, store=store, rank=rank, world_size=ranks, timeout=_TIMEOUT
    )
    deepspeed.init_distributed(dist_backend=backend, auto_mpi_discovery=False, timeout=_TIMEOUT)
    # Unless it is told otherwise, accelerate takes each CPU rank for a lone process, and gives
    # them all the same rows.
    state = accelerate.PartialState(cpu=not on_gpu)
    state.distributed_type = accelerate.DistributedType.DEEPSPEED


if __name__ == "__main__":
    main()
