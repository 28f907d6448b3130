"""The ways to get a value from a text's quantities: a copy, a conversion, a sum, a change.

A derivation carries its unit, so euros and dollars do not add, and 50 cents is not $50.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from itertools import combinations
from typing import Self

import regex

from numfill.quantities.calculations import ARITHMETIC, CalculationError, Term, call, evaluate
from numfill.quantities.comparison import steps_between
from numfill.quantities.number_words import SCALE_LETTERS
from numfill.quantities.numerals import in_digits
from numfill.quantities.quantity import Quantity
from numfill.quantities.units import COUNT, Step, conversion, dimension_of, is_smaller

_LEADING_ZEROS = regex.compile(r"^0+(?=[0-9])")
_LETTER_OF_SCALE = {scale: letter for letter, scale in SCALE_LETTERS.items()}
# A product is a few of something: `three fines of $200`.
_MAX_MULTIPLIER = 12
# With more operands than these, some chain would give any number by chance.
_MAX_OPERANDS, _MAX_OPERANDS_FOR_TWO_STEPS = 8, 4


@dataclass(frozen=True, slots=True)
class Derivation:
    """A tree. A leaf is a quantity of the text or a constant, and a branch is an operation."""

    # What it does, such as "copy", "converted" or "sum".
    kind: str
    amount: Fraction
    # A `Quantity.measure`. It is empty if it is unknown, and then suits any.
    unit: str = ""
    # A key of `calculations.ARITHMETIC`, which joins its `parts`.
    operator: str = ""
    parts: tuple["Derivation", ...] = ()
    quantity: Quantity | None = None

    @classmethod
    def copy_of(cls, quantity: Quantity) -> Self:
        return cls("copy", quantity.amount or Fraction(0), quantity.measure, quantity=quantity)

    @classmethod
    def constant(cls, amount: Fraction | int) -> Self:
        return cls("constant", Fraction(amount))

    @property
    def operands(self) -> tuple[Quantity, ...]:
        """The quantities that it uses, in order."""
        own = (self.quantity,) if self.quantity else ()
        return own + tuple(operand for part in self.parts for operand in part.operands)

    def called(self, kind: str, unit: str | None = None) -> Self:
        return replace(self, kind=kind, unit=self.unit if unit is None else unit)

    def then(self, operator: str, other: "Derivation | Fraction | int") -> "Derivation":
        """One more step, which keeps the unit. `other` must be in that unit, or have none."""
        second = other if isinstance(other, Derivation) else Derivation.constant(other)
        amount = ARITHMETIC[operator](self.amount, second.amount)
        return Derivation(self.kind, amount, self.unit or second.unit, operator, (self, second))

    def in_unit(self, unit: str) -> "Derivation | None":
        return _stepped(self, conversion(self.unit, unit), unit)

    def term(self, scale: int = 1) -> Term:
        """In NumHG's language, with the result counted in units of `scale`."""
        if self.quantity and self.quantity.is_proportion and self.quantity.parts:  # `1 in 5`
            part, whole = map(Derivation.copy_of, self.quantity.parts)
            return part.then("Divide", whole).term(scale)
        if self.quantity:
            return _at_scale(_as_written(self.quantity), self.quantity.scale, scale)
        if not self.parts:
            return _at_scale(_in_digits(self.amount), 1, scale if self.amount else 1)
        if self.operator in ("Add", "Subtract"):
            return call(self.operator, *(part.term(scale) for part in self.parts))
        first, second = self.parts
        # 1.2 million over 3 million reads best as `Divide(1.2,3)`.
        scales = [each.scale for each in second.operands]
        shared = scales[0] if scales and self.operator == "Divide" else 1
        return call(self.operator, first.term(scale * shared), second.term(shared))


