"""Whether one quantity is true of another, and if not, why not."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import permutations
from typing import Literal

from numfill.quantities.calculations import ARITHMETIC
from numfill.quantities.quantity import Bound, Quantity
from numfill.quantities.times import HALF_A_DAY
from numfill.quantities.units import Step, conversion, dimension_of

Reason = Literal[
    "stated",
    "derived",
    "rounded",
    "name",
    "absent",
    "misplaced",
    "contradicted",
    "scale",
    "unit",
    "bound",
]
Relation = Literal["entailment", "neutral", "contradiction"]
SUPPORTED: tuple[Reason, ...] = ("stated", "derived", "rounded", "name")
# The right number, said wrongly.
MISMATCHES: tuple[Reason, ...] = ("unit", "scale", "bound")
# One end of an interval: a value, then -1 for "just below it", 0 for "at it" or 1 for "just above
# it". Open and closed ends can then be compared as plain tuples.
_End = tuple[Fraction | float, int]

_PREFERENCE = (*SUPPORTED, *MISMATCHES, "absent")
_LOWER_BOUNDS, _UPPER_BOUNDS = ("above", "at least"), ("below", "at most", "nearly")
# How far from the truth a rounding may be, as a share of the truth. `$1M` for 1.4 million is what
# editors write, but `10` for 14 is not. So a number that is rounded at its last written digit may
# be further off than one that ends in zeros.
_MAX_ERROR = Fraction(1, 10)
_MAX_ERROR_AT_LAST_DIGIT = Fraction(1, 3)
# The same after `about` or `nearly`, after a conversion, or where the decimals are only cut off.
_MAX_HEDGED_ERROR = Fraction(3, 20)
# Below this, a whole number with no hedge is taken as exact: `40 Dead` is not true of 38.
_LEAST_ROUNDED_COUNT = 100
# `Half` and `9 in 10` are true of shares within this of them, and within 12% of their own size.
_MAX_GAP_OF_PROPORTION, _MAX_ERROR_OF_PROPORTION = Fraction(1, 20), Fraction(3, 25)


@dataclass(frozen=True)
class Comparison:
    """One reading of a claimed quantity, set against one reading of a given quantity."""

    claimed: Quantity
    given: Quantity

    @cached_property
    def amount(self) -> Fraction | None:
        """The given amount in the claim's unit, or None if they measure different things."""
        return self._converted(self.given.amount)

    @cached_property
    def reason(self) -> Reason:
        """How news judges it, which rounds and drops bounds. `absent` means that they differ."""
        claimed, given, amount = self.claimed, self.given, self.amount
        if claimed.times_of_day and given.times_of_day:
            return _compare_times(claimed, given)
        if claimed.amount is None or given.amount is None:
            return "stated" if _is_the_same_compound(claimed, given) else "absent"
        if given.form == "vague":
            is_same = claimed.form == "vague" and claimed.amount == given.amount
            return "stated" if is_same else "absent"
        if amount is not None and _holds(claimed, given, amount):
            if amount != given.amount:
                return "derived"
            return "stated" if amount == claimed.amount else "rounded"
        if claimed.is_guess or given.is_guess:
            return "absent"
        if amount is None:
            return "unit" if _is_near(claimed, given, given.amount) else "absent"
        if amount != given.amount and claimed.amount == given.amount:
            return "unit"
        if _is_off_scale(claimed, given):
            return "scale"
        return "bound" if claimed.bound not in (None, "about", "exactly") else "absent"

    @property
    def is_supported(self) -> bool:
        return self.reason in SUPPORTED

    @cached_property
    def relation(self) -> Relation | None:
        """How logic judges it, which does neither. None if they measure different things.

        An interval entails one that contains it, and contradicts one that it does not touch.
        """
        claimed, given = self.claimed, self.given
        if claimed.times_of_day and given.times_of_day:
            return "entailment" if self.is_supported and not claimed.bounds else "contradiction"
        if self.amount is None or claimed.amount is None:
            return None
        low, high = _interval(self.amount, self._converted(given.high), given.bounds)
        claimed_low, claimed_high = _interval(claimed.amount, claimed.high, claimed.bounds)
        if claimed_low <= low and high <= claimed_high:
            return "entailment"
        return "neutral" if low <= claimed_high and claimed_low <= high else "contradiction"

    @property
    def is_loose_bound(self) -> bool:
        """`More than 100` is how 112 is rounded. It is true of 900 too, but seldom said of it."""
        claimed, amount, stated = self.claimed, self.amount, self.claimed.amount
        if not claimed.bound or amount is None or stated is None:
            return False
        if _is_near(claimed, self.given, amount):
            return False
        step, gap = claimed.precision, abs(amount - stated)
        # A bound reaches to the next number that is as round: from 20 to 30, and from 25 to 30 too.
        reach = 5 * step if stated % (5 * step) == 0 and abs(stated) > 5 * step else step
        return gap >= min(reach, abs(stated) / 2)

    @property
    def is_close(self) -> bool:
        """Whether a true claim is also as near to the given amount as a fix should be."""
        if self.claimed.bound or not self.amount or not self.claimed.amount:
            return not self.is_loose_bound
        return abs(self.claimed.amount - self.amount) <= abs(self.amount) * _MAX_ERROR

    def _converted(self, amount: Fraction | None) -> Fraction | None:
        steps = steps_between(self.given, self.claimed)
        if amount is None or steps is None:
            return None
        for operator, operand in steps:
            amount = ARITHMETIC[operator](amount, operand)
        return amount


