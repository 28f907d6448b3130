"""Give each stored ranker the candidates and features that it was fitted on.

Trees that get other values than they learnt from still answer, only worse. So all candidates are
made through a `FeatureSet`, and a ranker stores its own. See docs/extending.md.
"""

from dataclasses import dataclass
from importlib import import_module
from importlib.resources.abc import Traversable
from types import ModuleType
from typing import Self

from numfill.grounding.candidate_table import CandidateTable, FeatureKey
from numfill.grounding.features.table import FEATURES, build_table
from numfill.storage.versioning import newer_numfill
from numfill.text.quantities import Quantity

# For each version of the candidates, the module that has its `read_row` and `quantities_in`.
_MODULES = {
    1: "numfill.grounding.version_1.deriving",
    2: "numfill.grounding.deriving",
}
CANDIDATES_VERSION = max(_MODULES)


@dataclass(frozen=True)
class FeatureSet:
    """A version of the candidates, and features of them in column order.

    With no features, a table holds just the candidates and their plain scores.
    """

    candidates_version: int = CANDIDATES_VERSION
    features: tuple[FeatureKey, ...] = ()

    @classmethod
    def latest(cls) -> Self:
        """What a new ranker is fitted on: the newest version of every feature."""
        newest: dict[str, int] = {}
        for name, version in FEATURES:
            newest[name] = max(version, newest.get(name, 0))
        return cls(CANDIDATES_VERSION, tuple(newest.items()))

    def table(self, news: str, headline: str) -> CandidateTable:
        return build_table(self._module().read_row(news, headline), self.features)

    def quantities_in(self, text: str) -> list[Quantity]:
        """A headline that is checked must be read as its article is."""
        quantities: list[Quantity] = self._module().quantities_in(text)
        return quantities

    def categorical_columns(self) -> list[int]:
        return [index for index, key in enumerate(self.features) if FEATURES[key].categorical]

    def require_known(self, stored_in: Traversable) -> None:
        """Refuse a file that asks for candidates or features which only a later numfill has."""
        if self.candidates_version not in _MODULES:
            raise newer_numfill(stored_in)
        if not set(self.features) <= FEATURES.keys():
            raise newer_numfill(stored_in)

    def _module(self) -> ModuleType:
        return import_module(_MODULES[self.candidates_version])