def combined(operator: str, first: Derivation, second: Derivation) -> Derivation | None:
    """One operation on two derivations, or None if their units or values forbid it.

    Words seldom tell the unit of a product or a quotient, so it is left unknown.
    """
    if operator in ("Multiply", "Divide"):
        is_possible = operator == "Multiply" or second.amount
        return first.then(operator, second).called("product", "") if is_possible else None
    pair = _in_one_unit(first, second)
    if pair is None:
        return None
    return pair[0].then(operator, pair[1]).called("sum" if operator == "Add" else "difference")


def chains_of(quantities: Sequence[Quantity]) -> Iterator[Derivation]:
    """For a word problem: each quantity alone, then two and three together, then the sum of all."""

    def both_ways(first: Derivation, second: Derivation) -> Iterator[Derivation]:
        found = [combined(operator, first, second) for operator in ("Add", "Multiply")]
        for pair in ((first, second), (second, first)):
            found += [combined(operator, *pair) for operator in ("Subtract", "Divide")]
        return (each for each in found if each and (each.kind != "difference" or each.amount >= 0))

    copies = [Derivation.copy_of(quantity) for quantity in quantities[:_MAX_OPERANDS]]
    yield from copies
    for first, second in combinations(copies, 2):
        rest = [copy for copy in copies if copy is not first and copy is not second]
        for one_step in both_ways(first, second):
            yield one_step
            for third in rest if len(copies) <= _MAX_OPERANDS_FOR_TWO_STEPS else ():
                yield from both_ways(one_step, third)
    total: Derivation | None = copies[0] if len(copies) > 3 else None
    for copy in copies[1:]:
        total = total and combined("Add", total, copy)
    if total:
        yield total


def in_terms_of(given: Quantity, wanted: Quantity) -> Derivation | None:
    """The given quantity, converted if need be. None if it measures something else."""
    converted = _stepped(Derivation.copy_of(given), steps_between(given, wanted), wanted.measure)
    is_a_share = converted and given.is_proportion and wanted.unit == "percent"
    return converted.called("percentage") if converted and is_a_share else converted


def from_one(given: Quantity, wanted: Quantity) -> Iterator[Derivation]:
    """What follows from one quantity in the wanted unit, besides itself."""
    copy = Derivation.copy_of(given)
    if wanted.unit != "percent":
        return
    if given.unit == "percent" and 0 < copy.amount < 100:  # If 70% are for, 30% may be against.
        yield Derivation.constant(100).then("Subtract", copy).called("difference")
    if given.unit == "times" and copy.amount != 1:  # What doubles rises 100%, and halves falls 50%.
        one = Derivation.constant(1)
        change = copy.then("Subtract", one) if copy.amount > 1 else one.then("Subtract", copy)
        yield change.then("Multiply", 100).called("growth", "percent")


def from_two(first: Quantity, second: Quantity, wanted: Quantity) -> Iterator[Derivation]:
    """What follows from two positive quantities, in the wanted unit."""
    for derivation in _from_two(first, second, wanted):
        if converted := derivation.in_unit(wanted.measure):
            yield converted.called(derivation.kind)


def _from_two(first: Quantity, second: Quantity, wanted: Quantity) -> Iterator[Derivation]:
    for factor, whole in ((first, second), (second, first)):
        if _is_a_factor(factor) and not _is_a_factor(whole):
            yield from _multiples(factor, whole)
            return
    pair = _in_one_unit(Derivation.copy_of(first), Derivation.copy_of(second))
    # A bare number may be added to a count, but beside `$5` it is as likely a count itself.
    # One scale shows that they are alike: `to 175 billion pounds from 125 billion`.
    are_alike = first.has_unit == second.has_unit or first.scale == second.scale > 1
    if pair and are_alike and first.per == second.per:
        small, large = sorted(pair, key=lambda each: each.amount)
        yield from _of_like_amounts(large, small, wanted)
    for count, amount in ((first, second), (second, first)):
        if not count.has_unit and amount.unit and count.scale == 1:
            each, number = Derivation.copy_of(amount), Derivation.copy_of(count).called("copy", "")
            if number.amount <= _MAX_MULTIPLIER:
                yield each.then("Multiply", number).called("product")
        if amount.per and (periods := Derivation.copy_of(count).in_unit(amount.per)) and count.unit:
            yield Derivation.copy_of(amount).then("Multiply", periods).called("product")
        if count.noun and not count.has_unit and amount.unit and count.amount != 1:
            total = Derivation.copy_of(amount)
            yield total.then("Divide", Derivation.copy_of(count)).called("per_head")


