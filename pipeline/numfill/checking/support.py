"""How likely a claim is to be right, given that something in the article agrees with it.

An article that says 61 does not support `61 Hurt` if its 61 are cars. So this weighs whether the
agreeing numbers are the ones that the headline speaks of.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from numfill.checking.comparing import SUPPORTED, Reason, is_loose_bound
from numfill.checking.figures import Figure
from numfill.checking.sources import Source
from numfill.grounding.relevance import Relevance

# A logistic regression on `support_features`. benchmarks/check_weights.py fits it.
WEIGHTS = {"constant": 1.18, "model": 0.82, "rounded": -0.52, "sources": 0.88}
# Added to both sides of the odds. The model scores only its likeliest few answers, so this also
# stands for the probability of any other.
_ODDS_SMOOTHING = 1e-3
# A word that the article lacks may be a paraphrase, so it counts as a fairly common one.
_RARITY_IF_MISSING = 0.5
# Sentences that share this much of the claim's words are taken to tell of the same thing.
_ALIKE = 0.5


class Comparison(NamedTuple):
    """How one reading of a claim compares with one reading of a source."""

    reason: Reason
    source: Source
    claimed: Figure
    given: Figure


def agreements(compared: Sequence[Comparison], relevance: Relevance) -> list[Comparison]:
    """Those in which the claim is true of the source, the best evidence first."""
    true_of = (each for each in compared if each.reason in SUPPORTED)
    return sorted((each for each in true_of if _is_telling(each, relevance)), key=_rank)


def _is_telling(comparison: Comparison, relevance: Relevance) -> bool:
    """A loose bound is true of most numbers, so it counts only in a sentence like the claim's.

    It must be round too, and no `up to`. A reader takes `At Least 58` and `Up to 50` for the count.
    """
    if not is_loose_bound(comparison.claimed, comparison.given):
        return True
    value = comparison.claimed.quantity.value or 0
    is_round = (value % 5 == 0 or value in range(10)) and comparison.claimed.bound != "at most"
    return is_round and share_of_words(comparison.source, relevance) >= _ALIKE


def _rank(comparison: Comparison) -> tuple[float, bool, float]:
    source = comparison.source
    return -round(source.probability, 2), comparison.reason != "stated", -source.words_near


def share_of_words(source: Source, relevance: Relevance) -> float:
    """How much of the claim's sentence is in the source's. Rare words count for more."""
    total = sum(relevance.rarity.get(word, _RARITY_IF_MISSING) for word in relevance.near_blank)
    return source.match.rare_words_in_sentence / total if source.match and total else 0


def support_probability(features: dict[str, float]) -> float:
    return 1 / (1 + math.exp(-sum(weight * features[name] for name, weight in WEIGHTS.items())))


def support_features(agreeing: Sequence[Comparison], sources: Sequence[Source]) -> dict[str, float]:
    probability = min(1, sum(each.source.probability for each in agreeing))
    return {
        "constant": 1,
        "model": math.log((probability + _ODDS_SMOOTHING) / (1 - probability + _ODDS_SMOOTHING)),
        # A wrong number is likelier to be near one of the article's than to equal it.
        "rounded": agreeing[0].reason == "rounded",
        # Among many numbers, a small probability says more.
        "sources": math.log(len(sources)),
    }
