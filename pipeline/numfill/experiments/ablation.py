"""The paper's ablations as a ladder of runs. Each run, a rung, is one change from its parent."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from numfill.errors import NumfillError
from numfill.experiments.batch import Member
from numfill.recipe import Recipe
from numfill.runs.recipe_files import with_overrides
from numfill.runs.run_folder import run_dir_of


@dataclass(frozen=True)
class Rung:
    name: str
    # The rung that this one is compared with.
    parent: str | None
    # The `key=value` settings in which it differs from its parent.
    changes: tuple[str, ...]
    # The paper's accuracy on the private and the public test rows.
    paper_scores: str = ""


_METHODS_OFF = (
    "discover.enabled=false",
    "augment.enabled=false",
    "align.enabled=false",
    "postprocess.mode=none",
)
_DISCOVER_ON = "discover.enabled=true"
BASE = Rung("base", None, ("prompt.system=null",), "0.86 / 0.87")
RUNGS = (
    BASE,
    # Its change is that it has the recipe's system prompt, which the base goes without.
    Rung("prompt", "base", (), "0.87 / 0.88"),
    Rung("application", "prompt", (_DISCOVER_ON, "discover.keep=application"), "0.89 / 0.88"),
    Rung("calculation", "prompt", (_DISCOVER_ON, "discover.keep=calculation"), "0.87 / 0.87"),
    Rung("augment", "application", ("augment.enabled=true",), "0.93 / 0.91"),
    Rung("align", "augment", ("align.enabled=true",), "0.95 / 0.94"),
    Rung("nearest", "align", ("postprocess.mode=nearest",)),
    Rung("grounded", "align", ("postprocess.mode=grounded",)),
)

# The recipe of each rung, for one seed.
Ladder = dict[Rung, Recipe]


def ablation_folder(recipe: Recipe) -> Path:
    return run_dir_of(recipe) / "ablate"


def make_ladder(recipe: Recipe, seed: int, steps: int | None = None) -> Ladder:
    """The rungs run in sibling folders, so each reuses the stages that another has finished.

    With `steps`, the rungs that have more rows than the base train for only that many steps.
    """
    _refuse_unsuited(recipe)
    folder = ablation_folder(recipe) / f"seed-{seed}"
    plain = with_overrides(recipe, [*_METHODS_OFF, f"seed={seed}", "reuse_siblings=true"])
    recipes: dict[str, Recipe] = {}
    for rung in RUNGS:
        # The base's child starts from the plain recipe, and so gets the system prompt back.
        start = plain if rung.parent is None or rung.parent == BASE.name else recipes[rung.parent]
        changed = with_overrides(start, rung.changes)
        run_name = rung.name
        if steps and changed.discover.enabled:
            changed = with_overrides(changed, [f"train.max_steps={steps}"])
            run_name += "-equal-steps"
        recipes[rung.name] = changed.model_copy(update={"run_dir": str(folder / run_name)})
    return {rung: recipes[rung.name] for rung in RUNGS}


def base_steps(recipe: Recipe, seed: int, ranks: int | None) -> int | None:
    """How long the base rung trains. None if the recipe gives every rung the same steps anyway."""
    if recipe.train.max_steps:
        return None
    from numfill.runs.fetching import fetch_for_recipe
    from numfill.runs.planning import make_plan
    from numfill.training.distributed.launch import rank_count

    for _ in fetch_for_recipe(recipe):  # Before that, a plan only bounds the count of rows.
        pass
    plan = make_plan(make_ladder(recipe, seed)[BASE])
    return plan.steps(rank_count(recipe.on_ranks(ranks).train, recipe.model))


def as_batch(ladders: Sequence[Ladder]) -> list[Member]:
    """Seeds run side by side. A seed's rungs take turns, so each problem is classified once."""
    return [
        Member(f"seed {recipe.seed}, {rung.name}", recipe, follows_previous=rung != BASE)
        for ladder in ladders
        for rung, recipe in ladder.items()
    ]


def _refuse_unsuited(recipe: Recipe) -> None:
    needs = {
        "a model that is trained to write its answer": (
            recipe.train.enabled and not recipe.trains_to_choose
        ),
        "data.eval": recipe.data.eval,
        "prompt.system": recipe.prompt.system,
        "discover.sources": recipe.discover.sources,
        "augment.copies above 0": recipe.augment.copies,
    }
    if missing := [name for name, present in needs.items() if not present]:
        raise NumfillError(f"the ablations need {' and '.join(missing)}, as in paper-small")
