"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from numfill.errors import NumfillError

RecipeName = Annotated[
    str, typer.Argument(metavar="RECIPE", help="A shipped recipe's name, a YAML file or a run.")
]
Overrides = Annotated[
    list[str] | None,
    typer.Argument(metavar="[KEY=VALUE ...]", help="Settings to change, such as train.epochs=2."),
]
SiteFile = Annotated[
    Path | None,
    typer.Option("--site", metavar="FILE", help="A site profile, which describes your cluster."),
]
CancelFlag = Annotated[bool, typer.Option("--cancel", help="Cancel this command's Slurm jobs.")]
Sheet = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The one sheet of a workbook to read."),
]
Encoding = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The text's encoding, if not Unicode: cp1252, say."),
]
ColumnMap = Annotated[
    list[str] | None,
    typer.Option(
        "--map",
        metavar="FIELD=COLUMN",
        help="Read a field from a column of your own name, as in news=Body. May be repeated.",
    ),
]
JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def source_options(mapped: list[str] | None = None, **named: str | None) -> list[str]:
    """The flags that say how to read a file, as the options that may follow a source's name."""
    for each in mapped or []:
        if "=" not in each:
            raise NumfillError(f"--map {each}: write FIELD=COLUMN, as in --map news=Body")
    given = [f"{key}={value}" for key, value in named.items() if value is not None]
    return [*(mapped or []), *given]
