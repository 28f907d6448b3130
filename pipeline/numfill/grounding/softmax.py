"""Fit the few weights of a softmax model, held near sensible defaults when there are few rows."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Table = NDArray[np.float64]
# The strength of the L2 penalty on the weights' distance from their defaults.
_REGULARIZATION = 2.0
# Keeps the logarithm finite when every right option has underflowed to zero.
_TINY = 1e-300


def probabilities(options: Table, weights: Sequence[float] | Table) -> Table:
    """The probability of each option. `options` has one row of features for each."""
    scores = options @ np.asarray(weights)
    result: Table = np.exp(scores - np.logaddexp.reduce(scores))
    return result


def fit_weights(
    cases: Sequence[tuple[Table, Sequence[int]]], defaults: Sequence[float]
) -> list[float]:
    """Maximize the probability of choosing a right option.

    Each case is a table of options, and the indices of those that count as right.
    """
    from scipy.optimize import minimize

    def loss_and_gradient(weights: Table) -> tuple[float, Table]:
        offset = weights - defaults
        loss = _REGULARIZATION * float(offset @ offset) / 2
        gradient = _REGULARIZATION * offset
        for options, right in cases:
            predicted = probabilities(options, weights)
            of_right = predicted.take(right) + _TINY
            loss -= np.log(of_right.sum())
            # The features that the model expects, less those that it expects among right options.
            gradient += predicted @ options - of_right / of_right.sum() @ options.take(right, 0)
        return loss, gradient

    best = minimize(loss_and_gradient, np.array(defaults, dtype=float), jac=True, method="L-BFGS-B")
    return [round(float(weight), 5) for weight in best.x]
