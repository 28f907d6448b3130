"""Standard input and other pipes. Each can be read only once, so numfill reads a copy of it."""

import shutil
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from numfill.errors import NumfillError

_STANDARD_INPUT = (Path("-"), Path("/dev/stdin"))
_copies: dict[Path, Path] = {}
_temporary_folders = ExitStack()


def is_standard_input(path: Path) -> bool:
    return path in _STANDARD_INPUT


def is_pipe(path: Path) -> bool:
    return is_standard_input(path) or path.is_fifo()


def on_disk(path: Path) -> Path:
    """The path itself, or if it is a pipe, a temporary file with all that came through it."""
    if not is_pipe(path):
        return path
    if path not in _copies:
        folder = _temporary_folders.enter_context(tempfile.TemporaryDirectory(prefix="numfill-"))
        copy = Path(folder, "piped")
        with copy.open("wb") as out:
            if not is_standard_input(path):
                with path.open("rb") as pipe:
                    shutil.copyfileobj(pipe, out)
            elif sys.stdin is None:
                raise NumfillError("standard input is closed")
            else:
                shutil.copyfileobj(sys.stdin.buffer, out)
        _copies[path] = copy
    return _copies[path]


def delete_copies() -> None:
    _copies.clear()
    _temporary_folders.close()
