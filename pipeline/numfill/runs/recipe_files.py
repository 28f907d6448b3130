"""Load a recipe by its name, its file or its run's folder, with `key=value` overrides."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numfill.corpora.formats.pipes import is_pipe, is_standard_input
from numfill.corpora.formats.yaml_files import parse_yaml, read_yaml_mapping
from numfill.corpora.sources import kept_if_piped
from numfill.errors import NumfillError
from numfill.recipe import Recipe, Section
from numfill.runs.export_folder import EXPORTED_RECIPE, is_export
from numfill.runs.stored_recipe import PATH_KEYS, has_stored_recipe, stored_settings
from numfill.runs.validating import Settings, recipe_keys, suggestion, validated
from numfill.shipped import shipped_root

if TYPE_CHECKING:
    from numfill.qnli.settings import QnliRecipe

log = logging.getLogger(__name__)


def load_recipe(
    name: str, overrides: Sequence[str] = (), values: Mapping[str, object] | None = None
) -> Recipe:
    """`values` are further overrides, already parsed, by their dotted keys."""
    path = _recipe_path(name, shipped_root() / "recipes")
    if path != Path(name) and has_stored_recipe(Path(name)):
        log.warning("warning: %s is the shipped recipe. For the run here, write ./%s", name, name)
    is_run = path.is_dir() and not is_export(path)
    run_dir = str(path) if is_run else f"runs/{_run_name(path)}"
    # The empty sections make pydantic name the missing key, such as `model.name`, in its error.
    defaults = {"run_dir": run_dir, "model": {}, "data": {}}
    changes = [*_parsed(overrides), *(values or {}).items()]
    layers = _layers(path)
    recipe = _build_settings(Recipe, defaults, layers, changes, name)
    given = [dict(flattened("", layer)) for layer in (*layers, dict(changes))]
    last = next(
        (each for each in reversed(given) if {"train.epochs", "train.max_steps"} & {*each}), {}
    )
    if recipe.train.max_steps and "train.max_steps" not in last:
        raise NumfillError(
            f"{name}: train.epochs would have no effect, as the recipe has train.max_steps="
            f"{recipe.train.max_steps}. Add train.max_steps=null."
        )
    if recipe.train.max_steps and "epochs" in recipe.train.model_fields_set:
        log.warning(
            "train.max_steps overrides train.epochs; set train.max_steps=null to use epochs"
        )
    return recipe


def _run_name(recipe: Path) -> str:
    if is_standard_input(recipe):
        return "stdin"
    return recipe.resolve().name if recipe.is_dir() else recipe.stem


def load_qnli_recipe(arguments: Sequence[str], run_dir: str) -> "QnliRecipe":
    """The first argument names the recipe. If it is a `key=value`, the recipe is `quick`."""
    from numfill.qnli.settings import QnliRecipe

    is_named = bool(arguments) and ("=" not in arguments[0] or Path(arguments[0]).is_file())
    name, *overrides = arguments if is_named else ["quick", *arguments]
    path = _recipe_path(name, shipped_root() / "recipes" / "qnli")
    if path.is_dir():
        raise NumfillError(f"{name}: `numfill qnli` takes a recipe's name or file, not a folder")
    origin = name if is_named else "qnli"
    return _build_settings(
        QnliRecipe, {"run_dir": run_dir}, [read_yaml_mapping(path)], _parsed(overrides), origin
    )


def with_overrides(recipe: Recipe, overrides: Sequence[str]) -> Recipe:
    return with_values(recipe, dict(_parsed(overrides)))


def with_values(recipe: Recipe, values: Mapping[str, object]) -> Recipe:
    """The recipe with other values for these dotted keys."""
    settings = recipe.model_dump(exclude_unset=True)
    return _build_settings(Recipe, settings, [], list(values.items()), recipe.run_dir)


def _layers(path: Path, children: Sequence[Path] = ()) -> list[dict[Any, Any]]:
    """The settings of each recipe that this one extends, most distant first, and then its own."""
    if path.resolve() in children:
        raise NumfillError(f"{children[-1]}: `extends` goes round in a circle, back to {path}")
    if path.is_dir() and not is_export(path):
        return [stored_settings(path)]
    settings = read_yaml_mapping(path / EXPORTED_RECIPE if path.is_dir() else path)
    parent = settings.pop("extends", None)
    if parent is None:
        return [settings]
    if isinstance(parent, list | dict):
        raise NumfillError(f"{path}: `extends` takes one recipe: a name, a file or a run's folder")
    try:
        parent_path = _recipe_path(str(parent), shipped_root() / "recipes", beside=path)
    except NumfillError as error:
        raise NumfillError(f"{path}: `extends`: {error}") from None
    inherited = _layers(parent_path, [*children, path.resolve()])
    for layer in inherited:
        layer.pop("run_dir", None)  # Otherwise this recipe would overwrite its parent's run.
    return [*inherited, settings]


def _parsed(overrides: Sequence[str]) -> list[tuple[str, object]]:
    pairs = []
    for override in overrides:
        key, equals, text = override.partition("=")
        if not equals:
            raise NumfillError(f"{override!r} is not a setting: write key=value")
        if key.strip() == "extends":
            raise NumfillError("`extends` belongs in a recipe's file, and cannot be overridden")
        pairs.append((key.strip(), _parse_value(key, text)))
    return pairs


def _build_settings(
    schema: type[Settings],
    settings: dict[str, Any],
    layers: Sequence[dict[Any, Any]],
    overrides: Sequence[tuple[str, object]],
    origin: str,
) -> Settings:
    """Apply the files' values to `settings`, then the overrides, and validate the result."""
    from_files = [(str(key), value) for layer in layers for key, value in layer.items()]
    from_overrides = [pair for key, value in overrides for pair in flattened(key, value)]
    for key, value in from_files + from_overrides:
        for dotted_key, inner in flattened(key, value):
            is_path = dotted_key in PATH_KEYS or dotted_key.startswith("data.")
            _assign(schema, settings, dotted_key, _without_pipes(inner) if is_path else inner)
    return validated(schema, settings, origin, [key for key, _ in from_overrides])


