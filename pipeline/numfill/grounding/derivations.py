"""An answer, with the calculation by which the article gives it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from numfill.grounding.mentions import Blank, Mention
from numfill.text.calculations import Calculation, Term
from numfill.text.numerals import value_of

# A stored ranker knows a kind by its index, so add new ones at the end.
KINDS = (
    "copy",  # 1,500 as written
    "words",  # seven -> 7
    "rescaled",  # 30,000 -> 30 for `____K`
    "off_scale",  # 5 million -> 5, although the blank has another scale or none
    "separators",  # 1,500 -> 1500
    "part",  # 9/11 -> 9
    "dateline",  # the day or year of the article's date
    "short_year",  # 2009 -> 09
    "years_since",  # the article's year less one that it names
    "years_between",  # one year that it names less another
    "year_shifted",  # the article's year, plus or less `ten years`
    "period",  # 1850 -> 19, its century
    "converted",  # 90 days -> 3 months
    "percentage",  # 300 of 1,200 -> 25
    "one_in",  # 20% -> 5 for `1 in ____`
    "next",  # one more or one less
    "sum",
    "difference",
    "product",  # a quotient too
    "guess",  # a small count that the article need not state
    "compound",  # Sept. 11 -> 9/11, or the score 3-2
    "off_unit",  # 6 months -> 6, although the blank counts years
)
DIRECT_KINDS = ("copy", "words", "rescaled")
# An operator and its decimal places. `SRound` truncates, and -1 rounds to tens.
ROUNDINGS = (None, ("Round", 0), ("Round", 1), ("SRound", 0), ("SRound", 1), ("Round", -1))

# A headline often counts people whom the article only names.
_GUESSES = ("1", "2", "3", "4", "5")
# Gives a term's value as an answer, or None if it has none.
Evaluator = Callable[[Term], str | None]


class Proposal(NamedTuple):
    """A calculation that is not yet evaluated or rounded. `kind` is one of `KINDS`."""

    kind: str
    term: Term
    sources: tuple[Mention, ...]


@dataclass(frozen=True)
class Derivation:
    """An answer, and how the article gives it. A guess has no calculation and no sources."""

    answer: str
    calculation: Calculation | None
    kind: str
    # The one or two mentions that the calculation uses.
    sources: tuple[Mention, ...]
    # An index into `ROUNDINGS`, so 0 means that the answer is exact.
    rounding: int = 0
    # See `Candidate.restated`.
    restated: str | None = None

    @property
    def source(self) -> Mention | None:
        return self.sources[0] if self.sources else None

    @property
    def is_direct(self) -> bool:
        """Whether it restates one mention, perhaps rounded, and does no arithmetic."""
        return self.kind in DIRECT_KINDS

    @cached_property
    def value(self) -> Decimal | None:
        return value_of(self.answer)


def call(operator: str, *arguments: Term) -> Calculation:
    return Calculation(operator, arguments)


def evaluated(proposals: Iterable[Proposal], blank: Blank, result: Evaluator) -> list[Derivation]:
    """Exact derivations come before rounded ones, each in the order of `KINDS`, then guesses."""
    derivations = [each for proposal in proposals for each in _evaluate(proposal, blank, result)]
    derivations.sort(key=lambda derivation: (derivation.rounding > 0, KINDS.index(derivation.kind)))
    return derivations + [Derivation(guess, None, "guess", ()) for guess in _GUESSES]


def _evaluate(proposal: Proposal, blank: Blank, result: Evaluator) -> Iterator[Derivation]:
    """Each answer is the result of its own calculation, so the two cannot disagree."""
    kind, term, sources = proposal
    calculation = term if isinstance(term, Calculation) else call("Copy", term)
    exact = result(calculation)
    if exact:
        decimal_places = len(exact.partition(".")[2])
        # A headline has more than two decimal places only when it copies them.
        if decimal_places <= 2 or kind in ("copy", "off_scale"):
            answer = exact.zfill(2) if kind == "short_year" else exact
            yield Derivation(answer, calculation, kind, sources)

    # A whole number is rounded only before a scale or after a bound: 347,000 becomes 350K, and 38
    # becomes `Almost 40`.
    may_be_round = blank.scale > 1 or blank.bound is not None
    if exact and "." not in exact and (not may_be_round or len(exact) == 1):
        return
    if kind not in ("off_scale", "off_unit", "part", "separators"):
        yield from _roundings(proposal, calculation, exact, result)


def _roundings(
    proposal: Proposal, calculation: Calculation, exact: str | None, result: Evaluator
) -> Iterator[Derivation]:
    """One derivation for each different rounded answer, other than 0."""
    kind, _, sources = proposal
    operand: Term = calculation
    if calculation.operator == "Copy":  # NumHG writes `Round(3.4,0)`, with no `Copy` inside.
        operand = str(calculation.arguments[0]).replace(",", "")
    seen = {exact, "0"}
    for index, rounding in enumerate(ROUNDINGS):
        if rounding is None:
            continue
        operator, places = rounding
        if places != 0 and len(sources) > 1:  # Pairs are many, so they get only whole numbers.
            continue
        rounded = call(operator, operand, str(places))
        answer = result(rounded)
        if answer and answer not in seen:
            seen.add(answer)
            yield Derivation(answer, rounded, kind, sources, index)
