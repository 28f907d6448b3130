"""Write a file or a folder so that a crash or a kill never leaves half of it."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from numfill.errors import NumfillError


@contextmanager
def atomic_write(path: Path, *, binary: bool = False) -> Iterator[IO[Any]]:
    """Yield a stream to a hidden draft, which replaces `path` if the block ends without error."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.draft")
    try:
        with draft.open("wb") if binary else draft.open("w", encoding="utf-8", newline="") as out:
            yield out
            out.flush()
            os.fsync(out.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """Yield a hidden draft folder, which becomes `path` if the block ends without error.

    `path` must not exist, or must be empty. A draft that a kill left behind, which may be as large
    as a model, is deleted. A lock tells it from one that another process is still writing.
    """
    import filelock

    path = path.resolve()
    draft, lock_file = (path.with_name(f".{path.name}.{end}") for end in ("unfinished", "lock"))
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(lock_file).acquire(timeout=0)
    except filelock.Timeout:
        raise NumfillError(f"{path}: another numfill is writing this folder") from None
    with lock:
        try:
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir()
            yield draft
            draft.replace(path)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
            with suppress(OSError):  # Windows deletes it only as the lock is released.
                lock_file.unlink()


def remove_drafts(folder: Path) -> None:
    """Delete the drafts that `atomic_write` left behind when its process was killed."""
    for draft in folder.glob(".*.draft"):
        draft.unlink()
