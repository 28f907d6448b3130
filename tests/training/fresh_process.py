"""`python fresh_process.py MODEL`: train three times, and print what each did to the process.

Imports and allocator settings cannot be undone, so only a new process can show who made them.
"""

import ctypes
import json
import logging
import os
import platform
import sys
from contextlib import suppress
from pathlib import Path

import torch

from numfill.cli.main import main
from numfill.training.distributed import worker
from numfill.training.distributed.job_files import write_job
from numfill.training.fine_tuning import fine_tune
from support.models import family_of
from support.training import job_for, rows_for, train


def keeps_freed_memory():
    """By default, glibc maps a huge block by itself, and so not on the heap that `sbrk` ends."""
    if platform.libc_ver()[0] != "glibc":
        return None
    libc = ctypes.CDLL(None)
    libc.malloc.restype = libc.sbrk.restype = ctypes.c_void_p
    block = libc.malloc(2**29)
    is_on_heap = block < libc.sbrk(0)
    libc.free(ctypes.c_void_p(block))
    return is_on_heap


def process_state():
    loggers = [logging.getLogger(name) for name in (None, "numfill", "transformers")]
    return {
        "threads": torch.get_num_threads(),
        "environment": dict(os.environ),
        "logging": [(log.level, log.propagate, len(log.handlers)) for log in loggers],
        "stdout": id(sys.stdout),
        "keeps_freed_memory": keeps_freed_memory(),
    }


def packing_modules():
    return [name for name in sys.modules if name.startswith("numfill.models.packing")]


if __name__ == "__main__":
    model = sys.argv[1]
    rows = rows_for(family_of(model))
    observed = {}

    # This is what a rank does once it has joined the others.
    write_job(Path("job"), job_for(model, Path("padded"), packing=False), rows, [])
    before = process_state()
    fine_tune(*worker.read_job(Path("job")))
    observed["imported_without_packing"] = packing_modules()

    train(model, Path("packed"))
    observed["imported_with_packing"] = packing_modules()
    after = process_state()
    observed["changed_by_library"] = [name for name in before if before[name] != after[name]]
    observed["library_keeps_freed_memory"] = after["keeps_freed_memory"]

    settings = [f"model.name={model}", "discover.enabled=false", "train.max_steps=1"]
    sys.argv = ["numfill", "train", "demo", *settings]
    with suppress(SystemExit):
        main()
    observed["command_keeps_freed_memory"] = keeps_freed_memory()
    Path("observed.json").write_text(json.dumps(observed), encoding="utf-8")
