"""Whether the article gives the answer at all. A head only chooses among what it does give.

This is a logistic regression on what the head read of the derivations that it likes best.
"""

from collections.abc import Sequence

import numpy as np

from numfill.grounding.softmax import Table, fit_weights
from numfill.reranking.features import Features

# A group of columns is scaled by this over the root of its width, which sets its share of the L2
# penalty. So the thousands of columns from the model cannot drown the head's own score.
_GROUP_SCALES = (1.7, 3.0, 1.7, 1.0)
_SMALLEST_SPREAD = 0.1
# The constant column is large, so that the penalty hardly holds its weight back.
_CONSTANT = 5.0
# A user's article lacks its answer less often than these rows do. With this added to the log odds,
# under 4% of NumHG's training rows get a confidence below a half, in cross-validation.
_PRIOR_LOG_ODDS = 0.3


def summary_of(features: Features, scores: Table) -> list[Table]:
    """Groups of columns. `scores` are the head's, before they are normalized over the row."""
    total = np.logaddexp.reduce(scores)
    shares = np.exp(scores - total)
    return [
        np.array([total, scores.max(), shares @ (total - scores)]),
        shares @ features.derivations,
        shares @ features.pooling @ features.mentions,
        features.mask[0],
    ]


def chance_of_an_answer(summary: list[Table], weights: Sequence[float]) -> float:
    log_odds = np.hstack([*summary, 1]) @ np.asarray(weights)
    return round(float(np.exp(-np.logaddexp(0, -log_odds))), 4)


def fit_answerability(
    whole: Sequence[list[Table]], unanswerable: Sequence[list[Table]]
) -> list[float]:
    """A weight for each column of a summary, and then the constant."""
    table = np.array([np.hstack(summary) for summary in [*whole, *unanswerable]])
    by_group = zip(whole[0], _GROUP_SCALES, strict=True)
    scales = np.hstack(
        [np.full(len(group), scale / len(group) ** 0.5) for group, scale in by_group]
    )
    scales /= table.std(axis=0).clip(min=_SMALLEST_SPREAD)
    means = table.mean(axis=0)
    # The two options are "no", whose columns are all 0, and "yes".
    options = np.zeros((len(table), 2, len(means) + 1))
    options[:, 1, :-1], options[:, 1, -1] = (table - means) * scales, _CONSTANT
    cases = [(each, [int(index < len(whole))]) for index, each in enumerate(options)]
    *weights, constant = fit_weights(cases, [0.0] * (len(means) + 1))
    plain = np.round(np.array(weights) * scales, 6)
    return [*plain.tolist(), constant * _CONSTANT + _PRIOR_LOG_ODDS - float(plain @ means)]
