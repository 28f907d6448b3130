"""How far a run's confidence can be trusted."""

import math
from collections import defaultdict
from collections.abc import Sequence

_BINS = 10
_CONFIDENT_SHARE = 0.7


def score_confidence(confidences: Sequence[float], right: Sequence[bool]) -> dict[str, float]:
    """The calibration error over ten equal bins, and the accuracy of the most confident 70%."""
    gaps: dict[int, float] = defaultdict(float)
    pairs = sorted(zip(confidences, right, strict=True), key=lambda pair: -pair[0])
    for confidence, is_right in pairs:
        gaps[min(int(confidence * _BINS), _BINS - 1)] += confidence - is_right
    surest = pairs[: math.ceil(len(pairs) * _CONFIDENT_SHARE)]
    return {
        "calibration_error": sum(map(abs, gaps.values())) / len(pairs),
        "accuracy_of_surest_70_percent": sum(is_right for _, is_right in surest) / len(surest),
    }
