"""Progress and time left, on standard error: a bar in a terminal, plain lines in a log."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

log = logging.getLogger(__name__)
_SECONDS_BETWEEN_LINES = 20


@contextmanager
def progress(label: str, total: int, done: int = 0) -> Iterator[Callable[[int], None]]:
    """Yield a function to call with each further amount of work done."""
    if not sys.stderr.isatty():
        yield _line_reporter(label, total, done)
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(
        *columns, console=Console(stderr=True), transient=True, speed_estimate_period=600
    ) as bar:
        task = bar.add_task(label, total=total, completed=done)
        yield lambda amount: bar.advance(task, amount)


def _line_reporter(label: str, total: int, done_before: int) -> Callable[[int], None]:
    started = last_line = time.monotonic()
    done = done_before

    def advance(amount: int) -> None:
        nonlocal done, last_line
        done += amount
        now = time.monotonic()
        if now - last_line >= _SECONDS_BETWEEN_LINES and done > done_before:
            last_line = now
            left = (now - started) * (total - done) / (done - done_before)
            log.info("%s: %d/%d, %s left", label, done, total, timedelta(seconds=round(left)))

    return advance
