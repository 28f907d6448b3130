"""Commands that make many runs from one recipe, and give one table."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from numfill.cli.arguments import CancelFlag, Overrides, RecipeName, SiteFile
from numfill.errors import NumfillError

if TYPE_CHECKING:
    from numfill.experiments.batch import Member
    from numfill.report.table_formats import Table
    from numfill.slurm.site import Site

log = logging.getLogger(__name__)


def sweep(
    recipe: RecipeName,
    vary: Annotated[
        list[str],
        typer.Option(metavar="KEY=LIST", help="A key and its values. Repeat it to cross keys."),
    ],
    overrides: Overrides = None,
    site: SiteFile = None,
    cancel: CancelFlag = False,
) -> None:
    """Run every combination of some settings, and print one table.

    The table has the mean and spread over seeds, and marks the best on validation rows. With
    --site, the runs are Slurm jobs.

    \b
    Example:
      numfill sweep demo --vary 'train.learning_rate=[1e-4, 3e-4]'
    """
    from numfill.experiments.batch import run_batch
    from numfill.experiments.sweep import make_points, sweep_folder
    from numfill.experiments.sweep_table import (
        best_setting,
        describe_lead,
        group_by_setting,
        sweep_table,
    )
    from numfill.runs.run_folder import run_dir_of
    from numfill.runs.runner import run_stages
    from numfill.slurm.inside_job import cluster_environment
    from numfill.slurm.site import load_site

    points, profile = make_points(recipe, overrides or [], vary), load_site(site) if site else None
    batch = [point.member for point in points]
    if _left_to_slurm("sweep", batch, profile, cancel=cancel):
        return
    failed = {}
    for member, error in run_batch("sweep", _on_site(batch, profile), cluster_environment()):
        log.error("sweep: %s failed: %s", member.label, error)
        failed[run_dir_of(member.recipe)] = f"{member.label}: {error}"
    if len(failed) < len(batch):
        settings = group_by_setting(points, list(failed))
        best = best_setting(settings)
        notes = []
        if best:
            winner = best.best_run().on_ranks(profile.train.ranks if profile else None)
            run_stages(winner, ["submit"], cluster_environment())
            submission = run_dir_of(winner) / "submit" / "submission.csv"
            notes = [*describe_lead(settings, best), f"The best run's submission: {submission}"]
        _print_and_save("sweep", sweep_table(settings, best), sweep_folder(points) / "table", notes)
    if failed:
        summary = f"{len(failed)} of {len(batch)} runs failed, and are in no figure:"
        raise NumfillError("\n".join([summary, *failed.values()]))


def ablate(
    recipe: RecipeName,
    overrides: Overrides = None,
    seeds: Annotated[
        str | None, typer.Option(metavar="0,1,2", help="Repeat the ablations with each seed.")
    ] = None,
    equal_steps: Annotated[
        bool,
        typer.Option("--equal-steps", help="Train every run for as many steps as the base run."),
    ] = False,
    site: SiteFile = None,
    cancel: CancelFlag = False,
) -> None:
    """Run the paper's ablations, and print their table.

    With --site, they run as Slurm jobs.

    \b
    Example:
      numfill ablate demo
    """
    from numfill.experiments.ablation import ablation_folder, as_batch, base_steps, make_ladder
    from numfill.experiments.ablation_table import ablation_table
    from numfill.experiments.batch import run_batch
    from numfill.runs.recipe_files import load_recipe
    from numfill.slurm.inside_job import cluster_environment
    from numfill.slurm.site import load_site

    settings = load_recipe(recipe, overrides or [])
    profile = load_site(site) if site else None
    ranks = profile.train.ranks if profile else None
    ladders = []
    for seed in _parse_seeds(seeds) if seeds else [settings.seed]:
        steps = base_steps(settings, seed, ranks) if equal_steps else None
        ladders.append(make_ladder(settings, seed, steps))
    batch = as_batch(ladders)
    if _left_to_slurm("ablate", batch, profile, cancel=cancel):
        return
    for _, error in run_batch("ablate", _on_site(batch, profile), cluster_environment()):
        raise error  # The table compares each rung with another, so it needs them all.
    stem = ablation_folder(settings) / ("table-equal-steps" if equal_steps else "table")
    _print_and_save("ablate", ablation_table(ladders), stem)


def _parse_seeds(text: str) -> list[int]:
    parts = text.replace(",", " ").split()
    if not parts or not all(map(str.isdecimal, parts)):
        raise NumfillError("--seeds takes whole numbers, such as 0,1,2")
    return list(dict.fromkeys(map(int, parts)))


def _left_to_slurm(
    command: str, batch: Sequence["Member"], site: "Site | None", *, cancel: bool
) -> bool:
    """Cancel or submit the batch's jobs. With a site, this is false once no job is left to run."""
    from numfill.experiments.batch import refuse_to_replace_runs
    from numfill.experiments.batch_jobs import cancel_batch, submit_batch

    if cancel:
        print(f"cancelled {len(cancel_batch(batch))} jobs")
        return True
    refuse_to_replace_runs(command, _on_site(batch, site))
    jobs = submit_batch(batch, site) if site else []
    if jobs:
        print(*jobs, sep="\n")
        log.info("%s: once the jobs have ended, the same command prints the table", command)
    return bool(jobs)


def _on_site(batch: Sequence["Member"], site: "Site | None") -> list["Member"]:
    """The runs as the site's jobs made them, so that they are found to be up to date."""
    ranks = site.train.ranks if site else None
    return [replace(member, recipe=member.recipe.on_ranks(ranks)) for member in batch]


def _print_and_save(command: str, table: "Table", stem: Path, notes: Sequence[str] = ()) -> None:
    from numfill.report.table_formats import as_markdown, save_table

    if kept := save_table(table, stem, notes):
        log.info("%s: the earlier table is kept as %s.md, .csv and .tex", command, kept)
    print(as_markdown(table, notes), end="")
    log.info("%s: saved as %s.md, .csv and .tex", command, stem)
