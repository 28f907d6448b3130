"""Write a file or a folder so that a crash or a kill never leaves half of it."""

import glob
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from numfill.errors import NumfillError

_drafts_being_written: set[Path] = set()


@contextmanager
def atomic_write(path: Path, *, binary: bool = False) -> Iterator[IO[Any]]:
    """Yield a stream to a hidden draft, which replaces `path` if the block ends without error."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.draft")
    _drafts_being_written.add(draft)
    try:
        with draft.open("wb") if binary else draft.open("w", encoding="utf-8", newline="") as out:
            yield out
            out.flush()
            os.fsync(out.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
        _drafts_being_written.discard(draft)


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """Yield a hidden draft folder, which becomes `path` if the block ends without error.

    The draft starts as a copy of what `path` holds. A draft that a kill left behind, which may be
    as large as a model, is deleted. A lock tells it from one that another process is writing.
    """
    import filelock

    path = path.resolve()
    if Path.cwd().is_relative_to(path):
        raise NumfillError(f"{path}: numfill cannot replace the working directory. Name another.")
    endings = ("unfinished", "replaced", "lock")
    draft, replaced, lock_file = (path.with_name(f".{path.name}.{end}") for end in endings)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(lock_file).acquire(timeout=0)
    except filelock.Timeout:
        raise NumfillError(f"{path}: another numfill is writing this folder") from None

    def settle() -> None:
        """A swap takes two renames. If it stopped between them, the old folder goes back."""
        if replaced.exists() and not path.exists():
            replaced.rename(path)
        shutil.rmtree(replaced, ignore_errors=True)
        shutil.rmtree(draft, ignore_errors=True)

    with lock:
        try:
            settle()
            _drafts_being_written.add(draft)
            draft.mkdir()
            if path.exists():
                shutil.copytree(path, draft, symlinks=True, dirs_exist_ok=True)
            yield draft
            if path.exists():
                path.rename(replaced)
            draft.rename(path)
        finally:
            settle()
            _drafts_being_written.discard(draft)
            with suppress(OSError):  # Windows deletes it only as the lock is released.
                lock_file.unlink()


def remove_drafts(folder: Path, of: str | None = None) -> None:
    """Delete the drafts that a killed `atomic_write` left behind: all, or those `of` one file."""
    for draft in folder.glob(f".{glob.escape(of)}.????????.draft" if of else ".*.draft"):
        draft.unlink()


def abandon_drafts() -> None:
    """Delete this process's drafts, as it is about to end without leaving its `with` blocks."""
    for draft in list(_drafts_being_written):
        shutil.rmtree(draft, ignore_errors=True)
        with suppress(OSError):
            draft.unlink()
