"""The cells of an xlsx workbook, as a person who opens it sees them."""

import io
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from itertools import zip_longest
from typing import Any
from xml.etree import ElementTree

import regex

from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.formats.rows import column_key
from numfill.errors import NumfillError

# Number formats such as `#,##0`, `0.00` and `00`, which show 1,500, 37.50 and 09.
_PLAIN_FORMAT = regex.compile(r"(?P<commas>#,##)?(?P<digits>0+)(?:\.(?P<decimals>0+))?")


class FractionOrPercentage(float):
    """A number that the sheet shows as `1/2` or `50%`. What was typed cannot be recovered."""


class UnsavedFormula(str):
    """A formula that a script wrote, and that no spreadsheet program has worked out yet."""


class Workbook:
    def __init__(self, file: DataFile) -> None:
        import openpyxl

        self._file = file
        # Given a path, openpyxl would refuse a workbook that was saved under another suffix.
        content = io.BytesIO(file.read_bytes())
        with self._reading():
            # It gives either the formulas or their saved values, and both are needed.
            self._as_typed = openpyxl.load_workbook(content, read_only=True)
            self._as_shown = openpyxl.load_workbook(content, read_only=True, data_only=True)
            # XlsxWriter saves 0 as the value of every formula, and sets this flag. openpyxl
            # reports the flag as set whenever it is absent, so it cannot be asked.
            archive = zipfile.ZipFile(content)
            parts = [name for name in archive.namelist() if name.endswith("/workbook.xml")]
            self._awaits_calculation = any(b'fullCalcOnLoad="1"' in archive.read(p) for p in parts)
        self.counts_days_from_1904: bool = self._as_shown.epoch.year == 1904
        sheets = self._as_shown.worksheets
        self.visible: list[str] = [each.title for each in sheets if each.sheet_state == "visible"]
        self.hidden: list[str] = [each.title for each in sheets if each.sheet_state != "visible"]

    def find(self, name: str) -> str:
        """The title of the sheet with this name. As for a column, case and signs need not match."""
        titles = self.visible + self.hidden
        alike = [title for title in titles if column_key(title) == column_key(name)]
        if name in titles or len(alike) == 1:
            return name if name in titles else alike[0]
        listed = ", ".join(map(repr, titles))
        raise NumfillError(f"{self._file}: has no sheet named {name!r}. Its sheets are {listed}.")

    def has_values(self, title: str) -> bool:
        with self._reading():
            return any(row.count(None) < len(row) for row in self._typed_rows(title))

    def hidden_rows(self, title: str) -> list[int]:
        """Their numbers, from 1. In read-only mode openpyxl does not say, so the XML is read."""
        hidden, number = [], 0
        with self._reading(), self._as_typed[title]._get_source() as source:
            for _, element in ElementTree.iterparse(source):
                if element.tag.endswith("}row"):
                    number = int(float(element.get("r", number + 1)))
                    if element.get("hidden") in ("1", "true") or float(element.get("ht", 1)) == 0:
                        hidden.append(number)
                    element.clear()
        return hidden

    def rows(self, title: str) -> list[Sequence[Any]]:
        """The sheet's cell values, without the columns that are empty from top to bottom.

        One stray cell in the last column would otherwise make its row 16,384 cells long.
        """
        with self._reading():
            typed = _filled_cells(self._typed_rows(title))
            columns = sorted(set().union(*typed))
            if not columns:
                return []
            sheet = self._as_shown[title]
            last_row = max(number for number, filled in enumerate(typed, start=1) if filled)
            shown = sheet.iter_rows(min_row=1, max_row=last_row, max_col=columns[-1] + 1)
            return [
                [self._value(cells[at], filled[at]) if at in filled else None for at in columns]
                if filled
                else ()
                for filled, cells in zip_longest(typed, shown)
            ]

    def _typed_rows(self, title: str) -> Iterator[Sequence[Any]]:
        sheet = self._as_typed[title]
        # Some programs record a wrong size for a sheet: too small, or a million rows.
        sheet.reset_dimensions()
        yield from sheet.iter_rows(values_only=True)

    def _value(self, cell: Any, typed: Any) -> Any:
        # A formula that gave empty text has no value either, but it has the type `str`.
        has_no_value = cell.value is None and cell.data_type != "str"
        if cell.value != typed and (has_no_value or (self._awaits_calculation and cell.value == 0)):
            return UnsavedFormula(getattr(typed, "text", typed))  # An array formula is an object.
        return _shown_value(cell)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            # openpyxl warns of features that it would lose in saving, which numfill never does.
            with warnings.catch_warnings(action="ignore"):
                yield
        except Exception as error:  # It passes on whatever the zip and XML readers raise.
            raise NumfillError(f"{self._file}: not a readable xlsx workbook ({error})") from error


def _filled_cells(rows: Iterator[Sequence[Any]]) -> list[dict[int, Any]]:
    """Each row's values by their column's index."""
    filled: list[dict[int, Any]] = []
    columns: set[int] = set()
    for row in rows:
        cells = {at: row[at] for at in columns if at < len(row) and row[at] is not None}
        # Counting is far quicker than looking at each cell, which only a new column needs.
        if len(cells) < len(row) - row.count(None):
            cells = {at: value for at, value in enumerate(row) if value is not None}
            columns.update(cells)
        filled.append(cells)
    return filled


def _shown_value(cell: Any) -> Any:
    value = cell.value
    if isinstance(value, str):
        # Excel stores a carriage return as `_x000D_`, and openpyxl leaves it so.
        return value.replace("_x000D_\n", "\n").replace("_x000D_", "\n")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return value
    if "?/" in cell.number_format or "%" in cell.number_format:
        return FractionOrPercentage(value)
    return _formatted(value, cell.number_format)


def _formatted(number: float, number_format: str) -> str | float:
    """The number with the commas and zeros that its format adds. It is never rounded."""
    parts = _PLAIN_FORMAT.fullmatch(number_format)
    if parts is None or number_format == "0":
        return number
    exact = Decimal(repr(number))
    decimals = len(parts["decimals"] or "")
    shifted = exact.scaleb(decimals)
    if shifted != shifted.to_integral_value():
        return number
    width = len(parts["digits"])
    if decimals:
        width += len(".") + decimals
    if number < 0:
        width += len("-")
    grouping = "," if parts["commas"] else ""
    return format(exact, f"0{width}{grouping}.{decimals}f")
