"""An article's date as the user gives it: in a `date` column, or as an argument."""

from numfill.corpora.cells import text_cell
from numfill.corpora.formats.rows import Row
from numfill.errors import NumfillError
from numfill.text.dates import Date, read_date

# What spreadsheets, pandas and NumHG write where they have no date.
_NO_DATE = ("", "none", "nan", "nat", "null", "n/a", "na", "<na>", "nonedate")


def required_date(given: object, location: str) -> Date | None:
    """None if no date is given. One that is given must be a date, as an answer may depend on it."""
    written = str(given).strip()
    if written.lower() in _NO_DATE:
        return None
    if date := read_date(written):
        return date
    raise NumfillError(f"{location}: {given!r:.40} is not a date with a year, such as 2014-10-07")


def date_cell(row: Row) -> str | None:
    """The row's date as written, if it has one."""
    written = text_cell(row, ["date"])
    return written if required_date(written, f"{row.location}, `date`") else None
