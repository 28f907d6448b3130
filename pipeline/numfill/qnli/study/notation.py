"""Split a pair into tokens, with its numerals written in one of the study's notations."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import regex

from numfill.corpora.records import Pair
from numfill.qnli.settings import Notation
from numfill.quantities.numerals import NUMBER_IN_TEXT, value_of

PAD_ID, UNKNOWN_ID = 0, 1
MAX_TOKENS = 512

_SEPARATOR = "<sep>"
_SPECIAL = ("<pad>", "<unk>", _SEPARATOR)
_TOKEN = regex.compile(rf"(?P<numeral> {NUMBER_IN_TEXT} ) | \p{{L}}++ | \S", regex.VERBOSE)
_MAX_MAGNITUDE = 30


@dataclass(frozen=True, slots=True)
class Token:
    """`magnitude` is log10(1 + |value|) with the value's sign. Other notations leave it NaN."""

    text: str
    is_numeral: bool = False
    magnitude: float = math.nan


def tokens_of(pair: Pair, notation: Notation) -> list[Token]:
    """The premise, a separator and the hypothesis. Each is cut to half of `MAX_TOKENS`."""
    limit = (MAX_TOKENS - 1) // 2
    premise = list(_tokenize(pair.premise, notation))[:limit]
    hypothesis = list(_tokenize(pair.hypothesis, notation))[:limit]
    return [*premise, Token(_SEPARATOR), *hypothesis]


def _tokenize(text: str, notation: Notation) -> Iterator[Token]:
    for match in _TOKEN.finditer(text.lower()):
        if not match["numeral"]:
            yield Token(match[0])
            continue
        numeral = match[0].replace("−", "-")
        value = value_of(numeral)
        if value is not None and notation.startswith("scientific"):
            numeral = format(value.normalize(), "E")  # This writes 248 as 2.48E+2.
        if value is not None and notation == "magnitude":
            size = min(float((1 + abs(value)).log10()), _MAX_MAGNITUDE)
            yield Token("<num>", is_numeral=True, magnitude=-size if value < 0 else size)
        elif notation.endswith("digits"):
            yield from (Token(character, is_numeral=True) for character in numeral)
        else:
            yield Token(numeral, is_numeral=True)


class Vocabulary:
    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)
        self._ids = {word: index for index, word in enumerate(words)}

    @classmethod
    def of(cls, rows: Sequence[list[Token]]) -> Self:
        seen = {token.text for row in rows for token in row}
        return cls([*_SPECIAL, *sorted(seen - set(_SPECIAL))])

    def ids(self, row: list[Token]) -> list[int]:
        return [self._ids.get(token.text, UNKNOWN_ID) for token in row]

    def count_unknown(self, rows: Sequence[list[Token]]) -> dict[str, int]:
        unknown = [token for row in rows for token in row if token.text not in self._ids]
        return {
            "vocabulary": len(self.words),
            "tokens": sum(map(len, rows)),
            "unknown": len(unknown),
            "unknown_numerals": sum(token.is_numeral for token in unknown),
        }
