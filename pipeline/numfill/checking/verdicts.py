"""The verdict on one claim: the reason for it, and the part of the article that it rests on.

An article that says 61 does not support `61 Hurt` if its 61 are cars. So a claim must agree with a
finding, and that finding must be the one that the headline speaks of. A logistic regression judges
that, from the comparison, the filler's view and the entailment model's.
"""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

from numfill.checking.evidence import Evidence, Finding
from numfill.checking.premises import hypothesis_for, premise_for
from numfill.documents import Document
from numfill.encoders.entailment import Scores
from numfill.quantities import Quantity
from numfill.quantities.comparison import MISMATCHES, SUPPORTED, Reason, compare

Weights = Mapping[str, float]
ScorePair = Callable[[str, str], Scores]

# Added to both sides of the odds, so that one extreme score cannot decide alone.
_ODDS_SMOOTHING = 3e-3
# People's own labels disagree more often than this, so no verdict is surer.
_SUREST = 0.99
# Once a finding is entailed with this probability, no other is put to the model.
_SETTLED = 0.9
# A number is replaced only if it is at most this likely to be right.
_PLAINLY_WRONG = 0.2
# The least chance of a fix being right. With the entailment model, it must be settled too.
_PLAINLY_RIGHT, _PLAINLY_RIGHT_BY_RANKER = 0.8, 0.97
# The least probability from the filler at which a second finding is worth a pass of the model.
_POSSIBLE = 0.03
# The weights have seen hardly any article with fewer.
_FEWEST_FINDINGS = 10
# A sentence with this many words, besides stop words, is longer than nearly any headline.
_LONG_SENTENCE_WORDS = 9


class Judgement(NamedTuple):
    reason: Reason
    # The probability that the claim is right.
    support: float
    # What supports the claim or, if it is flagged, what states its number but says something else.
    agreement: Finding | None = None
    # For a flagged claim, what the article seems to say in its place.
    rival: Finding | None = None

    @property
    def is_supported(self) -> bool:
        return self.reason in SUPPORTED


