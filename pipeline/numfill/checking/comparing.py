"""Whether a headline's figure is true of one figure of the article, and if not, why not."""

from dataclasses import replace
from fractions import Fraction
from itertools import permutations
from typing import Literal

from numfill.checking.figures import Figure
from numfill.checking.measures import COUNT, is_a_month
from numfill.checking.units import converted
from numfill.text.quantities.quantity import Bound
from numfill.text.quantities.units import DIMENSIONS

Reason = Literal[
    "stated", "derived", "rounded", "name", "absent", "misplaced", "scale", "unit", "bound"
]
SUPPORTED: tuple[Reason, ...] = ("stated", "derived", "rounded", "name")
# The right number, said wrongly.
MISMATCHES: tuple[Reason, ...] = ("unit", "scale", "bound")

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
_SCALE_STEPS = tuple(Fraction(10) ** power for power in (-12, -9, -6, -3, 3, 6, 9, 12))


def compare(claim: Figure, source: Figure) -> Reason:
    """`absent` means that they simply differ."""
    if claim.amount is None or source.amount is None:
        return "stated" if _is_the_same_compound(claim, source) else "absent"
    if source.is_vague:
        return "stated" if claim.is_vague and claim.amount == source.amount else "absent"
    amount = amount_in_terms_of(claim, source)
    if amount is not None and _holds(claim, source, amount):
        if amount != source.amount:
            return "derived"
        return "stated" if amount == claim.amount else "rounded"
    if claim.is_guessed_metres:
        return "absent"
    if amount is None:
        return "unit" if _is_near(claim, source, source.amount) else "absent"
    if amount != source.amount and claim.amount == source.amount:
        return "unit"
    if _is_off_scale(claim, source):
        return "scale"
    return "bound" if claim.bound and claim.bound not in ("about", "exactly") else "absent"


def is_loose_bound(claim: Figure, source: Figure) -> bool:
    """`More than 100` is how 112 is rounded. It is true of 900 too, but seldom written of it."""
    amount, claimed = amount_in_terms_of(claim, source), claim.amount
    if not claim.bound or amount is None or claimed is None or _is_near(claim, source, amount):
        return False
    step, gap = abs(claim.precision), abs(amount - claimed)
    # A bound reaches to the next number that is as round: from 20 to 30, and from 25 to 30 too.
    reach = 5 * step if claimed % (5 * step) == 0 and abs(claimed) > 5 * step else step
    return gap >= min(reach, abs(claimed) / 2)


def is_close(claim: Figure, source: Figure) -> bool:
    """Whether a true claim is also as near to the source as a fix should be."""
    amount = amount_in_terms_of(claim, source)
    if claim.bound or not amount or not claim.amount:
        return not is_loose_bound(claim, source)
    return abs(claim.amount - amount) <= abs(amount) * _MAX_ERROR


def amount_in_terms_of(claim: Figure, source: Figure) -> Fraction | None:
    """The source's amount in the claim's measure, or None if they measure different things."""
    if source.amount is None:
        return None
    if source.is_proportion and claim.measure == "percent":
        return source.amount * 100
    if claim.is_proportion and source.measure == "percent":
        return source.amount / 100
    if claim.is_guessed_metres and not source.measure:
        return None
    if claim.period and source.period and claim.period != source.period:
        in_period = converted(Fraction(1), claim.period, source.period) or 0
        amount = converted(source.amount, source.measure, claim.measure)
        return amount and amount * in_period
    return converted(source.amount, source.measure, claim.measure)


def _is_the_same_compound(claim: Figure, source: Figure) -> bool:
    """A score may be given from either side: `lost 1-2` is `lost 2-1`."""
    first, second = claim.quantity, source.quantity
    if first.form == second.form == "score":
        return sorted((first.digits or "").split("-")) == sorted((second.digits or "").split("-"))
    return first.digits is not None and first.digits == second.digits


