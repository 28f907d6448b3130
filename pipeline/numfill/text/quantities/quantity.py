"""What the reader finds: a number, with all that the words around it say about its size."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

# For example: 12, twelve, twelfth, two-thirds, two dozen, `twins` (which implies 2), XII, 3-2 and
# Sept. 11. A stored ranker knows a form by its index, so add new ones at the end.
Form = Literal[
    "digits", "words", "ordinal", "fraction", "group", "implied", "roman", "score", "date"
]
Bound = Literal["below", "above", "at most", "at least", "about", "nearly", "exactly"]


@dataclass(frozen=True, slots=True)
class Quantity:
    """For `more than £1.2m`, `text` is "1.2", `value` is 1.2 and `scale` is a million.

    The span from `start` to `end` covers `1.2m`. A scale that stands inside the number, as in
    `a million and a half`, is part of its text and its value. `9/11` and `4:20` have no value.
    """

    start: int
    end: int
    text: str
    form: Form
    value: Fraction | None
    scale: int = 1
    # If it is written in digits, those digits as an answer has them: "640,000" for `640 000`.
    digits: str | None = None
    # What a step in its last significant digit adds to `value`: 0.01 for 1.20, and 100 for 29,800.
    step: Fraction = Fraction(1)
    # A key of `units.DIMENSIONS`, such as "percent" or "metre".
    unit: str = ""
    # A sign such as "£" if the currency has a common one, and else its code, such as "CHF".
    currency: str = ""
    # Outermost first, as in `at least about 5`.
    bounds: tuple[Bound, ...] = ()
    # Whether it is part of a name, such as `COVID-19`, and so measures nothing.
    is_name: bool = False
    # Which end it is of a range, such as `between 4 and 6`.
    end_of_range: Literal["low", "high"] | None = None
    # The span with its currency or unit: `£1.2m`, or `5 per cent`.
    span_with_unit: tuple[int, int] = (0, 0)
    # The span with its bounds and a leading currency: `more than £1.2m`, or `50+`.
    span_with_bounds: tuple[int, int] = (0, 0)

    @property
    def amount(self) -> Fraction | None:
        """Its exact value, with the scale multiplied in."""
        return None if self.value is None else self.value * self.scale

    @property
    def precision(self) -> Fraction:
        """How finely the amount is written: 100,000 for `1.2m`."""
        return self.step * self.scale

    @property
    def is_year(self) -> bool:
        """Whether it is written as a recent year is. It may still be a count."""
        return len(self.text) == 4 and self.text.isdecimal() and self.text[:2] in ("19", "20")

    @property
    def bound(self) -> Bound | None:
        return self.bounds[-1] if self.bounds else None


def step_of(value: Fraction) -> Fraction:
    """The step of a number that has no decimal point. Its trailing zeros are not significant."""
    if value.denominator > 1 or not value:
        return Fraction(1, value.denominator)
    digits = str(value)
    return Fraction(10 ** (len(digits) - len(digits.rstrip("0"))))