class Judge:
    """Weighs one claim. The model is asked only what the verdict needs.

    `score_pair` is None with `--ranker-only`, which has weights of its own.
    """

    def __init__(
        self, evidence: Evidence, headline: Document, score_pair: ScorePair | None, weights: Weights
    ) -> None:
        self.evidence, self.headline = evidence, headline
        self._score_pair, self._weights = score_pair, weights

    def judgement(self, threshold: float) -> Judgement | None:
        """None if the claim is loose talk, for which the article has no number."""
        if self.evidence.claim.is_name:
            return self._of_a_name()
        claim, best = self.evidence.claim, self.agreement()
        support = self.support_of(best)
        if best and support >= threshold:
            return Judgement("derived" if best.derived_by else best.reason, support, best)
        rival = self.rival()
        rival = rival if rival and self._is_meant(rival) else None
        if claim.is_loose and not rival:
            return None
        if rival and rival.reason in MISMATCHES:
            return Judgement(rival.reason, support, None, rival)
        if not best or not _states_the_number(best):
            return Judgement("absent", support, None, rival)
        scores = self.scores_of(best)
        is_opposed = scores and scores.contradiction > 0.5 and not rival
        is_the_same_thing = best.given.has_unit or best.given.noun == best.claimed.noun != "people"
        reason: Reason = "contradicted" if is_opposed and is_the_same_thing else "misplaced"
        return Judgement(reason, support, best, rival)

    def is_plainly_wrong(self, judgement: Judgement) -> bool:
        """A number that the article merely lacks may be true, so its rival must contradict it."""
        rival = judgement.rival
        if rival is None or judgement.support > _PLAINLY_WRONG:
            return False
        # The model cannot tell one unit, scale or ratio from another, and code already has.
        is_arithmetic = rival.reason in MISMATCHES or self.evidence.claim.is_in_a_ratio
        if self._score_pair is None or is_arithmetic:
            return True
        as_written = hypothesis_for(self.evidence, None, self.headline)
        scores = self._score_pair(premise_for(self.evidence, rival), as_written)
        return scores.contradiction >= _SETTLED

    def is_plainly_right(self) -> bool:
        """Whether it passes so well that it may be put into a headline with no one reading it."""
        judgement = self.judgement(_PLAINLY_RIGHT if self._score_pair else _PLAINLY_RIGHT_BY_RANKER)
        if not judgement or not judgement.is_supported or not judgement.agreement:
            return False
        scores = self.scores_of(judgement.agreement)
        return scores is None or scores.entailment >= _SETTLED

    def agreement(self) -> Finding | None:
        """Of the findings of which the claim is true, the one that it likeliest speaks of."""
        agreeing = sorted(
            (each for each in self.evidence.findings if each.agrees),
            key=lambda each: (
                -round(each.probability, 1),
                each.derived_by is not None,
                each.reason != "stated",
                -each.probability - self._likeness(each) / 10,
            ),
        )
        if not agreeing or not self._score_pair:
            return next(iter(agreeing), None)
        is_derived = agreeing[0].derived_by is not None
        of_other_sort = [each for each in agreeing if (each.derived_by is not None) != is_derived]
        by_words = max(agreeing, key=self._likeness)
        return self._best_entailed([agreeing[0], by_words, *of_other_sort[:1]])

    def rival(self) -> Finding | None:
        """Of the findings of which the claim is false, the one that it likeliest speaks of."""
        differing = list(filter(_may_stand_in, self.evidence.findings))
        stated = sorted(
            (each for each in differing if not each.derived_by), key=self._likeness, reverse=True
        )
        # The right digits at a wrong scale or unit mislead the filler, but are a common slip.
        slips = [
            each
            for each in stated
            if each.reason in ("unit", "scale") or _has_only_its_bound_wrong(each)
        ]
        likeliest = [each for each in differing[:1] if each.probability >= _POSSIBLE]
        return self._best_entailed([*slips[:1], *likeliest, *stated[:1]])

    def support_of(self, finding: Finding | None) -> float:
        """The chance that the claim speaks of this finding. With none, that it is right anyway."""
        features = self.features_of(finding)
        log_odds = sum(self._weights[name] * value for name, value in features.items())
        return min(max(1 / (1 + math.exp(-log_odds)), 1 - _SUREST), _SUREST)

    def features_of(self, finding: Finding | None) -> dict[str, float]:
        if finding is None:
            return {"nothing_agrees": 1}
        evidence, claimed, given = self.evidence, finding.claimed, finding.given
        alike = (
            each
            for each in evidence.findings
            if (each.agrees and finding.agrees) or _tells_of(each.given, given)
        )
        is_long = len(evidence.rarity) >= _LONG_SENTENCE_WORDS
        is_rounded = finding.reason == "rounded" and claimed.form not in ("vague", "implied")
        ends = {
            claimed.end_of_range,
            given.end_of_range,
            claimed.end_of_change,
            given.end_of_change,
        }
        features = {
            "agrees": 1,
            "filler": _log_odds(min(1, sum(each.probability for each in alike))),
            # Among many numbers, a small probability says more.
            "numbers": math.log(max(len(evidence.findings), _FEWEST_FINDINGS)),
            "long": is_long,
            # A wrong number is likelier to be near one of the article's than to equal it.
            "rounded": is_rounded,
            # A headline must save room, but a sentence that rounds will mostly say so.
            "rounded_if_long": is_rounded and is_long and not claimed.bound,
            "loose_bound": finding.agrees and finding.comparison.is_loose_bound,
            "derived": finding.derived_by is not None,
            "other_end": ends >= {"low", "high"} or ends >= {"from", "to"},
            "new_word_beside": evidence.has_a_new_word_beside,
            "words_shared": self._share_of_words(finding),
            # The filler is asked about one number, so it says little of a whole score.
            "whole": claimed.form in ("score", "vague") or given.form in ("score", "vague"),
        }
        if scores := self.scores_of(finding):
            features["entailed"] = _log_odds(scores.entailment)
            features["contradicted"] = _log_odds(scores.contradiction)
            # A word that the article lacks is a paraphrase if the clause is entailed all the same.
            features["new_word_beside"] *= 1 - scores.entailment
        return features

    def scores_of(self, finding: Finding) -> Scores | None:
        if self._score_pair is None:
            return None
        hypothesis = hypothesis_for(self.evidence, finding, self.headline)
        return self._score_pair(premise_for(self.evidence, finding), hypothesis)

    def _is_meant(self, rival: Finding) -> bool:
        if rival.derived_by and self._score_pair and self._entailed(rival) < 0.5:
            return False  # Any two numbers have a sum, and the filler must choose something.
        is_a_slip = rival.reason in MISMATCHES and self._entailed(rival) + rival.probability >= 0.5
        return is_a_slip or _has_only_its_bound_wrong(rival) or self.support_of(rival) >= 0.5

    def _best_entailed(self, findings: list[Finding]) -> Finding | None:
        """They are put to the model in turn, until one settles it."""
        settling = (each for each in findings if self._entailed(each) >= _SETTLED)
        return next(settling, None) or max(findings, key=self._entailed, default=None)

    def _entailed(self, finding: Finding) -> float:
        """Without the model, the filler and the words stand in."""
        scores = self.scores_of(finding)
        return (
            scores.entailment
            if scores
            else (finding.probability + self._share_of_words(finding)) / 2
        )

    def _likeness(self, finding: Finding) -> float:
        return self._share_of_words(finding) + finding.words_near / 3

    def _share_of_words(self, finding: Finding) -> float:
        return self.evidence.share_of_words(self.evidence.sentences_of(finding))

    def _of_a_name(self) -> Judgement:
        """A name is no claim, unless the article has it with another number: `Flight 371`."""
        label = self.evidence.claim.quantity.label
        stated = [each for each in self.evidence.findings if not each.derived_by]
        alike = [each for each in stated if each.given.label == label != ""]
        same = next((each for each in alike or stated if each.reason == "stated"), None)
        if alike and not same:
            return Judgement("absent", self.support_of(None), None, alike[0])
        return Judgement("name", _SUREST, same)


