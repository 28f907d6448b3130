"""Headlines and maths problems from users' files, checked row by row."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path

import regex

from numfill.corpora.cells import (
    answer_cell,
    has_column,
    id_cell,
    id_or_position,
    required_cell,
    text_cell,
)
from numfill.corpora.date_column import date_cell, warning_of_bad_dates
from numfill.corpora.formats.tables import Row, read_rows
from numfill.corpora.limits import refuse_oversized
from numfill.corpora.pairs import PAIR_COLUMNS, is_pair_header, parse_pair
from numfill.corpora.parsing import SkippedRow, parse_rows
from numfill.corpora.records import BLANK, Headline, Pair, Problem, Question, RowId
from numfill.errors import NumfillError
from numfill.text.dates import read_date, with_date
from numfill.text.numerals import is_answer

# The column keys that each field may have. Where a row has several, the first listed is read.
_NEWS = ("news", "article", "text")
_HEADLINE = ("maskedheadline", "cloze", "headline")
_FINISHED = ("headline", "title", "summary")
_CALCULATION = ("calculation", "clozeannotation")
_ANSWER = ("ans", "answer", "clozegt")
_QUESTION = ("question", "query")
_SOLUTION = ("response", "solution", "answer")

_EXPECTED = (
    "`news` and `masked headline` (or `text` and `cloze`), "
    f"for maths `question` and `answer` (or `query` and `response`), or {PAIR_COLUMNS}"
)
# A file's kind is taken from its first rows, not just the first, which may be a bad one.
_ROWS_TO_DETECT_KIND = 10
_ANY_BLANK = regex.compile(r"_{3,}")


def read_any(path: Path) -> Iterator[Headline | Problem | Pair]:
    """The file's rows, of the kind that its first rows have."""
    kind, rows = _kind_and_rows(path)
    parsers: dict[str, Callable[[Row, int], Headline | Problem | Pair]] = {
        "headlines": _parse_headline,
        "maths problems": _parse_problem,
        "pairs of statements": parse_pair,
    }
    return parse_rows(path, rows, parsers[kind])


def read_headlines(path: Path) -> list[Headline]:
    return list(parse_rows(path, _rows_of_kind("headlines", path), _parse_headline))


def read_training_rows(path: Path, skipped: list[SkippedRow] | None) -> Iterator[Headline]:
    parse = partial(_parse_answered, if_missing="a training row needs an answer")
    return parse_rows(path, _rows_of_kind("headlines", path), parse, skipped)


def read_gold(path: Path) -> list[Headline]:
    """Headlines to score against: each must have a number as its answer, and a distinct id."""

    def parse(row: Row, position: int) -> Headline:
        advice = "no answer to score against. A file without answers belongs in data.test."
        gold = _parse_answered(row, position, if_missing=advice)
        if not is_answer(gold.answer or ""):
            raise NumfillError(f"{row.location}: the answer {gold.answer!r} is not a number")
        return gold

    rows = list(parse_rows(path, _rows_of_kind("headlines", path), parse))
    refuse_repeated_ids(path, (row.id for row in rows))
    return rows


def read_problems(path: Path, skipped: list[SkippedRow] | None = None) -> Iterator[Problem]:
    return parse_rows(path, _rows_of_kind("maths problems", path), _parse_problem, skipped)


def read_blanked_headlines(path: Path) -> Iterator[Question]:
    def parse(row: Row, position: int) -> Question:
        headline = _parse_headline(row, position)
        news, date = _article(row), date_cell(row)
        return Question(headline.id, news, headline.masked_headline, date, row.columns)

    return parse_rows(path, _rows_of_kind("headlines", path), parse)


def read_finished_headlines(path: Path) -> Iterator[Question]:
    """These have no blank."""

    def is_header(columns: Collection[str]) -> bool:
        return has_column(columns, _NEWS) and has_column(columns, _FINISHED)

    def parse(row: Row, position: int) -> Question:
        news = _article(row)
        headline = required_cell(row, _FINISHED, "the finished `headline`")
        refuse_oversized("headline", [headline], row.location)
        if _ANY_BLANK.search(headline):
            raise NumfillError(
                f"{row.location}: the headline has a blank. To fill it, use predict."
            )
        return Question(id_or_position(row, position), news, headline, date_cell(row), row.columns)

    rows = warning_of_bad_dates(read_rows(path, is_header, "`news` and `headline`"))
    return parse_rows(path, rows, parse)


def with_one_blank(headline: str, location: str) -> str:
    """The headline with its blank written as BLANK. It must have exactly one."""
    refuse_oversized("headline", [headline], location)
    masked, blanks = _ANY_BLANK.subn(BLANK, headline)
    if blanks != 1:
        raise NumfillError(
            f"{location}: the headline needs exactly one blank ({BLANK}) and has {blanks}: "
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


def _is_header(columns: Collection[str]) -> bool:
    return (
        (has_column(columns, _NEWS) and has_column(columns, _HEADLINE))
        or (has_column(columns, _QUESTION) and has_column(columns, _SOLUTION))
        or is_pair_header(columns)
    )


def _kind_and_rows(path: Path) -> tuple[str, Iterator[Row]]:
    rows = read_rows(path, _is_header, _EXPECTED)
    first_rows = list(islice(rows, _ROWS_TO_DETECT_KIND))
    if not first_rows:
        raise NumfillError(f"{path}: holds no rows")
    for row in first_rows:
        if kind := _kind_of(row.cells):
            all_rows = chain(first_rows, rows)
            return kind, warning_of_bad_dates(all_rows) if kind == "headlines" else all_rows
    raise NumfillError(f"{first_rows[0].location}: expected the fields {_EXPECTED}")


def _kind_of(columns: Collection[str]) -> str | None:
    if has_column(columns, _HEADLINE):
        return "headlines"
    if is_pair_header(columns):
        return "pairs of statements"
    if has_column(columns, _QUESTION):
        return "maths problems"
    # An article's column, such as `text`, is the weakest evidence, so it is looked at last.
    return "headlines" if has_column(columns, _NEWS) else None


def _rows_of_kind(wanted: str, path: Path) -> Iterator[Row]:
    kind, rows = _kind_and_rows(path)
    if kind != wanted:
        raise NumfillError(f"{path}: holds {kind}, where {wanted} are needed")
    return rows


def _article(row: Row) -> str:
    news = required_cell(row, _NEWS, "the article (`news`)")
    refuse_oversized("article", [news], row.location)
    return news


def _parse_headline(row: Row, position: int) -> Headline:
    news, date = _article(row), date_cell(row)
    masked = with_one_blank(required_cell(row, _HEADLINE, "the `masked headline`"), row.location)
    calculation = text_cell(row, _CALCULATION)
    given_id = id_cell(row)
    refuse_oversized("calculation", [calculation], row.location)
    return Headline(
        id=position if given_id is None else given_id,
        news=with_date(news, read_date(date)).text if date else news,
        masked_headline=masked,
        calculation=calculation,
        answer=answer_cell(row, _ANSWER),
        has_own_id=given_id is not None,
    )


def _parse_answered(row: Row, position: int, *, if_missing: str) -> Headline:
    headline = _parse_headline(row, position)
    if headline.answer is None:
        raise NumfillError(f"{row.location}: {if_missing}")
    return headline


def _parse_problem(row: Row, position: int) -> Problem:
    question = required_cell(row, _QUESTION, "the problem (`question` or `query`)")
    solution = required_cell(row, _SOLUTION, "the solution (`answer` or `response`)")
    refuse_oversized("problem", [question, solution], row.location)
    return Problem(id_or_position(row, position), question, solution, text_cell(row, ["type"]))
