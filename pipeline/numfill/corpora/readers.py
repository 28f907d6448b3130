"""Headlines and maths problems from users' files, checked row by row."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice

import regex

from numfill.corpora.cells import (
    answer_cell,
    id_cell,
    id_or_position,
    required_cell,
    text_cell,
    verbatim_cell,
)
from numfill.corpora.date_column import date_cell
from numfill.corpora.fields import (
    ANSWER,
    CALCULATION,
    MAPPING_ADVICE,
    MASKED_HEADLINE,
    NEWS,
    QUESTION,
    SOLUTION,
    has_column,
    read_fields,
)
from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.formats.rows import Row
from numfill.corpora.formats.tables import Layout
from numfill.corpora.limits import LIMITS, read_within_limits, refuse_oversized
from numfill.corpora.pairs import PAIR_COLUMNS, is_pair_header, parse_pair
from numfill.corpora.parsing import SkippedRow, parse_rows
from numfill.corpora.records import BLANK, Headline, Pair, Problem, RowId
from numfill.documents import read_document
from numfill.documents.markup import may_pass_a_limit
from numfill.errors import NumfillError
from numfill.quantities.numerals import is_answer
from numfill.text.dates import read_date, with_date

_EXPECTED = (
    "`news` and `masked headline` (or `text` and `cloze`), "
    f"for maths `question` and `answer` (or `query` and `response`), or {PAIR_COLUMNS}"
)
# A file's kind is taken from its first rows, not just the first, which may be a bad one.
_ROWS_TO_DETECT_KIND = 10
ANY_BLANK = regex.compile(r"_{3,}")


def read_any(file: DataFile) -> Iterator[Headline | Problem | Pair]:
    """The file's rows, of the kind that its first rows have."""
    kind, rows = _kind_and_rows(file)
    parsers: dict[str, Callable[[Row, int], Headline | Problem | Pair]] = {
        "headlines": parse_headline,
        "maths problems": _parse_problem,
        "pairs of statements": parse_pair,
    }
    return parse_rows(file, rows, parsers[kind])


def read_headlines(file: DataFile) -> list[Headline]:
    return list(parse_rows(file, rows_of_kind("headlines", file), parse_headline))


def read_training_rows(file: DataFile, skipped: list[SkippedRow] | None) -> Iterator[Headline]:
    parse = partial(_parse_answered, if_missing="a training row needs an answer")
    return parse_rows(file, rows_of_kind("headlines", file), parse, skipped)


def read_gold(file: DataFile) -> list[Headline]:
    return [gold for gold, _ in read_gold_rows(file)]


def read_gold_rows(file: DataFile) -> list[tuple[Headline, Row]]:
    """Headlines to score against: each must have a number as its answer, and a distinct id."""

    def parse(row: Row, position: int) -> tuple[Headline, Row]:
        advice = "no answer to score against. A file without answers belongs in data.test."
        gold = _parse_answered(row, position, if_missing=advice)
        if not is_answer(gold.answer or ""):
            raise NumfillError(f"{row.location}: the answer {gold.answer!r} is not a number")
        return gold, row

    rows = list(parse_rows(file, rows_of_kind("headlines", file), parse))
    refuse_repeated_ids(file, (gold.id for gold, _ in rows))
    return rows


def read_problems(file: DataFile, skipped: list[SkippedRow] | None = None) -> Iterator[Problem]:
    return parse_rows(file, rows_of_kind("maths problems", file), _parse_problem, skipped)


def with_one_blank(headline: str, location: str) -> str:
    """The headline with its blank written as BLANK. It must have exactly one."""
    refuse_oversized("headline", [headline], location)
    masked, blanks = ANY_BLANK.subn(BLANK, headline)
    if blanks != 1:
        raise NumfillError(
            f"{location}: the headline needs exactly one blank ({BLANK}) and has {blanks}: "
            f"{masked!r:.200}"
        )
    return masked


