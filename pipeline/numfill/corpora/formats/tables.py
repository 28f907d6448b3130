"""Rows of named cells, from JSON, JSON Lines, CSV, TSV, xlsx or Parquet."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from numfill.corpora.formats.decoding import TextLines
from numfill.corpora.formats.delimited import delimited_rows, possible_splits
from numfill.corpora.formats.json_rows import json_rows, starts_like_json
from numfill.corpora.formats.workbooks import read_sheets
from numfill.errors import NumfillError

# Says whether these column keys are the header of the table that the caller wants.
HeaderTest = Callable[[Collection[str]], bool]
# Stands for the cell of a column that a row gives twice, with different values.
AMBIGUOUS = object()

# A title or notes may come before the header, which is looked for in this many rows.
_HEADER_SEARCH_ROWS = 30
_PREFIX_BYTES = 1024
_PARQUET_MAGIC = b"PAR1"
_XLSX_MAGIC = b"PK\x03\x04"
_UNSUPPORTED_MAGIC = {
    b"\xd0\xcf\x11\xe0": "this is an old .xls workbook, or a locked one. Save it as .xlsx.",
    b"\x1f\x8b": "this file is compressed. Unpack it first.",
}


class NoHeaderError(NumfillError):
    """The file is neither JSON nor a table with the columns that were asked for."""


@dataclass(frozen=True, slots=True)
class Row:
    """One row of a user's file."""

    # The file and row number, to start an error message with.
    location: str
    # The values, by `column_key`.
    cells: dict[str, Any]
    # What is wrong with the whole row. It is raised only when a cell is read, so that a caller
    # who skips bad rows can still reach the rows after it.
    fault: str | None = None
    # Each column's name and value as the file has them, to be written out beside an answer.
    columns: Sequence[tuple[str, Any]] = ()


@lru_cache(maxsize=1024)
def column_key(name: str) -> str:
    """`Masked Headline`, `masked_headline` and `maskedHeadline` are one column."""
    return "".join(filter(str.isalnum, name)).lower()


def read_rows(path: Path, is_header: HeaderTest, expected: str) -> Iterator[Row]:
    """Every row that is not empty. `expected` describes the columns that `is_header` wants.

    The content decides the format, since files are often saved under the wrong suffix.
    """
    prefix = _read_prefix(path)
    for magic, advice in _UNSUPPORTED_MAGIC.items():
        if prefix.startswith(magic):
            raise NumfillError(f"{path}: {advice}")
    if prefix.startswith(_PARQUET_MAGIC):
        return _object_rows(path, _parquet_objects(path))

    # A grid is rows of cells that have no names yet. The first grid with a header is read.
    grids: Iterable[Iterable[Sequence[Any]]]
    if prefix.startswith(_XLSX_MAGIC):
        grids = read_sheets(path)
    elif path.suffix.lower() == ".json" or starts_like_json(prefix.decode("latin-1")):
        return _object_rows(path, json_rows(path))
    else:
        lines = TextLines(path)
        first_lines = list(islice(lines, _HEADER_SEARCH_ROWS))
        # A byte order mark or UTF-16 may have hidden this in the raw prefix.
        if starts_like_json("".join(first_lines)):
            return _object_rows(path, json_rows(path))
        delimiter = _find_delimiter(first_lines, is_header)
        grids = [delimited_rows(path, lines, delimiter)] if delimiter else []

    for grid in grids:
        numbered = enumerate(grid, start=1)
        for _, cells in islice(numbered, _HEADER_SEARCH_ROWS):
            header = [str(cell or "") for cell in cells]
            if is_header([column_key(name) for name in header]):
                return _grid_rows(path, header, numbered)
    if path.suffix.lower() in (".jsonl", ".ndjson"):
        raise NoHeaderError(f"{path}: JSON Lines must open with an object, such as {{...}}")
    raise NoHeaderError(f"{path}: found no header row with {expected}")


def _read_prefix(path: Path) -> bytes:
    try:
        with path.open("rb") as stream:
            return stream.read(_PREFIX_BYTES)
    except OSError as error:
        raise NumfillError(f"{path}: cannot be read: {error.strerror}") from error


def _find_delimiter(first_lines: list[str], is_header: HeaderTest) -> str | None:
    """The delimiter that makes one of the first lines a header."""
    for line in first_lines:
        for delimiter, cells in possible_splits(line.removesuffix("\n")):
            if is_header([column_key(cell) for cell in cells]):
                return delimiter
    return None


def _make_row(location: str, columns: Sequence[tuple[str, Any]]) -> Row:
    cells: dict[str, Any] = {}
    for name, value in columns:
        key = column_key(name)
        if not key:
            continue
        first_value = cells.setdefault(key, value)
        if first_value != value:
            cells[key] = AMBIGUOUS
    return Row(location, cells, columns=columns)


def _object_rows(path: Path, objects: Iterable[Any]) -> Iterator[Row]:
    """A bare value, as in `["5", "7"]`, becomes the cell `value`."""
    for number, item in enumerate(objects, start=1):
        location = f"{path}, row {number}"
        if not isinstance(item, Mapping):
            yield Row(location, {"value": item})
        elif item:
            yield _make_row(location, list(item.items()))


def _grid_rows(
    path: Path, header: list[str], numbered: Iterable[tuple[int, Sequence[Any]]]
) -> Iterator[Row]:
    for number, cells in numbered:
        location = f"{path}, row {number}"
        filled = [cell is not None and str(cell).strip() != "" for cell in cells]
        if any(filled[len(header) :]):
            fault = (
                f"{len(cells)} cells under {len(header)} columns. "
                "Put quotes around a value that holds the delimiter."
            )
            # The spare cells are numbered from 0, so that a skipped row is recorded whole.
            spare_keys = [str(index) for index in range(len(cells) - len(header))]
            keys = [*map(column_key, header), *spare_keys]
            yield Row(location, dict(zip(keys, cells, strict=True)), fault)
        elif any(filled):
            yield _make_row(location, list(zip(header, cells, strict=False)))


def _parquet_objects(path: Path) -> Iterator[Any]:
    import pyarrow
    import pyarrow.parquet

    try:
        for batch in pyarrow.parquet.ParquetFile(path).iter_batches():
            yield from batch.to_pylist()
    except (pyarrow.ArrowException, OSError) as error:
        raise NumfillError(f"{path}: the Parquet file is cut off or damaged ({error})") from error
