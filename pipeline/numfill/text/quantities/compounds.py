"""Two numbers that a headline writes as one: the score `3-2`, and `9/11` for `Sept. 11`.

`quantities_in` gives their parts, which can fill a blank as well. So these overlap what it finds.
"""

from collections.abc import Iterator

import regex

from numfill.text import number_words as english
from numfill.text.quantities.digit_rules import from_match
from numfill.text.quantities.quantity import Quantity
from numfill.text.quantities.scales import scale_word_after
from numfill.text.quantities.typography import Text
from numfill.text.quantities.units import unit_after

_CONTEST_WORDS = (
    "win wins won winning beat beats beaten beating defeat defeats defeated lose loses lost losing "
    "loss draw draws drew drawn tie ties tied lead leads led trail trails trailed victory score "
    "scored scores thrash thrashed edge edges edged rout routs routed vote votes voted voting "
    "split splits pass passes passed approve approves approved reject rejects rejected confirms "
    "confirmed rule rules ruled ruling decision majority margin verdict deadlocked odds chance "
    "chances"
)
_CONTESTS = frozenset(_CONTEST_WORDS.split())
_SCORE = regex.compile(
    r"(?<![\w.,:/\p{Sc}–-])(?P<part>[0-9]{1,3})"
    r"(?:(?:[-–]| [-–] |(?P<to>[ -]to[ -]))(?P<part>[0-9]{1,3})){1,2}(?![\w%]|[.,:/–-][0-9])"
)
_DAY = r"(?P<day>[12][0-9]|3[01]|0?[1-9])(?:st|nd|rd|th)?\b(?![.,:/][0-9])"
_MONTH = rf"\b(?P<month>{english.MONTH_PATTERN})"
_DAY_OF_A_MONTH = regex.compile(rf"{_MONTH} (?:the )?{_DAY}|(?<![\w.,]){_DAY} (?:of )?{_MONTH}")


def compounds_in(original: str) -> list[Quantity]:
    text = Text.of(original)
    return sorted([*_scores(text), *_dates(text)], key=lambda compound: compound.start)


def tells_of_a_contest(text: Text, start: int, end: int) -> bool:
    """Whether the words around this span speak of a match, a vote or a ruling."""
    return not _CONTESTS.isdisjoint(text.words_before(start)[:5] + text.words_after(end)[:2])


def _scores(text: Text) -> Iterator[Quantity]:
    """A range rises, so `3-2` is a score. `2-3`, `3 to 2` and `218-210` are, in a contest."""
    for match in _SCORE.finditer(text.lower):
        parts = match.captures("part")
        is_doubtful = match["to"] or not int(parts[1]) <= int(parts[0]) <= 100
        if unit_after(text, match.end()):
            continue
        if not is_doubtful or tells_of_a_contest(text, *match.span()):
            yield from_match(text, match, "score", None, digits="-".join(parts))


def _dates(text: Text) -> Iterator[Quantity]:
    """Where the day is written first, a headline may keep that order, as in `26/11`, or not."""
    for match in _DAY_OF_A_MONTH.finditer(text.lower):
        if match["month"] in ("may", "march") and text.plain[match.start("month")].islower():
            continue
        if unit_after(text, match.end()) or scale_word_after(text, match.end()).factor > 1:
            continue  # `In June 30% agreed.`
        month, day = english.MONTHS[match["month"][:3]], int(match["day"])
        yield from_match(text, match, "date", None, digits=f"{month}/{day}")
        if match.start("day") < match.start("month") and day != month:
            yield from_match(text, match, "date", None, digits=f"{day}/{month}")
