"""Validate settings, and word each error so that it names its key and a likely mend."""

from collections.abc import Collection, Iterator, Sequence
from difflib import get_close_matches
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from numfill.errors import NumfillError
from numfill.recipe import Recipe, Section

Settings = TypeVar("Settings", bound=Section)

COMMAND_LINE = "the command line"


def validated(
    schema: type[Settings], content: dict[str, Any], origin: str, overridden: Collection[str] = ()
) -> Settings:
    """Validate with pydantic, and raise its errors as one message that says where each lies.

    That is in `origin`, unless the key is among those `overridden` on the command line.
    """
    try:
        return schema.model_validate(content)
    except ValidationError as error:
        errors = error.errors()
        # A misspelt key also makes the right one missing, so unknown keys are reported alone.
        unknown_keys = [details for details in errors if details["type"] == "extra_forbidden"]
        known_keys = list(recipe_keys(schema))
        causes: dict[str, list[str]] = {}
        for details in unknown_keys or errors:
            source = _source_of(details, origin, overridden)
            causes.setdefault(source, []).append(_describe_error(details, known_keys))
        lines = (f"{source}: {'; '.join(each)}" for source, each in causes.items())
        raise NumfillError("\n".join(lines)) from None


def _source_of(details: ErrorDetails, origin: str, overridden: Collection[str]) -> str:
    key = "".join(f"{part}." for part in details["loc"] if isinstance(part, str))
    if details["type"] == "missing" or not any(f"{each}.".startswith(key) for each in overridden):
        return origin
    # A rule about several keys is broken by the file and the overrides together.
    return f"{origin} with your overrides" if details["type"] == "value_error" else COMMAND_LINE


def recipe_keys(section: type[Section] = Recipe, prefix: str = "") -> Iterator[str]:
    """Every dotted key that takes a value."""
    for name, field in section.model_fields.items():
        if isinstance(field.annotation, type) and issubclass(field.annotation, Section):
            yield from recipe_keys(field.annotation, f"{prefix}{name}.")
        else:
            yield prefix + name


def _describe_error(details: ErrorDetails, known_keys: list[str]) -> str:
    """The value is never shown, since it may be an API key that was put in the wrong setting."""
    key = ".".join(map(str, details["loc"]))
    if details["type"] == "extra_forbidden":
        return _describe_unknown_key(key, details["input"], known_keys)
    if details["type"] == "model_type":
        example = next(known for known in known_keys if known.startswith(f"{key}."))
        return f"`{key}` is a section: set a key in it, such as `{example}`"
    if key.endswith("time"):  # A site profile's time limit. pydantic would print its pattern.
        return f'`{key}`: write it as Slurm does: "90" (minutes), "12:00:00" or "2-12" (days-hours)'
    cause = details["msg"].removeprefix("Value error, ")
    return f"`{key}`: {cause}" if key else cause


def _describe_unknown_key(key: str, value: object, known_keys: list[str]) -> str:
    # pydantic stops at a misspelt section. The whole key, `trian.epochs`, finds a better match.
    while isinstance(value, dict) and value:
        name, value = next(iter(value.items()))
        key += f".{name}"
    last_part = key.split(".")[-1]
    matches = (
        [known for known in known_keys if _abbreviates(key, known)]
        or get_close_matches(key, known_keys, n=1, cutoff=0.8)
        or [known for known in known_keys if known.split(".")[-1] == last_part]
        or get_close_matches(key, known_keys)
    )
    return f"unknown key `{key}`.{suggestion(matches)}"


def _abbreviates(key: str, known_key: str) -> bool:
    """As `train.lr` and `lr` abbreviate `train.learning_rate`."""
    section, _, name = known_key.rpartition(".")
    initials = "".join(word[0] for word in name.split("_"))
    return len(initials) > 1 and key in (initials, f"{section}.{initials}")


def suggestion(matches: Sequence[str]) -> str:
    return f" Did you mean `{matches[0]}`?" if matches else ""
