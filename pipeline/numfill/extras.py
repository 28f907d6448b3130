"""Check for optional packages without importing them."""

from importlib import metadata
from importlib.util import find_spec

from numfill.errors import NumfillError


def is_installed(package: str) -> bool:
    return find_spec(package) is not None


def require_whole_numfill(needed_for: str) -> None:
    """numfill-lite is the same code, without the packages that train models."""
    # The GPU checks run from a checkout in which neither is installed.
    is_lite = any(metadata.distributions(name="numfill-lite"))
    if is_lite and not any(metadata.distributions(name="numfill")):
        raise NumfillError(
            f"{needed_for} needs the whole of numfill, and only numfill-lite is installed. In the "
            "checkout, run: pip install ."
        )


def require_extra(package: str, needed_for: str) -> None:
    """The extra has its package's name."""
    if not is_installed(package):
        raise NumfillError(
            f"{needed_for} needs {package}. In the checkout, run: pip install '.[{package}]'"
        )
