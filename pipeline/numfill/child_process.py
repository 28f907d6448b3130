"""Set up a process that numfill has started."""

import logging
import os
import threading
import time

_SECONDS_BETWEEN_LOOKS = 0.2


def start_as_child(log_level: int = logging.INFO) -> None:
    """It ends with its parent: an orphan would go on writing where the next run writes."""
    log = logging.getLogger("numfill")
    log.addHandler(logging.StreamHandler())
    log.setLevel(log_level)
    log.propagate = False
    threading.Thread(target=_end_with, args=(os.getppid(),), daemon=True).start()


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    os._exit(1)