def _of_like_amounts(
    large: Derivation, small: Derivation, wanted: Quantity
) -> Iterator[Derivation]:
    if "implied" in (each.form for each in (*large.operands, *small.operands)):
        return
    difference = large.then("Subtract", small)
    yield large.then("Add", small).called("sum")
    yield difference.called("difference", "percentage point" if large.unit == "percent" else None)
    if wanted.unit == "percent" and difference.amount:
        if large.unit != "percent":
            yield small.then("Divide", large).then("Multiply", 100).called("percentage", "percent")
        for start in (small, large):  # A rise from the one, or a fall from the other.
            yield difference.then("Divide", start).then("Multiply", 100).called("growth", "percent")
    if wanted.unit == "times":
        yield large.then("Divide", small).called("product", "times")


def _is_a_factor(quantity: Quantity) -> bool:
    return quantity.unit in ("percent", "times") or quantity.is_proportion


def _multiples(factor: Quantity, whole: Quantity) -> Iterator[Derivation]:
    """`a third of the 900 staff`, `20% of $50m`, or `doubled from 40`."""
    part = Derivation.copy_of(whole).then("Multiply", Derivation.copy_of(factor).called("copy", ""))
    yield (part.then("Divide", 100) if factor.unit == "percent" else part).called("multiple")


def _in_one_unit(first: Derivation, second: Derivation) -> tuple[Derivation, Derivation] | None:
    """Both in the larger of their units. Days of a month and times of day are never combined."""
    units = first.unit, second.unit
    if any(unit and dimension_of(unit) == unit not in (COUNT, "percent") for unit in units):
        return None
    if not all(units):
        return first, second
    unit = second.unit if is_smaller(*units) else first.unit
    one, other = first.in_unit(unit), second.in_unit(unit)
    return (one, other) if one and other else None


def _stepped(start: Derivation, steps: tuple[Step, ...] | None, unit: str) -> Derivation | None:
    if not steps:
        return None if steps is None else start
    for operator, operand in steps:
        start = start.then(operator, operand)
    return start.called("converted", unit)


def _as_written(quantity: Quantity) -> Term:
    """Its value without its scale: `1.2` for `1.2 million`, and `Trans(six)` for six."""
    if quantity.form == "digits" and quantity.digits:
        # A separator could be read as the comma between two arguments, and `2,091` as one number.
        return _LEADING_ZEROS.sub("", quantity.digits.replace(",", ""))
    words = " ".join(quantity.text.replace(",", " ").split())
    return _as_a_term(words, quantity.value or Fraction(0))


@lru_cache(maxsize=1 << 12)
def _as_a_term(words: str, value: Fraction) -> Term:
    """Words that have their value only in context, as `quarter` and `IV` do, become digits."""
    term = call("Trans", "one" if words.lower() in ("a", "an") else words)
    with suppress(CalculationError):
        if evaluate(term) == value:
            return term
    return _in_digits(value)


def _in_digits(value: Fraction) -> Term:
    return in_digits(value) or call("Divide", *map(str, value.as_integer_ratio()))


def _at_scale(written: Term, written_scale: int, scale: int) -> Term:
    if written_scale == scale:
        return written
    if written_scale == 1 and scale in _LETTER_OF_SCALE:
        return call("Paraphrase", written, _LETTER_OF_SCALE[scale])
    if scale % written_scale == 0:
        return call("Divide", written, str(scale // written_scale))
    if written_scale % scale == 0:
        return call("Multiply", written, str(written_scale // scale))
    return call("Divide", call("Multiply", written, str(written_scale)), str(scale))
