"""Results that are saved as they arrive, so that interrupted work can resume."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from numfill.storage.digests import digest
from numfill.storage.versioning import Format


class Journal:
    """An append-only map from keys to JSON values.

    `settings` is everything besides the key that decides a value, such as the model and the
    prompt. Different settings get different files, so their results never mix. A stored value that
    does not fit `schema` is left out, and so the caller works it out again.
    """

    def __init__(self, folder: Path, stored_as: Format, settings: object, schema: Any) -> None:
        def file_of(version: int) -> Path:
            return folder / f"{stored_as.name}-v{version}-{digest(settings)[:16]}.jsonl"

        self._path = file_of(stored_as.version)
        folder.mkdir(parents=True, exist_ok=True)
        self._path.touch()
        self.entries: dict[str, Any] = {}
        validator = TypeAdapter(tuple[str, schema])
        for version in range(1, stored_as.version + 1):
            if file_of(version).is_file():
                for key, value in _recover_entries(file_of(version)):
                    upgraded = stored_as.upgrade(value, version)
                    with suppress(ValidationError):
                        validator.validate_python((key, upgraded))
                        self.entries[key] = upgraded

    def add(self, entries: Mapping[str, object]) -> None:
        """Append the entries in one write, so that a kill does not save just some of them."""
        with self._path.open("ab") as stream:
            stream.write("".join(json.dumps(pair) + "\n" for pair in entries.items()).encode())
        self.entries.update(entries)


def _recover_entries(path: Path) -> Iterator[tuple[str, Any]]:
    """Yield the whole entries, and cut off a last line that a kill left unfinished."""
    with path.open("r+b") as stream:
        whole_bytes = 0
        for line in stream:
            if not line.endswith(b"\n"):
                # Only then is the file cut, since another run may share it and be adding to it.
                stream.truncate(whole_bytes)
                break
            whole_bytes += len(line)
            try:
                key, value = json.loads(line)
            except (ValueError, TypeError, RecursionError):
                continue  # The caller will not find this key, and so works its value out again.
            yield key, value
