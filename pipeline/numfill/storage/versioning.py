"""How a stored file carries its version, and how an old one is brought up to date."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from numfill.errors import NumfillError
from numfill.storage.json_files import read_json, write_json

# Takes content as one version stored it, and returns it as the next version would store it.
Upgrade = Callable[[Any], Any]
Content = TypeVar("Content")


class DamagedError(NumfillError, ValueError):
    """The file is not as numfill wrote it: it was edited or damaged, or is another program's."""

    def __init__(self, path: Traversable, cause: str) -> None:
        super().__init__(f"{path}: damaged ({cause}). Restore it, or delete it.")


@dataclass(frozen=True)
class Format:
    """One kind of stored content. `upgrades[0]` turns version 1 into version 2, and so on.

    Upgrading happens in memory. The file is never rewritten, since a manifest holds its digest.
    """

    name: str
    upgrades: tuple[Upgrade, ...] = ()

    @property
    def version(self) -> int:
        """The version that this numfill writes."""
        return 1 + len(self.upgrades)

    def write(self, path: Path, content: dict[str, Any]) -> None:
        write_json(path, {"format": self.version, **content})

    def read(self, path: Traversable) -> dict[str, Any]:
        """Read a JSON file of any version so far, and return its content in today's form."""
        try:
            content = read_json(path)
        except (ValueError, RecursionError) as error:
            raise DamagedError(path, f"it is not JSON: {error}") from error
        version = content.pop("format", None) if isinstance(content, dict) else None
        if not isinstance(version, int) or version < 1:
            raise DamagedError(path, "it has no format version")
        if version > self.version:
            raise newer_numfill(path)
        upgraded: dict[str, Any] = self.upgrade(content, version)
        return upgraded

    def read_as(self, path: Traversable, schema: type[Content]) -> Content:
        """Read a file that no manifest vouches for, and check it against a dataclass."""
        return checked(self.read(path), schema, path)

    def upgrade(self, content: Any, version: int) -> Any:
        for step in self.upgrades[version - 1 :]:
            content = step(content)
        return content


def checked(content: object, schema: type[Content], path: Traversable) -> Content:
    """Stored content as an instance of `schema`. `path` is the file that it came from."""
    try:
        return TypeAdapter(schema).validate_python(content)
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"]))
        cause = first["msg"].removeprefix("Value error, ")
        raise DamagedError(path, f"`{key}`: {cause}" if key else cause) from None


def newer_numfill(path: Traversable) -> NumfillError:
    return NumfillError(f"{path}: written by a newer numfill. Upgrade to open it.")
