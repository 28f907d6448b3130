"""A list of JSON values that is kept on disk, so that a long one takes no memory."""

import json
import tempfile
from collections.abc import Iterator
from typing import Any, Self


class Spool:
    """Add every value first, then loop over them. Its file is deleted on leaving a `with` block."""

    def __init__(self) -> None:
        self._count = 0

    def __enter__(self) -> Self:
        self._file = tempfile.TemporaryFile("w+", encoding="ascii")
        return self

    def __exit__(self, *_exception: object) -> None:
        self._file.close()

    def add(self, value: object) -> None:
        """What JSON cannot hold, such as a workbook's date, becomes text."""
        self._file.write(json.dumps(value, default=str) + "\n")
        self._count += 1

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Any]:
        self._file.seek(0)
        return map(json.loads, self._file)