def compare(claimed: Quantity, given: Quantity) -> Comparison:
    """Of the ways in which the two can be read, the one in which they agree best."""
    # Two alternatives are never paired: that both amounts are falls says nothing new.
    pairs = [Comparison(claimed, each) for each in (given, *given.alternatives)]
    pairs += [Comparison(each, given) for each in claimed.alternatives]
    return pairs[0] if len(pairs) == 1 else min(pairs, key=_unlikeness)


def steps_between(given: Quantity, wanted: Quantity) -> tuple[Step, ...] | None:
    """What puts the given amount in the wanted terms. None if they measure different things."""
    if given.is_proportion and wanted.unit == "percent":
        return (("Multiply", Fraction(100)),)
    if wanted.is_proportion and given.unit == "percent":
        return (("Divide", Fraction(100)),)
    if (given.is_guess or wanted.is_guess) and not (given.unit and wanted.unit):
        return None
    steps = conversion(given.measure, wanted.measure)
    # A year has 52 weeks, so pay by the week is multiplied by 52 to give pay by the year.
    return None if steps is None else steps + (conversion(wanted.per, given.per) or ())


def _unlikeness(comparison: Comparison) -> tuple[int, bool, bool, bool]:
    """Where readings tie, a share is set against a share, a year a year, and a loss a loss."""
    claimed, given = comparison.claimed, comparison.given
    is_share = given.is_proportion or given.unit == "percent"
    return (
        _PREFERENCE.index(comparison.reason),
        is_share != (claimed.is_proportion or claimed.unit == "percent"),
        claimed.is_year != given.is_year,
        (claimed.amount or 0) * (given.amount or 0) < 0,
    )


def _interval(
    amount: Fraction, high: Fraction | None, bounds: tuple[Bound, ...]
) -> tuple[_End, _End]:
    """Only the innermost bound shapes it. `about 300` covers 270 to 330."""
    if high is not None:
        return (amount, 0), (high, 0)
    margin = abs(amount) * _MAX_ERROR
    match bounds[-1:]:
        case ("below",):
            return (-math.inf, 0), (amount, -1)
        case ("above",):
            return (amount, 1), (math.inf, 0)
        case ("at most",):
            return (-math.inf, 0), (amount, 0)
        case ("at least",):
            return (amount, 0), (math.inf, 0)
        case ("about" | "nearly",):
            return (amount - margin, 0), (amount + margin, 0)
    return (amount, 0), (amount, 0)


def _compare_times(claimed: Quantity, given: Quantity) -> Reason:
    gaps = {abs(one - other) for one in claimed.times_of_day for other in given.times_of_day}
    if 0 in gaps:
        return "stated"
    if claimed.bound in ("about", "nearly") and min(gaps) < 30:
        return "rounded"
    return "unit" if HALF_A_DAY in gaps else "absent"


def _is_the_same_compound(claimed: Quantity, given: Quantity) -> bool:
    """A score may be given from either side: `lost 1-2` is `lost 2-1`."""
    if claimed.form == given.form == "score":
        return sorted((claimed.digits or "").split("-")) == sorted((given.digits or "").split("-"))
    return claimed.digits is not None and claimed.digits == given.digits


