"""A table for a terminal. It is printed row by row, so its columns have fixed widths."""

from collections.abc import Iterable, Iterator

import regex
from rich.console import Console
from rich.table import Table
from rich.text import Text

from numfill.report.answers.answered_rows import AnsweredRow, Finding

# Each column's share of the terminal's width.
_SHARES = {"id": 2, "headline": 11, "number": 4, "verdict": 6, "sure": 3, "why": 12}
_LEAST_WIDTH = 80
# A terminal would obey these, or reorder the text around them.
_CONTROLS = regex.compile(r"[\p{Cc}\p{Cs}\u202a-\u202e\u2066-\u2069]")


def as_table(rows: Iterable[AnsweredRow], *, for_terminal: bool, per_row: bool) -> Iterator[str]:
    console = Console(force_terminal=for_terminal, highlight=False)
    console.width = max(console.width, _LEAST_WIDTH)
    names = ["score" if per_row and name == "sure" else name for name in _SHARES]
    yield _printed(console, [[Text(name, "bold") for name in names]])
    for row in rows:
        cells = [_cells(row, finding) for finding in row.findings] or [_why_no_number(row)]
        if row.score is not None:
            cells = [_cells_of_row(row, row.score)]
        lines = [[Text(""), Text(""), *each] for each in cells]
        lines[0][:2] = _text(str(row.question.id)), _text(row.headline)
        if row.fixed_headline:
            lines.append([Text("fix"), _text(row.fixed_headline, "green")])
        yield _printed(console, lines)


def _cells(row: AnsweredRow, finding: Finding) -> list[Text]:
    # The mark tells a flag apart where there is no colour.
    mark, style = ("✗", "bold red") if finding.is_flagged else ("✓", "green")
    return [
        _text(row.headline[finding.start : finding.end], style),
        Text(f"{mark} {finding.label}", style),
        Text(f"{min(finding.confidence, 0.99):.2f}"),
        _text(finding.explanation),
    ]


def _cells_of_row(row: AnsweredRow, score: float) -> list[Text]:
    """It names only the numbers that are flagged."""
    flagged = [each for each in row.findings if each.is_flagged]
    verdict = "✗ flagged" if flagged else "✓ supported" if row.findings else "no number"
    return [
        _text(", ".join(row.headline[each.start : each.end] for each in flagged), "bold red"),
        Text(verdict, "bold red" if flagged else "green"),
        Text(f"{score:.2f}"),
        _text(" ".join(each.explanation for each in flagged)),
    ]


def _why_no_number(row: AnsweredRow) -> list[Text]:
    if error := row.question.error:
        return [Text(""), Text("✗ skipped", "bold red"), Text(""), _text(error)]
    return [Text(""), Text("no number")]


def _text(text: str, style: str = "") -> Text:
    return Text(_CONTROLS.sub(" ", text), style)


def _printed(console: Console, lines: list[list[Text]]) -> str:
    table = Table.grid(padding=(0, 1, 0, 0), expand=True)
    for share in _SHARES.values():
        table.add_column(ratio=share, overflow="fold")
    for line in lines:
        table.add_row(*line)
    with console.capture() as captured:
        console.print(table)
    return regex.sub(r"(?m) +$", "", captured.get())
