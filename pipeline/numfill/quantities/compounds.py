"""What is read beside the single numbers: `3-2`, `Sept. 11`, `1 in 5`, and `thousands`.

`quantities_in` gives their parts, which can fill a blank as well. So these overlap what it finds.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

import regex

from numfill.quantities import number_words as english
from numfill.quantities.digit_rules import from_match
from numfill.quantities.measures import unit_after
from numfill.quantities.quantity import Form, Quantity, Span
from numfill.quantities.ranges import is_a_ratio
from numfill.quantities.reader import described
from numfill.quantities.scales import scale_word_after
from numfill.quantities.typography import Text, any_of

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
_WITHIN_A_SCORE = regex.compile(r" ?[-–] ?|(?: \p{Ll}+){0,2} to |,?(?: \p{Lu}[\p{L}&.']*){1,4} ")
# A poll's two shares stand within this many characters.
_POLL_GAP = 60
_PARTS_OF = regex.compile(rf"[ -](?P<part>{any_of(english.DENOMINATORS)})s(?= of\b)")
_VAGUE = regex.compile(
    rf"\b(?:(?P<many>tens|hundreds) of )?(?P<word>{any_of(word[:-1] for word in english.VAGUE)})s\b"
    rf"|\b(?:a few|several) (?P<word>{any_of(word[:-1] for word in english.VAGUE)})\b"
)


def compounds_in(original: str, quantities: Sequence[Quantity]) -> list[Quantity]:
    """`quantities` are those of this text."""
    text = Text.of(original)
    found = [
        *(replace(each, phrase=each.text) for each in (*_scores(text), *_dates(text))),
        *_split_scores(text, quantities),
        *_ratios(text, quantities),
        *_vague(text, quantities),
    ]
    return sorted(found, key=lambda compound: compound.start)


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


def _split_scores(text: Text, quantities: Sequence[Quantity]) -> Iterator[Quantity]:
    """What may be a score, such as `Leeds 0, Hull 1` or `52 votes to 48`. Only these have parts."""
    for first, second in pairwise(quantities):
        is_linked = _WITHIN_A_SCORE.fullmatch(text.plain, first.end, second.start)
        is_a_poll = first.unit == second.unit == "percent" and second.start - first.end < _POLL_GAP
        if (is_linked or is_a_poll) and first.value is not None and second.value is not None:
            score = _spanning(text, (first.start, second.end), "score", None)
            yield replace(score, digits=f"{first.amount}-{second.amount}", parts=(first, second))


def _ratios(text: Text, quantities: Sequence[Quantity]) -> Iterator[Quantity]:
    """`1 in 5` as a fifth, and `3 Quarters of`, which is how a headline writes three-quarters."""
    for part, whole in pairwise(quantities):
        if part.amount and whole.amount and is_a_ratio(text, part, whole):
            ratio = _spanning(text, (part.start, whole.end), "fraction", part.amount / whole.amount)
            span = part.span_with_bounds[0], whole.end
            ratio = replace(ratio, bounds=part.bounds, span_with_bounds=span, parts=(part, whole))
            yield described(text, ratio)
    for count in quantities:
        parts = _PARTS_OF.match(text.lower, count.end) if count.digits else None
        if parts and 0 < (share := (count.amount or 0) / english.DENOMINATORS[parts["part"]]) < 1:
            yield _spanning(text, (count.start, parts.end()), "fraction", Fraction(share))


def _vague(text: Text, quantities: Sequence[Quantity]) -> Iterator[Quantity]:
    """`dozens`, `a few hundred`, or `tens of thousands`."""
    ends = {quantity.end for quantity in quantities}
    for match in _VAGUE.finditer(text.lower):
        if match.start() - 1 not in ends:  # `5 millions` is a number.
            many = {"tens": 10, "hundreds": 100}.get(match["many"], 1)
            yield _spanning(
                text, match.span(), "vague", Fraction(many * english.VAGUE[match["word"] + "s"])
            )


def _spanning(text: Text, span: Span, form: Form, value: Fraction | None) -> Quantity:
    written = text.original[slice(*span)]
    return Quantity(
        *span,
        written,
        form,
        value,
        span_with_unit=span,
        span_with_bounds=span,
        phrase=" ".join(written.split()),
        phrase_start=span[0],
    )
