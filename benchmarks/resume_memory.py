"""The host memory that a ZeRO-3 rank takes to resume, beside `plan`'s figure. It needs DeepSpeed.

On a CPU the ranks' own state is in host memory too. So this measures the rise in each rank's
resident memory while DeepSpeed reads its share of the checkpoint, which a GPU's host would see too.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import psutil

from numfill.runs.planning import make_plan
from numfill.runs.recipe_files import load_recipe

RANKS = 2
SETTINGS = [
    *("discover.enabled=false", "train.deepspeed=zero3", f"train.ranks={RANKS}"),
    *("train.batch_size=1", "train.max_steps=3", "prompt.max_tokens=128", "model.dtype=float32"),
]


def rises_while_reading(process: psutil.Popen) -> list[float]:
    """For each rank, the GB by which its memory grows while it reads its optimizer's state."""
    sizes = defaultdict(list)
    while process.poll() is None:
        with suppress(psutil.Error):
            for rank in process.children():
                if any("optim_states" in f.path and f.mode == "r" for f in rank.open_files()):
                    sizes[rank.pid].append(rank.memory_info().rss / 1e9)
        time.sleep(0.002)
    return [round(max(each) - each[0], 3) for each in sizes.values()]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        settings, pause = [*SETTINGS, f"run_dir={folder}/run"], Path(folder, "pause")
        command = [sys.executable, "-m", "numfill", "train", "demo", *settings]
        environment = os.environ | {"NUMFILL_PAUSE_FILE": str(pause)}
        pause.touch()  # Each attempt then trains one step, and saves a checkpoint.
        subprocess.run(command, env=environment)
        measured = rises_while_reading(psutil.Popen(command, env=environment))
        planned = make_plan(load_recipe("demo", settings)).memory.while_resuming(RANKS)
    print(json.dumps({"planned_gb": planned / 1e9, "measured_gb": measured}))


if __name__ == "__main__":
    main()
