"""One line of JSON for each answer or verdict."""

import json
from collections.abc import Iterable, Iterator

from numfill.report.answers.answered_rows import AnsweredRow


def as_json_lines(rows: Iterable[AnsweredRow]) -> Iterator[str]:
    for row in rows:
        for line in row.lines:
            yield json.dumps({"id": row.question.id, **line}) + "\n"
