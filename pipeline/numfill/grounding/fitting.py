"""Fit the few weights of a softmax, held near sensible defaults when there are few rows."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Table = NDArray[np.float64]
_PULL = 2.0


def probabilities(options: Table, weights: Sequence[float] | Table) -> Table:
    scores = options @ np.asarray(weights)
    shares: Table = np.exp(scores - np.logaddexp.reduce(scores))
    return shares


def fit_weights(
    cases: Sequence[tuple[Table, Sequence[int]]], defaults: Sequence[float]
) -> list[float]:
    """Each case is its options' features, and the places of those that may be right."""
    from scipy.optimize import minimize

    def loss(weights: Table) -> tuple[float, Table]:
        offset = weights - defaults
        total, gradient = _PULL * float(offset @ offset) / 2, _PULL * offset
        for options, right in cases:
            shares = probabilities(options, weights)
            own = shares.take(right) + 1e-300
            total -= np.log(own.sum())
            gradient += shares @ options - own / own.sum() @ options.take(right, 0)
        return total, gradient

    best = minimize(loss, np.array(defaults, dtype=float), jac=True, method="L-BFGS-B")
    return [round(float(weight), 5) for weight in best.x]
