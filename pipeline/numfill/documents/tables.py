"""Put a table into sentences, one for each cell, with its row, its column and its scale.

Under `(in millions)`, the `$842` of the row `Revenue` and the column `2023` reads
`Revenue, 2023: $842 million.` So every model and rule reads a cell as it reads any other text.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, takewhile, zip_longest
from typing import NamedTuple

import regex

from numfill.documents.markup import Block, Table
from numfill.documents.notes import (
    CURRENCY,
    NO_NOTE,
    PER_SHARE,
    Note,
    label_and_note,
    note_for_cell,
    without_scale,
)
from numfill.documents.traced import Traced
from numfill.quantities.number_words import WORD_OF_SCALE

# A label is repeated for each of its cells, so a long one is read only once.
_LONGEST_LABEL = 100
_MAX_HEADERS = 3
_NOTHING = Traced.added("")
_BARE_FIGURE = regex.compile(
    rf"(?:(?P<minus>[-−–(])|(?P<currency>{CURRENCY}) ?|\+){{0,3}}"
    r"(?P<digits>[0-9][0-9,]*(?:\.[0-9]+)?)[ %)*]*"
)
_FIGURE = regex.compile(
    rf"[-−–(+]?{CURRENCY}? ?[-−(]?[0-9][0-9,.]*\)? ?(?:%|\p{{L}}{{1,8}})?\)?\*?"
)
_NO_FIGURE = regex.compile(r"[-–—]*|n/?a|nil", regex.IGNORECASE)
_YEAR = regex.compile(r"(?:19|20)[0-9]{2}(?![0-9,.])")
_IN_CENTS = regex.compile(r"\.[0-9]{2}\)?$")
# Typists put two spaces after a full stop too.
_BETWEEN_CELLS = regex.compile(
    r"(?<!\s)(?:\s*+\|\s*|[ ]*+\t\s*|(?<![.!?\"”])[ ]{2,}|[ ]{3,}|[ ]?\.{4,}\s*)|^\|"
)
_RULE = regex.compile(r"[-=_+|:\s]+")
_HEADS_A_SECTION = regex.compile(r"[^\n0-9]{1,40}(?<![.!?])")
_FOOTNOTE = regex.compile(r"(?i)[(*]|(?:notes?|all|figures|amounts|values)\b")


class Cell(NamedTuple):
    text: Traced
    row: Traced
    column: Traced
    note: Note

    def in_words(self) -> Traced:
        """Without a full stop."""
        short = (each for each in (self.row, self.column) if len(each) <= _LONGEST_LABEL)
        labels = Traced.joined(short, ", ")
        return Traced.joined([labels, ": " if labels else "", self._figure()])

    def _figure(self) -> Traced:
        text, note, bare = self.text, self.note, _BARE_FIGURE.fullmatch(self.text.text)
        if not bare or (_YEAR.fullmatch(text.text) and not (self.row and note.currency)):
            return text
        sign = _NOTHING
        if bare["minus"]:  # Accounts put a loss in brackets.
            minus = text[slice(*bare.span("minus"))]
            sign = Traced.added("-") if minus.text == "(" else minus.read_as("-")
        currency = text[slice(*bare.span("currency"))] if bare["currency"] else _NOTHING
        digits = text[slice(*bare.span("digits"))]
        if "%" in text.text:
            return Traced.joined([sign, digits, text[text.text.index("%") :][:1]])
        scale = f" {WORD_OF_SCALE[note.scale]}" if note.scale > 1 else ""
        ending = "" if currency and note.ending not in ("m", "k") else note.ending
        return Traced.joined([sign, currency or note.currency, digits, scale, ending])


def with_tables_in_words(blocks: Iterable[Block | Table]) -> Iterator[Block]:
    """A table's scale may be in a line above it, or in a footnote below."""
    parts = _with_laid_out_tables(blocks)
    notes = {}
    for index in (index for index, part in enumerate(parts) if isinstance(part, Table)):
        is_last = not any(isinstance(part, Table) for part in parts[index + 2 : index + 3])
        for beside in (index - 1, index + 1, index - 2):
            block = parts[beside] if 0 <= beside < len(parts) else None
            if not isinstance(block, Block):
                continue
            if beside > index and not (is_last and _FOOTNOTE.match(block.text.text)):
                continue
            lines, which = block.text.lines(), 0 if beside > index else -1
            lines[which], notes[index] = without_scale(lines[which])
            if notes[index] != NO_NOTE:
                parts[beside] = block._replace(text=Traced.joined(lines, "\n"))
                break
    for index, part in enumerate(parts):
        if isinstance(part, Block):
            yield part
        else:
            yield from (Block(each, True) for each in _in_words(part, notes.get(index, NO_NOTE)))


