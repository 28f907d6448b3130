"""Test whether two systems differ in accuracy on the same rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from scipy import stats


@dataclass(frozen=True)
class Difference:
    """The second system's accuracy minus the first's, its 95% interval, and a two-sided p-value."""

    gain: float
    interval: tuple[float, float]
    p: float


def paired_difference(first: Sequence[int], second: Sequence[int], runs: int = 1) -> Difference:
    """For each row, `first` and `second` say in how many of its `runs` that system was right."""
    gaps = [b - a for a, b in zip(first, second, strict=True)]
    p = mcnemar_p(gaps.count(1), gaps.count(-1)) if runs == 1 else _sign_flip_p(gaps)
    return Difference(fmean(gaps) / runs, _bonett_price_interval([gap / runs for gap in gaps]), p)


def _bonett_price_interval(gaps: Sequence[float]) -> tuple[float, float]:
    """A normal interval, with one made-up row in favour of each system.

    Without those two rows, the interval is too narrow when few rows differ.
    """
    adjusted = [*gaps, 1, -1]
    low, high = stats.norm.interval(0.95, fmean(adjusted), stats.sem(adjusted, ddof=0))
    return max(-1, float(low)), min(1, float(high))


def mcnemar_p(fixed: int, broken: int) -> float:
    """McNemar's exact test asks whether the rows that differ split like tosses of a fair coin."""
    if fixed + broken == 0:
        return 1.0
    return float(stats.binomtest(fixed, fixed + broken).pvalue)


def _sign_flip_p(gaps: Sequence[int]) -> float:
    """The exact chance of so uneven a total, if each row were as likely to favour either system.

    scipy's `permutation_test` is exact only by listing all 2**n flips. The gaps are small whole
    numbers, so their sum's distribution can be built up one row at a time instead.
    """
    # `chances[k]` is the probability that the gaps in favour of one system add up to k.
    chances = np.ones(1)
    for gap in filter(None, gaps):
        adds_nothing_or_gap = np.zeros(abs(gap) + 1)
        adds_nothing_or_gap[[0, -1]] = 0.5
        chances = np.convolve(chances, adds_nothing_or_gap)
    gained = sum(gap for gap in gaps if gap > 0)
    lost = sum(-gap for gap in gaps if gap < 0)
    return min(1.0, 2 * float(chances[: min(gained, lost) + 1].sum()))
