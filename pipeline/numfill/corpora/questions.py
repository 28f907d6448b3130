"""The rows that `predict` and `check` are asked about."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from numfill.corpora.cells import id_or_position, verbatim_cell
from numfill.corpora.date_column import date_cell
from numfill.corpora.fields import FINISHED_HEADLINE, NEWS, has_column, read_fields
from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.formats.rows import Row
from numfill.corpora.formats.tables import Layout
from numfill.corpora.limits import read_within_limits
from numfill.corpora.parsing import offering_to_skip, parse_rows
from numfill.corpora.readers import ANY_BLANK, masked_headline_cell, news_cell, rows_of_kind
from numfill.corpora.records import BLANK, Question, RowId
from numfill.documents import Document, read_document, read_headline
from numfill.errors import NumfillError
from numfill.text.dates import Date
from numfill.text.language import foreign_language, foreign_language_of_headline


def read_question(
    sources: Sequence[str], headline: str, date: Date | None, location: str
) -> tuple[Document, Document]:
    """The article and the headline. Refuses those of which numfill could be wrongly sure."""
    asked = read_within_limits("headline", [headline], lambda: read_headline(headline), location)
    if BLANK in headline and asked.text.count(BLANK) != 1:
        raise NumfillError(f"{location}: the blank is inside markup, or an address")
    article = read_within_limits(
        "article", sources, lambda: read_document(sources, asked.text, date), location
    )
    prose, whole = article.texts, " ".join(sources).strip()
    if not whole:
        raise NumfillError(f"{location}: the article is empty")
    if len(" ".join(prose).split(maxsplit=1)) < 2:
        raise NumfillError(
            f"{location}: the article is just {whole!r:.80}. Give its text, and not a "
            "placeholder, an address or a file's name."
        )
    languages = [("article", foreign_language(text)) for text in prose]
    languages.append(("headline", foreign_language_of_headline(asked.text, article.text)))
    for part, language in languages:
        if language:
            raise NumfillError(
                f"{location}: the {part} is in {language}, and numfill reads only English"
            )
    return article, asked


def read_blanked_headlines(file: DataFile, skip_bad_rows: bool = False) -> Iterator[Question]:
    def parse(row: Row, position: int) -> Question:
        return _question(row, position, news_cell(row), masked_headline_cell(row))

    return _questions(file, rows_of_kind("headlines", file), parse, skip_bad_rows)


def read_finished_headlines(file: DataFile, skip_bad_rows: bool = False) -> Iterator[Question]:
    """These have no blank."""

    def is_header(columns: Collection[str]) -> bool:
        return has_column(columns, NEWS) and has_column(columns, FINISHED_HEADLINE)

    def parse(row: Row, position: int) -> Question:
        news = news_cell(row)
        headline = verbatim_cell(row, FINISHED_HEADLINE, "the finished `headline`")
        if ANY_BLANK.search(headline):
            raise NumfillError(
                f"{row.location}: the headline has a blank. To fill it, use predict."
            )
        return _question(row, position, news, headline)

    rows = read_fields(file, Layout(is_header, "`news` and `headline`"))
    return _questions(file, rows, parse, skip_bad_rows)


def _question(row: Row, position: int, news: str | list[str], headline: str) -> Question:
    date = date_cell(row)
    read_question([news] if isinstance(news, str) else news, headline, None, row.location)
    return Question(id_or_position(row, position), news, headline, date, row.columns)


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
