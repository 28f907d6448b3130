"""Restrict a model's reply to a number, token by token."""

from collections.abc import Callable, Sequence

import regex
import torch

from numfill.models.family import Family
from numfill.quantities.numerals import REPLY_PATTERN

# ▁ and Ġ are how SentencePiece and byte-level vocabularies write a leading space.
_NUMBER_TOKEN = regex.compile(r"([▁Ġ ]?)([-0-9.,/:]*)")
_NUMBER_REPLY = regex.compile(REPLY_PATTERN)
_DIGIT = regex.compile(r"[0-9]")


class NumberConstraint:
    """Says which tokens may come next, if the finished reply is to be a number.

    The pattern of a number treats all digits alike. So tokens and replies are reduced to shapes,
    in which every digit is 0, and the answer for each shape is worked out only once.
    """

    def __init__(self, family: Family) -> None:
        self._stop_ids = family.stop_ids
        self._token_shapes: dict[int, str] = {}
        for token, token_id in family.tokenizer.get_vocab().items():
            if token and (match := _NUMBER_TOKEN.fullmatch(token)):
                leading_space = " " if match[1] else ""
                self._token_shapes[token_id] = leading_space + _DIGIT.sub("0", match[2])
        self._allowed_after_shape: dict[str, list[int]] = {}

    def allowed_after(self, reply: Sequence[int]) -> list[int]:
        if any(token not in self._token_shapes for token in reply):
            return self._stop_ids  # The row has ended and is being padded.
        shape = "".join(self._token_shapes[token] for token in reply)
        if shape not in self._allowed_after_shape:
            allowed = [
                token
                for token, token_shape in self._token_shapes.items()
                if _NUMBER_REPLY.fullmatch(shape + token_shape, partial=True)
            ]
            if _NUMBER_REPLY.fullmatch(shape):
                allowed += self._stop_ids
            self._allowed_after_shape[shape] = allowed
        return self._allowed_after_shape[shape]

    def for_generate(self, reply_start: int) -> Callable[[int, torch.Tensor], list[int]]:
        """The `prefix_allowed_tokens_fn` for sequences whose replies begin at this index."""
        return lambda _row, ids: self.allowed_after(ids[reply_start:].tolist())
