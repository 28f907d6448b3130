"""The verdict on one claim: the reason for it, and the part of the article that it rests on."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from numfill.checking.claims import Claim
from numfill.checking.comparing import MISMATCHES, SUPPORTED, Reason, compare
from numfill.checking.misplacing import has_changed_places, is_about_something_else, is_unrelated
from numfill.checking.rivals import has_a_word_near, is_sure, rival_of
from numfill.checking.sources import Source
from numfill.checking.support import (
    Comparison,
    agreements,
    support_features,
    support_probability,
)
from numfill.grounding.relevance import Relevance

# Of a source's readings, the one that comes first here is taken.
_PREFERENCE: tuple[Reason, ...] = (*SUPPORTED, *MISMATCHES, "absent")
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
    agreement: Comparison | None = None
    # For a flagged claim, what the article seems to say in its place.
    rival: Comparison | None = None
    is_sure_of_rival: bool = False

    @property
    def is_supported(self) -> bool:
        return self.reason in SUPPORTED


def comparisons(claim: Claim, sources: Sequence[Source]) -> list[Comparison]:
    """One for each source, in their order."""

    def best(source: Source) -> Comparison:
        pairs = product(claim.readings, source.readings)
        found = (Comparison(compare(*pair), source, *pair) for pair in pairs)
        return min(found, key=_unlikeness)

    return list(map(best, sources))


def _unlikeness(comparison: Comparison) -> tuple[int, bool, bool]:
    """Where readings tie, a share is set against a share, and a loss against a loss."""
    claimed, given = comparison.claimed, comparison.given
    is_share = given.is_proportion or given.measure == "percent"
    return (
        _PREFERENCE.index(comparison.reason),
        is_share != (claimed.is_proportion or claimed.measure == "percent"),
        (claimed.amount or 0) * (given.amount or 0) < 0,
    )


def judge(
    claim: Claim, sources: Sequence[Source], relevance: Relevance, threshold: float
) -> Judgement | None:
    """None if the claim is loose talk, for which the article has no number."""
    compared = comparisons(claim, sources)
    if claim.is_name:
        return _judge_name(claim, compared)
    agreeing = agreements(compared, relevance)
    best, support = (agreeing[0] if agreeing else None), _NO_SUPPORT
    if best:
        support = _support(claim, agreeing, sources, relevance)
        if support >= threshold:
            return Judgement("derived" if best.source.derived_by else best.reason, support, best)
    rival = rival_of(compared, relevance)
    if claim.is_loose and not (rival and _contradicts_loose_talk(rival)):
        return None
    is_misplaced = best is not None and _states_the_number(best)
    reason: Reason = "misplaced" if is_misplaced else "absent"
    if rival and rival.reason in MISMATCHES:
        reason = rival.reason
    may_fix = (
        rival is not None
        and support <= _MOST_SUPPORT_TO_FIX
        and is_sure(rival, compared, relevance)
    )
    return Judgement(reason, support, best if is_misplaced else None, rival, may_fix)


def _support(
    claim: Claim, agreeing: Sequence[Comparison], sources: Sequence[Source], relevance: Relevance
) -> float:
    agreeing = [each for each in agreeing if not is_about_something_else(each, relevance)]
    if not agreeing:
        return _NO_SUPPORT
    support = support_probability(support_features(agreeing, sources))
    # The model is asked about one number, so it says little of a whole score, or of `thousands`.
    is_whole = any(
        each.claimed.quantity.form == "score" or each.given.is_vague for each in agreeing
    )
    if is_whole:
        return max(support, _WHOLE_SUPPORT)
    all_are_unrelated = all(is_unrelated(each.source, relevance) for each in agreeing)
    if all_are_unrelated or all(has_changed_places(claim, each.given) for each in agreeing):
        return min(support, _DOUBTED_SUPPORT)
    return support


def _states_the_number(comparison: Comparison) -> bool:
    """`couple` and `second` agree with 2, but a reader would not say that they give it."""
    claimed, given = comparison.claimed.quantity, comparison.given.quantity
    is_plain = given.form not in ("implied", "ordinal") or claimed.form == "ordinal"
    return comparison.reason == "stated" and not comparison.source.derived_by and is_plain


def _contradicts_loose_talk(rival: Comparison) -> bool:
    """`One Dead` is contradicted by `three died`, but `Third Time Lucky` by no count."""
    forms = rival.claimed.quantity.form, rival.given.quantity.form
    return forms.count("ordinal") != 1 and has_a_word_near(rival)


def _judge_name(claim: Claim, compared: Sequence[Comparison]) -> Judgement:
    """A name is no claim, unless the article has it with another number: `Flight 371` for 370."""
    stated = [each for each in compared if not each.source.derived_by]
    alike = [each for each in stated if each.given.label == claim.figure.label != ""]
    same = next((each for each in alike or stated if each.reason == "stated"), None)
    if alike and not same:
        rival = alike[0]._replace(reason="absent")
        is_the_only_one = len({each.given.amount for each in alike}) == 1
        return Judgement("absent", _NO_SUPPORT, None, rival, is_the_only_one)
    return Judgement("name", 1.0, same)
