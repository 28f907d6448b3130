"""An article's numbers and a headline's blank, each with the words around it."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import regex

from numfill.text.lexicon import concept_of, stem
from numfill.text.quantities import Quantity
from numfill.text.quantities.quantity import Bound

# A blank, a word, a number, or one of the marks that say something about a number near them.
_TOKEN = regex.compile(r"_{3,}|\p{L}+|[0-9]+(?:[.,][0-9]+)*|[\p{Sc}%,.:;?!(—-]")
_CONTEXT_TOKENS = 12


@dataclass(frozen=True, slots=True)
class Token:
    start: int
    text: str
    stem: str
    concept: str


# Pads a context, so that its first two tokens exist even at the very start or end of a text.
_EDGE = Token(0, "", "", "edge")


@dataclass(frozen=True)
class Context:
    """What stands around a number or a blank."""

    # Both lists go outwards, so `before[0]` is the token just before the number.
    before: list[Token]
    after: list[Token]
    # The one character on each side, such as the apostrophe of `'09`.
    touching: tuple[str, str]
    # The concept of what is counted: `money` for `$5`, and `year` for `5-year`.
    unit: str


@dataclass(frozen=True)
class Mention:
    """One number, where the article states it."""

    quantity: Quantity
    context: Context
    # The index of its sentence, which is -1 in the dateline, and of its first token.
    sentence: int
    token: int

    @property
    def in_dateline(self) -> bool:
        return self.sentence < 0

    @cached_property
    def amount(self) -> Fraction:
        """Its value with the scale multiplied in. It is 0 for `9/11`, which has no value."""
        return self.quantity.amount or Fraction(0)

    @cached_property
    def is_year(self) -> bool:
        text = self.quantity.text
        looks_like_year = len(text) == 4 and text.isdecimal() and "1000" < text < "2200"
        return looks_like_year and self.context.unit != "money" and self.quantity.scale == 1


@dataclass(frozen=True)
class Article:
    tokens: list[Token]
    # These two leave the dateline out.
    sentences: list[list[Token]]
    mentions: list[Mention]
    dateline_day: Mention | None
    dateline_year: Mention | None
    # Scores and dates, whose parts are among `mentions`.
    compounds: Sequence[Mention] = ()


@dataclass(frozen=True)
class Blank:
    headline: str
    tokens: list[Token]
    context: Context
    # 1000 for `____K`. The context starts after the K.
    scale: int
    # The headline's other numbers.
    others: list[Quantity]
    # Whether it is part of a name, as in `COVID-____`.
    is_name: bool = False
    bound: Bound | None = None
    # Whether the headline has the minus sign already, or a word such as `Falls` in its place.
    is_signed: bool = False
    # Whether it is one part of a score or a date, as in `____-2` and `Sept. ____`.
    is_a_part: bool = False
    # Whether the headline tells of a match or a vote, and so may want a score.
    is_in_a_contest: bool = False


def token_at(start: int, text: str) -> Token:
    return Token(start, text, stem(text), concept_of(text))


def tokens_in(text: str, start: int, end: int) -> list[Token]:
    return [token_at(match.start(), match[0]) for match in _TOKEN.finditer(text, start, end)]


def context_of(text: str, tokens: list[Token], span: tuple[int, int]) -> Context:
    """The context of a span of the text. Its unit is what the nearest tokens suggest."""
    start, end = span
    first_inside, first_after = token_index(tokens, start), token_index(tokens, end)
    before = [
        *reversed(tokens[max(0, first_inside - _CONTEXT_TOKENS) : first_inside]),
        _EDGE,
        _EDGE,
    ]
    after = [*tokens[first_after : first_after + _CONTEXT_TOKENS], _EDGE, _EDGE]
    unit = next((token.concept for token in after[:2] if token.text != "-"), "edge")
    touching = (text[max(0, start - 1) : start], text[end : end + 1])
    return Context(before, after, touching, "money" if before[0].concept == "money" else unit)


def token_index(tokens: list[Token], offset: int) -> int:
    """The index of the first token that starts at this offset or later."""
    return bisect_left(tokens, offset, key=lambda token: token.start)
