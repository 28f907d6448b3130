"""The decorators that turn a function into a feature, which takes the function's name.

    @per_source()
    def source_is_year(row: Row, source: Mention) -> float:
        return source.is_year

A feature is a column: one number for each derivation of a row, or NaN where it does not apply. The
decorator says what the function depends on, and makes the column by calling it. Its parentheses may
hold `version=` and `categorical=`.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from numfill.grounding.derivations import Derivation
from numfill.grounding.features.row import Row
from numfill.grounding.mentions import Mention

Function = TypeVar("Function", bound=Callable[..., object])


@dataclass(frozen=True)
class Feature:
    """A stored ranker asks for a feature by `name` and `version`, and must get the same values.

    A `categorical` feature's values are codes, which the trees do not treat as ordered.
    """

    name: str
    version: int
    categorical: bool
    compute: Callable[[Row], ArrayLike]

    def column(self, row: Row) -> NDArray[np.float64]:
        return np.asarray(self.compute(row), dtype=np.float64)


class _Decorator(Generic[Function]):
    def __init__(self, make_column: Callable[[Function, Row], ArrayLike]) -> None:
        self._make_column = make_column

    def __call__(
        self, *, version: int = 1, categorical: bool = False
    ) -> Callable[[Function], Feature]:
        def declare(function: Function) -> Feature:
            compute = partial(self._make_column, function)
            return Feature(function.__name__, version, categorical, compute)

        return declare


def _per_row(function: Callable[[Row], float], row: Row) -> ArrayLike:
    """For what is the same for every derivation, such as a word beside the blank."""
    return np.full(len(row.derivations), function(row))


def _per_derivation(function: Callable[[Row, Derivation], float], row: Row) -> ArrayLike:
    return [function(row, derivation) for derivation in row.derivations]


def _per_source(function: Callable[[Row, Mention], float], row: Row) -> ArrayLike:
    """For what depends on the first mention that a derivation uses."""
    # Many derivations share one mention, so its value is worked out once. A mention holds lists,
    # and so cannot itself be a key.
    mentions = {id(source): source for source in row.first_sources if source}
    values = {key: function(row, mention) for key, mention in mentions.items()}
    return [values.get(id(source), math.nan) for source in row.first_sources]


def _per_pair(function: Callable[[Row, Mention, Mention], float], row: Row) -> ArrayLike:
    """For what depends on both mentions of a derivation that uses two, such as a sum."""
    return [
        function(row, *derivation.sources) if len(derivation.sources) == 2 else math.nan
        for derivation in row.derivations
    ]


def _whole_column(function: Callable[[Row], ArrayLike], row: Row) -> ArrayLike:
    """For a function that compares derivations, and so returns all of their values at once."""
    return function(row)


per_row = _Decorator(_per_row)
per_derivation = _Decorator(_per_derivation)
per_source = _Decorator(_per_source)
per_pair = _Decorator(_per_pair)
whole_column = _Decorator(_whole_column)
