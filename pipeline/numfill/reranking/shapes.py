"""A derivation's kind and its answer's form, one-hot. The head matches them to the mask's state."""

import regex

from numfill.corpora.records import Candidate
from numfill.grounding.proposals import KINDS, ROUNDINGS, TO_TENS_OR_MORE

_ROUNDING = regex.compile(r"(S?Round)\(.*,(-?\d+)\)")
# There is room for kinds and roundings that are added later, so that stored heads keep their width.
_KIND_SLOTS, _ROUNDING_SLOTS = 32, 8
_MAX_DECIMALS, _MAX_DIGITS = 3, 5
# Each count up to this has a column of its own: `Family of ____` is more often 4 than 2.
_MAX_COUNT = 10


def shape_of(derivation: Candidate) -> list[bool]:
    answer = derivation.answer
    whole, _, decimals = answer.replace(",", "").partition(".")
    is_a_count = answer in map(str, range(_MAX_COUNT + 1))
    return [
        *_one_hot(KINDS.index(derivation.kind), _KIND_SLOTS),
        *_one_hot(_rounding_index(derivation.calculation or ""), _ROUNDING_SLOTS),
        *_one_hot(min(len(decimals), _MAX_DECIMALS), _MAX_DECIMALS + 1),
        *_one_hot(min(len(whole), _MAX_DIGITS), _MAX_DIGITS + 1),
        *_one_hot(int(answer) if is_a_count else _MAX_COUNT + 1, _MAX_COUNT + 2),
        answer.endswith("0"),
        "," in answer,
    ]


def _rounding_index(calculation: str) -> int:
    match = _ROUNDING.fullmatch(calculation)
    if match and int(match[2]) < 0:
        return TO_TENS_OR_MORE
    return ROUNDINGS.index((match[1], int(match[2]))) if match else 0


def _one_hot(index: int, size: int) -> list[bool]:
    return [index == slot for slot in range(size)]
