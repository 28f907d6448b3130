"""One row of a user's file, whatever the format."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

# Stands for the cell of a column that a row gives twice, with different values.
AMBIGUOUS = object()


@lru_cache(maxsize=1024)
def column_key(name: str) -> str:
    """`Masked Headline`, `masked_headline` and `maskedHeadline` are one column."""
    return "".join(filter(str.isalnum, name)).lower() or name.strip()


@dataclass(frozen=True, slots=True)
class Row:
    # The file and row number, to start an error message with.
    location: str
    # The values, by `column_key`.
    cells: dict[str, Any]
    # What is wrong with the whole row. It is raised only when a cell is read, so that a caller
    # who skips bad rows can still reach the rows after it.
    fault: str | None = None
    # Each column's name and value as the file has them, to be written out beside an answer.
    columns: Sequence[tuple[str, Any]] = ()

    @classmethod
    def of(
        cls, location: str, columns: Sequence[tuple[str, Any]], fault: str | None = None
    ) -> Self:
        cells: dict[str, Any] = {}
        for name, value in columns:
            if (key := column_key(name)) and cells.setdefault(key, value) is not value:
                cells[key] = value if cells[key] == value else AMBIGUOUS
        return cls(location, cells, fault, columns)
