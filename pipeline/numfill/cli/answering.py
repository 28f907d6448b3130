"""What `predict` and `check` share: take the rows, answer them in batches, and write each out."""

import logging
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from numfill.corpora.date_column import required_date
from numfill.corpora.fields import MAPPING_ADVICE
from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.formats.pipes import on_disk
from numfill.corpora.records import Question
from numfill.corpora.sources import source_file
from numfill.corpora.stories import OTHER_FORMATS, read_story
from numfill.errors import NumfillError
from numfill.host import prints_to_stderr
from numfill.progress import bars_hidden, progress
from numfill.report.answers.answered_rows import AnsweredRow, as_json_lines, skipped_row
from numfill.report.answers.spreadsheet import Column, as_csv, own_cells
from numfill.storage.atomic import atomic_write, remove_drafts
from numfill.storage.spool import Spool

log = logging.getLogger(__name__)

# A batch ends at whichever comes first, so that long articles cannot fill the memory.
_BATCH_ROWS, _BATCH_CHARACTERS = 256, 2_000_000
_FORMAT_OF_SUFFIX = {".csv": "csv", ".html": "html", ".htm": "html"}


@dataclass(frozen=True)
class Output:
    command: str
    # The fields of the command's lines, and its word for a number that needs a look.
    fields: Sequence[str]
    flag_word: str
    format: str | None
    file: Path | None
    skips_bad_rows: bool
    is_per_row: bool = False


@dataclass(frozen=True)
class Input:
    """Either a file of rows, or one headline with its article or the article's file."""

    file: str | None
    news: str | None
    news_files: list[str]
    headline: str | None
    date: str | None
    # How to read either file. See `corpora/source_options.py`.
    options: list[str]


def given_rows(
    given: Input, read: Callable[[DataFile], Iterator[Question]], output: Path | None
) -> Iterable[Question]:
    required_date(given.date, "--date")
    has_article = bool(given.news_files) or given.news is not None
    if given.file is not None and not has_article and given.headline is None:
        source = source_file(given.file, given.options, as_shown=True)
        _check_output(output, source)
        return (row._replace(date=row.date or given.date) for row in read(source))
    has_one_kind = bool(given.news_files) != (given.news is not None)
    if given.file is not None or not has_one_kind or given.headline is None:
        raise NumfillError("give either FILE, or --headline with --news or --news-file")
    if _names_a_file(given.headline):
        raise NumfillError(
            f"--headline {given.headline}: this is a file. Give the headline itself."
        )
    news: str | list[str]
    if given.news is None:
        sources = [_read_news_file(name, given.options, output) for name in given.news_files]
        news = sources if len(sources) > 1 else sources[0]
    else:
        if _names_a_file(news := given.news):
            raise NumfillError(f"--news {news}: this is a file. To read it, use --news-file.")
        if given.options:
            raise NumfillError("--sheet, --encoding and --map are for a FILE")
        _check_output(output, None)
    columns = [("news", news), ("headline", given.headline)]
    return [Question(0, news, given.headline, given.date, columns)]


def _read_news_file(name: str, options: list[str], output: Path | None) -> str:
    source = source_file(name, options, may_be_on_hub=False)
    if source.sheet or source.columns:
        raise NumfillError("--sheet and --map are for a FILE")
    _check_output(output, source)
    return read_story(source, partial(log.warning, "warning: %s"))


def _names_a_file(text: str) -> bool:
    # Unlike those of `Path`, these do not raise for a text that is too long to be a name.
    return os.path.exists(os.path.expanduser(text.strip()))  # noqa: PTH110, PTH111


def _check_output(output: Path | None, source: DataFile | None) -> None:
    if output is None:
        return
    if output.is_dir():
        raise NumfillError(f"--output {output}: this is a folder; name a file in it")
    if output.exists() and not output.is_file():  # Writing whole would replace the device itself.
        raise NumfillError(f"--output {output}: this is no ordinary file. Redirect to it with `>`.")
    if output.suffix.lower() in (*OTHER_FORMATS, ".docx", ".pdf"):
        raise NumfillError(
            f"--output {output}: numfill cannot write this; name a .csv, .html or .jsonl file"
        )
    if source and output.exists() and output.samefile(on_disk(source.path)):
        raise NumfillError(f"--output {output}: this is the file to be read; name another")


def answer_all(
    rows: Iterable[Question],
    answer_batch: Callable[[list[Question]], list[AnsweredRow]],
    output: Output,
) -> bool:
    """Returns whether any number was flagged, or any row skipped.

    Every row is read before any is answered, so a bad one stops the command before it has printed
    anything or spent any time. Meanwhile the rows wait on disk.
    """
    counts: Counter[str] = Counter()
    with Spool() as waiting:
        columns: dict[Column, None] = {}
        for row in rows:
            waiting.add(row)
            if row.error:
                counts["skipped"] += 1
                if counts["skipped"] == 1:
                    log.warning("warning: the first row to be skipped is %s", row.error)
            columns |= dict.fromkeys(own_cells(row))

        def answered() -> Iterator[AnsweredRow]:
            with progress("headlines", len(waiting)) as advance:
                for batch in _batches(Question(*each) for each in waiting):
                    with prints_to_stderr():
                        good = iter(answer_batch([row for row in batch if not row.error]))
                    answers = [skipped_row(row) if row.error else next(good) for row in batch]
                    for row in answers:
                        counts["numbers"] += len(row.findings)
                        counts["flagged"] += sum(each.is_flagged for each in row.findings)
                    yield from answers
                    advance(len(batch))

        _write(answered(), list(columns), output)
        row_count = len(waiting)
    total = _counted(row_count, "row"), _counted(counts["numbers"], "number")
    if counts["skipped"] == row_count:
        log.warning("warning: no row was answered. %s", MAPPING_ADVICE)
    skipped = f", {_counted(counts['skipped'], 'row')} skipped" if counts["skipped"] else ""
    log.info("%s, %s, %d %s%s", *total, counts["flagged"], output.flag_word, skipped)
    return bool(counts["flagged"] or counts["skipped"])


def _batches(rows: Iterable[Question]) -> Iterator[list[Question]]:
    batch: list[Question] = []
    characters = 0
    for row in rows:
        batch.append(row)
        characters += sum(map(len, row.sources))
        if len(batch) == _BATCH_ROWS or characters >= _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _write(rows: Iterator[AnsweredRow], columns: list[Column], output: Output) -> None:
    file = output.file
    format = output.format or _FORMAT_OF_SUFFIX.get(file.suffix.lower() if file else "")
    if format == "csv":
        pieces = as_csv(rows, columns, [*output.fields, *["error"] * output.skips_bad_rows])
    elif format == "html":
        # The page and the table load libraries that the other formats need not wait for.
        from numfill.report.answers.page import as_page

        pieces = as_page(rows, output.command, output.flag_word)
    elif format == "table":
        from numfill.report.answers.table import as_table

        pieces = as_table(
            rows, for_terminal=not file and sys.stdout.isatty(), per_row=output.is_per_row
        )
    else:
        pieces = as_json_lines(rows)

    if file is None:
        for piece in pieces:
            with bars_hidden():
                print(piece, end="", flush=True)
        return
    file = file.resolve()  # A link stays a link.
    remove_drafts(file.parent, of=file.name)
    with atomic_write(file) as out:
        if format == "csv":
            out.write("\ufeff")  # Without a byte order mark, Excel garbles the `£` of UTF-8.
        out.writelines(pieces)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
