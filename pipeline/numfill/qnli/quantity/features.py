"""The features of the model's three yes-or-no classifiers.

The names are the keys of a stored model's weights. The caps and divisors keep each feature near
the range -1 to 1, so that one strength of regularisation suits them all.
"""

import math

import regex

from numfill.qnli.quantity.analysis import AnalysedPair
from numfill.qnli.quantity.linear import Features
from numfill.qnli.quantity.pretrained_nli import LogProbs
from numfill.qnli.quantity.solver import Solution

_REPORTED_SPEECH = regex.compile(r"(?i)\b(?:sa(?:id|ys?)|report\w*|according|told)\b")
# This keeps the logarithm of a zero probability finite.
_EPSILON = 1e-3


def routing_features(pair: AnalysedPair, solution: Solution) -> Features:
    """For telling a word problem from news, whose numbers add up only by chance."""
    derived_probability = solution.hit_probability if solution.is_derived else 0
    return pair.word_features | {
        "bias": 1,
        "computed": solution.arithmetic_probability,
        "derived": solution.is_derived,
        "near": math.sqrt(solution.near_miss_probability + derived_probability),
        "implied": pair.alignment.support in ("implied", "close"),
        "commas": min(pair.premise.text.count(", "), 3),
        "reported": bool(_REPORTED_SPEECH.search(f"{pair.premise.text} {pair.hypothesis.text}")),
        "claims": min(len(pair.hypothesis.quantities), 3) - 1,
    }


def arithmetic_features(solution: Solution) -> Features:
    """For telling whether a word problem's answer is the claimed number."""
    hit, near_miss = solution.hit_probability, solution.near_miss_probability
    return {
        "bias": 1,
        "hit": hit > 0,
        "claimed": math.log(hit + _EPSILON) / 3,
        "missed": math.log(near_miss + _EPSILON) / 3,
        "claimed share": hit / (hit + near_miss + _EPSILON),
    }


def wording_features(pair: AnalysedPair, log_probs: LogProbs) -> Features:
    """For telling whether the hypothesis follows, once it has the premise's numbers."""
    not_entailed = math.exp(log_probs["neutral"]) + math.exp(log_probs["contradiction"])
    log_odds = log_probs["entailment"] - math.log(not_entailed + 1e-9)
    support = pair.alignment.support
    return pair.word_features | {
        "bias": 1,
        "entails": log_odds / 3,
        "surely entails": max(0, log_odds - 2) / 2,
        "contradicts": (log_probs["contradiction"] - log_probs["neutral"]) / 3,
        # Only these two kinds of support are evidence here. Any other kind gets the value 0.
        support: support in ("unsupported", "summed"),
    }
