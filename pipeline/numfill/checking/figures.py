"""A quantity as `check` compares it: what it measures, how finely, and within what bound.

Headlines and articles are read alike. This adds to the shared reader what only a comparison needs.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise

import regex

from numfill.checking.measures import COUNT, Measure, measure_of
from numfill.corpora.records import Span
from numfill.text.lexicon import concept_of, stem
from numfill.text.number_words import DENOMINATORS, WORD_OF_SCALE
from numfill.text.quantities import Quantity
from numfill.text.quantities.quantity import Bound
from numfill.text.quantities.typography import Text, any_of

# A headline puts a verb where an article has `more than`: `Toll Tops 100`.
_BOUND_OF_VERB: dict[str, Bound] = {
    **dict.fromkeys(("nears", "near", "neared", "nearing", "approaches", "approaching"), "nearly"),
    **dict.fromkeys(("tops", "top", "topped", "topping", "passes", "passed", "past"), "above"),
    **dict.fromkeys(("crosses", "crossed", "breaches", "breached"), "above"),
    **dict.fromkeys(("exceed", "surpass", "surpasses", "surpassed", "beyond"), "above"),
}
# `the top 10` is a rank, and `the past 5 years` a period.
_VERB_BEFORE = regex.compile(
    rf"(?r)(?<!\b(?:the|in|a|its|for|over|of) |^|'s )\b(?P<verb>{any_of(_BOUND_OF_VERB)}) "
)
# These may be plain prepositions: `Sued Over $5M Loan`. At the start of a clause they never are.
_MAY_BE_A_PREPOSITION = regex.compile(r"(?<=[\w,'] )(?:over|under|above|below|about|around)\b")
# Before money that describes a noun, they always are: `Senate Passes $95bn Bill`.
_DESCRIBES_A_NOUN = regex.compile(
    r" (?!mark|milestone|barrier|level|threshold|last|next|each|per|worth|after|amid|since|over"
    r"|so\b)(?P<noun>[a-z]+)\b(?<!ly|ed)"
)
_END_OF_CHANGE = regex.compile(r"(?<=\b(?P<word>from|to) )")
_NAME_ENDING = regex.compile(r"-?(?P<letters>[dg]|ers)\b")
_TAIL = regex.compile(r"[ -]olds?\b| below zero")
_NAME_BEFORE = regex.compile(r"(?r)\p{L}+[ -]?")
_RATIO_LINK = regex.compile(r"[ -](?:in|out[ -]of|of)[ -](?:every |the )?")
_PARTS_OF = regex.compile(rf"[ -](?P<part>{any_of(DENOMINATORS)})s(?= of\b)")
_SCORE_LINK = regex.compile(r" ?[-–] ?|(?: \p{Ll}+){0,2} to |,?(?: \p{Lu}[\p{L}&.']*){1,4} ")
# A poll's two shares stand within this many characters.
_POLL_GAP = 60
_LOSSES = ("loss", "losses", "lost", "lose", "shrank", "shrinks", "contracted", "contracts")
_VAGUE_AMOUNTS = {"dozens": 12, "hundreds": 100, "thousands": 10**3, "millions": 10**6}
_VAGUE_AMOUNTS |= {"billions": 10**9, "trillions": 10**12}
_MULTIPLES = {"tens": 10, "hundreds": 100}
_VAGUE = regex.compile(
    rf"\b(?:(?P<multiple>{any_of(_MULTIPLES)}) of )?(?P<word>{any_of(_VAGUE_AMOUNTS)})\b"
)


@dataclass(frozen=True)
class Figure:
    quantity: Quantity
    # The words that state it, with its bound and unit: `more than six months`.
    span: Span
    phrase: str
    # See `measures.measure_of`.
    measure: str
    # With its scale multiplied in, and cents as dollars. None for `9/11` and `3-2`.
    amount: Fraction | None
    bound: Bound | None = None
    # Whether the bound's word has another reading, in which the amount is exact.
    has_doubtful_bound: bool = False
    # Whether it gives only a magnitude, as `thousands` does.
    is_vague: bool = False
    # If it is part of a name, the letters that go with it: the `MH` of `MH370`, or the `D` of `3D`.
    label: str = ""
    # Whether it is the less likely reading of `3m`, which only a length can bear out.
    is_guessed_metres: bool = False
    # The `hour` of `$20 an hour`.
    period: str = ""
    # The `from` or `to` before it, as in `fell from 4.4% to 4.1%`.
    end_of_change: str = ""

    @property
    def is_proportion(self) -> bool:
        """`half`, `two-thirds` or `1 in 5`, but not `half an hour`."""
        is_fraction = self.quantity.form == "fraction" and self.measure in ("", COUNT)
        return is_fraction and 0 < (self.amount or 0) < 1

    @property
    def has_unit(self) -> bool:
        """Whether it is money, a measure, a share or a date, and not a count or a bare number."""
        return self.measure not in ("", COUNT) or self.is_proportion

    @property
    def noun(self) -> str:
        """What it counts, unless that is only `people` or the like, which any number may count."""
        word = self.phrase.lower().replace("-", " ").rpartition(" ")[2]
        is_plural = self.measure == COUNT and word.isalpha() and word.endswith("s")
        return word if is_plural and concept_of(word) != "people" else ""

    @property
    def precision(self) -> Fraction:
        """What a step in its last significant digit adds to `amount`."""
        value = self.quantity.value
        return self.quantity.step * (self.amount / value if self.amount and value else 1)

    def overlaps(self, span: Span) -> bool:
        return self.quantity.start < span[1] and span[0] < self.quantity.end


def figure_of(text: Text, quantity: Quantity) -> Figure:
    measure = measure_of(text, quantity)
    bound, is_doubtful, start = _bound_before(text, quantity, measure)
    end = max(quantity.span_with_bounds[1], measure.end)
    if tail := _TAIL.match(text.lower, end):
        end = tail.end()
    change = _END_OF_CHANGE.match(text.lower, start) if measure.name not in ("", COUNT) else None
    return Figure(
        quantity,
        (start, end),
        _phrase(text, quantity, start, end),
        measure.name,
        quantity.amount and quantity.amount * measure.factor,
        bound,
        is_doubtful,
        label=_label_of(text, quantity) if quantity.is_name else "",
        period=measure.period,
        end_of_change=change["word"] if change else "",
    )


def _bound_before(
    text: Text, quantity: Quantity, measure: Measure
) -> tuple[Bound | None, bool, int]:
    """The bound, whether it is doubtful, and where the figure's words start."""
    bound, lower = quantity.bound, text.lower
    start = min(quantity.span_with_bounds[0], measure.start)
    if quantity.is_year and lower.startswith(("after", "before"), start):
        return None, False, measure.start  # `After 2012 Loss` speaks of 2012 itself.
    is_doubtful = bool(bound and _MAY_BE_A_PREPOSITION.match(lower, start))
    if not bound and (verb := _VERB_BEFORE.match(lower, 0, start)):
        bound, is_doubtful, start = _BOUND_OF_VERB[verb["verb"]], True, verb.start()
    if is_doubtful and quantity.currency and bound in ("above", "below"):
        noun = _DESCRIBES_A_NOUN.match(lower, measure.end)
        if noun and stem(noun["noun"]):
            return None, False, measure.start
    return bound, is_doubtful, start


