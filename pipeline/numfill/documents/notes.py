"""What a table's caption or label says of its figures: `in millions`, `($000s)`, `(%)`."""

from typing import NamedTuple

import regex

from numfill.documents.traced import Traced
from numfill.quantities import number_words as english
from numfill.quantities.typography import any_of
from numfill.quantities.units import UNIT_OF_SPELLING, currency_named

CURRENCY = r"(?:\p{Lu}{0,3}\p{Sc}|\p{Lu}{3}\b|Rs\b\.?)"
_LONGEST_LINE = 200
_SCALES = english.SCALE_WORDS | english.SCALE_ABBREVIATIONS | english.SHORT_SCALES | {"000": 1000}
_LONG_SCALE = rf"['’]?(?i:(?P<scale>{any_of(english.SCALE_WORDS)}|000|mn|bn)'?s?)"
_ANY_SCALE = rf"['’]?(?i:(?P<scale>{any_of(_SCALES)})'?s?)"
_SCALE_NOTE = regex.compile(
    rf"""
    (?: (?:\b[Ii]n\ )?(?<!\w)(?P<currency>{CURRENCY})\ ?(?:in\ )?{_ANY_SCALE}  # `£m`, `₹ in Cr`
      | \b[Ii]n\ {_LONG_SCALE}
      | (?<=\(|^){_LONG_SCALE}
    ) (?!\w)
    (?: \ (?:of\ )?(?P<currency>{CURRENCY}) | \ of\ (?P<name>(?:[\p{{Lu}}.]{{2,4}}\ )?\p{{L}}+) )?
    """,
    regex.VERBOSE,
)
_UNIT_NOTE = regex.compile(r"\((?:in )?(?P<unit>[^()]{1,16})\)|(?P<unit>%)|\bin (?P<unit>\p{L}+)$")
# The flag (?r) matches backwards, from the note.
_LEADS_TO_A_NOTE = regex.compile(
    r"(?ri)\([^()]*|\b(?:figures|amounts|values|numbers)(?: \w+){0,3} "
)
_ENDS_A_CAPTION = regex.compile(r":?$|, except\b")

# Accounts give these as they are, under a note that is about the sums of money.
PER_SHARE = regex.compile(r"(?i)\bper[ -](?!cent)|\beps\b|^(?:share |stock |average )?price$")
_NOT_A_SUM = regex.compile(r"(?i)\b(?:ratio|rate|rank)$|(?<!gross )\bmargin$")
_COUNTED = regex.compile(
    r"(?i)(?:total |average )?(?:employees|staff|headcount|stores|number of .*)"
)


class Note(NamedTuple):
    scale: int = 1
    # A sign or code, which goes before a figure.
    currency: str = ""
    # What goes after it, with any space between.
    ending: str = ""


NO_NOTE = Note()


def without_scale(line: Traced) -> tuple[Traced, Note]:
    """A caption less its scale, as `$000s` would be read as a number. Plain prose has none."""
    text = line.text
    match = _SCALE_NOTE.search(text) if len(text) <= _LONGEST_LINE else None
    if match is None:
        return line, NO_NOTE
    (start, end), currency, name = match.span(), match["currency"] or "", match["name"] or ""
    is_a_unit = bool(currency_named(name.replace(".", "")) or name in UNIT_OF_SPELLING)
    # `Floods bring in thousands of volunteers` is no caption.
    is_last = _ENDS_A_CAPTION.match(text, end) and (is_a_unit or not name)
    is_a_code = currency.isalpha() and not currency_named(currency)
    if (is_a_code and len(match["scale"]) == 1) or not (
        is_last or _LEADS_TO_A_NOTE.match(text, 0, start)
    ):
        return line, NO_NOTE
    note = Note(
        _SCALES[match["scale"].lower()], "" if is_a_code else currency, f" {name}" * is_a_unit
    )
    is_bracketed = text[start - 1 : start] + text[end : end + 1] == "()"
    return line.without([(start - is_bracketed, end + is_bracketed)]).strip(), note


def label_and_note(label: Traced) -> tuple[Traced, Note]:
    """For a row or a column, whose label may give a unit too."""
    label, note = without_scale(label)
    match = _UNIT_NOTE.search(label.text) if len(label) <= _LONGEST_LINE else None
    if note != NO_NOTE or match is None:
        return label, note
    unit = match["unit"]
    if unit in ("%", "m", "p", "k"):  # The reader knows that a joined `m` may be either.
        return label, Note(ending=unit)
    if unit.lower() in UNIT_OF_SPELLING or (unit.islower() and currency_named(unit)):
        return label, Note(ending=f" {unit}")
    return label, Note(currency=unit) if currency_named(unit) else NO_NOTE


def note_for_cell(row: tuple[str, Note], column: tuple[str, Note], of_table: Note) -> Note:
    """The nearest note holds. `row` and `column` are each a label with its own note."""
    (row_label, of_row), (column_label, of_column) = row, column
    if of_column.ending and of_column.scale == 1:  # `Revenue ($m)` has a column `Growth (%)`.
        return of_column
    if of_row != NO_NOTE:
        return of_row
    note = of_table if of_column == NO_NOTE else of_column
    labels = (row_label, column_label) if of_column == NO_NOTE else (row_label,)
    if any(map(PER_SHARE.search, labels)):
        return note._replace(scale=1)
    is_counted = (note.currency or note.ending) and any(map(_COUNTED.fullmatch, labels))
    return (
        NO_NOTE if note.scale > 1 and (is_counted or any(map(_NOT_A_SUM.search, labels))) else note
    )
