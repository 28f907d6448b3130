"""The scale after a number: `million`, `bn`, `lakh crore`, or an `m` that may mean metres."""

from typing import Literal, NamedTuple

import regex

from numfill.text import number_words as english
from numfill.text.quantities.typography import GAP, Text, any_of
from numfill.text.quantities.units import currency_after

MeaningOfM = Literal["million", "metres"]

_SCALES = english.SCALE_WORDS | english.SCALE_ABBREVIATIONS
_WORD = regex.compile(rf"{GAP}?(?P<word>{any_of(_SCALES)})(?:th|(?<=lakh|lac|crore)s)?\b")
_LETTERS = regex.compile(r"(?P<space> ?)(?P<letters>mm|[kmbtl])(?![\w&²³]|\.\w|/[sh]\b)")
_GRAND = regex.compile(r" grand(?=\s*(?:[.,;]|$)| (?:a|an|in|on|for|to|from|of|per|each)\b)")

# What stands near an `m` that means metres: a race or a measure after it, or a movement before it.
_RACE_WORDS = (
    "final finals semi semis semifinal semifinals heat heats sprint sprinter sprinters dash race "
    "races hurdles hurdler relay steeplechase freestyle backstroke breaststroke butterfly medley "
    "gold silver bronze title champion champions runner swimmer springboard"
)
_MEASURE_WORDS = (
    "high higher tall taller long longer wide wider deep deeper thick away apart above below "
    "beneath underground underwater offshore down up off short ahead behind across north south "
    "east west fall plunge drop cliff cliffs wave waves swell swells wall walls tower towers peak "
    "peaks"
)
_MOVEMENT_WORDS = (
    "fell fall falls falling fallen plunged plunges plunge plummeted plummets jumped jumps leapt "
    "leaps dived dives climbed climbs ran runs swam swims walked dragged thrown threw throws "
    "cleared clears height heights depth depths altitude length width distance radius men's "
    "women's olympic"
)
_RACES, _MEASURES = frozenset(_RACE_WORDS.split()), frozenset(_MEASURE_WORDS.split())
_MOVEMENTS = frozenset(_MOVEMENT_WORDS.split())
_PLURALS_WITHOUT_S = frozenset({"people", "children", "men", "women", "staff", "cattle", "sheep"})
_NOT_PLURALS = frozenset({"as", "is", "was", "has", "his", "its", "this", "towards", "across"})


class Scale(NamedTuple):
    factor: int
    # The position after it.
    end: int


def scale_after(text: Text, position: int, *, is_money: bool, bare_m: MeaningOfM) -> Scale:
    """The scale of the digits that end here. Its factor is 1 if they have none.

    `is_money` says that a currency stands before them. `bare_m` is what an `m` means where the
    words around it do not tell.
    """
    scale = scale_word_after(text, position)
    if scale.factor > 1:
        return scale
    match = _LETTERS.match(text.lower, position)
    if match and _letters_are_a_scale(text, match, is_money, bare_m):
        return Scale(english.SHORT_SCALES[match["letters"]], match.end())
    return scale


def scale_word_after(text: Text, position: int) -> Scale:
    """Scale words multiply while they rise, as in `lakh crore` and `thousand million`."""
    if grand := _GRAND.match(text.lower, position):
        return Scale(1000, grand.end())
    factor = 1
    while (match := _WORD.match(text.lower, position)) and _SCALES[match["word"]] > factor:
        factor, position = factor * _SCALES[match["word"]], match.end()
    return Scale(factor, position)


def _letters_are_a_scale(
    text: Text, match: regex.Match[str], is_money: bool, bare_m: MeaningOfM
) -> bool:
    letters, end = text.plain[slice(*match.span("letters"))], match.end()
    if match["space"] and text.lower.startswith("-", end):  # `a $20 T-shirt`
        return False
    if is_money or currency_after(text, end, scale=10**6):
        return True
    if match["space"]:
        return False
    if letters == "m":
        return _meaning_of_m(text, match.start(), end, bare_m) == "million"
    if letters == "M":  # A headline in title case may write `100M Final`.
        return not _RACES.intersection(text.words_after(end)[:1])
    # Of the rest, `9mm`, `40t` and `2L` are measures.
    return letters in ("k", "K", "b", "B", "T") or (letters == "MM" and _counts_things(text, end))


def _meaning_of_m(text: Text, number_end: int, end: int, bare_m: MeaningOfM) -> MeaningOfM:
    after, before = text.words_after(end), text.words_before(number_end)
    if after and (after[0] in _RACES or after[0] in _MEASURES):
        return "metres"
    if _counts_things(text, end) or after[:1] == ["strong"]:
        return "million"
    # `fell 30m` and `a depth of about 30m` are lengths, but `fell to 30m` is a new total.
    if _MOVEMENTS.intersection(before[:3]) and before[0] not in ("to", "by", "from"):
        return "metres"
    return "metres" if before[:1] in (["a"], ["an"]) else bare_m


def _counts_things(text: Text, position: int) -> bool:
    """Whether a plural noun comes next, perhaps after an adjective: `3m new homes`."""
    words = text.words_after(position)[:2]
    if words and words[0] in ("from", "to", "into", "onto", "in", "on", "of", "at", "by", "and"):
        return False
    return any(
        word in _PLURALS_WITHOUT_S or (word.endswith("s") and word not in _NOT_PLURALS)
        for word in words
    )
