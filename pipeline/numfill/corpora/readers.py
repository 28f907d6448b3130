"""Headlines and maths problems from users' files, checked row by row."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import regex

from numfill.corpora.cells import answer_cell, id_cell, text_cell
from numfill.corpora.records import BLANK, Headline, Problem, RowId
from numfill.corpora.tables import Row, read_rows
from numfill.errors import NumfillError
from numfill.text.numerals import is_answer

# Each field's columns, best first: SemEval's name, ours, the fold CSV's.
_NEWS = ("news", "article", "text")
_HEADLINE = ("maskedheadline", "cloze", "headline")
_FINISHED = ("headline", "title", "summary")
_CALCULATION = ("calculation", "clozeannotation")
_ANSWER = ("ans", "answer", "clozegt")
_QUESTION = ("question", "query")
_SOLUTION = ("response", "solution", "answer")

_EXPECTED = (
    "`news` and `masked headline` (or `text` and `cloze`), "
    "or for maths `question` and `answer` (or `query` and `response`)"
)
_ANY_BLANK = regex.compile(r"_{3,}")


def read_any(path: Path) -> Iterator[Headline | Problem]:
    """The file's rows, of the kind that its first row has."""
    is_maths = None
    for position, row in enumerate(read_rows(path, _is_header, _EXPECTED)):
        if is_maths is None:
            if not _has(row.cells, _NEWS + _HEADLINE + _QUESTION):
                raise NumfillError(f"{row.place}: expected the fields {_EXPECTED}")
            is_maths = _has(row.cells, _QUESTION) and not _has(row.cells, _HEADLINE)
        yield _problem(row, position) if is_maths else _headline(row, position)
    if is_maths is None:
        raise NumfillError(f"{path}: holds no rows")


def each_headline(path: Path) -> Iterator[Headline]:
    for row in read_any(path):
        if not isinstance(row, Headline):
            raise NumfillError(f"{path}: holds maths problems, where headlines are needed")
        yield row


def read_headlines(path: Path) -> list[Headline]:
    return list(each_headline(path))


def read_gold(path: Path) -> list[Headline]:
    """Headlines to score against: each must have a number as its answer, and its own id."""
    rows = read_headlines(path)
    for row in rows:
        if row.answer is None:
            raise NumfillError(
                f"{path}, id {row.id}: no answer to score against. "
                "A file without answers belongs in data.test."
            )
        if not is_answer(row.answer):
            raise NumfillError(f"{path}, id {row.id}: the answer {row.answer!r} is not a number")
    refuse_repeated_ids(path, (row.id for row in rows))
    return rows


def read_problems(path: Path) -> Iterator[Problem]:
    for row in read_any(path):
        if not isinstance(row, Problem):
            raise NumfillError(f"{path}: holds headlines, where maths problems are needed")
        yield row


def read_finished_headlines(path: Path) -> list[tuple[RowId, str, str]]:
    """Each row's id, article and headline, which has no blank."""

    def is_header(columns: Collection[str]) -> bool:
        return _has(columns, _NEWS) and _has(columns, _FINISHED)

    found: list[tuple[RowId, str, str]] = []
    for position, row in enumerate(read_rows(path, is_header, "`news` and `headline`")):
        news, own_id = _required(row, _NEWS, "the article (`news`)"), id_cell(row)
        headline = _required(row, _FINISHED, "the finished `headline`")
        if _ANY_BLANK.search(headline):
            raise NumfillError(f"{row.place}: the headline has a blank. To fill it, use predict.")
        found.append((position if own_id is None else own_id, news, headline))
    if not found:
        raise NumfillError(f"{path}: holds no rows")
    return found


def with_one_blank(headline: str, place: str) -> str:
    masked, blanks = _ANY_BLANK.subn(BLANK, headline)
    if blanks != 1:
        raise NumfillError(
            f"{place}: the headline needs exactly one blank ({BLANK}) and has {blanks}: "
            f"{masked!r:.200}"
        )
    return masked


def refuse_repeated_ids(path: Path, ids: Iterable[RowId]) -> None:
    first_rows: dict[str, int] = {}
    for number, row_id in enumerate(ids, start=1):
        first = first_rows.setdefault(str(row_id), number)
        if first != number:
            raise NumfillError(
                f"{path}: ID {row_id} is repeated, in data rows {first} and {number}"
            )


def _has(columns: Collection[str], names: Iterable[str]) -> bool:
    return any(name in columns for name in names)


def _is_header(columns: Collection[str]) -> bool:
    return (_has(columns, _NEWS) and _has(columns, _HEADLINE)) or (
        _has(columns, _QUESTION) and _has(columns, _SOLUTION)
    )


def _required(row: Row, names: tuple[str, ...], what: str) -> str:
    text = text_cell(row, names)
    if text is None:
        raise NumfillError(f"{row.place}: {what} is missing or empty")
    return text


def _headline(row: Row, position: int) -> Headline:
    news = _required(row, _NEWS, "the article (`news`)")
    masked = with_one_blank(_required(row, _HEADLINE, "the `masked headline`"), row.place)
    own_id = id_cell(row)
    return Headline(
        id=position if own_id is None else own_id,
        news=news,
        masked_headline=masked,
        calculation=text_cell(row, _CALCULATION),
        answer=answer_cell(row, _ANSWER),
        has_own_id=own_id is not None,
    )


def _problem(row: Row, position: int) -> Problem:
    own_id = id_cell(row)
    return Problem(
        id=position if own_id is None else own_id,
        question=_required(row, _QUESTION, "the problem (`question` or `query`)"),
        solution=_required(row, _SOLUTION, "the solution (`answer` or `response`)"),
        type=text_cell(row, ["type"]),
    )
