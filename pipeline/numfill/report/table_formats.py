"""A table of our own words and figures, as Markdown, CSV or LaTeX. The first row is its header."""

import csv
import io
from collections.abc import Sequence

Table = Sequence[Sequence[str]]
_LATEX_ESCAPES = str.maketrans({"%": r"\%", "_": r"\_", "<": "$<$"})


def as_markdown(table: Table) -> str:
    header, *rows = table
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))


def as_csv(table: Table) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(table)
    return text.getvalue()


def as_latex(table: Table) -> str:
    """Needs no package."""
    header, *rows = (" & ".join(row).translate(_LATEX_ESCAPES) + r" \\" for row in table)
    opening = rf"\begin{{tabular}}{{l{'r' * (len(table[0]) - 1)}}}"
    return "\n".join([opening, r"\hline", header, r"\hline", *rows, r"\hline", "\\end{tabular}\n"])
