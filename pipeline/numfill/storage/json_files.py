"""JSON files, and JSON Lines files of records. All are written atomically."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any, TypeVar

from pydantic_core import from_json, to_json

from numfill.storage.atomic import atomic_write

Record = TypeVar("Record")


def write_json(path: Path, value: object) -> None:
    with atomic_write(path) as out:
        out.write(json.dumps(value, ensure_ascii=False, indent=2) + "\n")


def read_json(path: Traversable) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


@contextmanager
def record_writer(path: Path) -> Iterator[Callable[[Any], object]]:
    """Yield a function that adds a dataclass or a dict to a JSON Lines file."""
    with atomic_write(path, binary=True) as out:
        yield lambda record: out.write(to_json(record) + b"\n")


def write_records(path: Path, records: Iterable[object]) -> None:
    with record_writer(path) as write:
        for record in records:
            write(record)


def read_records(path: Path, record_type: Callable[..., Record]) -> Iterator[Record]:
    """Call `record_type` with each line's fields as keyword arguments."""
    with path.open("rb") as lines:
        for line in lines:
            yield record_type(**from_json(line, cache_strings="keys"))