def _in_words(table: Table, note: Note) -> Iterator[Traced]:
    caption, of_caption = label_and_note(Traced.joined(table.caption, " "))
    note = note if of_caption == NO_NOTE else of_caption
    yield caption
    rows = [_texts_of(row) for row in table.rows if any(row)]
    width = max(map(len, rows), default=0)
    if width <= 1 or any(len(cell) > 5 * _LONGEST_LABEL for cell in rows[0]):
        # Such a table only lays out a page.
        yield from {id(cell): cell for row in rows for cell in row}.values()
        return
    headers = list(takewhile(_is_a_header, rows[: min(_MAX_HEADERS, len(rows) - 1)]))
    if all(map(_is_a_header, rows)):  # In a table of words or years, only the first row is one.
        headers = headers[:1]
    headers = list(takewhile(lambda row: row is rows[0] or any(row[1:]), headers))
    above = [_stacked(cells) for cells in zip_longest(*headers, fillvalue=_NOTHING)]
    columns = [label_and_note(label) for label in above + [_NOTHING] * (width - len(above))]
    # The header is read once as it stands too, as `Founded | 1998` may be no header at all.
    yield Traced.joined({label.text: label for label, _ in columns}.values(), ", ")
    yield from _body_in_words(rows[len(headers) :], columns, note)


def _body_in_words(
    rows: list[list[Traced]], columns: list[tuple[Traced, Note]], note: Note
) -> Iterator[Traced]:
    corner, of_corner = columns[0]
    has_labels = not all(
        _FIGURE.fullmatch(row[0].text) and not _YEAR.match(row[0].text) for row in rows
    )
    if has_labels and of_corner != NO_NOTE:  # The corner then speaks for the whole table.
        note = of_corner
    is_per_share = False
    for row in rows:
        label, of_row = label_and_note(row[0])
        if not has_labels:
            label = Cell(label, _NOTHING, corner, of_corner).in_words()
        cells = [
            (text, *columns[index])
            for index, text in enumerate(row)
            if index and text is not row[index - 1] and not _NO_FIGURE.fullmatch(text.text)
        ]
        if not cells or len(label) > _LONGEST_LABEL:
            yield label
        if not cells:  # It heads a section.
            note, is_per_share = (
                of_row if of_row.scale > 1 else note,
                bool(PER_SHARE.search(label.text)),
            )
        for text, column, of_column in cells:
            its_note = note_for_cell((label.text, of_row), (column.text, of_column), note)
            if is_per_share and _IN_CENTS.search(text.text):
                its_note = its_note._replace(scale=1)
            words = Cell(text, label, column, its_note).in_words()
            yield Traced.joined([words, "" if text.text.endswith((".", "!", "?")) else "."])


def _texts_of(row: list[list[Traced]]) -> list[Traced]:
    texts = {id(cell): Traced.joined(cell, "\n\n") for cell in row}
    return _with_loose_signs([texts[id(cell)] for cell in row])


