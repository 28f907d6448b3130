"""One cell of a row, as text, an id or an answer."""

import datetime
import math
from collections.abc import Sequence
from decimal import Decimal

import regex

from numfill.corpora.formats.rows import AMBIGUOUS, Row
from numfill.corpora.formats.workbooks import FractionOrPercentage, UnsavedFormula
from numfill.corpora.limits import refuse_oversized
from numfill.corpora.records import RowId
from numfill.errors import NumfillError

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*"
_SPREADSHEET_DATE = regex.compile(
    rf"\d\d?[-. ]+{_MONTH}(?:[- ]\d+)?|{_MONTH}[- ]\d+|\d{{4}}-\d\d-\d\d(?:[ T].*)?"
    r"|\d\d?/\d\d?/\d{4}",
    regex.IGNORECASE,
)
# Three digits after the comma, as in 1,500, make it a thousands separator.
_DECIMAL_COMMA = regex.compile(r"-?[\d.]+,(?:\d\d?|\d{4,})")
_WHOLE_AS_DECIMAL = regex.compile(r"(?:0|[1-9][0-9]{0,14})\.0")
SURROGATE = regex.compile(r"[\ud800-\udfff]")


def text_cell(row: Row, names: Sequence[str]) -> str | None:
    """The stripped text of the first of these columns that the row has. None if it is empty."""
    if row.fault:
        raise NumfillError(f"{row.location}: {row.fault}")
    name = next((name for name in names if name in row.cells), None)
    value = row.cells[name] if name else None
    if value is AMBIGUOUS:
        raise NumfillError(f"{row.location}: `{name}` is given twice, with different values")
    if isinstance(value, FractionOrPercentage | datetime.time | datetime.timedelta):
        raise NumfillError(
            f"{row.location}: a spreadsheet has made `{name}` a time, a fraction or a percentage. "
            "Format the column as text and type it again."
        )
    if isinstance(value, UnsavedFormula):
        raise NumfillError(
            f"{row.location}: `{name}` is a formula with no saved value. Open the workbook in a "
            "spreadsheet program, have it recalculate, and save it."
        )
    if isinstance(value, float):
        # pandas writes NaN for a missing value. Decimal spells out what `str` would give as 1e-05.
        value = None if math.isnan(value) else format(Decimal(repr(value)), "f")
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, str | int | Decimal | datetime.date):
        raise NumfillError(f"{row.location}: `{name}` must be text or a number, not {value!r:.40}")
    text = str(value).strip()
    if not text.isascii() and SURROGATE.search(text):
        raise NumfillError(f"{row.location}: `{name}` holds half of a Unicode character")
    return text or None


def required_cell(row: Row, names: Sequence[str], description: str) -> str:
    text = text_cell(row, names)
    if text is None:
        raise NumfillError(f"{row.location}: {description} is missing or empty")
    return text


def verbatim_cell(row: Row, names: Sequence[str], description: str) -> str:
    """A required cell with any spaces around it, for a text in which offsets are reported."""
    text = required_cell(row, names, description)
    written = next(row.cells[name] for name in names if name in row.cells)
    return written if isinstance(written, str) else text


def id_or_position(row: Row, position: int) -> RowId:
    row_id = id_cell(row)
    return position if row_id is None else row_id


def id_cell(row: Row, key: str = "id") -> RowId | None:
    """The row's id. One that was stored as text stays text, so that `007` keeps its zeros."""
    text = text_cell(row, [key])
    if text is None:
        return None
    if _WHOLE_AS_DECIMAL.fullmatch(text):  # pandas writes 7 as 7.0 in a column that has a gap.
        return int(text.removesuffix(".0"))
    return int(text) if isinstance(row.cells[key], int) else text


def answer_cell(row: Row, names: Sequence[str]) -> str | None:
    """The answer as written. One that a spreadsheet has plainly rewritten is refused."""
    answer = text_cell(row, names)
    if answer is None:
        return None
    answer = answer.replace("−", "-")
    refuse_oversized("answer", [answer], row.location)
    if _SPREADSHEET_DATE.fullmatch(answer):
        raise NumfillError(
            f"{row.location}: the answer {answer!r} is a date, as a spreadsheet makes of 9/11. "
            "Format the column as text and type it again."
        )
    if _DECIMAL_COMMA.fullmatch(answer):
        raise NumfillError(
            f"{row.location}: the answer {answer!r} seems to have a decimal comma. Use a point."
        )
    return answer
