"""The cells of a CSV or TSV file."""

import csv
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.formats.decoding import text_lines
from numfill.errors import NumfillError
from numfill.host import SharedContext

_DELIMITERS = "\t,;|"
_MAX_CELL_CHARACTERS = 2**31 - 1  # The most that the csv module accepts on every platform.


@contextmanager
def _raised_field_size_limit() -> Iterator[None]:
    previous = csv.field_size_limit(_MAX_CELL_CHARACTERS)
    try:
        yield
    finally:
        csv.field_size_limit(previous)


# The csv module refuses cells over 131,072 characters, and its limit is for the whole process.
_long_cells = SharedContext(_raised_field_size_limit)


def possible_splits(line: str) -> Iterator[tuple[str, list[str]]]:
    """Each delimiter with the cells that it gives, the commonest in the line first.

    On a tie the tab comes first, since the others also occur in ordinary text.
    """
    for delimiter in sorted(_DELIMITERS, key=line.count, reverse=True):
        with _long_cells():
            cells = next(csv.reader([line], delimiter=delimiter), [])
        yield delimiter, cells


def delimited_rows(file: DataFile, delimiter: str) -> Iterator[list[str]]:
    """The cells of each row."""
    is_unquoted = delimiter == "\t" and _is_unquoted_tsv(text_lines(file))
    last_line = ""
    reader = csv.reader(
        (last_line := line for line in text_lines(file)),
        delimiter=delimiter,
        quoting=csv.QUOTE_NONE if is_unquoted else csv.QUOTE_MINIMAL,
        strict=True,
        skipinitialspace=True,
    )
    previous_width = last_width = 0
    while True:
        try:
            # The limit is restored before each `yield`, since the caller may never ask for more.
            with _long_cells():
                cells = next(reader, None)
        except csv.Error as error:
            raise NumfillError(
                f"{file}, line {reader.line_num}: the file is cut off, or a quote is not closed or "
                f"not doubled ({error})"
            ) from error
        if cells is None:
            break
        previous_width, last_width = last_width, len(cells)
        yield cells
    after_last_newline = last_line.rpartition("\n")[2].strip(f" {delimiter}")
    if after_last_newline and last_width < previous_width:
        raise NumfillError(f"{file}, line {reader.line_num}: the file is cut off within this row")


def _is_unquoted_tsv(lines: Iterable[str]) -> bool:
    """Whether the file's quotation marks are part of its text, and not CSV quoting.

    Scripts often join cells with tabs and quote nothing. Then every line from the header on has
    the same number of tabs, and a cell that starts with a quotation breaks the rules of quoting.
    """
    tab_counts: set[int] = set()
    breaks_the_rules = False
    for line in (line for line in lines if "\t" in line or line.strip()):
        if tab_counts or "\t" in line:
            tab_counts.add(line.count("\t"))
        if len(tab_counts) > 1:
            return False
        try:
            with _long_cells():
                list(csv.reader([line.removesuffix("\n")], delimiter="\t", strict=True))
        except csv.Error:
            breaks_the_rules = True
    return breaks_the_rules and len(tab_counts) == 1