def _stacked(cells: Sequence[Traced]) -> Traced:
    """A column's labels from each row of the header. One that spans those rows counts once."""
    return Traced.joined({cell.text: cell for cell in cells}.values(), " ")


def _is_a_header(cells: Sequence[Traced]) -> bool:
    return not any(
        _FIGURE.fullmatch(each.text) and not _YEAR.match(each.text) for each in cells[1:]
    )


def _with_loose_signs(cells: list[Traced]) -> list[Traced]:
    """Accounts set a figure's `$`, `)` or `%` in a cell of its own."""
    for index, cell in enumerate(cells):
        is_before = len(cell) == 1 and regex.match(r"\p{Sc}", cell.text)
        neighbour = index + 1 if is_before else index - 1
        is_loose = (is_before or cell.text in (")", "%", ")%")) and 0 <= neighbour < len(cells)
        if is_loose and _FIGURE.fullmatch(cells[neighbour].text):
            first, last = sorted((index, neighbour))
            cells[neighbour], cells[index] = Traced.joined(cells[first : last + 1]), _NOTHING
    return cells


def _with_laid_out_tables(blocks: Iterable[Block | Table]) -> list[Block | Table]:
    """Find those made with spaces, tabs or bars. One may go on after a gap or a section's name."""
    parts: list[Block | Table] = []
    last: Table | None = None
    for block in blocks:
        for part in [block] if isinstance(block, Table) else _split(block):
            if isinstance(part, Block) or part is block:
                parts.append(part)
            elif last and (between := _sections_since(last, parts, part)) is not None:
                last.rows += [[[each]] for each in between] + part.rows
                del parts[len(parts) - len(between) :]
            else:
                parts.append(last := part)
    return parts


def _sections_since(last: Table, parts: list[Block | Table], new: Table) -> list[Traced] | None:
    """The names of sections between two pieces of one table. None if they are two tables."""
    first_row = _texts_of(new.rows[0])
    if len(first_row) != len(last.rows[-1]) or _is_a_header(first_row):
        return None
    if parts[-1] is last:
        return []
    between = parts[-1]
    is_one_line = isinstance(between, Block) and _HEADS_A_SECTION.fullmatch(between.text.text)
    return (
        [between.text] if isinstance(between, Block) and is_one_line and parts[-2] is last else None
    )


def _split(block: Block) -> Iterator[Block | Table]:
    if not _BETWEEN_CELLS.search(block.text.text):
        yield block
        return
    lines = [
        (line, _cells_of(line)) for line in block.text.lines() if not _RULE.fullmatch(line.text)
    ]
    is_a_row = [len(cells) > 1 and all(map(_holds_a_figure, cells[1:])) for _, cells in lines]
    for index in range(len(lines) - 1):  # The line above the rows names their columns.
        is_a_row[index] |= is_a_row[index + 1] and len(lines[index][1]) > 1
    for in_a_table, group in groupby(zip(is_a_row, lines, strict=True), lambda each: each[0]):
        grouped = [line for _, line in group]
        if not in_a_table:
            yield block._replace(text=Traced.joined((line for line, _ in grouped), "\n"))
            continue
        rows = [[[cell] for cell in cells] for _, cells in grouped]
        if _is_a_header(grouped[0][1]):  # It may have no cell above the rows' labels.
            rows[0][:0] = [[] for _ in range(max(map(len, rows)) - len(rows[0]))]
        yield Table(rows=rows)


def _cells_of(line: Traced) -> list[Traced]:
    gaps = [edge for gap in _BETWEEN_CELLS.finditer(line.text) for edge in gap.span()]
    edges = [0, *gaps, len(line)]
    cells = [line[start:end].strip() for start, end in zip(edges[::2], edges[1::2], strict=True)]
    return [cell for cell in _with_loose_signs(cells) if cell]


def _holds_a_figure(cell: Traced) -> bool:
    return bool(_FIGURE.fullmatch(cell.text) or _NO_FIGURE.fullmatch(cell.text))
