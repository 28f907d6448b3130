"""The stages, in the order in which they run, and which of them a run needs."""

from collections.abc import Iterable
from importlib import import_module

from numfill.recipe import Recipe
from numfill.stages.contract import Stage

# Each name is a module of this package that declares a `STAGE`. A stage reads only earlier ones.
# The Makefile reads this list too, so keep one name to a line.
_ORDER = (
    "prepare",
    "discover",
    "augment",
    "align",
    "shortlist",
    "rerank",
    "train",
    "infer",
    "postprocess",
    "evaluate",
    "submit",
)
STAGES: dict[str, Stage] = {name: import_module(f"numfill.stages.{name}").STAGE for name in _ORDER}
FIRST_STAGE = _ORDER[0]
FINAL_STAGES = [name for name, stage in STAGES.items() if stage.final]


def needed_stages(recipe: Recipe, targets: Iterable[str]) -> list[Stage]:
    """The targets and every stage that they depend on, in running order."""
    needed = set(targets)
    for stage in reversed(STAGES.values()):
        if stage.name in needed:
            needed.update(map(stage_of, stage.reads(recipe)))
    return [stage for stage in STAGES.values() if stage.name in needed]


def inputs_of(stage: Stage, recipe: Recipe) -> list[str]:
    """Every file or folder that the stage may read, each as `STAGE/NAME`."""
    inputs = stage.reads(recipe)
    if stage.reads_manifests:
        earlier_stages = needed_stages(recipe, map(stage_of, inputs))
        return [*inputs, *(f"{earlier.name}/manifest.json" for earlier in earlier_stages)]
    return inputs


def stage_of(input_name: str) -> str:
    """The stage that writes an input: `prepare` for `prepare/train.jsonl`."""
    return input_name.partition("/")[0]
