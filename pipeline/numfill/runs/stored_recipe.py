"""The recipe that a run remembers, so that its folder can stand in for it in any command."""

import logging
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from numfill.corpora.source_options import split_source
from numfill.errors import NumfillError
from numfill.recipe import Recipe
from numfill.runs.run_folder import run_dir_of
from numfill.runs.validating import validated
from numfill.storage import formats

log = logging.getLogger(__name__)

RECIPE_FILE = "numfill-recipe.json"
# The keys whose values may be paths, relative to the working directory.
PATH_KEYS = (
    "data.train",
    "data.validation",
    "data.eval",
    "data.test",
    "data.sample_submission",
    "prompt.system",
    "prompt.headline",
    "prompt.problem",
    "discover.sources",
    "discover.prompt",
    "rerank.model",
    "train.deepspeed",
)


@dataclass(frozen=True)
class _StoredRecipe:
    recipe: dict[str, Any]
    # For each file, its path from the run, which finds it in a copied or renamed project, and then
    # its absolute path, which finds it when the run alone has moved.
    locations: dict[str, list[str]]
    lacks_secret: bool


def store_recipe(recipe: Recipe) -> None:
    run_dir = run_dir_of(recipe)
    with suppress(FileNotFoundError, ValueError):
        formats.RECIPE.read(run_dir / RECIPE_FILE)  # It refuses to go on over a newer numfill's.
    settings = recipe.resolved()
    del settings["run_dir"]  # The folder may be moved.
    locations = {}

    def locate(name: str) -> str:
        if Path(name).exists():
            locations[name] = [os.path.relpath(name, run_dir), str(_absolute(Path(name)))]
        return name

    change_paths(settings, locate)
    endpoints = recipe.discover.endpoint, recipe.infer.endpoint
    lacks_secret = any(each.base_url != each.public_url for each in endpoints)
    content = asdict(_StoredRecipe(settings, locations, lacks_secret))
    formats.RECIPE.write(run_dir / RECIPE_FILE, content)


def has_stored_recipe(run_dir: Path) -> bool:
    return (run_dir / RECIPE_FILE).is_file()


def stored_settings(run_dir: Path) -> dict[str, Any]:
    """The run's settings, with its files named so that they are found from this directory."""
    path = run_dir / RECIPE_FILE
    if not path.is_file():
        raise NumfillError(_why_missing(run_dir))
    stored = formats.RECIPE.read_as(path, _StoredRecipe)
    # Validating also gives their defaults to any keys that numfill has gained since.
    settings = validated(Recipe, stored.recipe | {"run_dir": str(run_dir)}, str(path)).resolved()
    del settings["run_dir"]
    change_paths(settings, lambda name: _find(run_dir, stored.locations.get(name, [])) or name)
    if stored.lacks_secret:
        log.warning("warning: %s did not store the password or query in base_url", run_dir)
    return settings


def change_paths(settings: dict[str, Any], change: Callable[[str], str]) -> None:
    """Apply `change` to each value that may be a path."""

    def changed(source: str) -> str:
        name, options = split_source(source)
        return change(name) + options

    keys = list(PATH_KEYS)
    # A server's name for its model may look like a path, and must be sent as it is.
    if settings["infer"]["engine"] != "chat":
        keys.append("model.name")
    if settings["discover"]["classifier"] != "endpoint":
        keys.append("discover.model")
    for section, _, key in (dotted_key.partition(".") for dotted_key in keys):
        if value := settings[section].get(key):
            is_list = isinstance(value, list)
            settings[section][key] = list(map(changed, value)) if is_list else changed(value)


def _find(run_dir: Path, locations: list[str]) -> str | None:
    """The first that exists. It is relative if it lies within the working directory."""
    for path in (_absolute(run_dir / location) for location in locations):
        if path.exists():
            return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
    return None


def _absolute(path: Path) -> Path:
    """Links are not followed, as a file's name is part of a fingerprint."""
    return Path(os.path.normpath(path.absolute()))


def _why_missing(run_dir: Path) -> str:
    if not any(run_dir.glob("*/manifest.json")):
        return f"{run_dir}: this folder is not a run. Give a run's folder, or a recipe."
    return (
        f"{run_dir}: this run has no stored recipe, as an earlier numfill or `numfill qnli` made "
        "it. `predict`, `check`, `compare`, `ensemble` and `export` need none. To store one, give "
        f"the recipe and overrides that made it once: numfill run RECIPE run_dir={run_dir}"
    )
