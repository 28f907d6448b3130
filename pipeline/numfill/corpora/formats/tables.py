"""Rows of named cells, from JSON, JSON Lines, CSV, TSV, xlsx or Parquet."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.formats.decoding import open_text, text_lines
from numfill.corpora.formats.delimited import delimited_rows, possible_splits
from numfill.corpora.formats.json_rows import BadLine, json_rows, starts_like_json
from numfill.corpora.formats.rows import Row, column_key
from numfill.corpora.formats.workbooks import Workbook
from numfill.errors import NumfillError
from numfill.extras import require_whole_numfill

log = logging.getLogger(__name__)

# A title or notes may come before the header, which is looked for in this many rows.
_HEADER_SEARCH_ROWS = 30
_SHEET_ADVICE = "To choose a sheet, add --sheet NAME, or write FILE#NAME"
_DAYS_TO_1904 = 1462
_MAGIC_BYTES = 4
_PREFIX_CHARACTERS = 1 << 16
_PARQUET_MAGIC = b"PAR1"
_XLSX_MAGIC = b"PK\x03\x04"
_UNSUPPORTED_MAGIC = {
    b"\xd0\xcf\x11\xe0": "this is an old .xls workbook, or a locked one. Save it as .xlsx.",
    b"\x1f\x8b": "this file is compressed. Unpack it first.",
}


class NoHeaderError(NumfillError):
    """The file is text, but neither JSON nor a table with the columns that were asked for."""


@dataclass(frozen=True)
class Layout:
    """The table that a caller wants."""

    # Says whether a row with these texts is the table's header. If it gives a number, the row with
    # the highest is taken.
    is_header: Callable[[Sequence[str]], int]
    # Describes those columns, for a message.
    expected: str
    # Says whether a line of text is data. A header is never looked for below one.
    is_data: Callable[[str], bool] = lambda _: False
    # Nor is it looked for below a row to which `is_header` gives this much.
    top_rank: int = 1
    # If true, an empty row is given as one with no cells. Otherwise it is passed over.
    keeps_empty_rows: bool = False


def read_rows(file: DataFile, layout: Layout) -> Iterator[Row]:
    """The content decides the format, since files are often saved under the wrong suffix."""
    rows = _all_rows(file, layout)
    return rows if layout.keeps_empty_rows else (row for row in rows if row.cells or row.columns)


def _all_rows(file: DataFile, layout: Layout) -> Iterator[Row]:
    prefix = file.read_bytes(_MAGIC_BYTES)
    for magic, advice in _UNSUPPORTED_MAGIC.items():
        if prefix.startswith(magic):
            raise NumfillError(f"{file}: {advice}")
    if prefix.startswith(_XLSX_MAGIC):
        return _workbook_rows(file, layout)
    if file.sheet is not None:
        raise NumfillError(f"{file}: this is no xlsx workbook, so it has no sheet {file.sheet!r}")
    if prefix.startswith(_PARQUET_MAGIC):
        return _object_rows(file, _parquet_objects(file))
    with open_text(file) as stream:
        is_json = file.suffix == ".json" or starts_like_json(stream.read(_PREFIX_CHARACTERS))
    if is_json:
        return _object_rows(file, json_rows(file))
    if delimiter := _find_delimiter(islice(text_lines(file), _HEADER_SEARCH_ROWS), layout):
        grid = delimited_rows(file, delimiter)
        if rows := _rows_under_header(str(file), grid, layout):
            return rows
    if file.suffix in (".jsonl", ".ndjson"):
        raise NoHeaderError(f"{file}: JSON Lines must open with an object, such as {{...}}")
    raise NoHeaderError(f"{file}: found no header row with {layout.expected}")


def _workbook_rows(file: DataFile, layout: Layout) -> Iterator[Row]:
    book = Workbook(file)
    titles = book.visible if file.sheet is None else [book.find(file.sheet)]
    found = {title: _sheet_rows(file, book, title, layout) for title in titles}
    tables = {title: rows for title, rows in found.items() if rows is not None}
    if not tables:
        message = f"{file}: found no header row with {layout.expected}"
        if book.hidden and file.sheet is None:
            message += f"\nThe sheet {book.hidden[0]!r} is hidden, and so was not read. "
            message += _SHEET_ADVICE
        raise NumfillError(message)
    filled = [title for title, rows in tables.items() if any(row.cells for row in rows)]
    if len(filled) > 1:
        if not file.as_shown:
            raise NumfillError(f"{file}: {_listed(filled)} each have the columns. {_SHEET_ADVICE}")
        log.info("%s: read the sheets %s, in that order", file, _listed(filled))
    if unread := [title for title in titles if title not in tables and book.has_values(title)]:
        log.warning("warning: %s: not read, for lack of the columns: %s", file, _listed(unread))
    return chain.from_iterable(tables[title] for title in filled)


def _sheet_rows(file: DataFile, book: Workbook, title: str, layout: Layout) -> list[Row] | None:
    """The rows that are not hidden, or None if the sheet has no header."""
    origin = str(file) if len(book.visible + book.hidden) == 1 else f"{file}, sheet {title!r}"
    grid = book.rows(title)
    found = _rows_under_header(origin, grid, layout)
    if found is None:
        return None
    under_header = list(found)
    rows = dict(enumerate(under_header, start=len(grid) - len(under_header) + 1))
    if hidden := [n for n in book.hidden_rows(title) if n in rows and rows[n].cells]:
        count = f"{len(hidden)} hidden or filtered row{'s' * (len(hidden) > 1)}"
        if not file.as_shown:
            raise NumfillError(
                f"{origin}: has {count}, from row {hidden[0]}. Unhide or delete them."
            )
        log.warning("%s: left out %s, from row %d", origin, count, hidden[0])
    for number in hidden:
        del rows[number]
    if not book.counts_days_from_1904:
        return list(rows.values())
    date_key = column_key(file.columns.get("date", "date"))
    return [_with_days_from_1900(row, date_key) for row in rows.values()]


def _with_days_from_1900(row: Row, date_key: str) -> Row:
    """A date that is kept as a count of days is read as if that count started at 1900."""

    def shifted(name: str, value: Any) -> Any:
        is_serial = isinstance(value, int | float) and 10_000 <= value < 100_000
        return value + _DAYS_TO_1904 if is_serial and column_key(name) == date_key else value

    columns = [(name, shifted(name, value)) for name, value in row.columns]
    return Row.of(row.location, columns, row.fault)


def _listed(titles: Iterable[str]) -> str:
    return ", ".join(map(repr, titles))


def _find_delimiter(first_lines: Iterable[str], layout: Layout) -> str | None:
    """The delimiter that makes one of the first lines a header."""
    best, best_rank = None, 0
    for line in first_lines:
        for delimiter, cells in possible_splits(line.removesuffix("\n")):
            if (rank := layout.is_header(cells)) > best_rank:
                best, best_rank = delimiter, rank
        if best_rank == layout.top_rank or layout.is_data(line):
            break
    return best


def _object_rows(file: DataFile, objects: Iterable[Any]) -> Iterator[Row]:
    """A bare value, as in `["5", "7"]`, becomes the cell `value`."""
    for number, item in enumerate(objects, start=1):
        location = f"{file}, row {number}"
        if isinstance(item, BadLine):
            yield Row(location, {"line": item.text}, item.fault)
        else:
            yield Row.of(
                location, [*item.items()] if isinstance(item, Mapping) else [("value", item)]
            )


def _rows_under_header(
    origin: str, grid: Iterable[Sequence[Any]], layout: Layout
) -> Iterator[Row] | None:
    """A grid is rows of cells that have no names yet. It gives None if it has no header."""
    remaining = iter(grid)
    first_rows = []
    header, best_rank, rows_above = [], 0, 0
    for number, first_cells in enumerate(islice(remaining, _HEADER_SEARCH_ROWS), start=1):
        first_rows.append(first_cells)
        texts = ["" if cell is None else str(cell) for cell in first_cells]
        if (rank := layout.is_header(texts)) > best_rank:
            header, best_rank, rows_above = texts, rank, number
        if best_rank == layout.top_rank or layout.is_data(" ".join(texts)):
            break
    if not best_rank:
        return None
    numbered = enumerate(chain(first_rows[rows_above:], remaining), start=rows_above + 1)
    return (_grid_row(f"{origin}, row {number}", header, cells) for number, cells in numbered)


def _grid_row(location: str, header: list[str], cells: Sequence[Any]) -> Row:
    filled = [cell is not None and str(cell).strip() != "" for cell in cells]
    if not any(filled):
        return Row(location, {})
    columns = list(zip(header, cells, strict=False))
    if any(filled[len(header) :]):
        # The spare cells are numbered from 0, so that a skipped row is recorded whole.
        spare = [(str(index), cell) for index, cell in enumerate(cells[len(header) :])]
        advice = "Put quotes around a value that holds the delimiter."
        return Row.of(
            location, columns + spare, f"{len(cells)} cells under {len(header)} columns. {advice}"
        )
    if any(name.strip() for name in header[len(cells) :]):
        # Nothing shows which cell is missing, and every cell after it is under the wrong name.
        counts = f"only {len(cells)} of {len(header)} cells"
        return Row.of(location, columns, f"{counts}. An empty cell still needs its delimiter.")
    return Row.of(location, columns)


def _parquet_objects(file: DataFile) -> Iterator[Any]:
    require_whole_numfill(f"{file}: reading Parquet")
    import pyarrow
    import pyarrow.parquet

    try:
        with file.open() as stream:
            for batch in pyarrow.parquet.ParquetFile(stream).iter_batches():
                yield from batch.to_pylist()
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise NumfillError(f"{file}: the Parquet file is cut off or damaged ({error})") from error
