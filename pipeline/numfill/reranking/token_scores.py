"""Turn the model's distribution over tokens at the mask into scores for answers."""

import math
from collections.abc import Iterable

import numpy as np
import regex

from numfill.encoders.session import Array
from numfill.quantities.number_words import SMALL
from numfill.quantities.numerals import value_of
from numfill.reranking.passages import PassageWriter

# Ġ is how a byte-level vocabulary writes a leading space.
_WHOLE_NUMBER = regex.compile(r"Ġ?([0-9]+)")
_LARGEST_IN_WORDS = 12
# A number counts as near an answer if it is within this share of it.
_NEAR_SHARE = 0.15


class TokenScores:
    """A mask holds one token, so an answer is scored by its first: `3` and `3.3` score alike."""

    def __init__(self, writer: PassageWriter) -> None:
        self._writer = writer
        vocabulary = writer.tokenizer.get_vocab()
        matches = filter(None, map(_WHOLE_NUMBER.fullmatch, vocabulary))
        numbers = sorted((vocabulary[match[0]], float(match[1])) for match in matches)
        self._number_ids = np.array([token for token, _ in numbers])
        self._number_values = np.array([value for _, value in numbers])
        self._word_ids = {
            str(value): [
                vocabulary[token]
                for token in (word, word.title(), f"Ġ{word}", f"Ġ{word.title()}")
                if token in vocabulary
            ]
            for word, value in SMALL.items()
            if value <= _LARGEST_IN_WORDS
        }

    def first_ids(self, text: str) -> frozenset[int]:
        """The text's first token, both after a space and without one, as in `$5`."""
        bare = text.lstrip(" $(-.") or text
        return frozenset(self._writer.ids(spelling)[0] for spelling in (bare, f" {bare}"))

    def word_ids(self, answer: str) -> list[int]:
        """The tokens that spell a small number out. The model may prefer them in a headline."""
        return self._word_ids.get(answer, [])

    def is_one_token(self, answer: str) -> bool:
        return len(self._writer.ids(f" {answer}")) == 1

    def respelled(self, token: int) -> frozenset[int]:
        """A token of the article, with and without its leading space."""
        return self.first_ids(self._writer.tokenizer.decode([token]))

    def any_number(self, log_probs: Array) -> float:
        return float(np.logaddexp.reduce(log_probs[self._number_ids]))

    def near(self, log_probs: Array, answer: str) -> float:
        """The log probability of any number of about this size."""
        value = float(value_of(answer) or 0)
        is_near = np.abs(self._number_values - value) <= _NEAR_SHARE * abs(value) + 0.5
        return total(log_probs, self._number_ids[is_near].tolist())


def total(log_probs: Array, ids: Iterable[int]) -> float:
    """The log probability that the mask is one of these tokens."""
    return float(np.logaddexp.reduce(log_probs[sorted(ids)], initial=-math.inf))
