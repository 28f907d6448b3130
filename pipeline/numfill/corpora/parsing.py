"""From a file's rows to records. A bad row stops the reading, or on request is set aside."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.formats.rows import Row
from numfill.errors import NumfillError
from numfill.storage.json_files import Record


class BadRowError(NumfillError):
    """A fault of one row, in a file whose other rows may be good."""


@dataclass(frozen=True, slots=True)
class SkippedRow:
    """A bad row, kept for the user to look at.

    `cells` is JSON text with ASCII escapes, so that even invalid Unicode can be written out.
    """

    reason: str
    cells: str


@contextmanager
def offering_to_skip(
    advice: str = "set data.skip_bad_rows=true to train without such rows",
) -> Iterator[None]:
    """Add advice about skipping to the error of a bad row."""
    try:
        yield
    except BadRowError as error:
        raise NumfillError(f"{error}\nMend the row, or {advice}.") from None


def parse_rows(
    file: DataFile,
    rows: Iterable[Row],
    parse: Callable[[Row, int], Record],
    skipped: list[SkippedRow] | None = None,
) -> Iterator[Record]:
    """Yield `parse(row, position)` for each row.

    A bad row is added to `skipped`. If that is None, a bad row raises BadRowError.
    """
    position = -1
    for position, row in enumerate(rows):
        try:
            record = parse(row, position)
        except NumfillError as error:
            if skipped is None:
                raise BadRowError(str(error)) from None
            # The reason is stored. Without the folder, it stays the same when the data is moved.
            reason = str(error).replace(str(file.path), file.path.name, 1)
            skipped.append(SkippedRow(reason, json.dumps(row.cells, default=str)))
        else:
            yield record
    if position < 0:
        raise NumfillError(f"{file}: holds no rows")
