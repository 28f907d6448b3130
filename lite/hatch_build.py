"""Build numfill-lite from numfill's source, which lies outside this folder."""

import runpy
import tomllib
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface

HERE = Path(__file__).parent
# A source distribution holds a copy of the package, and a checkout has it in the folder above.
IS_A_CHECKOUT = not (HERE / "numfill").is_dir()
PACKAGE = HERE.parent / "pipeline/numfill" if IS_A_CHECKOUT else HERE / "numfill"


class Version(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        metadata["version"] = runpy.run_path(str(PACKAGE / "__init__.py"))["__version__"]


class Files(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if IS_A_CHECKOUT:
            whole = tomllib.loads((HERE.parent / "pyproject.toml").read_text(encoding="utf-8"))
            shipped = whole["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]
            build_data["force_include"][str(PACKAGE)] = "numfill"
            build_data["force_include"] |= {str(HERE.parent / k): v for k, v in shipped.items()}
