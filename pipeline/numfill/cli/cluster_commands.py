"""Commands for large models and clusters."""

from pathlib import Path
from typing import Annotated

import typer

from numfill.cli.arguments import CancelFlag, Overrides, RecipeName, SiteFile
from numfill.errors import NumfillError
from numfill.shipped import shipped_root
from numfill.stages.pipeline import FINAL_STAGES, STAGES

_DEFAULT_SITE_FILE = Path("site.yaml")


def doctor(
    recipe: Annotated[
        str | None, typer.Argument(metavar="[RECIPE]", help="The recipe or run to try.")
    ] = None,
    overrides: Overrides = None,
    site: SiteFile = None,
    # A job that starts ranks takes the trial in two parts, `train` and `infer`.
    part: Annotated[str | None, typer.Option(hidden=True)] = None,
) -> None:
    """Show what this machine has, and try a recipe on a tiny model.

    The trial trains, saves, resumes and infers, with the recipe's architecture, precision, ranks
    and engine. With --site, it is a short Slurm job.

    \b
    Examples:
      numfill doctor
      numfill doctor demo
    """
    from numfill.runs.recipe_files import load_recipe
    from numfill.runs.run_folder import run_dir_of
    from numfill.slurm.inside_job import cluster_environment
    from numfill.slurm.site import load_site
    from numfill.slurm.submitting import submit_doctor

    settings = load_recipe(recipe, overrides or []) if recipe else None
    if site:
        if settings is None:
            raise NumfillError("--site needs a recipe to try: numfill doctor RECIPE --site FILE")
        print(*submit_doctor(settings, load_site(site)), sep="\n")
        return
    from numfill.doctor.machine import describe_machine
    from numfill.doctor.trial import try_recipe

    if part != "infer":
        for label, text in describe_machine(run_dir_of(settings) if settings else Path("runs")):
            print(f"{label:<14} {text}", flush=True)
    for line in try_recipe(settings, cluster_environment(), part) if settings else ():
        print(f"{'trial':<14} {line}", flush=True)


def plan(recipe: RecipeName, overrides: Overrides = None, site: SiteFile = None) -> None:
    """Show the steps, memory and disk that training needs.

    \b
    Example:
      numfill plan demo train.epochs=3
    """
    from numfill.runs.planning import describe_plan, make_plan
    from numfill.runs.recipe_files import load_recipe
    from numfill.slurm.site import Site, load_site

    settings = load_recipe(recipe, overrides or [])
    # Without a site profile, the plan is for hosts with eight GPUs of the default size.
    profile = load_site(site) if site else Site.model_validate({"train": {"gpus": 8}})
    gpus = profile.train.ranks if site else settings.train.ranks
    if not settings.train.deepspeed:
        gpus = 1
    gpus_per_host = profile.train.ranks_per_node
    print(describe_plan(make_plan(settings), gpus, profile.gpu_memory_gb, gpus_per_host))


def slurm(
    recipe: RecipeName,
    overrides: Overrides = None,
    site: SiteFile = None,
    until: Annotated[
        str | None, typer.Option(metavar="STAGE", help="Stop after this stage.")
    ] = None,
    cancel: CancelFlag = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only print the scripts.")] = False,
    with_doctor: Annotated[
        bool, typer.Option("--doctor", help="Start with a short trial, as `numfill doctor` makes.")
    ] = False,
) -> None:
    """Submit the unfinished stages as chained Slurm jobs.

    Without --site, the site profile is site.yaml in the current folder.

    \b
    Example:
      numfill slurm demo --dry-run
    """
    from numfill.runs.recipe_files import load_recipe
    from numfill.slurm.queue import cancel_jobs, slurm_folder
    from numfill.slurm.site import load_site
    from numfill.slurm.submitting import describe_submission, submit_stages

    settings = load_recipe(recipe, overrides or [])
    if until and until not in STAGES:
        raise NumfillError(f"--until takes one of: {', '.join(STAGES)}")
    if cancel and dry_run:
        raise NumfillError("give --cancel or --dry-run, not both")
    targets = [until] if until else FINAL_STAGES
    example = shipped_root() / "slurm" / "site.example.yaml"
    if site is None and _DEFAULT_SITE_FILE.is_file():
        site = _DEFAULT_SITE_FILE
    if cancel:
        cancelled = cancel_jobs(slurm_folder(settings))
        lines = [f"cancelled job {job.id} {job.name}" for job in cancelled] or ["no jobs to cancel"]
    elif dry_run:
        lines = list(
            describe_submission(
                settings, load_site(site or example), targets, with_doctor=with_doctor
            )
        )
    elif site is None:
        raise NumfillError(f"no site profile. Copy {example} to site.yaml, and fill it in.")
    else:
        jobs = submit_stages(settings, load_site(site), targets, with_doctor=with_doctor)
        lines = list(map(str, jobs))
    print("\n".join(lines) or "every stage is up to date")


def convert(
    source: Annotated[str, typer.Argument(metavar="SOURCE", help="A folder or a Hub id.")],
    destination: Annotated[Path, typer.Argument(metavar="DEST", help="A new folder.")],
) -> None:
    """Turn a first-generation Qwen checkpoint into a Qwen2 one.

    \b
    Example:
      numfill convert Qwen/Qwen-7B-Chat models/qwen-7b
    """
    from numfill.models.qwen1 import conversion
    from numfill.models.source import find_model
    from numfill.recipe import ModelSettings

    model = find_model(ModelSettings(name=source))
    conversion.native_config(model.folder())  # Refuses before any weights are downloaded.
    conversion.convert(model.download(), destination)
    print(destination)
