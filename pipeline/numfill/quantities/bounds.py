"""The words that turn a number into a bound: `more than`, `nearly`, `up to`, `≥`, `or more`."""

from dataclasses import replace

import regex

from numfill.quantities.quantity import Bound, Quantity
from numfill.quantities.typography import Text, any_of

_LESS = "less fewer lower smaller younger shorter lighter slower cheaper earlier"
_MORE = "more greater higher larger bigger older longer taller heavier faster later"


def _than(comparatives: str, *, negated: bool = False) -> str:
    prefixes = ("no ", "not ") if negated else ("",)
    return "|".join(f"{prefix}{word} than" for prefix in prefixes for word in comparatives.split())


_PHRASES: dict[Bound, str] = {
    "below": f"{_than(_LESS)}|under|below|<",
    "above": f"{_than(_MORE)}|in excess of|upwards of|over|above|exceeds|exceeded|exceeding|>",
    "at most": f"{_than(_MORE, negated=True)}|at most|a maximum of|up to|as many as|as much as"
    "|as high as|≤|<=",
    "at least": f"{_than(_LESS, negated=True)}|at least|a minimum of|≥|>=",
    "about": "about|around|approximately|roughly|some|an estimated|close to|~|≈",
    "nearly": "nearly|almost",
    "exactly": "exactly|precisely",
}
_BOUND_OF = {phrase: bound for bound, phrases in _PHRASES.items() for phrase in phrases.split("|")}
# These two words bound only a year: `after 1990` is a bound, but `after 5 years` is not.
_BOUND_OF_YEAR: dict[str, Bound] = {**_BOUND_OF, "before": "below", "after": "above"}
# The flag (?r) matches backwards, from the number towards the start of the text.
_BEFORE_NUMBER = regex.compile(
    r"(?r)(?:\b|(?=\W))(?P<phrase>\L<phrases>)\s*$", phrases=list(_BOUND_OF_YEAR)
)
_AFTER_NUMBER = regex.compile(
    r"%?(?P<plus>\+)(?!\s*[\d(])|(?P<plus>-plus\b)"  # This matches `50+`, but not the sum `3+4`.
    r"|\s{0,3}(?:\p{L}+\s|%\s?)?or\s(?:(?P<more>more)|less|fewer)\b(?! than)"  # `5 years or more`
)
_LOOK_BACK_CHARACTERS = 40

# A headline puts a verb where an article has `more than`: `Toll Tops 100`.
_BOUND_OF_VERB: dict[str, Bound] = {
    **dict.fromkeys(("nears", "neared", "nearing", "approaches", "approaching"), "nearly"),
    "near": "about",
    **dict.fromkeys(("tops", "top", "topped", "topping", "passes", "passed", "past"), "above"),
    **dict.fromkeys(("crosses", "crossed", "breaches", "breached"), "above"),
    **dict.fromkeys(("exceed", "surpass", "surpasses", "surpassed", "beyond"), "above"),
}
# `the top 10` is a rank, and `the past 5 years` a period.
_VERB_BEFORE = regex.compile(
    rf"(?<=(?<!\b(?:the|in|a|its|for|over|of) |^|'s )\b(?P<verb>{any_of(_BOUND_OF_VERB)}) )"
)
# These may be plain prepositions: `Sued Over $5M Loan`. At the start of a clause they never are.
_MAY_BE_A_PREPOSITION = regex.compile(r"(?<=[\w,'] )(?:over|under|above|below|about|around)\b")
# Before money that describes a noun, they always are: `Senate Passes $95bn Bill`.
_NO_SUCH_NOUNS = (
    "mark milestone barrier level threshold last next each per worth after amid since over so a an "
    "the in on at of to for by from with and or but as is are was were be has have had it its his "
    "her their this that will who into said says"
)
_DESCRIBES_A_NOUN = regex.compile(rf" (?!{any_of(_NO_SUCH_NOUNS.split())}\b)[a-z]+\b(?<!ly|ed)")


def bounds_before(text: Text, earliest: int, start: int, is_year: bool) -> tuple[int, list[Bound]]:
    """Read the bounds before the number at `start`, going no further back than `earliest`.

    Returns the position at which they begin, and the bounds, outermost first.
    """
    bound_of = _BOUND_OF_YEAR if is_year else _BOUND_OF
    bounds: list[Bound] = []
    while match := _BEFORE_NUMBER.match(
        text.lower, max(earliest, start - _LOOK_BACK_CHARACTERS), start
    ):
        if match["phrase"] not in bound_of:
            break
        start = match.start()
        bounds.append(bound_of[match["phrase"]])
    return start, bounds[::-1]


def bounds_after(text: Text, end: int) -> tuple[int, list[Bound]]:
    """Read a bound after the number that stops at `end`. Returns the new end and the bound.

    Only a bare `+` moves the end. `or more` stays outside, because a noun may stand before it.
    """
    match = _AFTER_NUMBER.match(text.lower, end)
    if not match:
        return end, []
    if match[0] == "+":
        end += 1
    return end, ["at least" if match["plus"] or match["more"] else "at most"]


def with_meant_bound(text: Text, number: Quantity, start: int, end: int) -> tuple[Quantity, int]:
    """Set `bound`. The span is the number's with its unit, and its new start is returned too."""
    lower, lead = text.lower, min(start, number.span_with_bounds[0])
    bound = number.bounds[-1] if number.bounds else None
    if number.is_year and lower.startswith(("after", "before"), lead):
        return number, start  # `After 2012 Loss` speaks of 2012 itself.
    is_doubtful = bool(bound and _MAY_BE_A_PREPOSITION.match(lower, lead))
    if not bound and (verb := _VERB_BEFORE.match(lower, lead)):
        bound, is_doubtful, lead = _BOUND_OF_VERB[verb["verb"]], True, verb.start("verb")
    is_a_preposition = is_doubtful and bound in ("above", "below") and number.is_money
    if not bound or (is_a_preposition and _DESCRIBES_A_NOUN.match(lower, end)):
        return number, start
    return replace(number, bound=bound, has_doubtful_bound=is_doubtful), lead