def _may_stand_in(finding: Finding) -> bool:
    """A year does not stand in for a count, nor a name for a rank."""
    claimed, given = finding.claimed, finding.given
    if finding.comparison.is_supported:
        return False
    if claimed.times_of_day or given.times_of_day:
        return bool(claimed.times_of_day and given.times_of_day)
    if claimed.amount is None or given.amount is None:
        return claimed.amount == given.amount and claimed.form == given.form
    # An article gives an age with no unit: `Smith, 45`.
    is_an_age = claimed.unit == "year" and not given.measure
    is_measured_alike = (
        finding.comparison.amount is not None
        and (claimed.has_unit == given.has_unit or is_an_age)
        and (not given.is_proportion or claimed.is_proportion or claimed.unit == "percent")
    )
    if claimed.form == "implied":
        return finding.is_a_ratio
    return (
        claimed.is_year == given.is_year
        and claimed.is_name == given.is_name
        and (claimed.form == "ordinal") >= (given.form == "ordinal")
        and (given.form != "implied" or given.unit == claimed.unit == "times")
        and (finding.reason in ("unit", "scale") or is_measured_alike)
    )


def _has_only_its_bound_wrong(finding: Finding) -> bool:
    return finding.reason == "bound" and finding.claimed.amount == finding.given.amount


def _tells_of(other: Quantity, given: Quantity) -> bool:
    """An article may give one figure twice: `nearly $7 billion`, and later `$6.8 billion`."""
    if other.amount == given.amount and other.unit == given.unit:
        return True
    return other.bound in ("about", "nearly") and compare(other, given).is_supported


def _states_the_number(finding: Finding) -> bool:
    """`couple` and `second` agree with 2, but a reader would not say that they give it."""
    is_plain = finding.given.form not in ("implied", "ordinal")
    return not finding.derived_by and (is_plain or finding.claimed.form == finding.given.form)


def _log_odds(probability: float) -> float:
    return math.log((probability + _ODDS_SMOOTHING) / (1 - probability + _ODDS_SMOOTHING))
