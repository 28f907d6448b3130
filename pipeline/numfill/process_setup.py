"""Set up a process that belongs to numfill: the `numfill` command, or a child that it starts.

Nothing here can be undone, so the Python API, which runs in someone else's program, calls only
`switch_off_telemetry`.
"""

import gc
import logging
import os
import sys
import threading
import time
from pathlib import Path

_PARENT_POLL_SECONDS = 0.2
_ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000
# Each of these stops a request that a library makes for its makers' sake, and not for the user's.
# docs/model-card.md says what they are.
_NO_TELEMETRY = {
    "ORT_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_UPDATE_DOWNLOAD_COUNTS": "0",
    "DISABLE_SAFETENSORS_CONVERSION": "1",
}

_claimed = threading.Event()


def switch_off_telemetry() -> None:
    """A variable that the user has set is left alone. Libraries read these as they are imported."""
    for name, value in _NO_TELEMETRY.items():
        os.environ.setdefault(name, value)


def claim_process() -> None:
    """Record that this process runs only numfill, which may therefore change it for good."""
    _claimed.set()
    switch_off_telemetry()
    # DeepSpeed and vLLM call ninja, which lies beside this Python. A job or a container may have
    # started that without activating its environment.
    programs = [*os.get_exec_path(), str(Path(sys.executable).parent)]
    os.environ["PATH"] = os.pathsep.join(dict.fromkeys(programs))
    # Stages hold millions of small records, none in a cycle. By default Python scans them often.
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)


def process_is_claimed() -> bool:
    return _claimed.is_set()


def start_as_child(log_level: int = logging.INFO) -> None:
    """Log to standard error, and exit when the parent does.

    An orphan would go on writing to the folder that the next run writes to.
    """
    claim_process()
    log = logging.getLogger("numfill")
    log.addHandler(logging.StreamHandler())
    log.setLevel(log_level)
    log.propagate = False
    threading.Thread(target=_exit_with_parent, args=(os.getppid(),), daemon=True).start()


def _exit_with_parent(parent_pid: int) -> None:
    # When a parent dies, another process adopts its children, so their parent's id changes.
    while os.getppid() == parent_pid:
        time.sleep(_PARENT_POLL_SECONDS)
    os._exit(1)
