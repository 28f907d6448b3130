"""What the engines that hold a transformers model in this process have in common."""

from functools import cached_property
from typing import Any, Generic, Self, TypeVar, cast

from numfill.inference.engine import EngineSetup
from numfill.models.family import Family
from numfill.models.loading import free_memory, load_for_inference
from numfill.models.number_constraint import NumberConstraint
from numfill.models.source import ModelSource

FamilyT = TypeVar("FamilyT", bound=Family)


class InProcessEngine(Generic[FamilyT]):
    """The weights load on first use, and again if the engine is used after `close`."""

    def __init__(self, source: ModelSource, family: FamilyT, batch_size: int) -> None:
        self._source = source
        self._family = family
        self._batch_size = batch_size
        self._loaded_model: Any = None

    @classmethod
    def open(cls, setup: EngineSetup) -> Self:
        # A family that lists an engine promises to have the methods that the engine calls.
        return cls(setup.source, cast(FamilyT, setup.family), setup.infer.batch_size)

    def close(self) -> None:
        if self._loaded_model is not None:
            self._loaded_model = None
            free_memory()

    def _load(self) -> Any:
        return load_for_inference(self._source, self._family)

    @property
    def _model(self) -> Any:
        if self._loaded_model is None:
            self._loaded_model = self._load()
        return self._loaded_model

    @cached_property
    def _constraint(self) -> NumberConstraint:
        return NumberConstraint(self._family)
