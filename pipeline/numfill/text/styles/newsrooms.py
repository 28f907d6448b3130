"""How British, wire-service and Indian newsrooms write an amount and a date."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

import regex

from numfill.quantities.number_words import CRORE, LAKH
from numfill.quantities.numerals import in_digits

_THOUSANDS = r"(?<=[0-9])(?=(?:[0-9]{3})+$)"
_LAKHS = r"(?<=[0-9])(?=(?:[0-9]{2})*[0-9]{3}$)"


@dataclass(frozen=True, kw_only=True)
class Newsroom:
    # What stands for `$`, and for `%` in an article.
    currency: str
    percent: str
    # What follows the digits at each scale, in an article and after a headline's blank.
    scales: Mapping[int, str]
    blank_scales: Mapping[int, str]
    # The mark between groups of digits, and a pattern for where it goes.
    separator: str = ","
    groups: str = _THOUSANDS
    # A format for a `datetime.date`, which is called `date`.
    dateline: str
    day_first: bool = False

    def grouped(self, digits: str) -> str:
        whole, point, decimals = digits.replace(",", "").partition(".")
        return regex.sub(self.groups, self.separator, whole) + point + decimals

    def at_own_scale(self, amount: Fraction) -> str | None:
        """The amount at the largest scale that it reaches, if that takes two decimals at most."""
        scale = max((scale for scale in self.scales if scale <= amount), default=None)
        if scale is None or (amount * 100 / scale).denominator > 1:
            return None
        return self.grouped(in_digits(amount / scale) or "") + self.scales[scale]


NEWSROOMS = {
    "british": Newsroom(
        currency="£",
        percent=" per cent",
        scales={10**6: "m", 10**9: "bn", 10**12: "tn"},
        blank_scales={10**3: "k", 10**6: "m", 10**9: "bn", 10**12: "tn"},
        dateline="{date.day} {date:%B %Y}\n",
        day_first=True,
    ),
    "wire": Newsroom(
        currency="$",
        percent=" pct",
        scales={10**6: " mln", 10**9: " bln", 10**12: " trln"},
        blank_scales={10**6: " mln", 10**9: " bln", 10**12: " trln"},
        separator=" ",
        dateline="NEW YORK, {date:%b} {date.day}, {date.year} (Wire) - ",
    ),
    "indian": Newsroom(
        currency="Rs ",
        percent=" per cent",
        scales={LAKH: " lakh", CRORE: " crore", LAKH * CRORE: " lakh crore"},
        # The answer must stay as it is, so the blank keeps its scale, and the article does not.
        blank_scales={10**6: " million", 10**9: " billion", 10**12: " trillion"},
        groups=_LAKHS,
        dateline="Updated: {date:%d/%m/%Y} 09:30 IST\nNEW DELHI: ",
        day_first=True,
    ),
}
