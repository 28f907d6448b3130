"""An article's date as the user gives it: in a `date` column, or as an argument."""

import logging
from collections.abc import Iterable, Iterator

from numfill.corpora.formats.rows import Row
from numfill.errors import NumfillError
from numfill.text.dates import Date, read_date

log = logging.getLogger(__name__)

# What spreadsheets, pandas and NumHG write where they have no date.
_NO_DATE = ("", "none", "nan", "nat", "null", "n/a", "na", "<na>", "nonedate")


def required_date(given: object, location: str) -> Date | None:
    """None if no date is given. One that is given must be a date."""
    written = _written(given)
    if written is None:
        return None
    if date := read_date(written):
        return date
    raise NumfillError(f"{location}: {given!r:.40} is not a date with a year, such as 2014-10-07")


def date_cell(row: Row) -> str | None:
    """The row's date as written, if it is one."""
    written = _written(row.cells.get("date"))
    return written if written and read_date(written) else None


def warning_of_bad_dates(rows: Iterable[Row]) -> Iterator[Row]:
    """Pass the rows on, and then say how many have a date that cannot be read.

    This is no error, as most rows need no date, and a file may use the column for something else.
    """
    count, first = 0, ""
    for row in rows:
        if (written := _written(row.cells.get("date"))) and not read_date(written):
            count += 1
            first = first or f"{row.location}: {written!r:.40} is not a date with a year"
        yield row
    if count:
        log.warning("%s. The `date` is ignored in %d such rows.", first, count)


def _written(given: object) -> str | None:
    written = str(given).strip()
    return None if written.lower() in _NO_DATE else written
