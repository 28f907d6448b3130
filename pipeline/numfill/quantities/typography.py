"""One spelling for each space, hyphen and digit, so that the reader's patterns need know only one.

Every character is replaced by exactly one, so offsets hold in the original text too.
"""

import string
from collections.abc import Iterable
from typing import NamedTuple, Self

import regex

# No-break, figure, thin and narrow spaces. Typesetters put these inside a number.
JOINING_SPACES = "\u00a0\u2007\u2009\u202f"
_SPACES = JOINING_SPACES + "\u2002\u2003\u2004\u2005\u2006\u2008\u200a\u205f\u3000"
# The en dash and the minus sign are not among these, as they mean more than a hyphen.
_HYPHENS = "\u00ad\u2010\u2011\u2012\ufe63\uff0d"
_PLAIN = (
    dict.fromkeys(map(ord, _SPACES), " ")
    | dict.fromkeys(map(ord, _HYPHENS), "-")
    | {0xFF10 + digit: str(digit) for digit in range(10)}  # Full-width digits.
    | {0x2044: "/", 0xFF05: "%", ord("’"): "'"}
)
# `str.lower` is of no use here, as it makes two characters of the Turkish dotted I.
_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)

# What may stand between two words of one number. A blank line parts them.
GAP = r"(?:(?!\s?\n\s?\n)\s{1,3}|[-–])"
_LOOK_AROUND_CHARACTERS = 60
_CLAUSE_BEFORE = regex.compile(r"(?r)[^.;:!?()\n]*")
_CLAUSE_AFTER = regex.compile(r"[^.,;:!?()\n]*")
_WORD = regex.compile(r"[\p{L}']+")


class Text(NamedTuple):
    """A text in three spellings of equal length."""

    original: str
    plain: str
    lower: str

    @classmethod
    def of(cls, original: str) -> Self:
        plain = plain_typography(original)
        return cls(original, plain, plain.translate(_LOWER))

    def words_before(self, position: int) -> list[str]:
        """The few words of the same clause that lead up to this position, nearest first."""
        earliest = max(0, position - _LOOK_AROUND_CHARACTERS)
        clause = _CLAUSE_BEFORE.match(self.lower, earliest, position)
        return _WORD.findall(clause[0])[::-1] if clause else []

    def words_after(self, position: int) -> list[str]:
        clause = _CLAUSE_AFTER.match(self.lower, position, position + _LOOK_AROUND_CHARACTERS)
        return _WORD.findall(clause[0]) if clause else []


def plain_typography(text: str) -> str:
    return text if text.isascii() else text.translate(_PLAIN)


def any_of(words: Iterable[str]) -> str:
    """A pattern for any of the words. The longest go first, so `sixteen` is not read as `six`."""
    return f"(?:{'|'.join(sorted(words, key=lambda word: (-len(word), word)))})"
