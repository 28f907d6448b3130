"""From a model's reply and a shortlist to one answer, with its derivation and confidence."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from numfill.corpora.records import Candidate, Headline, Prediction, Reply
from numfill.grounding.features import Described, describe
from numfill.grounding.fitting import Table, fit_weights, probabilities
from numfill.grounding.ranker import Ranker
from numfill.text.numerals import same_number
from numfill.text.rounding import nearest_in_article

Mode = Literal["none", "nearest", "grounded"]
MODES: tuple[Mode, ...] = ("none", "nearest", "grounded")

_FOLDS = 5
# Log probabilities are cut off here, so that one wild score cannot decide.
_FLOOR = -12.0
_UNLISTED = -6.0
_SURE = 1e-3


@dataclass(frozen=True)
class Case:
    """All that is known about one row. Without a shortlist, `candidates` is empty."""

    row: Headline
    reply: Reply
    candidates: Sequence[Candidate]

    @cached_property
    def answers(self) -> list[str]:
        """The model's own reply is always among them."""
        listed = [candidate.answer for candidate in self.candidates]
        return list(dict.fromkeys(filter(None, [*listed, self.reply.answer])))

    @cached_property
    def options(self) -> Table:
        """For each answer: the ranker's and the model's log probability, whether it is the reply,
        and whether it is off the shortlist."""
        unlisted = len(self.answers) - len(self.candidates)
        ranked = np.array([c.log_prob for c in self.candidates] + [_UNLISTED] * unlisted)
        scored = np.zeros(len(ranked))
        if self.reply.scores:
            own = _FLOOR if self.reply.log_prob is None else self.reply.log_prob
            scored = np.array([*self.reply.scores, *[own] * unlisted])
            scored -= np.logaddexp.reduce(scored)
        is_reply = [answer == self.reply.answer for answer in self.answers]
        is_unlisted = np.arange(len(ranked)) >= len(self.candidates)
        return np.stack([ranked.clip(_FLOOR), scored.clip(_FLOOR), is_reply, is_unlisted], axis=1)

    @cached_property
    def nearest(self) -> str:
        return nearest_in_article(self.reply.answer, self.row.news)

    def derivation_of(self, answer: str) -> Candidate | None:
        """None if the article does not give this answer."""
        found = next((c for c in self.candidates if c.answer == answer), None)
        found = found or next((c for c in self._derivable if same_number(c.answer, answer)), None)
        return found if found and found.calculation else None

    @cached_property
    def described(self) -> Described:
        return describe(self.row.news, self.row.masked_headline)

    @cached_property
    def _derivable(self) -> list[Candidate]:
        return Ranker().rank(self.described)


@dataclass(frozen=True)
class Chooser:
    """`blend` weighs `Case.options`. `calibration` weighs an answer's log odds, whether it lacks a
    derivation, and a constant."""

    mode: Mode
    blend: Sequence[float] = (1.0, 0.5, 0.5, 0.0)
    calibration: Sequence[float] = (1.0, -1.0, 0.0)

    def shares(self, case: Case) -> dict[str, float]:
        """The blended probability of each answer."""
        return dict(zip(case.answers, probabilities(case.options, self.blend), strict=True))

    def answer(self, case: Case) -> str:
        if self.mode == "grounded" and case.answers:
            shares = self.shares(case)
            return max(shares, key=shares.__getitem__)
        return case.nearest if self.mode == "nearest" else case.reply.answer

    def predict(self, case: Case) -> Prediction:
        answer = self.answer(case)
        found = case.derivation_of(answer) if answer else None
        confidence = probabilities(self.signs(case), self.calibration)[1] if answer else 0.0
        return Prediction(
            case.row.id,
            answer,
            before=case.reply.answer,
            calculation=found.calculation if found else None,
            evidence=found.evidence if found else [],
            confidence=round(float(confidence), 4),
        )

    def signs(self, case: Case) -> Table:
        """The features of "wrong" and of "right", for the answer that this mode gives."""
        answer, own = self.answer(case), case.reply.log_prob
        if case.candidates:
            share = self.shares(case).get(answer, 0.0)
        else:
            share = 0.5 if own is None or answer != case.reply.answer else math.exp(own)
        log_odds = math.log((share + _SURE) / (1 - share + _SURE))
        return np.array([[0, 0, 0], [log_odds, case.derivation_of(answer) is None, 1]], dtype=float)


def fit_chooser(cases: Sequence[Case], modes: Sequence[Mode]) -> tuple[Chooser, dict[Mode, int]]:
    """The best of these modes on validation cases, and how many each got right, cross-validated.

    A tie goes to the earlier mode.
    """
    held_out: list[tuple[Case, Chooser]] = []
    for fold in range(_FOLDS):
        blend = _fit_blend([case for case in cases if case.row.fold(_FOLDS) != fold])
        chooser = Chooser(modes[0], blend)
        held_out += [(case, chooser) for case in cases if case.row.fold(_FOLDS) == fold]

    def outcomes(mode: Mode) -> list[tuple[Case, Chooser, bool]]:
        in_mode = [(case, replace(chooser, mode=mode)) for case, chooser in held_out]
        return [(case, c, c.answer(case) == case.row.answer) for case, c in in_mode]

    correct = {mode: sum(right for *_, right in outcomes(mode)) for mode in modes}
    best = max(modes, key=correct.__getitem__)
    signs = [(c.signs(case), [int(right)]) for case, c, right in outcomes(best) if c.answer(case)]
    return Chooser(best, _fit_blend(cases), fit_weights(signs, Chooser.calibration)), correct


def _fit_blend(cases: Sequence[Case]) -> list[float]:
    usable = [case for case in cases if case.candidates and case.row.answer in case.answers]
    return fit_weights(
        [(case.options, [case.answers.index(case.row.answer or "")]) for case in usable],
        Chooser.blend,
    )
