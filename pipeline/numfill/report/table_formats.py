"""Write a table of text as Markdown, CSV, LaTeX or plain text. Its first row is the header.

Each format escapes the cells, so that their text is never taken for markup or a formula.
"""

import csv
import io
import itertools
from collections.abc import Callable, Sequence
from pathlib import Path

import regex
from tabulate import tabulate

from numfill.storage.atomic import atomic_write
from numfill.text.formulas import defused

Table = Sequence[Sequence[str]]

# An underscore within a word, as in `learning_rate`, is no markup.
_MARKDOWN_MARKUP = regex.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")


def as_markdown(table: Table, notes: Sequence[str] = ()) -> str:
    # tabulate escapes LaTeX, but not Markdown.
    paragraphs = (f"\n{escape_markdown(note)}\n" for note in notes)
    return _tabulate(_map_cells(table, escape_markdown), "pipe") + "".join(paragraphs)


def escape_markdown(text: str) -> str:
    return _MARKDOWN_MARKUP.sub(r"\\\g<0>", text)


def as_plain_text(table: Table) -> str:
    header, *rows = _map_cells(table, lambda cell: " ".join(cell.split()))
    return tabulate(rows, header, "plain", disable_numparse=True) + "\n"


def save_table(table: Table, stem: Path, notes: Sequence[str] = ()) -> Path | None:
    """Save it in every format, as `stem`.md, .csv and .tex. The Markdown has the `notes` too.

    A different table of that name is kept as `stem`-1, or -2 and so on, and that is returned.
    """
    texts = {".md": as_markdown(table, notes), ".csv": as_csv(table), ".tex": as_latex(table)}
    earlier = [path for path in map(stem.with_suffix, texts) if path.exists()]
    kept = None
    if any(path.read_bytes() != texts[path.suffix].encode() for path in earlier):
        numbered = (stem.with_name(f"{stem.name}-{number}") for number in itertools.count(1))
        kept = next(each for each in numbered if not any(each.parent.glob(f"{each.name}.*")))
        for path in earlier:
            path.rename(kept.with_suffix(path.suffix))
    for suffix, text in texts.items():
        with atomic_write(stem.with_suffix(suffix)) as out:
            out.write(text)
    return kept


def as_latex(table: Table) -> str:
    """The result is a plain `tabular`, which needs no LaTeX package."""
    return _tabulate(table, "latex")


def as_csv(table: Table) -> str:
    # With this line ending, the csv module would not quote a carriage return.
    escaped = _map_cells(table, lambda cell: defused(cell.replace("\r", "\n")))
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(escaped)
    return text.getvalue()


def _tabulate(table: Table, table_format: str) -> str:
    # A line break in a cell would end its row.
    header, *rows = _map_cells(table, lambda cell: " ".join(cell.split()))
    alignment = ["left", *["right"] * (len(header) - 1)]
    # The figures are formatted already, and parsing them would turn 0.790 into 0.79.
    return tabulate(rows, header, table_format, disable_numparse=True, colalign=alignment) + "\n"


def _map_cells(table: Table, change: Callable[[str], str]) -> list[list[str]]:
    return [[change(cell) for cell in row] for row in table]
