"""Commands that run a recipe's stages, show their state, or download what they need."""

from collections.abc import Callable, Sequence
from typing import Annotated

import typer

from numfill.cli.arguments import Overrides, RecipeName
from numfill.errors import NumfillError
from numfill.stages.contract import Stage
from numfill.stages.pipeline import FINAL_STAGES, STAGES

_OptionalRecipe = Annotated[
    str | None,
    typer.Argument(
        metavar="[RECIPE]", help="A shipped recipe's name, a YAML file, a run, or `qnli`."
    ),
]


def run(
    recipe: RecipeName,
    overrides: Overrides = None,
    # A Slurm job that has several stages names them with this.
    stages: Annotated[str | None, typer.Option(hidden=True)] = None,
) -> None:
    """Run every stage of a recipe that is not up to date.

    \b
    Examples:
      numfill run demo
      numfill run demo run_dir=runs/seed-1 seed=1
    """
    targets = stages.split(",") if stages else FINAL_STAGES
    if not set(targets) <= set(STAGES):
        raise NumfillError(f"--stages takes some of: {', '.join(STAGES)}")
    _run_and_report(recipe, overrides or [], targets)


def stage_command(stage: Stage) -> Callable[..., None]:
    """The command that runs one stage, and any earlier ones that it needs."""

    def command(recipe: RecipeName, overrides: Overrides = None) -> None:
        _run_and_report(recipe, overrides or [], [stage.name])

    command.__doc__ = f"{stage.summary}\n\n\b\nExample:\n  numfill {stage.name} demo"
    return command


def status(recipe: RecipeName, overrides: Overrides = None) -> None:
    """Show the state of a run's stages and Slurm jobs.

    \b
    Examples:
      numfill status demo
      numfill status runs/demo
    """
    from numfill.runs.manifest import describe_counts
    from numfill.runs.recipe_files import load_recipe
    from numfill.runs.runner import stage_states
    from numfill.slurm.queue import describe_jobs, slurm_folder

    settings = load_recipe(recipe, overrides or [])
    for name, state in stage_states(settings):
        print(f"{name:<12}", state if isinstance(state, str) else f"done: {describe_counts(state)}")
    for line in describe_jobs(slurm_folder(settings)):
        print(line)


def show(recipe: RecipeName, overrides: Overrides = None) -> None:
    """Print every setting of a recipe, as YAML that can be run.

    \b
    Examples:
      numfill show demo seed=1
      numfill show runs/demo
    """
    from numfill.corpora.formats.yaml_files import dump_yaml
    from numfill.runs.recipe_files import load_recipe

    print(dump_yaml(load_recipe(recipe, overrides or []).resolved()), end="")


def fetch(recipe: _OptionalRecipe = None, overrides: Overrides = None) -> None:
    """Download the data and models that a recipe needs.

    Without a recipe, it downloads all the public data sets into data/.

    \b
    Example:
      numfill fetch demo
    """
    from numfill.runs.fetching import fetch_for_qnli, fetch_for_recipe, fetch_public_data
    from numfill.runs.recipe_files import load_qnli_recipe, load_recipe

    if recipe is None:
        paths = fetch_public_data()
    elif recipe == "qnli":
        paths = fetch_for_qnli(load_qnli_recipe(overrides or [], "runs/qnli"))
    else:
        paths = fetch_for_recipe(load_recipe(recipe, overrides or []))
    for path in paths:
        print(path)


def _run_and_report(name: str, overrides: Sequence[str], targets: Sequence[str]) -> None:
    from numfill.runs.manifest import describe_counts
    from numfill.runs.recipe_files import load_recipe
    from numfill.runs.run_folder import run_dir_of
    from numfill.runs.runner import run_stages
    from numfill.slurm.inside_job import cluster_environment

    recipe = load_recipe(name, overrides)
    manifests = run_stages(recipe, targets, cluster_environment())
    for target in targets:
        folder, manifest = run_dir_of(recipe) / target, manifests[target]
        if lines_of := STAGES[target].show:
            print(*lines_of(folder, manifest.notes), sep="\n")
        else:
            print(*manifest.notes, f"{folder}: {describe_counts(manifest)}", sep="\n")
