"""Commands that list, compare, join and export finished runs."""

import json
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from numfill.cli.arguments import JsonFlag

_SYSTEM_HELP = "A run, an ensemble, or a file of predictions."


class Method(StrEnum):
    vote = "vote"
    confidence = "confidence"


def runs(
    folder: Annotated[
        Path, typer.Argument(metavar="[FOLDER]", help="A folder of runs. By default, runs.")
    ] = Path("runs"),
    as_json: JsonFlag = False,
) -> None:
    """List runs, with their state, accuracy and differing settings.

    \b
    Example:
      numfill runs
    """
    from numfill.experiments.listing import list_runs, runs_table
    from numfill.report.table_formats import as_plain_text

    listed = list_runs(folder)
    if as_json:
        print(json.dumps([asdict(run) for run in listed]))
    else:
        print(as_plain_text(runs_table(listed)) if listed else f"{folder} holds no runs\n", end="")


def compare(
    first: Annotated[str, typer.Argument(metavar="A", help=_SYSTEM_HELP)],
    second: Annotated[str, typer.Argument(metavar="B", help=_SYSTEM_HELP)],
    gold: Annotated[
        str | None, typer.Option(metavar="FILE", help="The right answers, if neither is a run.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Test whether two systems differ on the same rows.

    It also lists the rows whose answer changed from A to B.

    \b
    Example:
      numfill run demo run_dir=runs/seed-1 seed=1
      numfill compare runs/demo runs/seed-1
    """
    from numfill.corpora.sources import source_file
    from numfill.experiments.comparison import compare_systems
    from numfill.report.summaries import format_comparison

    result = compare_systems(first, second, source_file(gold) if gold else None)
    print(json.dumps(result) if as_json else format_comparison(result))


def ensemble(
    run_dirs: Annotated[
        list[Path], typer.Argument(metavar="RUN_DIR ...", help="Runs that answered the same rows.")
    ],
    output: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write.")],
    method: Annotated[
        Method, typer.Option(metavar="NAME", help="Take the answer by vote, or by confidence.")
    ] = Method.vote,
) -> None:
    """Join several runs' answers into one scored submission.

    \b
    Example:
      numfill ensemble runs/demo runs/seed-1 --output ensemble
    """
    from numfill.experiments.ensemble import make_ensemble
    from numfill.report.summaries import format_ensemble

    record = make_ensemble(run_dirs, method.value, output)
    print(format_ensemble(record), *record["notes"], sep="\n")
    print(f"submission: {output / 'submission.csv'}")


def export(
    run_dir: Annotated[Path, typer.Argument(metavar="RUN_DIR", help="A finished run.")],
    destination: Annotated[Path, typer.Argument(metavar="DEST", help="A new folder.")],
) -> None:
    """Write a run's model and its model card, without its data.

    `predict`, `check` and Filler open the folder, or its id once it is on the Hugging Face Hub.

    \b
    Example:
      numfill export runs/demo models/demo
    """
    from numfill.runs.exporting import export_run

    export_run(run_dir, destination)
    print(destination)