def _without_pipes(value: object) -> object:
    if isinstance(value, list):
        return list(map(_without_pipes, value))
    return kept_if_piped(value) if isinstance(value, str) else value


def flattened(key: str, value: object) -> Iterator[tuple[str, object]]:
    """Each value within a mapping, under its dotted key. Any other value comes out as it is."""
    if isinstance(value, dict):
        for inner_key, inner in value.items():
            yield from flattened(f"{key}.{inner_key}" if key else str(inner_key), inner)
    else:
        yield key, value


def _recipe_path(name: str, folder: Path, beside: Path | None = None) -> Path:
    """A shipped recipe, else a path from the folder of the file `beside`, else one from here."""
    shipped = {path.stem: path for path in folder.glob("*.yaml")}
    path = shipped.get(name) or Path(name).expanduser()
    if beside and (beside.parent / path).exists():
        path = beside.parent / path
    if not (path.exists() or is_pipe(path)):
        raise NumfillError(
            f"{name}: no such recipe.{suggestion(get_close_matches(name, shipped, 1))} "
            f"Give a YAML file, a run's folder or one of: {', '.join(sorted(shipped))}."
        )
    return path


def _parse_value(key: str, text: str) -> object:
    """Scalars stay text for pydantic to convert, so a path may hold `#` or `: `."""
    # No schema says what type a field of `extra_body` has, so YAML decides.
    if text.startswith(("[", "{", '"', "'")) or ".extra_body." in key:
        return parse_yaml(text, key)
    return None if text in ("", "null") else text


def _assign(
    schema: type[Section], settings: dict[str, Any], dotted_key: str, value: object
) -> None:
    """Set one dotted key in nested `settings`."""
    if value is None and any(key.startswith(f"{dotted_key}.") for key in recipe_keys(schema)):
        return  # YAML reads a section whose lines are all commented out as null.
    *sections, last = dotted_key.split(".")
    for section in sections:
        if not isinstance(settings.get(section), dict):
            settings[section] = {}
        settings = settings[section]
    settings[last] = value
