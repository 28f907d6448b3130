"""What the head reads about one row, from its shortlist and the frozen model's reading."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from numfill.corpora.records import Candidate, Shortlist
from numfill.encoders.session import Array, Reading
from numfill.grounding.proposals import DIRECT_KINDS
from numfill.reranking.passages import Passage
from numfill.reranking.shapes import shape_of
from numfill.reranking.token_scores import TokenScores, total

# A stored head knows its features by their order. To change that, raise this, and have an upgrade
# step in `storage/formats.py` rearrange its weights.
FEATURES_VERSION = 1
# Log probabilities are clipped to this, so that one extreme score cannot decide alone.
_MIN_LOG_PROB = -12.0
_MIN_ATTENTION = 1e-6
# About the best blend of the two scores by themselves. The head learns a correction to it.
_RANKER_WEIGHT, _MODEL_WEIGHT = 0.6, 0.45


class Features(NamedTuple):
    # For each derivation, its score before any training.
    plain_scores: Array
    # derivations x features
    derivations: Array
    # mentions x features. Derivations share mentions, so each is held once.
    mentions: NDArray[np.float16]
    # derivations x mentions. A row averages the mentions that its derivation uses.
    pooling: Array
    # The model's state at the mask, as 1 x width.
    mask: NDArray[np.float16]


def features_of(
    shortlist: Shortlist, passage: Passage, reading: Reading, tokens: TokenScores
) -> Features:
    scorer = _Scorer(shortlist, passage, reading.log_probs, tokens)
    pairs = list(zip(shortlist.derivations, passage.mentions, strict=True))
    scores = [scorer.scores(*pair) for pair in pairs]
    derivations = [
        [*each.values(), *shape_of(derivation)]
        for each, derivation in zip(scores, shortlist.derivations, strict=True)
    ]
    plain = [_RANKER_WEIGHT * each["ranker"] + _MODEL_WEIGHT * each["model"] for each in scores]

    spans = list(dict.fromkeys(span for used in passage.mentions for span in used if span))
    uses = np.array([[span in used for span in spans] for used in passage.mentions], np.float32)
    return Features(
        np.array(plain, dtype=np.float32),
        np.array(derivations, dtype=np.float32),
        _mention_features(spans, reading),
        uses / uses.sum(axis=1, keepdims=True).clip(min=1),
        reading.states[[passage.mask_index]].astype(np.float16),
    )


def _mention_features(spans: Sequence[range], reading: Reading) -> NDArray[np.float16]:
    """The attention between each mention and the headline, and the mention's own state.

    Some heads copy from the mention that the blank speaks of. They point at it even when the
    answer begins with another token, as 30 for `29,800` does, or when it is stated twice.
    """
    width = 3 * len(reading.from_mask) + reading.states.shape[1]
    features = np.empty((len(spans), width), dtype=np.float16)
    # A matrix product would be shorter, but numpy's threads would then slow the encoder's down.
    for index, span in enumerate(spans):
        attention = [
            reading.from_mask[:, span].sum(axis=1),
            reading.to_mask[:, span].mean(axis=1),
            reading.to_headline[:, span].mean(axis=1),
        ]
        log_attention = np.log(np.hstack(attention) + _MIN_ATTENTION)
        features[index] = np.hstack([log_attention, reading.states[span].mean(axis=0)])
    return features


class _Scorer:
    """The two models' scores for a derivation, for its answer and for its evidence."""

    def __init__(
        self, shortlist: Shortlist, passage: Passage, log_probs: Array, tokens: TokenScores
    ) -> None:
        self._shortlist, self._passage = shortlist, passage
        self._log_probs, self._tokens = log_probs, tokens
        self._by_ranker = {each.answer: each.log_prob for each in shortlist.candidates}
        self._first_ids = {answer: tokens.first_ids(answer) for answer in self._by_ranker}

    def scores(self, derivation: Candidate, mentions: Sequence[range]) -> dict[str, float]:
        answer, tokens = derivation.answer, self._tokens
        first_ids = self._first_ids[answer]
        # 9.6 and 10 from one mention differ only in precision, which the first token cannot show.
        siblings = [
            each
            for each in self._shortlist.derivations
            if each is derivation or (each.evidence and each.evidence == derivation.evidence)
        ]
        sibling_ids = frozenset().union(*(self._first_ids[each.answer] for each in siblings))
        has_siblings = any(each.answer != answer for each in siblings)
        siblings_by_ranker = float(np.logaddexp.reduce([each.log_prob for each in siblings]))
        as_written = [tokens.respelled(self._passage.ids[span[0]]) for span in mentions if span]
        is_indirect = derivation.kind not in DIRECT_KINDS
        is_long = not tokens.is_one_token(answer)
        ranker, model = _clipped(derivation.log_prob), self._among_listed(first_ids)
        return {
            "ranker": ranker,
            "ranker_for_answer": _clipped(self._by_ranker[answer]),
            "ranker_for_evidence": _clipped(siblings_by_ranker),
            "ranker_among_siblings": _clipped(derivation.log_prob - siblings_by_ranker),
            "ranker_probability": math.exp(self._by_ranker[answer]),
            "ranker_if_indirect": ranker * is_indirect,
            "model": model,
            "model_for_evidence": self._among_listed(sibling_ids),
            "model_with_words": self._among_listed(first_ids.union(tokens.word_ids(answer))),
            "model_as_written": max(map(self._among_listed, as_written), default=model),
            "model_among_numbers": _clipped(total(self._log_probs, first_ids) - self._any_number),
            "model_for_size": _clipped(tokens.near(self._log_probs, answer) - self._any_number),
            "model_probability": math.exp(model),
            "model_probability_for_evidence": math.exp(self._among_listed(sibling_ids)),
            "model_if_indirect": model * is_indirect,
            "model_if_long": model * is_long,
            "model_if_rounded": model * ("Round" in (derivation.calculation or "")),
            "model_if_siblings": model * has_siblings,
            "model_if_number_expected": model * math.exp(self._any_number),
            "is_long": is_long,
            "shares_first_token": list(self._first_ids.values()).count(first_ids) > 1,
            "mention_was_cut": not all(mentions),
            "no_mention_was_read": not any(mentions),
            "has_two_mentions": len(mentions) == 2,
        }

    def _among_listed(self, ids: frozenset[int]) -> float:
        return _clipped(total(self._log_probs, ids) - self._any_listed)

    @cached_property
    def _any_listed(self) -> float:
        return total(self._log_probs, frozenset().union(*self._first_ids.values()))

    @cached_property
    def _any_number(self) -> float:
        return self._tokens.any_number(self._log_probs)


def _clipped(log_prob: float) -> float:
    return max(log_prob, _MIN_LOG_PROB)
