"""A softmax over options, each of which is described by named features."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from numfill.grounding.softmax import Table, fit_weights, probabilities

Features = Mapping[str, float]


@dataclass(frozen=True)
class LinearModel:
    """A feature that has no weight is ignored."""

    weights: dict[str, float]

    @classmethod
    def fit(
        cls, examples: Sequence[tuple[Sequence[Features], Sequence[int]]], prior: Features
    ) -> Self:
        """Each example is a list of options, and the indices of those that may be the right one.

        The weights are pulled towards `prior`, so that a few examples still give a sensible model.
        """
        seen = {name for options, _ in examples for option in options for name in option}
        names = sorted(seen | set(prior))
        tables = [(_as_table(options, names), right) for options, right in examples]
        weights = fit_weights(tables, [prior.get(name, 0.0) for name in names])
        return cls(dict(zip(names, weights, strict=True)))

    @classmethod
    def fit_binary(cls, examples: Sequence[tuple[Features, bool]], prior: Features) -> Self:
        """Fit a logistic regression, which is a softmax whose "no" option has no features."""
        return cls.fit([([{}, features], [int(is_yes)]) for features, is_yes in examples], prior)

    def says_yes(self, features: Features) -> bool:
        return sum(self.weights.get(name, 0) * value for name, value in features.items()) > 0

    def probabilities(self, options: Sequence[Features]) -> list[float]:
        table = _as_table(options, self.weights.keys())
        return list(map(float, probabilities(table, list(self.weights.values()))))


def _as_table(options: Sequence[Features], names: Iterable[str]) -> Table:
    columns = {name: column for column, name in enumerate(names)}
    table = np.zeros((len(options), len(columns)))
    for row, option in enumerate(options):
        for name in option.keys() & columns.keys():
            table[row, columns[name]] = option[name]
    return table
