"""Read a statement's quantities as intervals of values: `more than 5`, `about 300`, `4 to 6`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import regex

from numfill.corpora.records import Relation
from numfill.text.lexicon import senses_in
from numfill.text.quantities import Form, Quantity, quantities_in
from numfill.text.quantities.ranges import is_range

# One end of an interval: a value, then -1 for "just below it", 0 for "at it" or 1 for "just above
# it". Open and closed ends can then be compared as plain tuples.
Endpoint = tuple[Fraction | float, int]

# How a reason words each relation. When several quantities differ, the earliest one here wins.
RELATION_VERBS: dict[Relation, str] = {
    "contradiction": "rules out",
    "neutral": "leaves open",
    "entailment": "implies",
}

CURRENCY = regex.compile(r"\p{Sc}")
_NOUN_PHRASE = regex.compile(r"(?:\s(?:more|of|the)\b)*(?:\s(?!(?:and|but)\b)\p{L}+){0,2}")
_YEAR = regex.compile(r"(?i)(?:before |after )?(?:19|20)\d\d")
_CONTEXT_CHARACTERS = 40
# `about 300` covers 270 to 330.
_ABOUT_MARGIN = Fraction(1, 10)


@dataclass(frozen=True)
class Amount:
    """A quantity in a statement, together with its comparators and the words around it."""

    start: int
    end: int
    text: str
    value: Fraction
    # What its comparators mean, outermost first. Only the innermost one shapes the interval.
    bounds: tuple[str, ...] = ()
    # For `4 to 6`, `value` is 4 and this is 6.
    range_end: Fraction | None = None
    # This is "money", "percent" or empty.
    unit: str = ""
    # The senses of the words on both sides of it.
    context: frozenset[str] = frozenset()
    # The senses of the noun phrase after it, which says what is being counted.
    nouns: frozenset[str] = frozenset()
    form: Form = "digits"
    decimals: int = 0
    currency: str = ""

    @property
    def bound(self) -> str:
        return self.bounds[-1] if self.bounds else ""

    @property
    def is_exact(self) -> bool:
        low, high = self.interval
        return low == high

    @property
    def is_implied(self) -> bool:
        """Whether a word such as `both` or `trio` only implies the number."""
        return self.form == "implied"

    @property
    def is_year(self) -> bool:
        return not self.unit and _YEAR.fullmatch(self.text) is not None

    @property
    def is_operand(self) -> bool:
        """Whether it can take part in arithmetic."""
        return self.form not in ("implied", "ordinal")

    @property
    def interval(self) -> tuple[Endpoint, Endpoint]:
        value = self.value
        if self.range_end is not None:
            return (value, 0), (self.range_end, 0)
        margin = abs(value) * _ABOUT_MARGIN
        by_bound: dict[str, tuple[Endpoint, Endpoint]] = {
            "below": ((-math.inf, 0), (value, -1)),
            "above": ((value, 1), (math.inf, 0)),
            "at most": ((-math.inf, 0), (value, 0)),
            "at least": ((value, 0), (math.inf, 0)),
            "about": ((value - margin, 0), (value + margin, 0)),
        }
        return by_bound.get(self.bound, ((value, 0), (value, 0)))

    def replaced_in(self, text: str, replacement: str) -> str:
        return text[: self.start] + replacement + text[self.end :]

    def relation_to(self, claim: "Amount") -> Relation:
        """An interval entails one that contains it, and contradicts one that it does not touch."""
        low, high = self.interval
        claim_low, claim_high = claim.interval
        if claim_low <= low and high <= claim_high:
            return "entailment"
        return "neutral" if low <= claim_high and claim_low <= high else "contradiction"


def amounts_in(text: str) -> list[Amount]:
    """The amounts of a text. `4 to 6` gives two, until `join_ranges` makes them one."""
    return [
        _read_amount(text, quantity, quantity.amount)
        for quantity in quantities_in(text)
        if quantity.amount is not None
    ]


def join_ranges(text: str, amounts: Sequence[Amount]) -> list[Amount]:
    joined: list[Amount] = []
    for amount in amounts:
        if joined and _form_a_range(text, joined[-1], amount):
            low = joined.pop()
            amount = replace(
                amount,
                start=low.start,
                text=text[low.start : amount.end],
                value=low.value,
                range_end=amount.value,
            )
        joined.append(amount)
    return joined


def _read_amount(text: str, quantity: Quantity, value: Fraction) -> Amount:
    start, end = quantity.span_with_bounds
    before = text[max(0, quantity.start - _CONTEXT_CHARACTERS) : quantity.start]
    after = text[end : end + _CONTEXT_CHARACTERS]
    noun_phrase = _NOUN_PHRASE.match(after)
    is_percentage = quantity.unit in ("percent", "percentage point")
    return Amount(
        start,
        end,
        text[start:end],
        value,
        # An interval needs a margin, and `nearly` gets the same one as `about`.
        tuple("about" if bound == "nearly" else bound for bound in quantity.bounds),
        unit="money" if quantity.currency else "percent" if is_percentage else "",
        context=frozenset(senses_in(before)[-2:] + senses_in(after)[:3]),
        nouns=frozenset(senses_in(noun_phrase[0] if noun_phrase else "")),
        form=quantity.form,
        decimals=len((quantity.digits or "").partition(".")[2].rstrip("0")),
        currency=quantity.currency,
    )


def _form_a_range(text: str, low: Amount, high: Amount) -> bool:
    if low.bounds or high.bounds or low.range_end is not None or low.value >= high.value:
        return False
    return is_range(text, low.start, low.end, high.start)
