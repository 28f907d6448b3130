"""numfill's own files: atomic writes, JSON Lines of records, and digests."""

import hashlib
import json
import os
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, TypeVar

from pydantic_core import from_json, to_json

from numfill.errors import NumfillError

Record = TypeVar("Record")
_WORTH_REMEMBERING_BYTES = 32 << 20
_SORTED_JSON = json.JSONEncoder(sort_keys=True)


def cache_dir() -> Path:
    """Where things that outlive a run are kept."""
    if chosen := os.environ.get("NUMFILL_CACHE"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "numfill"


@contextmanager
def atomic_write(path: Path, *, binary: bool = False) -> Iterator[IO[Any]]:
    """A stream whose file appears whole or not at all."""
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


def remove_drafts(folder: Path) -> None:
    """Clear away what `atomic_write` was writing when its process was killed."""
    for draft in folder.glob(".*.draft"):
        draft.unlink()


def write_json(path: Path, value: object) -> None:
    with atomic_write(path) as out:
        out.write(json.dumps(value, ensure_ascii=False, indent=2) + "\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def write_versioned(path: Path, version: int, content: dict[str, Any]) -> None:
    write_json(path, {"format": version, **content})


def read_versioned(path: Path, newest: int) -> dict[str, Any]:
    content: dict[str, Any] = read_json(path)
    if content.pop("format") > newest:
        raise NumfillError(f"{path}: written by a newer numfill. Upgrade to open it.")
    return content


@contextmanager
def record_writer(path: Path) -> Iterator[Callable[[Any], object]]:
    """Yield a function that adds a record or a dict to a JSON Lines file."""
    with atomic_write(path, binary=True) as out:
        yield lambda record: out.write(to_json(record) + b"\n")


def write_records(path: Path, records: Iterable[object]) -> None:
    with record_writer(path) as write:
        for record in records:
            write(record)


def read_records(path: Path, record_type: Callable[..., Record]) -> Iterator[Record]:
    with path.open("rb") as lines:
        for line in lines:
            yield record_type(**from_json(line, cache_strings="keys"))


def digest(*values: object) -> str:
    """A stable hash of JSON values."""
    return hashlib.sha256(_SORTED_JSON.encode(values).encode()).hexdigest()


def file_digest(path: Path) -> str:
    """The file's SHA-256. A large file is read again only once it has been touched."""
    stat = path.stat()
    if stat.st_size < _WORTH_REMEMBERING_BYTES:
        return hashlib.sha256(path.read_bytes()).hexdigest()
    state = digest(str(path.resolve()), stat.st_ino, stat.st_size, stat.st_mtime_ns)
    memo = cache_dir() / "digests-v1" / state
    if memo.is_file():
        return memo.read_text(encoding="utf-8")
    with path.open("rb") as stream:
        found = hashlib.file_digest(stream, "sha256").hexdigest()
    try:
        with atomic_write(memo) as out:
            out.write(found)
    except OSError:
        pass  # A read-only home, as on some compute nodes, only costs time.
    return found
