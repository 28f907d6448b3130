"""Read the environment variables that a job script sets for the numfill that it starts."""

import os
import shlex
from pathlib import Path

from numfill.training.distributed.cluster_environment import ClusterEnvironment


def cluster_environment() -> ClusterEnvironment:
    """Outside one of numfill's job scripts, this is the default environment: this machine alone."""
    pause_path = os.environ.get("NUMFILL_PAUSE_FILE")
    pause_file = Path(pause_path) if pause_path else None
    hands_over, takes_over = "NUMFILL_HAND_OVER" in os.environ, "NUMFILL_TAKE_OVER" in os.environ
    if "NUMFILL_SRUN" not in os.environ:
        return ClusterEnvironment(
            pause_file=pause_file, hands_over=hands_over, takes_over=takes_over
        )
    ranks = int(os.environ["NUMFILL_SRUN"])
    srun = (
        "srun",
        f"--ntasks={ranks}",
        # Some Slurm versions do not pass the job's --cpus-per-task on to srun.
        f"--cpus-per-task={os.environ['SLURM_CPUS_PER_TASK']}",
        "--kill-on-bad-exit=1",
        "--export=ALL",
        # NCCL can fail between ranks that cannot see each other's GPUs.
        *(["--gpu-bind=none"] if "SLURM_GPUS_PER_TASK" in os.environ else []),
        *shlex.split(os.environ.get("NUMFILL_RANK_PREFIX", "")),
    )
    return ClusterEnvironment(
        launcher=srun,
        python=os.environ.get("NUMFILL_RANK_PYTHON"),
        ranks=ranks,
        address=os.environ.get("NUMFILL_RENDEZVOUS"),
        job_number=int(os.environ["SLURM_JOB_ID"]),
        pause_file=pause_file,
        hands_over=hands_over,
    )
