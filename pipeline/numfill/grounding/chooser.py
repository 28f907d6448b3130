"""From a model's reply and a shortlist to one answer, with its derivation and confidence."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Literal, NamedTuple, Self

import numpy as np

from numfill.corpora.records import Candidate, Prediction
from numfill.grounding.case import Case
from numfill.grounding.proposals import MISMATCHED_KINDS
from numfill.grounding.softmax import Table, fit_weights, probabilities
from numfill.storage import formats

# `none` keeps the model's reply, `nearest` moves it to a close number in the article, and
# `grounded` takes the answer that the ranker and the model together find likeliest.
Mode = Literal["none", "nearest", "grounded"]
MODES: tuple[Mode, ...] = ("none", "nearest", "grounded")

_FOLDS = 5
# Added to both sides of the odds, so that a probability of 0 or 1 has finite log odds.
_ODDS_SMOOTHING = 1e-3
# A few samples that all agree do not make an answer certain.
_TRUST_IN_A_UNANIMOUS_VOTE = 0.9
# The most that digits in the wrong unit or scale are trusted. Too few rows have such an answer for
# the calibration to learn this.
_MISMATCHED_CONFIDENCE = 0.25
# Confidence is a softmax over these two options, which makes it a logistic regression.
_WRONG, _RIGHT = 0, 1


@dataclass(frozen=True)
class Chooser:
    """The default weights serve when there are no validation rows to fit them on."""

    mode: Mode
    # One weight for each column of `Case.blend_features`.
    blend: Sequence[float] = (1.0, 0.5, 0.5, 0.0)
    # One weight for each column of `confidence_features`.
    calibration: Sequence[float] = (1.0, -1.0, 0.0)

    @classmethod
    def unfitted(cls, *, model: bool, reranker: bool) -> Self:
        """The default weights for a run, by which of these it has besides its ranker."""
        if not reranker:
            blend = cls.blend if model else (1.0, 0.0, 0.0, 0.0)
            return cls("grounded", blend)
        blend = (0.35, 0.2, 0.0, 0.0, 0.55) if model else (0.0, 0.0, 0.0, 0.0, 1.0)
        return cls("grounded", blend, (0.75, -0.5, 0.0, 0.15))

    def answer_probabilities(self, case: Case) -> dict[str, float]:
        """The blended probability of each answer."""
        return dict(zip(case.answers, probabilities(case.blend_features, self.blend), strict=True))

    def likeliest_answers(self, case: Case) -> list[str]:
        blended = self.answer_probabilities(case)
        return sorted(blended, key=lambda answer: -blended[answer])

    def rescored(self, case: Case, ranking: Sequence[Candidate]) -> list[Candidate]:
        """The ranker's derivations. The listed ones share their answer's blended probability."""
        blended, totals = self.answer_probabilities(case), defaultdict[str, float](float)
        for each in case.listed_derivations:
            totals[each.answer] += math.exp(each.log_prob)
        listed = [
            each.with_log_prob(each.log_prob + math.log(blended[each.answer] / totals[each.answer]))
            for each in case.listed_derivations
            if blended[each.answer] and totals[each.answer]
        ]
        unscored = [each.with_log_prob(0) for each in case.listed_derivations]
        return listed + [each for each in ranking if each.with_log_prob(0) not in unscored]

    def answer(self, case: Case) -> str:
        if self.mode == "grounded" and case.answers:
            return self.likeliest_answers(case)[0]
        return case.nearest_in_article if self.mode == "nearest" else case.reply.answer

    def predict(self, case: Case) -> Prediction:
        answer = self.answer(case)
        derivation, confidence = None, 0.0
        if answer:
            derivation = case.derivation_of(answer)
            confidence = probabilities(self.confidence_features(case), self.calibration)[_RIGHT]
        # The calibration knows only articles that give their answer.
        confidence = min(confidence, case.answerable)
        if any(each.answer == answer and each.kind in MISMATCHED_KINDS for each in case.candidates):
            confidence = min(confidence, _MISMATCHED_CONFIDENCE)
        return Prediction(
            case.row.id,
            answer,
            before=case.reply.answer,
            calculation=derivation.calculation if derivation else None,
            evidence=derivation.evidence if derivation else [],
            confidence=round(float(confidence), 4),
        )

    def confidence_features(self, case: Case) -> Table:
        """The chosen answer's log odds, whether it lacks a derivation, and a constant.

        With a reranker, the ranker's own log odds follow: an answer is surer if the two agree.
        """
        answer, reply = self.answer(case), case.reply
        if case.shortlist:
            probability = self.answer_probabilities(case).get(answer, 0.0)
        elif answer == reply.answer and reply.vote_share is not None:
            probability = reply.vote_share * _TRUST_IN_A_UNANIMOUS_VOTE
        elif answer == reply.answer and reply.log_prob is not None:
            probability = math.exp(reply.log_prob)
        else:
            probability = 0.5  # Nothing has scored this answer.
        values = [_log_odds(probability), case.derivation_of(answer) is None, 1]
        if case.reranked:
            by_ranker = sum(math.exp(c.log_prob) for c in case.shortlist if c.answer == answer)
            values.append(_log_odds(by_ranker))
        features = np.zeros((2, len(values)))
        features[_RIGHT] = values
        return features

    def save(self, path: Path) -> None:
        formats.CHOOSER.write(path, asdict(self))

    @classmethod
    def load(cls, path: Traversable) -> Self:
        return cls(**formats.CHOOSER.read(path))


class _HeldOut(NamedTuple):
    """A validation case, with a chooser whose blend was fitted without that case's article."""

    case: Case
    chooser: Chooser

    @property
    def is_right(self) -> bool:
        return self.chooser.answer(self.case) == self.case.row.answer


