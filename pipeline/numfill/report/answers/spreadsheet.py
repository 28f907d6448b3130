"""CSV with the user's own columns first, and then a row's answer or one of its verdicts."""

import csv
import io
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from numfill.corpora.formats.rows import column_key
from numfill.corpora.records import Question
from numfill.report.answers.answered_rows import AnsweredRow, Line
from numfill.text.formulas import defused

# A column's name, and how many columns before it have that name.
Column = tuple[str, int]


def own_cells(question: Question) -> dict[Column, Any]:
    seen: Counter[str] = Counter()
    cells = {}
    for name, value in question.columns:
        cells[name, seen[name]] = value
        seen[name] += 1
    return cells


def as_csv(
    rows: Iterable[AnsweredRow], columns: Sequence[Column], fields: Sequence[str]
) -> Iterator[str]:
    """`columns` are the user's, and `fields` ours. Ours is renamed where the two clash."""
    taken = {column_key(name) for name, _ in columns}
    fields = list(fields) if "id" in taken else ["id", *fields]
    yield _line([*(name for name, _ in columns), *(_free_name(each, taken) for each in fields)])
    for row in rows:
        cells = own_cells(row.question)
        # A headline that holds no number keeps its row.
        for line in row.lines or [{}]:
            ours = _flattened({"id": row.question.id, **line})
            yield _line([*map(cells.get, columns), *map(ours.get, fields)])


def _free_name(name: str, taken: set[str]) -> str:
    while column_key(name) in taken:
        name = f"numfill_{name}"
    return name


def _flattened(line: Line) -> Line:
    sentences = dict.fromkeys(each["sentence"] for each in line.get("evidence", ()))
    others = (each["answer"] for each in line.get("alternatives", ()))
    verdicts = (
        f"{each['number']} ({each['reason']}): {each['explanation']}"
        for each in line.get("verdicts", ())
    )
    return line | {
        "evidence": " ".join(sentences),
        "alternatives": " or ".join(others),
        "verdicts": " ".join(verdicts),
    }


def _line(values: Iterable[Any]) -> str:
    out = io.StringIO()
    csv.writer(out).writerow(map(_as_text, values))
    return out.getvalue()


def _as_text(value: Any) -> str:
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    # A column that numfill does not read may hold half of a character, which cannot be written.
    text = text.encode(errors="replace").decode()
    return defused(text)
