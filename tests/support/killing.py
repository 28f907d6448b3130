"""Run numfill in a process that SIGKILLs itself, or finds the disk full, part of the way."""

import errno
import itertools
import multiprocessing
import os
import re
import signal
import sys
import threading
from pathlib import Path

# Each process is forked from a server that has already done the slow imports.
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(
    ["numfill.training.fine_tuning", "numfill.inference.predictor", "lightgbm"]
)
_FILE_EVENTS = {"open", "os.rename", "os.remove", "os.mkdir", "os.rmdir"}


def run_until(arguments, run_dir, stage=None, fraction=0.0, events=None, delay=0.0):
    """Run numfill, and return its exit code and its log. Without a `stage`, it is not killed.

    `events` says how many file operations each stage makes in an undisturbed run; such a run logs
    them. The kill comes `delay` seconds after that `fraction` of the stage's operations.
    """
    log = Path("child.log")
    kill_at = int(fraction * events[stage]) if stage else None
    process = _PROCESSES.Process(
        target=_child, args=(arguments, run_dir, log, stage, kill_at, delay)
    )
    process.start()
    process.join()
    return process.exitcode, log.read_text()


def run_with_fault(arguments, fault, pattern, skipped=0, *, fresh=False):
    """`fault` is "kill" or "full disk". It strikes at a write or rename whose path has `pattern`.

    The first `skipped` of those go through. A `fresh` process sees this one's environment.
    """
    log = Path("child.log")
    context = multiprocessing.get_context("spawn") if fresh else _PROCESSES
    process = context.Process(target=_faulty_child, args=(arguments, log, fault, pattern, skipped))
    process.start()
    process.join()
    return process.exitcode, log.read_text()


def _faulty_child(arguments, log, fault, pattern, skipped):
    from numfill.cli.main import main

    sys.stdout = sys.stderr = log.open("w", buffering=1)
    count = itertools.count()

    def strike(event, details):
        writes = event == "os.rename" or (
            event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)
        )
        if fault and writes and re.search(pattern, str(details[0])) and next(count) >= skipped:
            if fault == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    sys.addaudithook(strike)
    sys.argv = ["numfill", *map(str, arguments)]
    main()


def _child(arguments, run_dir, log, stage, kill_at, delay):
    from numfill.cli.main import main
    from numfill.runs.cache_key import CacheKey

    sys.stdout = sys.stderr = log.open("w", buffering=1)
    make = CacheKey.make
    counts = {}  # The file operations of each stage so far. The last stage is the running one.
    timers = []

    def kill():
        os.kill(os.getpid(), signal.SIGKILL)

    def count(event, details):
        if counts and event in _FILE_EVENTS and run_dir in str(details[0]):
            current = next(reversed(counts))
            if current == stage and counts[current] == kill_at:
                timers.append(threading.Timer(delay, kill))
                timers[0].start()
            counts[current] += 1

    def counted_make(key, *rest):
        counts[key.name] = 0
        manifest = make(key, *rest)
        if timers:  # The stage finished within the delay, and the next one must not start.
            kill()
        print("events", key.name, counts[key.name])
        return manifest

    CacheKey.make = counted_make
    sys.addaudithook(count)
    sys.argv = ["numfill", *arguments, f"run_dir={run_dir}"]
    main()
