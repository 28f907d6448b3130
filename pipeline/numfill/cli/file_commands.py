"""Commands that take data files, and no recipe."""

import json
from dataclasses import asdict
from typing import Annotated

import typer

from numfill.cli.arguments import ColumnMap, Encoding, JsonFlag, Sheet, source_options


def read(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="A data file, a Hub id, or - for standard input.")
    ],
    sheet: Sheet = None,
    encoding: Encoding = None,
    mapped: ColumnMap = None,
) -> None:
    """Print a data file's rows as numfill understands them.

    The output is JSON Lines.

    \b
    Example:
      numfill read numfill:data/sample/eval.json
    """
    from numfill.corpora.readers import read_any
    from numfill.corpora.records import Pair, Problem
    from numfill.corpora.sources import source_file
    from numfill.text.solutions import final_number

    # The whole file is read first, so that a bad row does not leave partial output.
    options = source_options(mapped, sheet=sheet, encoding=encoding)
    rows = list(read_any(source_file(file, options, as_shown=True)))
    for row in rows:
        if isinstance(row, Problem):
            shown = {"id": row.id, "question": row.question, "answer": final_number(row.solution)}
        else:
            shown = asdict(row)
            del shown["options" if isinstance(row, Pair) else "has_own_id"]
        print(json.dumps(shown))


def score(
    predictions: Annotated[
        str, typer.Argument(metavar="PREDICTIONS", help="One answer a line, CSV or JSON Lines.")
    ],
    gold: Annotated[
        str,
        typer.Argument(metavar="GOLD", help="Headlines with their answers, or one answer a line."),
    ],
    column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The column of PREDICTIONS to score.")
    ] = None,
    id_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="Its column of ids, to match the rows by.")
    ] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    as_json: JsonFlag = False,
) -> None:
    """Score any system's answers.

    It says which columns it used. The options are about PREDICTIONS. For GOLD, write them after its
    name, as in 'gold.xlsx#Sheet2#news=Body' or gold.csv#encoding=latin2.

    \b
    Example:
      numfill score runs/demo/postprocess/eval.jsonl numfill:data/sample/eval.json
    """
    from numfill.corpora.predictions.matching import read_gold_to_match
    from numfill.corpora.predictions.reading import read_predictions
    from numfill.corpora.sources import source_file
    from numfill.report import scoring
    from numfill.report.summaries import format_score

    right = read_gold_to_match(source_file(gold))
    options = source_options(answer=column, id=id_column, sheet=sheet, encoding=encoding)
    system = read_predictions(source_file(predictions, options, may_be_on_hub=False), right)
    result = scoring.score(system.answers, right.headlines)
    columns = {"column": system.column, "id_column": system.id_column}
    print(json.dumps(result | columns) if as_json else format_score(result))
