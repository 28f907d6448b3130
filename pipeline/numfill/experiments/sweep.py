"""A sweep: one run for every combination of the values that some keys are to take."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import regex

from numfill.corpora.formats.yaml_files import parse_yaml
from numfill.errors import NumfillError
from numfill.experiments.batch import Member
from numfill.experiments.settings_text import setting_text, settings_by_key
from numfill.runs.recipe_files import flattened, load_recipe
from numfill.runs.run_folder import run_dir_of
from numfill.storage.digests import digest

# The values that one `--vary` gives to one run, by their dotted keys.
_Choice = dict[str, Any]

_SET_BY_THE_SWEEP = ("run_dir", "reuse_siblings", "extends")
_UNSAFE_IN_A_NAME = regex.compile(r"[^a-z0-9._-]+")
_LONGEST_NAME = 100


@dataclass(frozen=True)
class Point:
    """A run of the sweep, and its value of each varied key, as the recipe holds it."""

    values: dict[str, Any]
    member: Member


def sweep_folder(points: Sequence[Point]) -> Path:
    return run_dir_of(points[0].member.recipe).parent


def make_points(recipe: str, overrides: Sequence[str], variations: Sequence[str]) -> list[Point]:
    """Each of `variations` is `key=[a, b]`. Every run's settings are checked before any starts."""
    axes = [_parse(text) for text in variations]
    keys = [key for axis in axes for key in dict.fromkeys(key for choice in axis for key in choice)]
    for key in keys:
        if key in _SET_BY_THE_SWEEP:
            raise NumfillError(f"--vary: `{key}` cannot be varied")
        if keys.count(key) > 1:
            raise NumfillError(f"--vary: `{key}` is varied twice. List all of its values at once.")
    points: dict[str, Point] = {}
    for choices in itertools.product(*axes):
        varied = load_recipe(
            recipe, overrides, {key: each[key] for each in choices for key in each}
        )
        settings = settings_by_key(varied)
        values = {
            key: settings.get(key) for key in keys if key in settings or ".extra_body." in key
        }
        label = " ".join(f"{key}={setting_text(value)}" for key, value in values.items())
        name = _folder_name(values)
        if name in points:
            raise NumfillError(f"--vary: {label} comes up twice")
        placement = {"run_dir": str(run_dir_of(varied) / "sweep" / name), "reuse_siblings": True}
        points[name] = Point(values, Member(label, varied.model_copy(update=placement)))
    return list(points.values())


def _parse(text: str) -> list[_Choice]:
    """A value may be a mapping, as in `data=[{train: a, eval: b}, ...]`, so keys move together."""
    key, _, listed = (part.strip() for part in text.partition("="))
    values = parse_yaml(listed, f"--vary {key}") if listed.startswith("[") else None
    if not (key and values and isinstance(values, list)):
        raise NumfillError(f"--vary {key}: give a key and a list, in quotes: --vary 'seed=[0, 1]'")
    return [dict(flattened(key, value)) for value in values]


def _folder_name(values: dict[str, Any]) -> str:
    """It depends on the values alone, so a sweep that is reordered or widened finds its runs."""
    spelt = "_".join(f"{key}-{setting_text(values[key])}" for key in sorted(values))
    name = _UNSAFE_IN_A_NAME.sub("-", spelt.lower())[:_LONGEST_NAME]
    return name if name == spelt else f"{name}-{digest(values)[:8]}"