def fit_chooser(
    cases: Sequence[Case], modes: Sequence[Mode], start: Chooser
) -> tuple[Chooser, dict[Mode, int]]:
    """Return a chooser in the best of `modes`, and how many cases each mode got right.

    The counts are cross-validated, so that the fitted blend has no advantage over the other modes.
    A tie goes to the earlier mode. With few cases, the weights stay near those of `start`.
    """
    held_out: dict[Mode, list[_HeldOut]] = {mode: [] for mode in modes}
    with_folds = [(case, case.row.fold(_FOLDS)) for case in cases]
    for fold in range(_FOLDS):
        blend = _fit_blend([case for case, its_fold in with_folds if its_fold != fold], start)
        in_fold = [case for case, its_fold in with_folds if its_fold == fold]
        for mode in modes:
            held_out[mode] += [_HeldOut(case, Chooser(mode, blend)) for case in in_fold]
    correct = {mode: sum(trial.is_right for trial in held_out[mode]) for mode in modes}
    best = max(modes, key=lambda mode: correct[mode])
    blend, calibration = _fit_blend(cases, start), _fit_calibration(held_out[best], start)
    return replace(start, mode=best, blend=blend, calibration=calibration), correct


def _fit_blend(cases: Sequence[Case], start: Chooser) -> list[float]:
    if np.count_nonzero(start.blend) == 1:  # One score is no blend, and fitting would add noise.
        return list(start.blend)
    examples = [
        (case.blend_features, [case.answers.index(case.row.answer)])
        for case in cases
        if case.shortlist and case.row.answer in case.answers
    ]
    return fit_weights(examples, start.blend)


def _fit_calibration(trials: Sequence[_HeldOut], start: Chooser) -> list[float]:
    examples = [
        (trial.chooser.confidence_features(trial.case), [_RIGHT if trial.is_right else _WRONG])
        for trial in trials
        if trial.chooser.answer(trial.case)
    ]
    return fit_weights(examples, start.calibration)


def _log_odds(probability: float) -> float:
    return math.log((probability + _ODDS_SMOOTHING) / (1 - probability + _ODDS_SMOOTHING))
