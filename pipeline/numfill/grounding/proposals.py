"""Turn a derivation into the answers that it offers for a blank: exact, and honestly rounded."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import product, takewhile

from numfill.grounding.mentions import Blank, Mention, Token
from numfill.quantities import Quantity
from numfill.quantities.calculations import Calculation, Term, call, rounded
from numfill.quantities.comparison import compare
from numfill.quantities.derivations import Derivation
from numfill.quantities.numerals import in_digits, value_of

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
    "off_unit",  # $40 -> 40, although the blank is in pounds
    "growth",  # from 40 to 50 -> 25 for `____%`
    "per_head",  # $900 among 3 -> 300
    "multiple",  # a third of 900 -> 300
)
DIRECT_KINDS = ("copy", "words", "rescaled")
# These borrow a mention's digits, which may be the best guess, but which `check` would flag.
MISMATCHED_KINDS = ("off_scale", "off_unit")
# An operator and its decimal places. `SRound` truncates, and -1 rounds to tens.
ROUNDINGS = (None, ("Round", 0), ("Round", 1), ("SRound", 0), ("SRound", 1), ("Round", -1))
TO_TENS_OR_MORE = len(ROUNDINGS) - 1


@dataclass(frozen=True)
class Proposal:
    """An answer, and how the article gives it. It has no calculation if the article does not."""

    answer: str
    calculation: Calculation | None
    kind: str
    # The one or two mentions that it rests on. A guess has none.
    sources: tuple[Mention, ...]
    # An index into `ROUNDINGS`, so 0 means that the answer is exact.
    rounding: int = 0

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


def copied(text: str, kind: str, source: Mention) -> Proposal:
    return Proposal(text, None if kind in MISMATCHED_KINDS else call("Copy", text), kind, (source,))


def proposals_of(derivation: Derivation, blank: Blank, *sources: Mention) -> Iterator[Proposal]:
    """The derivation must be in the blank's unit."""
    kind, exact = derivation.kind, derivation.amount / blank.scale
    term, digits = derivation.term(blank.scale), in_digits(exact)
    # A headline has more than two decimal places only when it copies them.
    if digits and len(digits.partition(".")[2]) <= 2:
        calculation = term if isinstance(term, Calculation) else call("Copy", term)
        yield Proposal(_spelled(digits, kind, blank), calculation, kind, sources)
    yield from roundings_of(term, exact, kind, blank, sources)


def roundings_of(
    term: Term, exact: Fraction, kind: str, blank: Blank, sources: tuple[Mention, ...]
) -> Iterator[Proposal]:
    """One proposal for each different rounded answer that `check` would pass."""
    # A whole number is rounded only before a scale or after a bound: 347,000 becomes 350K, and 38
    # becomes `Almost 40`.
    may_be_round = blank.scale > 1 or blank.quantity.bound is not None
    if exact.denominator == 1 and (not may_be_round or abs(exact) < 10):
        return
    # A conversion is judged by what it started from, as it may be off by less than a copy may.
    is_converted = len(sources) == 1 and kind in ("converted", "percentage", "one_in")
    given = (
        sources[0].quantity
        if is_converted
        else replace(blank.quantity, bound=None).with_value(exact)
    )
    seen = {exact, Fraction(0)}
    is_bounded = blank.quantity.bound is not None and kind in DIRECT_KINDS
    for index, rounding in enumerate(ROUNDINGS):
        # Pairs are many, so they get only whole numbers, but for a rate of growth.
        if rounding is None or (
            rounding[1] and len(sources) > 1 and (kind, index) != ("growth", 2)
        ):
            continue
        operator, places = rounding
        if places < 0 and abs(exact) >= 1000 and is_bounded:
            continue
        value = rounded(exact, places, truncate=operator == "SRound")
        if value not in seen and (answer := in_digits(value)):
            seen.add(value)
            if compare(_as_claimed(value, answer, blank), given).is_supported:
                calculation = call(operator, term, str(places))
                yield Proposal(answer, calculation, kind, sources, index)
    # After a bound, a large number keeps one or two digits: 5,907 becomes `Nearly 6,000`.
    length = len(str(abs(int(exact)))) if is_bounded else 0
    for operator, places in product(("Round", "SRound"), (1 - length, 2 - length)):
        value = rounded(exact, places, truncate=operator == "SRound")
        if places < 0 and value not in seen:
            seen.add(value)
            answer = f"{int(value):,}"
            comparison = compare(_as_claimed(value, answer, blank), given)
            if comparison.is_supported and comparison.is_close:
                calculation = call(operator, term, str(places))
                yield Proposal(answer, calculation, kind, sources, TO_TENS_OR_MORE)


def other_side_of_ratio(tokens: list[Token]) -> int | None:
    """The small number across an `in` or an `out of`. The tokens go outwards from the blank."""
    links = list(takewhile(lambda token: token.concept in ("in", "of", "hyphen"), tokens[:3]))
    other = tokens[len(links)].text
    is_a_ratio = any(link.concept != "hyphen" for link in links) and other.isdecimal()
    return int(other) if is_a_ratio and len(other) <= 3 else None


def _as_claimed(value: Fraction, answer: str, blank: Blank) -> Quantity:
    """What the headline claims with this answer in it."""
    claimed = blank.quantity.with_value(value, answer)
    count, whole = map(other_side_of_ratio, (blank.context.before, blank.context.after))
    share = count / value if count else value / whole if whole else None
    if share is None:
        return claimed
    return replace(claimed, alternatives=(Quantity(0, 0, "", "fraction", share),))


def _spelled(digits: str, kind: str, blank: Blank) -> str:
    if kind == "short_year":
        return digits.zfill(2)
    has_one_decimal = len(digits.partition(".")[2]) == 1
    is_a_price = blank.quantity.is_money and blank.scale == 1 and has_one_decimal
    return f"{digits}0" if is_a_price else digits
