"""Commands that use a finished run on new headlines."""

import json
import logging
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from numfill.errors import NumfillError

if TYPE_CHECKING:
    from numfill.corpora.records import RowId

log = logging.getLogger(__name__)

RunDir = Annotated[Path, typer.Argument(metavar="RUN_DIR", help="A finished run.")]
File = Annotated[str | None, typer.Argument(metavar="[FILE]", help="Articles and headlines.")]
News = Annotated[str | None, typer.Option(help="One article, in place of FILE.")]
OneHeadline = Annotated[str | None, typer.Option(help="Its headline.")]
_Row = tuple["RowId", str, str]
_ROWS_AT_ONCE = 256


def predict(
    run_dir: RunDir, file: File = None, news: News = None, headline: OneHeadline = None
) -> None:
    """Fill each headline's blank, with the evidence and a confidence, as JSON Lines."""
    from numfill.corpora.readers import read_headlines
    from numfill.filler import Filler

    def read(path: Path) -> list[_Row]:
        return [(row.id, row.news, row.masked_headline) for row in read_headlines(path)]

    rows, filler = _rows(file, news, headline, read), Filler(run_dir)
    for ids, pairs in _in_parts(rows):
        for row_id, filled in zip(ids, filler.fill_many(pairs), strict=True):
            print(json.dumps({"id": row_id} | asdict(filled)), flush=True)


def check(
    run_dir: RunDir, file: File = None, news: News = None, headline: OneHeadline = None
) -> None:
    """Say whether the article supports each number in a finished headline, as JSON Lines."""
    from numfill.corpora.readers import read_finished_headlines
    from numfill.filler import Filler

    rows, filler = _rows(file, news, headline, read_finished_headlines), Filler(run_dir)
    numbers = flagged = without = 0
    for ids, pairs in _in_parts(rows):
        for row_id, verdicts in zip(ids, filler.check_many(pairs), strict=True):
            without += not verdicts
            for verdict in verdicts:
                numbers, flagged = numbers + 1, flagged + (not verdict.supported)
                print(json.dumps({"id": row_id} | asdict(verdict)), flush=True)
    log.info(
        "%d of %d numbers are not supported; %d headlines hold none", flagged, numbers, without
    )


def _rows(
    file: str | None, news: str | None, headline: str | None, read: Callable[[Path], list[_Row]]
) -> list[_Row]:
    from numfill.corpora.sources import source_file

    if file is not None and news is None and headline is None:
        return read(source_file(file))
    if file is None and news is not None and headline is not None:
        return [(0, news, headline)]
    raise NumfillError("give either FILE, or both --news and --headline")


def _in_parts(rows: list[_Row]) -> Iterator[tuple[list["RowId"], list[tuple[str, str]]]]:
    """So that results come out as the work goes."""
    from numfill.progress import progress

    with progress("headlines", len(rows)) as advance:
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            part = rows[start : start + _ROWS_AT_ONCE]
            yield [row[0] for row in part], [row[1:] for row in part]
            advance(len(part))
