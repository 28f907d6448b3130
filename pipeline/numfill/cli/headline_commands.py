"""Commands that use the built-in model, or a finished run, on new headlines."""

import json
import logging
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from numfill.errors import NumfillError
from numfill.host import prints_to_stderr
from numfill.progress import bars_hidden, progress
from numfill.shipped import locate

if TYPE_CHECKING:
    from numfill.corpora.records import Question, RowId

log = logging.getLogger(__name__)

RunDir = Annotated[
    str | None,
    typer.Argument(metavar="[RUN_DIR]", help="A finished run. Without it, the built-in model."),
]
File = Annotated[str | None, typer.Argument(metavar="[FILE]", help="Articles and headlines.")]
News = Annotated[str | None, typer.Option(metavar="TEXT", help="One article, instead of FILE.")]
OneHeadline = Annotated[str | None, typer.Option(metavar="TEXT", help="That article's headline.")]
Date = Annotated[
    str | None,
    typer.Option(metavar="TEXT", help="The article's date. In FILE, for rows that have no `date`."),
]
RankerOnly = Annotated[
    bool,
    typer.Option("--ranker-only", help="Use no language model: no download, but more errors."),
]
_Answer = TypeVar("_Answer")
_BATCH_ROWS = 256


def predict(
    run_dir: RunDir = None,
    file: File = None,
    news: News = None,
    headline: OneHeadline = None,
    date: Date = None,
    ranker_only: RankerOnly = False,
) -> None:
    """Fill the blank in each headline.

    It prints each answer with its evidence and a confidence, as JSON Lines.

    \b
    Examples:
      numfill predict --headline 'Ferry Fire Hurts ____' \\
          --news 'A ferry fire hurt 14 people.'
      numfill predict runs/demo numfill:data/sample/test.json
    """
    from numfill.corpora.readers import read_blanked_headlines
    from numfill.filler import Filler

    run_dir, file = _run_and_file(run_dir, file, has_one_headline=headline is not None)
    rows = _given_rows(file, news, headline, date, read_blanked_headlines)
    with Filler(run_dir, ranker_only=ranker_only) as filler:
        for row_id, filled in _answers(rows, filler.fill_many):
            _print_line(row_id, asdict(filled))


def check(
    run_dir: RunDir = None,
    file: File = None,
    news: News = None,
    headline: OneHeadline = None,
    date: Date = None,
    ranker_only: RankerOnly = False,
) -> None:
    """Check each number in a headline against its article.

    It prints a verdict on each number, as JSON Lines.

    \b
    Example:
      numfill check --headline 'Ferry Fire Hurts 41' \\
          --news 'A ferry fire hurt 14 people.'
    """
    from numfill.corpora.readers import read_finished_headlines
    from numfill.filler import Filler

    run_dir, file = _run_and_file(run_dir, file, has_one_headline=headline is not None)
    rows = _given_rows(file, news, headline, date, read_finished_headlines)
    numbers = flagged = without_numbers = 0
    with Filler(run_dir, ranker_only=ranker_only) as filler:
        for row_id, verdicts in _answers(rows, filler.check_many):
            if not verdicts:
                without_numbers += 1
            for verdict in verdicts:
                numbers += 1
                if not verdict.supported:
                    flagged += 1
                _print_line(row_id, asdict(verdict))
    log.info(
        "%d of %d numbers are not supported; %d headlines hold none",
        flagged,
        numbers,
        without_numbers,
    )


def _run_and_file(
    first: str | None, second: str | None, *, has_one_headline: bool
) -> tuple[str | None, str | None]:
    """Either argument may be left out, so a single one is told apart by what it names."""
    if first is None or second is not None:
        return first, second
    path = locate(first)
    is_a_run = path.is_dir() or (has_one_headline and not path.exists())
    return (first, None) if is_a_run else (None, first)


def _given_rows(
    file: str | None,
    news: str | None,
    headline: str | None,
    date: str | None,
    read: Callable[[Path], list["Question"]],
) -> list["Question"]:
    from numfill.corpora.date_column import required_date
    from numfill.corpora.records import Question
    from numfill.corpora.sources import source_file

    required_date(date, "--date")
    if file is not None and news is None and headline is None:
        return [row._replace(date=row.date or date) for row in read(source_file(file))]
    if file is None and news is not None and headline is not None:
        return [Question(0, news, headline, date)]
    raise NumfillError("give either FILE, or both --news and --headline")


def _answers(
    rows: list["Question"],
    answer_many: Callable[[list[tuple[str, str, str | None]]], list[_Answer]],
) -> Iterator[tuple["RowId", _Answer]]:
    """Yield each row's id and answer. Rows go in batches, so that results appear as work goes."""
    with progress("headlines", len(rows)) as advance:
        for start in range(0, len(rows), _BATCH_ROWS):
            batch = rows[start : start + _BATCH_ROWS]
            with prints_to_stderr():
                answers = answer_many([(row.news, row.headline, row.date) for row in batch])
            yield from zip((row.id for row in batch), answers, strict=True)
            advance(len(batch))


def _print_line(row_id: "RowId", fields: dict[str, object]) -> None:
    with bars_hidden():
        print(json.dumps({"id": row_id, **fields}), flush=True)
