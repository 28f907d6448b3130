"""What the reader finds: a number, with all that the words around it say about it."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal, Self

from numfill.quantities.units import CLOCK, COUNT, dimension_of

Span = tuple[int, int]
# A stored ranker knows a form by its index, so add new ones at the end.
Form = Literal[
    "digits",  # 12
    "words",  # twelve
    "ordinal",  # twelfth
    "fraction",  # two-thirds, 1 in 5, or 7lb 8oz
    "group",  # two dozen
    "implied",  # `twins`, which implies 2, or `noon`
    "roman",  # XII
    "score",  # 3-2
    "date",  # Sept. 11
    "vague",  # thousands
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

    # A unit or currency of `units.py`, such as "percent", "metre" or "GBP".
    unit: str = ""
    # The "hour" of `$20 an hour`.
    per: str = ""
    # If it plainly counts things or people, the word that shows it.
    noun: str = ""
    # If it is a day of a month, that month, such as "Jun".
    month: str = ""
    # If it may be a time of day, the minutes after midnight. `6:30` has two such readings.
    times_of_day: tuple[int, ...] = ()
    # Whether it stands for ten numbers, as in `the 1990s` and `his 40s`.
    is_decade: bool = False
    # Whether it is part of a name, such as `COVID-19`, and so measures nothing.
    is_name: bool = False
    # The first letters of that name: "mh" for `MH370`, and "prop" for `Proposition 8`.
    label: str = ""

    # Its bounds as they stand, outermost first, as in `at least about 5`.
    bounds: tuple[Bound, ...] = ()
    # The bound that news means by it. `Tops 100` has one, and `Sued Over $5M Loan` has none.
    bound: Bound | None = None
    # Whether the bound's word has another reading, in which the amount is exact.
    has_doubtful_bound: bool = False
    # Which end it is of a range, such as `between 4 and 6`.
    end_of_range: Literal["low", "high"] | None = None
    # If it stands for a whole range, the amount of the high end. See `ranges.joined_ranges`.
    high: Fraction | None = None
    # The "from" or "to" before it, as in `fell from 4.4% to 4.1%`.
    end_of_change: str = ""

    # The span with its currency or unit: `£1.2m`, or `5 per cent`.
    span_with_unit: Span = (0, 0)
    # The same with its bounds: `more than £1.2m`, or `50+`.
    span_with_bounds: Span = (0, 0)
    # All the words that state it, as a message quotes them, and where they start.
    phrase: str = ""
    phrase_start: int = 0

    # The numbers that it is made of, if it has several, as `7lb 8oz` and `1 in 5` do.
    parts: tuple["Quantity", ...] = ()
    # Its other readings: `30m` may be metres, `'09` is 2009, and `fell 3%` is also -3%.
    alternatives: tuple["Quantity", ...] = ()
    # Whether it is the unlikely reading of a letter, which only a like unit can bear out.
    is_guess: bool = False

    @property
    def amount(self) -> Fraction | None:
        """Its exact value, with the scale multiplied in."""
        return self.value if self.value is None or self.scale == 1 else self.value * self.scale

    @property
    def precision(self) -> Fraction:
        """How finely the amount is written: 100,000 for `1.2m`."""
        return self.step * self.scale

    @property
    def measure(self) -> str:
        """What `units.conversion` takes. It is empty if the words do not tell."""
        if self.times_of_day and not self.unit:
            return CLOCK
        return self.unit or self.month or (COUNT if self.noun else "")

    @property
    def is_money(self) -> bool:
        return dimension_of(self.unit) == "money"

    @property
    def is_proportion(self) -> bool:
        """`half`, `two-thirds` or `1 in 5`, but not `half an hour`."""
        return self.form == "fraction" and not self.unit and 0 < (self.amount or 0) < 1

    @property
    def has_unit(self) -> bool:
        """Whether it is money, a measure, a share or a date, and not a count or a bare number."""
        return self.measure not in ("", COUNT) or self.is_proportion

    @property
    def is_year(self) -> bool:
        """Whether it is written as a year is. `2000 people` still is, but `1500 people` is not."""
        digits = self.digits or ""
        if len(digits) != 4 or not digits.isdecimal() or self.unit or self.scale > 1:
            return False
        if self.bound and not self.has_doubtful_bound:  # `more than 2000`
            return False
        return digits[:2] in ("19", "20") or ("1000" < digits < "2200" and not self.noun)

    def overlaps(self, span: Span) -> bool:
        return self.start < span[1] and span[0] < self.end

    def with_value(self, value: Fraction, digits: str | None = None) -> Self:
        """Another number in its place, at its scale and in its unit. `digits` tell how finely."""
        decimals = (digits or "").partition(".")[2]
        step = Fraction(1, 10 ** len(decimals)) if decimals else step_of(value)
        return replace(self, value=value, digits=digits, step=step, high=None, alternatives=())


def step_of(value: Fraction) -> Fraction:
    """The step of a number that has no decimal point. Its trailing zeros are not significant."""
    if value.denominator > 1 or not value:
        return Fraction(1, value.denominator)
    digits = str(value)
    return Fraction(10 ** (len(digits) - len(digits.rstrip("0"))))