def _phrase(text: Text, quantity: Quantity, start: int, end: int) -> str:
    """A name gets its other word, and the `5` of `5 to 7 million miles` its scale and unit."""
    if quantity.is_name and not _NAME_ENDING.match(text.lower, end):
        word = _NAME_BEFORE.match(text.lower, 0, start)
        start = word.start() if word else start
    phrase = " ".join(text.original[start:end].split())
    if end == quantity.start + len(quantity.text) and quantity.form in ("digits", "words"):
        phrase += f" {WORD_OF_SCALE.get(quantity.scale, '')}".rstrip()
        phrase += {"": "", "percent": "%"}.get(quantity.unit, f" {quantity.unit}s")
    return phrase


def _label_of(text: Text, name: Quantity) -> str:
    """Only its first letters are kept, so that `Prop 8` is `Proposition 8`."""
    ending = _NAME_ENDING.match(text.lower, name.end)
    is_joined_before = text.lower[name.start - 1 : name.start].isalpha()
    if ending and not is_joined_before:
        return ending["letters"]
    return "".join(text.words_before(name.start)[:1])[:4]


def signed_readings(text: Text, figure: Figure) -> tuple[Figure, ...]:
    """After `falls` or `down`, 3% is also -3%."""
    before = text.words_before(figure.span[0])[:2]
    words = before[1:] if before[:1] in (["by"], ["of"]) else before[:1]
    is_a_fall = any(concept_of(word) == "fall" or word in _LOSSES for word in words)
    if is_a_fall and figure.amount and figure.amount > 0:
        return figure, replace(figure, amount=-figure.amount, bound=None)
    return (figure,)


