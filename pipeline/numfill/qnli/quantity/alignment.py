"""Align each quantity that a hypothesis claims with one that its premise gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal, get_args

from numfill.qnli.quantity.statements import RELATION_VERBS, Statement, is_exact, is_operand
from numfill.quantities import Quantity
from numfill.quantities.comparison import Comparison, compare
from numfill.quantities.derivations import Derivation, combined
from numfill.quantities.units import dimension_of

# How well the premise supports a claim, from the worst to the best.
Support = Literal["conflict", "open", "unsupported", "summed", "close", "implied", "none"]

# Only this many of the premise's amounts are tried as the terms of a sum.
_MAX_TERMS = 6
# Two amounts of one of these are taken to measure one thing, whatever words stand around them.
_TELLING_DIMENSIONS = ("money", "percent", "points")


@dataclass(frozen=True)
class Alignment:
    """`support` and `reason` are those of the hypothesis's worst supported claim.

    `reworded` is the hypothesis with the premise's quantities put in. Its numbers agree with the
    premise, so whether it follows is a matter of wording alone.
    """

    support: Support
    reason: str
    reworded: str


def align_quantities(premise: Statement, hypothesis: Statement) -> Alignment:
    givens, claims = (
        premise.with_ranges(premise.quantities),
        hypothesis.with_ranges(hypothesis.stated),
    )
    reasons: dict[Support, str] = {"none": "the hypothesis holds no quantity"}
    reworded = hypothesis.text
    # Going from right to left keeps the positions of the earlier claims valid.
    for claim in reversed(claims):
        support, reason, source = _Aligner(premise, hypothesis, claim).align(givens, claims)
        reasons[support] = reason
        if source is None or source.form == "implied":
            continue
        parts = ((each.amount, each.high, each.bounds, each.unit) for each in (source, claim))
        if len(set(parts)) > 1 and not source.times_of_day:
            start, end = claim.span_with_bounds
            if (
                not source.unit and not claim.is_money
            ):  # The premise's `89` leaves `years` in place.
                end = min(end, claim.end)
            reworded = reworded[:start] + premise.words_of(source) + reworded[end:]
    worst = min(reasons, key=get_args(Support).index)
    return Alignment(worst, reasons[worst], reworded)


@dataclass(frozen=True)
class _Aligner:
    premise: Statement
    hypothesis: Statement
    claim: Quantity

    def align(
        self, givens: Sequence[Quantity], claims: Sequence[Quantity]
    ) -> tuple[Support, str, Quantity | None]:
        """Return the claim's support, the reason, and the premise's quantity that it rests on."""
        claim, claimed_amounts = self.claim, {each.amount for each in claims}
        # Equal values come first, and then those that have most words in common with the claim.
        ordered = sorted(
            givens, key=lambda each: (each.amount != claim.amount, -self._shared_words(each))
        )
        compared = [(given, compare(claim, given)) for given in ordered]
        comparable = [(given, each) for given, each in compared if each.relation]
        # An amount that another claim repeats belongs to that claim, and not to this one.
        aligned = [
            (given, each)
            for given, each in comparable
            if claim.amount in (given.amount, each.amount)
            or (given.amount not in claimed_amounts and self._measures_the_same(given))
        ]
        for given, each in aligned:
            if each.relation == "entailment":
                return "implied", self._said(given, "implies"), given
        for given, each in comparable:
            if _is_close(each):
                return "close", self._said(given, "is close to"), given
        terms = [given for given, _ in comparable if is_operand(given) and given.high is None]
        for first, second in combinations(terms[:_MAX_TERMS], 2) if is_operand(claim) else ():
            total = combined("Add", Derivation.copy_of(first), Derivation.copy_of(second))
            if total and (total := total.in_unit(claim.measure)) and total.amount == claim.amount:
                return (
                    "summed",
                    f"`{self.premise.words_of(first)}` and {self._said(second, 'make')}",
                    first,
                )
        for given, each in aligned:
            support: Support = "conflict" if each.relation == "contradiction" else "open"
            return support, self._said(given, RELATION_VERBS[each.relation or "neutral"]), given
        for given, each in compared:
            if each.reason == "unit" and given.is_money and claim.is_money:
                return "open", self._said(given, "is in another currency than"), given
        return (
            "unsupported",
            f"the premise gives nothing for `{self.hypothesis.words_of(claim)}`",
            None,
        )

    def _said(self, given: Quantity, verb: str) -> str:
        return f"`{self.premise.words_of(given)}` {verb} `{self.hypothesis.words_of(self.claim)}`"

    def _shared_words(self, given: Quantity) -> int:
        return len(self.premise.context_of(given) & self.hypothesis.context_of(self.claim))

    def _measures_the_same(self, given: Quantity) -> bool:
        claim = self.claim
        dimensions = {dimension_of(given.unit), dimension_of(claim.unit)}
        is_telling = not dimensions.isdisjoint(_TELLING_DIMENSIONS)
        if given.form == "implied" or is_operand(given) != is_operand(claim):
            return False
        if is_telling:
            return len(dimensions) == 1
        if claim.is_year or given.is_year:
            return claim.is_year == given.is_year
        has_a_noun_in_common = self.premise.nouns_of(given) & self.hypothesis.nouns_of(claim)
        return bool(has_a_noun_in_common or self._shared_words(given) > 1)


def _is_close(comparison: Comparison) -> bool:
    """Whether the claim restates the amount as news does, which drops bounds and rounds."""
    claim, given = comparison.claimed, comparison.given
    if claim.bounds[-1:] == ("exactly",) or given.high is not None:
        return False
    if given.bounds[-1:] == ("below",) and is_exact(claim):
        return False
    if comparison.amount == claim.amount:
        return not claim.bounds or comparison.relation != "contradiction"
    return not claim.bounds and comparison.is_supported and comparison.is_close
