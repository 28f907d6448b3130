"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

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
JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON.")]
