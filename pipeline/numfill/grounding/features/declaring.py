"""The decorators that turn a function into a feature, which takes the function's name.

    @per_source()
    def source_is_year(row: Row, source: Mention) -> float:
        return source.quantity.is_year

A feature is a column: one number for each proposal of a row, or NaN where it does not apply. The
decorator says what the function depends on, and makes the column by calling it. Its parentheses may
hold `categorical=`.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from numfill.grounding.features.row import Row
from numfill.grounding.mentions import Mention
from numfill.grounding.proposals import Proposal

Function = TypeVar("Function", bound=Callable[..., object])


@dataclass(frozen=True)
class Feature:
    """A stored ranker asks for a feature by `name`, so a new meaning needs a new name.

    A `categorical` feature's values are codes, which the trees do not treat as ordered.
    """

    name: str
    categorical: bool
    compute: Callable[[Row], ArrayLike]

    def column(self, row: Row) -> NDArray[np.float64]:
        return np.asarray(self.compute(row), dtype=np.float64)


class _Decorator(Generic[Function]):
    def __init__(self, make_column: Callable[[Function, Row], ArrayLike]) -> None:
        self._make_column = make_column

    def __call__(self, *, categorical: bool = False) -> Callable[[Function], Feature]:
        def declare(function: Function) -> Feature:
            compute = partial(self._make_column, function)
            return Feature(function.__name__, categorical, compute)

        return declare


def _per_row(function: Callable[[Row], float], row: Row) -> ArrayLike:
    """For what is the same for every proposal, such as a word beside the blank."""
    return np.full(len(row.proposals), function(row))


def _per_proposal(function: Callable[[Row, Proposal], float], row: Row) -> ArrayLike:
    return [function(row, proposal) for proposal in row.proposals]


def _per_source(function: Callable[[Row, Mention], float], row: Row) -> ArrayLike:
    """For what depends on the first mention that a proposal uses."""
    # Many proposals share one mention, so its value is worked out once.
    values = {each: function(row, each) if each else math.nan for each in set(row.first_sources)}
    return [values[source] for source in row.first_sources]


def _per_pair(function: Callable[[Row, Mention, Mention], float], row: Row) -> ArrayLike:
    """For what depends on both mentions of a proposal that uses two, such as a sum."""
    return [
        function(row, *proposal.sources) if len(proposal.sources) == 2 else math.nan
        for proposal in row.proposals
    ]


def _whole_column(function: Callable[[Row], ArrayLike], row: Row) -> ArrayLike:
    """For a function that compares proposals, and so returns all of their values at once."""
    return function(row)


per_row = _Decorator(_per_row)
per_proposal = _Decorator(_per_proposal)
per_source = _Decorator(_per_source)
per_pair = _Decorator(_per_pair)
whole_column = _Decorator(_whole_column)