def refuse_repeated_ids(file: DataFile | str, ids: Iterable[RowId]) -> None:
    first_rows: dict[str, int] = {}
    for number, row_id in enumerate(ids, start=1):
        first = first_rows.setdefault(str(row_id), number)
        if first != number:
            raise NumfillError(
                f"{file}: ID {row_id} is repeated, in data rows {first} and {number}"
            )


def _is_header(columns: Collection[str]) -> bool:
    return (
        (has_column(columns, NEWS) and has_column(columns, MASKED_HEADLINE))
        or (has_column(columns, QUESTION) and has_column(columns, SOLUTION))
        or is_pair_header(columns)
    )


def _kind_and_rows(file: DataFile) -> tuple[str, Iterator[Row]]:
    rows = read_fields(file, Layout(_is_header, _EXPECTED))
    first_rows = list(islice(rows, _ROWS_TO_DETECT_KIND))
    if not first_rows:
        raise NumfillError(f"{file}: holds no rows")
    for row in first_rows:
        if kind := _kind_of(row.cells):
            return kind, chain(first_rows, rows)
    fault = first_rows[0].fault or f"expected the fields {_EXPECTED}. {MAPPING_ADVICE}"
    raise NumfillError(f"{first_rows[0].location}: {fault}")


def _kind_of(columns: Collection[str]) -> str | None:
    if has_column(columns, MASKED_HEADLINE):
        return "headlines"
    if is_pair_header(columns):
        return "pairs of statements"
    if has_column(columns, QUESTION):
        return "maths problems"
    # An article's column, such as `text`, is the weakest evidence, so it is looked at last.
    return "headlines" if has_column(columns, NEWS) else None


def rows_of_kind(wanted: str, file: DataFile) -> Iterator[Row]:
    kind, rows = _kind_and_rows(file)
    if kind != wanted:
        raise NumfillError(f"{file}: holds {kind}, where {wanted} are needed")
    return rows


def news_cell(row: Row) -> str | list[str]:
    """One source, or a list of them."""
    news, description = (
        next((row.cells[name] for name in NEWS if name in row.cells), None),
        "the article (`news`)",
    )
    if not isinstance(news, list) or not news:
        return verbatim_cell(row, NEWS, description)
    return [
        verbatim_cell(
            replace(row, cells={"news": source}), NEWS, f"source {index} of {description}"
        )
        for index, source in enumerate(news)
    ]


def masked_headline_cell(row: Row) -> str:
    return with_one_blank(
        required_cell(row, MASKED_HEADLINE, "the `masked headline`"), row.location
    )


def parse_headline(row: Row, position: int) -> Headline:
    """A run keeps one text for a row, so it joins several sources."""
    given, date = news_cell(row), date_cell(row)
    news = "\n\n".join(map(str.strip, [given] if isinstance(given, str) else given))
    # Parsing every row would slow a large file down, and few can be past a limit.
    if may_pass_a_limit(news) or len(news) > LIMITS["article"].numbers:
        read_within_limits("article", [news], lambda: read_document(news), row.location)
    masked = masked_headline_cell(row)
    calculation = text_cell(row, CALCULATION)
    given_id = id_cell(row)
    refuse_oversized("calculation", [calculation], row.location)
    return Headline(
        id=position if given_id is None else given_id,
        news=with_date(news, known) if date and (known := read_date(date)) else news,
        masked_headline=masked,
        calculation=calculation,
        answer=answer_cell(row, ANSWER),
        has_own_id=given_id is not None,
    )


def _parse_answered(row: Row, position: int, *, if_missing: str) -> Headline:
    headline = parse_headline(row, position)
    if headline.answer is None:
        raise NumfillError(f"{row.location}: {if_missing}")
    return headline


def _parse_problem(row: Row, position: int) -> Problem:
    question = required_cell(row, QUESTION, "the problem (`question` or `query`)")
    solution = required_cell(row, SOLUTION, "the solution (`answer` or `response`)")
    refuse_oversized("problem", [question, solution], row.location)
    return Problem(id_or_position(row, position), question, solution, text_cell(row, ["type"]))
