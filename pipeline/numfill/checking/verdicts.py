"""The verdict on one claim: the reason for it, and the part of the article that it rests on.

An article that says 61 does not support `61 Hurt` if its 61 are cars. So a claim must agree with a
finding, and that finding must be the one that the headline speaks of.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from numfill.checking.claims import Claim
from numfill.checking.evidence import Finding
from numfill.checking.misplacing import has_changed_places, is_about_something_else, is_unrelated
from numfill.checking.rivals import has_a_word_near, is_sure, rival_of
from numfill.grounding.relevance import Relevance
from numfill.quantities.comparison import MISMATCHES, SUPPORTED, Reason

# A logistic regression on `support_features`. benchmarks/check_weights.py fits it.
WEIGHTS = {"constant": 1.18, "model": 0.82, "rounded": -0.52, "sources": 0.88}
# Added to both sides of the odds. The model scores only its likeliest few answers, so this also
# stands for the probability of any other.
_ODDS_SMOOTHING = 1e-3
# Sentences that share this much of the claim's words are taken to tell of the same thing.
_ALIKE = 0.5
# The chance that a number is right when nothing agrees with it, when the words say that it is
# misplaced, and when a whole score agrees. These are set, and not fitted.
_NO_SUPPORT, _DOUBTED_SUPPORT, _WHOLE_SUPPORT = 0.08, 0.4, 0.9
# A number that may well be right is flagged, but not replaced.
_MOST_SUPPORT_TO_FIX = 0.2


class Judgement(NamedTuple):
    reason: Reason
    # The probability that the claim is right.
    support: float
    # What supports the claim or, if it is misplaced, what states its number for something else.
    agreement: Finding | None = None
    # For a flagged claim, what the article seems to say in its place.
    rival: Finding | None = None
    is_sure_of_rival: bool = False

    @property
    def is_supported(self) -> bool:
        return self.reason in SUPPORTED


def judge(
    claim: Claim, findings: Sequence[Finding], relevance: Relevance, threshold: float
) -> Judgement | None:
    """None if the claim is loose talk, for which the article has no number."""
    if claim.is_name:
        return _judge_name(claim, findings)
    agreeing = agreements(findings)
    best, support = (agreeing[0] if agreeing else None), _NO_SUPPORT
    if best:
        support = _support(claim, agreeing, findings, relevance)
        if support >= threshold:
            return Judgement("derived" if best.derived_by else best.reason, support, best)
    rival = rival_of(findings, relevance)
    if claim.is_loose and not (rival and _contradicts_loose_talk(rival)):
        return None
    is_misplaced = best is not None and _states_the_number(best)
    reason: Reason = "misplaced" if is_misplaced else "absent"
    if rival and rival.reason in MISMATCHES:
        reason = rival.reason
    may_fix = rival is not None and support <= _MOST_SUPPORT_TO_FIX and is_sure(rival, findings)
    return Judgement(reason, support, best if is_misplaced else None, rival, may_fix)


def agreements(findings: Sequence[Finding]) -> list[Finding]:
    """Those of which the claim is true, the best evidence first."""
    return sorted(
        (each for each in findings if each.comparison.is_supported and _is_telling(each)),
        key=lambda each: (-round(each.probability, 2), each.reason != "stated", -each.words_near),
    )


def support_features(agreeing: Sequence[Finding], findings: Sequence[Finding]) -> dict[str, float]:
    probability = min(1, sum(each.probability for each in agreeing))
    return {
        "constant": 1,
        "model": math.log((probability + _ODDS_SMOOTHING) / (1 - probability + _ODDS_SMOOTHING)),
        # A wrong number is likelier to be near one of the article's than to equal it.
        "rounded": agreeing[0].reason == "rounded",
        # Among many numbers, a small probability says more.
        "sources": math.log(len(findings)),
    }


def _is_telling(finding: Finding) -> bool:
    """A loose bound is true of most numbers, so it counts only in a sentence like the claim's.

    It must be round too, and no `up to`. A reader takes `At Least 58` and `Up to 50` for the count.
    """
    if not finding.comparison.is_loose_bound:
        return True
    value = finding.claimed.value or 0
    is_round = (value % 5 == 0 or value in range(10)) and finding.claimed.bound != "at most"
    return is_round and finding.share_of_words >= _ALIKE


def _support(
    claim: Claim, agreeing: Sequence[Finding], findings: Sequence[Finding], relevance: Relevance
) -> float:
    agreeing = [each for each in agreeing if not is_about_something_else(each, relevance)]
    if not agreeing:
        return _NO_SUPPORT
    features = support_features(agreeing, findings)
    support = 1 / (1 + math.exp(-sum(weight * features[name] for name, weight in WEIGHTS.items())))
    # The model is asked about one number, so it says little of a whole score, or of `thousands`.
    if any(each.claimed.form == "score" or each.given.form == "vague" for each in agreeing):
        return max(support, _WHOLE_SUPPORT)
    all_are_unrelated = all(is_unrelated(each, relevance) for each in agreeing)
    if all_are_unrelated or all(has_changed_places(claim, each.given) for each in agreeing):
        return min(support, _DOUBTED_SUPPORT)
    return support


def _states_the_number(finding: Finding) -> bool:
    """`couple` and `second` agree with 2, but a reader would not say that they give it."""
    is_plain = finding.given.form not in ("implied", "ordinal") or finding.claimed.form == "ordinal"
    return finding.reason == "stated" and not finding.derived_by and is_plain


def _contradicts_loose_talk(rival: Finding) -> bool:
    """`One Dead` is contradicted by `three died`, but `Third Time Lucky` by no count."""
    return (rival.claimed.form, rival.given.form).count("ordinal") != 1 and has_a_word_near(rival)


def _judge_name(claim: Claim, findings: Sequence[Finding]) -> Judgement:
    """A name is no claim, unless the article has it with another number: `Flight 371` for 370."""
    stated = [each for each in findings if not each.derived_by]
    alike = [each for each in stated if each.given.label == claim.quantity.label != ""]
    same = next((each for each in alike or stated if each.reason == "stated"), None)
    if alike and not same:
        is_the_only_one = len({each.given.amount for each in alike}) == 1
        return Judgement("absent", _NO_SUPPORT, None, alike[0], is_the_only_one)
    return Judgement("name", 1.0, same)