def _holds(claim: Figure, source: Figure, amount: Fraction) -> bool:
    claimed, bound = claim.amount or Fraction(0), claim.bound
    if claim.is_vague:  # `Thousands` runs from 1,500 to a million, and `hundreds` to 2,000.
        return claimed * Fraction(3, 2) <= amount < claimed * (1000 if claimed >= 1000 else 20)
    if amount == claimed:
        return _holds_when_equal(claim, source)
    if claim.is_proportion != source.is_proportion and amount == source.amount and amount >= 1:
        return False  # `Less Than Half` says nothing of 3 people, nor `Over Half` of 300.
    if bound in _LOWER_BOUNDS:
        return amount > claimed and (source.bound != "at most" or source.has_doubtful_bound)
    if bound in ("below", "at most"):
        return amount < claimed and (source.bound not in _LOWER_BOUNDS or source.has_doubtful_bound)
    if bound == "exactly" or (bound == "nearly" and amount > claimed):
        return False
    # 18 months is not `2 Years`, though 1.5 million may be `2M`.
    is_converted = amount != source.amount and not claim.is_proportion
    if is_converted and abs(claimed - amount) > abs(amount) * _MAX_HEDGED_ERROR:
        return False
    return _is_near(claim, source, amount)


def _holds_when_equal(claim: Figure, source: Figure) -> bool:
    """A headline may drop the article's bound, but may not add one that is false, or turn it."""
    bound, given = claim.bound, _bound_of(source)
    for one_way, other_way in permutations((_LOWER_BOUNDS, _UPPER_BOUNDS)):
        if bound in one_way and given in other_way:
            return False
    if bound == "above":
        # An article's `18 years` has had its odd months dropped.
        is_a_period = DIMENSIONS.get(source.measure) == "time" and given is None
        return claim.has_doubtful_bound or given in _LOWER_BOUNDS or is_a_period
    if bound == "below":
        return claim.has_doubtful_bound or given in _UPPER_BOUNDS
    return True


def _bound_of(source: Figure) -> Bound | None:
    """The ends of a range are bounds too."""
    end = source.quantity.end_of_range
    return source.bound or ("at least" if end == "low" else "at most" if end else None)


def _is_near(claim: Figure, source: Figure, amount: Fraction) -> bool:
    """Whether the claim is this amount, or an honest rounding of it."""
    claimed = claim.amount or Fraction(0)
    gap = abs(claimed - amount)
    if not gap:
        return True
    is_a_label = claim.quantity.is_year and claim.measure == "" and not claim.bound
    if claimed * amount <= 0 or is_a_label or is_a_month(claim.measure):
        return False
    if claim.quantity.form == "group":  # `Two Dozen` and `Three Decades` are rough by nature.
        return gap <= abs(amount) * _MAX_HEDGED_ERROR
    if claim.is_proportion:
        # `1 in 9` is not a rounding of `one in 10`.
        is_alike = source.is_proportion and amount.numerator == claimed.numerator
        limit = min(_MAX_GAP_OF_PROPORTION, claimed * _MAX_ERROR_OF_PROPORTION)
        return gap <= limit and not is_alike
    # `About 31,417` is no way to say 30,000, so even a hedge allows only a few steps.
    hedged_limit = min(abs(amount) * _MAX_HEDGED_ERROR, 3 * abs(claim.precision))
    return (claim.bound in ("about", "nearly") and gap <= hedged_limit) or _rounds(claim, amount)


def _rounds(claim: Figure, amount: Fraction) -> bool:
    claimed = claim.amount or Fraction(0)
    gap, step = abs(claimed - amount), abs(claim.precision)
    error = gap / abs(amount)
    last_digit = step / max(claim.quantity.step, Fraction(1))
    if gap <= last_digit / 2:
        return error <= _MAX_ERROR_AT_LAST_DIGIT
    # `12K` for 12,800 cuts the number short, which editors also do.
    is_cut_short = abs(claimed) < abs(amount)
    if is_cut_short and gap < last_digit:
        return error <= _MAX_HEDGED_ERROR
    is_rounded = gap <= step / 2 or (is_cut_short and gap < step)
    return is_rounded and error <= _MAX_ERROR and abs(amount) >= _LEAST_ROUNDED_COUNT


def _is_off_scale(claim: Figure, source: Figure) -> bool:
    """`£3.4m` for £3.40, `$49M` for $48,700, or `640` for 640,000."""
    first, second, amount = claim.quantity, source.quantity, source.amount or Fraction(0)
    if first.scale != second.scale and first.value == second.value and not second.is_year:
        return True
    if claim.is_proportion or claim.is_vague or second.is_year or second.form == "implied":
        return False
    if claim.measure != source.measure and {claim.measure, source.measure} != {"", COUNT}:
        return False
    exact = replace(claim, bound=None)
    return any(_is_near(exact, source, amount * step) for step in _SCALE_STEPS)