def split_scores_in(text: Text, quantities: Sequence[Quantity]) -> Iterator[Figure]:
    """`Leeds 0, Hull 1` and `52 votes to 48`, which a headline writes as `0-1` and `52-48`."""
    for first, second in pairwise(quantities):
        is_linked = _SCORE_LINK.fullmatch(text.plain, first.end, second.start)
        is_a_poll = first.unit == second.unit == "percent" and second.start - first.end < _POLL_GAP
        if (is_linked or is_a_poll) and first.value is not None and second.value is not None:
            score = _spanning(text, (first.start, second.end), Fraction(1))
            digits = f"{first.amount}-{second.amount}"
            yield compound_figure(text, replace(score, form="score", value=None, digits=digits))


def ratios_in(text: Text, quantities: Sequence[Quantity]) -> Iterator[Figure]:
    """`1 in 5` as a fifth. Its two numbers are figures too, as in `Kills 2 in 3 Days`."""
    for part, whole in pairwise(quantities):
        is_linked = _RATIO_LINK.fullmatch(text.lower, part.end, whole.start)
        is_plain = not (part.currency or whole.currency or whole.unit or whole.is_year)
        if is_linked and is_plain and part.amount and 0 < part.amount < (whole.amount or 0):
            value = part.amount / (whole.amount or 1)
            ratio = _spanning(text, (part.start, whole.end), value)
            yield figure_of(
                text,
                replace(
                    ratio,
                    form="fraction",
                    bounds=part.bounds,
                    span_with_bounds=(part.span_with_bounds[0], whole.end),
                ),
            )


def counted_parts_in(text: Text, quantities: Sequence[Quantity]) -> Iterator[Figure]:
    """`3 Quarters of`, which is how a headline may write three-quarters."""
    for count in quantities:
        parts = _PARTS_OF.match(text.lower, count.end)
        if parts and count.digits and 0 < (count.amount or 0) < DENOMINATORS[parts["part"]]:
            value = (count.amount or Fraction(0)) / DENOMINATORS[parts["part"]]
            share = _spanning(text, (count.start, parts.end()), value)
            yield figure_of(text, replace(share, form="fraction"))


def vague_figures_in(text: Text, quantities: Sequence[Quantity]) -> Iterator[Figure]:
    """`dozens`, or `tens of thousands`."""
    ends = {quantity.end for quantity in quantities}
    for match in _VAGUE.finditer(text.lower):
        if match.start() - 1 not in ends:  # `5 millions` is a number.
            value = Fraction(_VAGUE_AMOUNTS[match["word"]] * _MULTIPLES.get(match["multiple"], 1))
            quantity = _spanning(text, match.span(), value)
            yield Figure(quantity, match.span(), quantity.text, "", value, is_vague=True)


def compound_figure(text: Text, compound: Quantity) -> Figure:
    """A score or a date, from `compounds_in`."""
    span = compound.start, compound.end
    return Figure(compound, span, text.original[slice(*span)], "", None)


def _spanning(text: Text, span: Span, value: Fraction) -> Quantity:
    written = text.original[slice(*span)]
    return Quantity(*span, written, "words", value, span_with_unit=span, span_with_bounds=span)
