"""Results kept as they arrive, so that interrupted work resumes."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from numfill.corpora.storage import digest

_FORMAT = 1


class Journal:
    """An append-only map from keys to JSON values.

    `maker` is everything that decides a value besides its key; each maker has its own file.
    """

    def __init__(self, folder: Path, name: str, maker: object) -> None:
        self._path = folder / f"{name}-v{_FORMAT}-{digest(maker)[:16]}.jsonl"
        self.entries: dict[str, Any] = {}
        folder.mkdir(parents=True, exist_ok=True)
        self._path.touch()
        with self._path.open("r+b") as stream:
            whole_bytes = 0
            for line in stream:
                if not line.endswith(b"\n"):
                    break  # A kill cut this line short.
                whole_bytes += len(line)
                try:
                    key, value = json.loads(line)
                except (ValueError, TypeError):
                    continue  # A damaged entry is simply worked out again.
                self.entries[key] = value
            stream.truncate(whole_bytes)

    def add(self, entries: Mapping[str, object]) -> None:
        """In one write, so that a kill does not part them."""
        with self._path.open("ab") as stream:
            stream.write("".join(json.dumps(pair) + "\n" for pair in entries.items()).encode())
        self.entries.update(entries)
