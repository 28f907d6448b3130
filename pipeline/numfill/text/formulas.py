"""Text that a spreadsheet would run as a formula, if it opened it in a CSV file."""

import regex

# A plain number with a sign is safe. Some spreadsheets take the full-width signs too.
_FORMULA = regex.compile(r"(?![-+]?[0-9.,]+\Z)(?:\s*[-=+@\uff1d\uff0b\uff0d\uff20]|[\t\r\n])")
# Whether one of these ends a cell depends on the program and on its user's language.
_MAY_END_A_CELL = regex.compile(r"[\t\r\n;]")


def defused(cell: str) -> str:
    """A leading `'` makes a spreadsheet show the cell as text."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def may_open_a_formula(cell: str) -> bool:
    """Whether the cell is a formula, or any piece that a spreadsheet might split it into."""
    return any(map(_FORMULA.match, _MAY_END_A_CELL.split(cell)))
