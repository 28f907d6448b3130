"""The rows that `predict` and `check` are asked about."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from numfill.corpora.cells import id_or_position, required_cell
from numfill.corpora.date_column import date_cell
from numfill.corpora.fields import FINISHED_HEADLINE, NEWS, has_column, read_fields
from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.formats.rows import Row
from numfill.corpora.formats.tables import Layout
from numfill.corpora.limits import refuse_oversized
from numfill.corpora.parsing import offering_to_skip, parse_rows
from numfill.corpora.readers import ANY_BLANK, article_cell, parse_headline, rows_of_kind
from numfill.corpora.records import Question, RowId
from numfill.errors import NumfillError
from numfill.text.language import foreign_language, foreign_language_of_headline


def refuse_unanswerable(news: str, headline: str, location: str) -> None:
    """numfill would give these an answer or a verdict, and could be sure of a wrong one."""
    part, language = "article", foreign_language(news)
    if not language:
        part, language = "headline", foreign_language_of_headline(headline, news)
    if language:
        raise NumfillError(
            f"{location}: the {part} is in {language}, and numfill reads only English"
        )
    if len(news.split(maxsplit=1)) < 2:
        raise NumfillError(
            f"{location}: the article is just {news.strip()!r:.80}. Give its text, and not a "
            "placeholder, an address or a file's name."
        )


def read_blanked_headlines(file: DataFile, skip_bad_rows: bool = False) -> Iterator[Question]:
    def parse(row: Row, position: int) -> Question:
        headline = parse_headline(row, position)
        news, date = article_cell(row), date_cell(row)
        refuse_unanswerable(news, headline.masked_headline, row.location)
        return Question(headline.id, news, headline.masked_headline, date, row.columns)

    return _questions(file, rows_of_kind("headlines", file), parse, skip_bad_rows)


def read_finished_headlines(file: DataFile, skip_bad_rows: bool = False) -> Iterator[Question]:
    """These have no blank."""

    def is_header(columns: Collection[str]) -> bool:
        return has_column(columns, NEWS) and has_column(columns, FINISHED_HEADLINE)

    def parse(row: Row, position: int) -> Question:
        news = article_cell(row)
        headline = required_cell(row, FINISHED_HEADLINE, "the finished `headline`")
        refuse_oversized("headline", [headline], row.location)
        if ANY_BLANK.search(headline):
            raise NumfillError(
                f"{row.location}: the headline has a blank. To fill it, use predict."
            )
        refuse_unanswerable(news, headline, row.location)
        return Question(id_or_position(row, position), news, headline, date_cell(row), row.columns)

    rows = read_fields(file, Layout(is_header, "`news` and `headline`"))
    return _questions(file, rows, parse, skip_bad_rows)


def _questions(
    file: DataFile, rows: Iterable[Row], parse: Callable[[Row, int], Question], skip_bad_rows: bool
) -> Iterator[Question]:
    """A skipped row keeps its place, as a question that holds its `error`."""

    def parse_or_skip(row: Row, position: int) -> Question:
        try:
            return parse(row, position)
        except NumfillError as error:
            return Question(_id_of_bad_row(row, position), "", "", None, row.columns, str(error))

    with offering_to_skip("add --skip-bad-rows to answer the others"):
        yield from parse_rows(file, rows, parse_or_skip if skip_bad_rows else parse)


def _id_of_bad_row(row: Row, position: int) -> RowId:
    with suppress(NumfillError):  # The id may be the very cell that is bad.
        return id_or_position(replace(row, fault=None), position)
    return position
