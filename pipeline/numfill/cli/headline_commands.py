"""Commands that use the built-in model, or a finished run, on new headlines."""

from dataclasses import fields
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from numfill.cli.arguments import ColumnMap, Encoding, Sheet, source_options
from numfill.shipped import locate

_FLAGGED_EXIT = 1


class Format(StrEnum):
    jsonl = "jsonl"
    table = "table"
    csv = "csv"
    html = "html"


RunDir = Annotated[
    str | None,
    typer.Argument(
        metavar="[RUN_DIR]",
        help="A run, or an export or its Hub id. By default, the built-in model.",
    ),
]
File = Annotated[
    str | None,
    typer.Argument(metavar="[FILE]", help="Articles and headlines, or - for standard input."),
]
News = Annotated[str | None, typer.Option(metavar="TEXT", help="One article, instead of FILE.")]
NewsFiles = Annotated[
    list[str] | None,
    typer.Option(
        "--news-file",
        metavar="PATH",
        help="That article as text, Markdown, HTML, Word or PDF. Repeat it for several sources.",
    ),
]
OneHeadline = Annotated[str | None, typer.Option(metavar="TEXT", help="That article's headline.")]
Date = Annotated[
    str | None,
    typer.Option(metavar="TEXT", help="The article's date. In FILE, for rows that have no `date`."),
]
RankerOnly = Annotated[
    bool,
    typer.Option("--ranker-only", help="Use no language model: no download, but more errors."),
]
OutputFormat = Annotated[
    Format | None,
    typer.Option(
        "--format",
        metavar="NAME",
        help="jsonl, table, csv or html. By default jsonl, unless --output ends in .csv or .html.",
    ),
]
OutputFile = Annotated[
    Path | None, typer.Option("--output", metavar="FILE", help="Write here, and print nothing.")
]
SkipBadRows = Annotated[
    bool,
    typer.Option("--skip-bad-rows", help="Give a bad row a line with its `error`, and go on."),
]


def predict(
    run_dir: RunDir = None,
    file: File = None,
    news: News = None,
    news_files: NewsFiles = None,
    headline: OneHeadline = None,
    date: Date = None,
    ranker_only: RankerOnly = False,
    output_format: OutputFormat = None,
    output: OutputFile = None,
    skip_bad_rows: SkipBadRows = False,
    sheet: Sheet = None,
    encoding: Encoding = None,
    mapped: ColumnMap = None,
) -> None:
    """Fill the blank in each headline.

    It gives each answer with its evidence and a confidence.

    \b
    Examples:
      numfill predict --headline 'Ferry Fire Hurts ____' \\
          --news 'A ferry fire hurt 14 people.'
      numfill predict runs/demo numfill:data/sample/test.json --format table
    """
    from numfill.cli.answering import Input, Output, answer_all, given_rows
    from numfill.corpora.questions import read_blanked_headlines
    from numfill.filler import Filled, Filler
    from numfill.report.answers.answered_rows import filled_rows

    run_dir, file = _run_and_file(run_dir, file, has_one_headline=headline is not None)
    read = partial(read_blanked_headlines, skip_bad_rows=skip_bad_rows)
    options = source_options(mapped, sheet=sheet, encoding=encoding)
    rows = given_rows(Input(file, news, news_files or [], headline, date, options), read, output)
    names = [field.name for field in fields(Filled)]
    with Filler(run_dir, ranker_only=ranker_only) as filler:
        fill = partial(filled_rows, fill_many=filler.fill_many)
        answer_all(
            rows, fill, Output("predict", names, "doubtful", output_format, output, skip_bad_rows)
        )


def check(
    run_dir: RunDir = None,
    file: File = None,
    news: News = None,
    news_files: NewsFiles = None,
    headline: OneHeadline = None,
    date: Date = None,
    ranker_only: RankerOnly = False,
    output_format: OutputFormat = None,
    output: OutputFile = None,
    skip_bad_rows: SkipBadRows = False,
    sheet: Sheet = None,
    encoding: Encoding = None,
    mapped: ColumnMap = None,
    fix: Annotated[
        bool, typer.Option("--fix", help="Give the mended headline, where the fix is likely right.")
    ] = False,
    per_row: Annotated[
        bool, typer.Option("--per-row", help="Give one line, with a score, for each headline.")
    ] = False,
    strict: Annotated[
        bool, typer.Option("--strict", help="Exit 1 if any is flagged, or a row is skipped.")
    ] = False,
    threshold: Annotated[
        float,
        typer.Option(
            min=0, max=1, metavar="P", help="Flag a number less likely than this to be right."
        ),
    ] = 0.5,
) -> None:
    """Check each number in a headline against its article.

    It gives a verdict on each number, with the reason and the evidence. A summary of several
    sentences may take the headline's place.

    \b
    Examples:
      numfill check --headline 'Ferry Fire Hurts 41' \\
          --news 'A ferry fire hurt 14 people.'
      numfill check --headline 'Man Jailed for 6 Years' --fix --format table \\
          --news 'He was jailed for six months.'
    """
    from numfill.cli.answering import Input, Output, answer_all, given_rows
    from numfill.corpora.questions import read_finished_headlines
    from numfill.filler import Filler
    from numfill.report.answers.answered_rows import checked_rows, verdict_fields

    run_dir, file = _run_and_file(run_dir, file, has_one_headline=headline is not None)
    read = partial(read_finished_headlines, skip_bad_rows=skip_bad_rows)
    options = source_options(mapped, sheet=sheet, encoding=encoding)
    rows = given_rows(Input(file, news, news_files or [], headline, date, options), read, output)
    names = verdict_fields(fix=fix, per_row=per_row)
    with Filler(run_dir, ranker_only=ranker_only) as filler:
        check_many = partial(filler.check_many, threshold=threshold)
        judge = partial(checked_rows, check_many=check_many, fix=fix, per_row=per_row)
        shown = Output("check", names, "flagged", output_format, output, skip_bad_rows, per_row)
        needs_a_look = answer_all(rows, judge, shown)
    if strict and needs_a_look:
        raise typer.Exit(_FLAGGED_EXIT)


def serve(
    run_dir: RunDir = None,
    host: Annotated[
        str,
        typer.Option(metavar="ADDRESS", help="Any but loopback needs a token in NUMFILL_TOKEN."),
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any that is free.")
    ] = 8000,
    ranker_only: RankerOnly = False,
) -> None:
    """Serve a page to paste a story into, and an HTTP API.

    The model is loaded once. Ctrl-C stops it.

    \b
    Examples:
      numfill serve --port 8080
    """
    from numfill.filler import Filler
    from numfill.server.running import serve_until_stopped

    serve_until_stopped(Filler(run_dir, ranker_only=ranker_only), host, port)


def _run_and_file(
    first: str | None, second: str | None, *, has_one_headline: bool
) -> tuple[str | None, str | None]:
    """Either argument may be left out, so a single one is told apart by what it names."""
    if first is None or second is not None:
        return first, second
    from numfill.corpora.formats.pipes import is_pipe
    from numfill.corpora.source_options import split_source

    path = locate(split_source(first)[0])
    is_a_run = path.is_dir() or (has_one_headline and not (path.exists() or is_pipe(path)))
    return (first, None) if is_a_run else (None, first)
