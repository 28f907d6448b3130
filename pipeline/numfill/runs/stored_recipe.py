"""The recipe that a run remembers, so that its folder can stand in for it in any command."""

from collections.abc import Callable
from contextlib import suppress
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

from numfill.errors import NumfillError
from numfill.recipe import Recipe
from numfill.runs.run_folder import run_dir_of
from numfill.storage import formats

RECIPE_FILE = "numfill-recipe.json"
# The keys whose values may be paths, relative to the working directory.
_PATH_KEYS = (
    "model.name",
    "data.train",
    "data.validation",
    "data.eval",
    "data.test",
    "data.sample_submission",
    "prompt.system",
    "prompt.headline",
    "prompt.problem",
    "discover.sources",
    "discover.model",
    "discover.prompt",
    "rerank.model",
    "train.deepspeed",
)


def store_recipe(recipe: Recipe) -> None:
    path = run_dir_of(recipe) / RECIPE_FILE
    with suppress(FileNotFoundError, ValueError):
        formats.RECIPE.read(path)  # This refuses to go on over a newer numfill's file.
    settings = recipe.resolved()
    del settings["run_dir"]  # The folder may be moved.
    formats.RECIPE.write(path, {"working_dir": str(Path.cwd()), "recipe": settings})


def has_stored_recipe(run_dir: Path) -> bool:
    return (run_dir / RECIPE_FILE).is_file()


def stored_settings(run_dir: Path) -> dict[str, Any]:
    """The run's settings, with its files named so that they are found from this directory."""
    path = run_dir / RECIPE_FILE
    if not path.is_file():
        raise NumfillError(_why_missing(run_dir))
    try:
        stored = formats.RECIPE.read(path)
        settings: dict[str, Any] = stored["recipe"]
        working_dir = Path(stored["working_dir"])
        if working_dir != Path.cwd():
            change_paths(settings, lambda name: _as_found_from(working_dir, name))
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise NumfillError(f"{path}: damaged ({error}). Name the recipe instead.") from error
    return settings


def change_paths(settings: dict[str, Any], change: Callable[[str], str]) -> None:
    """Apply `change` to each value that may be a path."""
    for key in _PATH_KEYS:
        *sections, last = key.split(".")
        section = reduce(getitem, sections, settings)
        if value := section.get(last):
            section[last] = list(map(change, value)) if isinstance(value, list) else change(value)


def _as_found_from(working_dir: Path, name: str) -> str:
    """A Hub id stays as it is. So does a file that has gone, as it has if the project moved."""
    path = working_dir / name
    return str(path) if path.exists() else name


def _why_missing(run_dir: Path) -> str:
    if not any(run_dir.glob("*/manifest.json")):
        return f"{run_dir}: this folder is not a run. Give a run's folder, or a recipe."
    return (
        f"{run_dir}: this run has no stored recipe, as an earlier numfill or `numfill qnli` made "
        "it. `predict`, `check`, `compare`, `ensemble` and `export` need none. To store one, give "
        f"the recipe and overrides that made it once: numfill run RECIPE run_dir={run_dir}"
    )
