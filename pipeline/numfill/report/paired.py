"""Whether two systems differ on the same rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist, fmean, pstdev

import numpy as np


@dataclass(frozen=True)
class Difference:
    """The second system's accuracy less the first's, its 95% interval, and a two-sided p."""

    gain: float
    interval: tuple[float, float]
    p: float


def paired_difference(first: Sequence[int], second: Sequence[int], runs: int = 1) -> Difference:
    """Each gives, for every row, how many of its `runs` were right.

    The interval is Bonett and Price's. It adds a row in favour of each side, without which it is
    too narrow when few rows differ.
    """
    gaps = [b - a for a, b in zip(first, second, strict=True)]
    adjusted = [*(gap / runs for gap in gaps), 1, -1]
    centre = fmean(adjusted)
    margin = NormalDist().inv_cdf(0.975) * pstdev(adjusted) / math.sqrt(len(adjusted))
    interval = max(-1, centre - margin), min(1, centre + margin)
    return Difference(fmean(gaps) / runs, interval, _sign_flip_p(gaps))


def _sign_flip_p(gaps: Sequence[int]) -> float:
    """Exact, were each row as likely to favour either side. For one run, it is McNemar's test."""
    chances = np.ones(1)
    for gap in filter(None, gaps):
        chances = np.convolve(chances, [0.5, *[0] * (abs(gap) - 1), 0.5])
    smaller_side = min(sum(g for g in gaps if g > 0), sum(-g for g in gaps if g < 0))
    return min(1.0, 2 * float(chances[: smaller_side + 1].sum()))
