"""`numfill qnli`: whether one statement with numbers entails or contradicts another."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from numfill.cli.arguments import CancelFlag, ColumnMap, Encoding, Sheet, SiteFile, source_options

# One argument holds both, because the recipe may be left out while settings are given.
RecipeAndOverrides = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[RECIPE] [KEY=VALUE ...]",
        help="A preset (quick, the default, or study) or a YAML file, then settings to change.",
    ),
]


def train(arguments: RecipeAndOverrides = None) -> None:
    """Train and score one model, into runs/qnli.

    The default is the quantity-aware model. `numfill fetch qnli` downloads what it needs.

    \b
    Examples:
      numfill qnli train
      numfill qnli train run_dir=runs/rnn model.architecture=rnn
    """
    from numfill.report.qnli_summaries import format_pair_metrics
    from numfill.runs import qnli_runs
    from numfill.runs.recipe_files import load_qnli_recipe

    recipe = load_qnli_recipe(arguments or [], "runs/qnli")
    print(format_pair_metrics(qnli_runs.train(recipe)), f"model: {recipe.run_dir}", sep="\n")


def search(
    arguments: RecipeAndOverrides = None,
    site: SiteFile = None,
    cancel: CancelFlag = False,
    # The job script of a Slurm array passes this, to search only that task's configuration.
    array_task: Annotated[bool, typer.Option("--array-task", hidden=True)] = False,
) -> None:
    """Search the study's configurations, into runs/qnli-search.

    With --site, it runs as a Slurm array. `numfill fetch qnli` downloads the data.

    \b
    Example:
      numfill qnli search search.architectures=ffnn
    """
    from numfill.report.qnli_summaries import format_findings
    from numfill.runs import qnli_runs
    from numfill.runs.recipe_files import load_qnli_recipe
    from numfill.slurm.queue import cancel_jobs, slurm_folder
    from numfill.slurm.search_array import configuration_of_this_task, submit_search
    from numfill.slurm.site import load_site

    recipe = load_qnli_recipe(arguments or [], "runs/qnli-search")
    if cancel:
        print(f"cancelled {len(cancel_jobs(slurm_folder(recipe)))} jobs")
    elif array_task:
        qnli_runs.search_configuration(recipe, configuration_of_this_task(recipe))
    elif site and (jobs := submit_search(recipe, load_site(site))):
        print(*jobs, sep="\n")
    else:
        print(format_findings(qnli_runs.search(recipe), recipe.run_dir))
        print(f"report: {Path(recipe.run_dir, 'report', 'report.html')}")


def predict(
    model_dir: Annotated[Path, typer.Argument(metavar="MODEL_DIR", help="A saved model.")],
    file: Annotated[
        str,
        typer.Argument(metavar="FILE", help="Premises and hypotheses, or - for standard input."),
    ],
    sheet: Sheet = None,
    encoding: Encoding = None,
    mapped: ColumnMap = None,
) -> None:
    """Label each pair of statements in a file.

    The output is JSON Lines.

    \b
    Example:
      numfill qnli predict runs/qnli data/qnli/stress_test.json
    """
    from numfill.corpora.pairs import read_pairs
    from numfill.corpora.sources import source_file
    from numfill.runs.qnli_runs import open_model

    options = source_options(mapped, sheet=sheet, encoding=encoding)
    pairs = read_pairs(source_file(file, options, as_shown=True), "ignored")
    for pair, decision in zip(pairs, open_model(model_dir.expanduser()).decide(pairs), strict=True):
        print(json.dumps({"id": pair.id} | asdict(decision.within(pair.options))), flush=True)