def _holds(claimed: Quantity, given: Quantity, amount: Fraction) -> bool:
    stated, bound = claimed.amount or Fraction(0), claimed.bound
    if claimed.form == "vague":  # `Thousands` runs from 1,500 to a million, `hundreds` to 2,000.
        return stated * Fraction(3, 2) <= amount < stated * (1000 if stated >= 1000 else 20)
    if amount == stated:
        return _holds_when_equal(claimed, given)
    if claimed.is_decade:
        return stated < amount < stated + 10
    if claimed.is_proportion != given.is_proportion and amount == given.amount and amount >= 1:
        return False  # `Less Than Half` says nothing of 3 people, nor `Over Half` of 300.
    if bound in _LOWER_BOUNDS:
        return amount > stated and (given.bound != "at most" or given.has_doubtful_bound)
    if bound in ("below", "at most"):
        return amount < stated and (given.bound not in _LOWER_BOUNDS or given.has_doubtful_bound)
    if bound == "exactly" or (bound == "nearly" and amount > stated):
        return False
    # 18 months is not `2 Years`, though 1.5 million may be `2M`.
    is_converted = amount != given.amount and not claimed.is_proportion
    if is_converted and abs(stated - amount) > abs(amount) * _MAX_HEDGED_ERROR:
        return False
    return _is_near(claimed, given, amount)


def _holds_when_equal(claimed: Quantity, given: Quantity) -> bool:
    """A headline may drop the article's bound, but may not add one that is false, or turn it."""
    bound, end = claimed.bound, given.end_of_range
    # The ends of a range are bounds too.
    given_bound = given.bound or ("at least" if end == "low" else "at most" if end else None)
    for one_way, other_way in permutations((_LOWER_BOUNDS, _UPPER_BOUNDS)):
        if bound in one_way and given_bound in other_way:
            return False
    if bound == "above":
        # An article's `18 years` has had its odd months dropped.
        is_a_period = dimension_of(given.unit) == "time" and given_bound is None
        return claimed.has_doubtful_bound or given_bound in _LOWER_BOUNDS or is_a_period
    if bound == "below":
        return claimed.has_doubtful_bound or given_bound in _UPPER_BOUNDS
    return True


def _is_near(claimed: Quantity, given: Quantity, amount: Fraction) -> bool:
    """Whether the claim is this amount, or an honest rounding of it."""
    stated = claimed.amount or Fraction(0)
    gap = abs(stated - amount)
    if not gap:
        return True
    is_a_label = claimed.is_year and not claimed.measure and not claimed.bound
    if stated * amount <= 0 or is_a_label or claimed.month:
        return False
    if claimed.form in ("group", "implied"):  # `Two Dozen` and `Doubles` are rough by nature.
        return gap <= abs(amount) * _MAX_HEDGED_ERROR
    if claimed.is_proportion:
        # `1 in 9` is not a rounding of `one in 10`.
        is_alike = given.is_proportion and amount.numerator == stated.numerator
        limit = min(_MAX_GAP_OF_PROPORTION, stated * _MAX_ERROR_OF_PROPORTION)
        return gap <= limit and not is_alike
    # `About 31,417` is no way to say 30,000, so even a hedge allows only a few steps.
    hedged_limit = min(abs(amount) * _MAX_HEDGED_ERROR, 3 * claimed.precision)
    is_hedged = claimed.bound in ("about", "nearly")
    return (is_hedged and gap <= hedged_limit) or _rounds(claimed, amount)


def _rounds(claimed: Quantity, amount: Fraction) -> bool:
    stated, step = claimed.amount or Fraction(0), claimed.precision
    gap = abs(stated - amount)
    error = gap / abs(amount)
    last_digit = step / max(claimed.step, Fraction(1))
    if gap <= last_digit / 2:
        return error <= _MAX_ERROR_AT_LAST_DIGIT
    # `12K` for 12,800 cuts the number short, which editors also do.
    is_cut_short = abs(stated) < abs(amount)
    if is_cut_short and gap < last_digit:
        return error <= _MAX_HEDGED_ERROR
    is_rounded = gap <= step / 2 or (is_cut_short and gap < step)
    return is_rounded and error <= _MAX_ERROR and abs(amount) >= _LEAST_ROUNDED_COUNT


def _is_off_scale(claimed: Quantity, given: Quantity) -> bool:
    """`£3.4m` for £3.40, `$49M` for $48,700, or `640` for 640,000."""
    if claimed.scale != given.scale and claimed.value == given.value and not given.is_year:
        return True
    if claimed.is_proportion or claimed.form == "vague" or given.is_year or given.form == "implied":
        return False
    if claimed.has_unit != given.has_unit or steps_between(given, claimed) != ():
        return False
    if not claimed.amount or not given.amount:
        return False
    # Only the nearest power of a thousand can bring the two together.
    power = round(math.log(abs(claimed.amount / given.amount), 1000))
    moved = given.amount * Fraction(1000) ** power
    return 0 < abs(power) <= 4 and _is_near(replace(claimed, bound=None), given, moved)
