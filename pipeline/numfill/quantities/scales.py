"""The scale after a number: `million`, `bn`, `lakh crore`, or an `m` that may mean metres."""

from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

import regex

from numfill.quantities import number_words as english
from numfill.quantities.measures import currency_after
from numfill.quantities.quantity import Quantity
from numfill.quantities.typography import GAP, Text, any_of

_SCALES = english.SCALE_WORDS | english.SCALE_ABBREVIATIONS
# A plus may stand between: `$5+ million`.
_WORD = regex.compile(rf"\+?{GAP}?(?P<word>{any_of(_SCALES)})(?:th|(?<=lakh|lac|crore)s)?\b")
_LETTERS = regex.compile(r"(?P<space> ?)(?P<letters>mm|[kmbtl])(?![\w&²³]|\.\w|/[sh]\b)")
_GRAND = regex.compile(r" grand(?=\s*(?:[.,;]|$)| (?:a|an|in|on|for|to|from|of|per|each)\b)")

# After an `m`, a race means metres. So does a measure, unless a plural follows: `2m high earners`.
_RACE_WORDS = (
    "final finals semi semis semifinal semifinals heat heats sprint sprinter sprinters dash race "
    "races hurdles hurdler relay steeplechase freestyle backstroke breaststroke butterfly medley "
    "champion champions runner swimmer springboard cliffs waves swells walls towers peaks"
)
_MEASURE_WORDS = (
    "high higher tall taller long longer wide wider deep deeper thick away apart above below "
    "beneath underground underwater offshore down up off short ahead behind north south east west "
    "fall plunge drop cliff wave swell wall tower peak gold silver bronze title world"
)
# Before an `m`, a movement means metres, unless it is a total that moves.
_MOVEMENT_WORDS = (
    "fell fall falls falling fallen plunged plunges plunge plummeted plummets jumped jumps leapt "
    "leaps dived dives climbed climbs ran runs swam swims walked dragged thrown threw throws "
    "cleared clears height heights depth depths altitude length width distance radius men's "
    "women's olympic"
)
_TOTAL_WORDS = (
    "population total toll number numbers sales unemployment jobless workforce audience membership "
    "turnout users subscribers visitors passengers"
)
_RACES, _MEASURES = frozenset(_RACE_WORDS.split()), frozenset(_MEASURE_WORDS.split())
_MOVEMENTS, _TOTALS = frozenset(_MOVEMENT_WORDS.split()), frozenset(_TOTAL_WORDS.split())
# `the 100m` is a race, and a thousand million would be written `1bn`.
_ALWAYS_METRES = regex.compile(r"(?<=\bthe (?:100|110|200|400|800)|[0-9],?[0-9]{3})(?<!\.[0-9]+)")
_IN_A_DIRECTION = regex.compile(r" in (?:length|height|width|depth|diameter)\b")
_CHANGES = ("strong", "rise", "increase", "jump", "boost")
_ENDS_OF_A_PHRASE = "from to into onto in on of at by and as off the a"
_PREPOSITIONS = frozenset(_ENDS_OF_A_PHRASE.split())
_UNIT_OF_LETTER = {"m": "metre", "l": "litre"}
_HOLDS_A_LIQUID = ("of", "bottle", "bottles", "engine", "engines", "petrol", "diesel", "tank")
_NOT_PLURALS = frozenset({"is", "was", "has", "his", "its", "this", "towards", "across"})


class Scale(NamedTuple):
    factor: int
    # The position after it.
    end: int


def scale_after(text: Text, position: int, *, is_money: bool) -> Scale:
    """The scale of the digits that end here. Its factor is 1 if they have none.

    `is_money` says that a currency stands before them.
    """
    scale = scale_word_after(text, position)
    if scale.factor > 1:
        return scale
    match = _LETTERS.match(text.lower, position)
    if match and _letters_are_a_scale(text, match, is_money):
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


def _letters_are_a_scale(text: Text, match: regex.Match[str], is_money: bool) -> bool:
    letters, end = text.plain[slice(*match.span("letters"))], match.end()
    if match["space"] and text.lower.startswith("-", end):  # `a $20 T-shirt`
        return False
    if is_money or currency_after(text, end, scale=10**6):
        return True
    if match["space"]:  # `30 m` is the usual spelling of a length.
        is_measured = not _RACES.union(_MEASURES).isdisjoint(text.words_after(end)[:1])
        return letters in ("m", "M", "MM") and _counts_things(text, end) and not is_measured
    if letters == "m":
        return not _means_metres(text, match.start(), end)
    if letters == "M":  # A headline in title case may write `100M Final`.
        return _RACES.isdisjoint(text.words_after(end)[:1])
    if letters == "l":
        return _counts_things(text, end) and text.words_after(end)[0] not in _HOLDS_A_LIQUID
    if letters == "L":  # `5L Jobs` are five lakh, but `a 2L Bottle` holds two litres.
        is_described = text.words_before(match.start())[:1] in (["a"], ["an"])
        return not is_described and "".join(text.words_after(end)[:1]) not in _HOLDS_A_LIQUID
    # Of the rest, `9mm` and `40t` are measures.
    return letters in ("k", "K", "b", "B", "T") or (letters == "MM" and _counts_things(text, end))


def _means_metres(text: Text, number_end: int, end: int) -> bool:
    """The words after it are the better guide, so they are looked at first."""
    before, next_word = text.words_before(number_end), "".join(text.words_after(end)[:1])
    if next_word in _RACES or _IN_A_DIRECTION.match(text.lower, end):
        return True
    if _counts_things(text, end) or next_word in _CHANGES or not _TOTALS.isdisjoint(before[:3]):
        return False
    if next_word in _MEASURES or _ALWAYS_METRES.match(text.lower, number_end):
        return True
    # `fell 30m` and `a depth of about 30m` are lengths, but `fell to 30m` is a new total.
    if _MOVEMENTS.intersection(before[:3]) and before[0] not in ("to", "by", "from"):
        return True
    return before[:1] in (["a"], ["an"])


def other_reading_of_letter(text: Text, number: Quantity) -> Quantity | None:
    """`30m` as metres and `5L` as litres, where nothing but another text could settle them."""
    if number.scale == 1 or number.unit:
        return None
    unit = _UNIT_OF_LETTER.get(text.lower[number.start + len(number.text) : number.end])
    if not unit or _counts_things(text, number.end):
        return None
    return replace(number, scale=1, unit=unit, noun="", is_guess=True)


def _counts_things(text: Text, position: int) -> bool:
    """Whether a plural noun comes next, perhaps after other words of its phrase: `3m new homes`."""
    phrase = takewhile(lambda word: word not in _PREPOSITIONS, text.words_after(position)[:3])
    return any(
        word in english.IRREGULAR_PLURALS or (word.endswith("s") and word not in _NOT_PLURALS)
        for word in phrase
    )
