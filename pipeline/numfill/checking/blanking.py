"""Blank the numbers of a finished headline one by one, so that each can be asked about."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from numfill.corpora.records import BLANK
from numfill.text.numerals import in_digits
from numfill.text.quantities import Quantity
from numfill.text.quantities.signs import starts_with_sign


class BlankedNumber(NamedTuple):
    written: str
    digits: str
    masked_headline: str


def blank_each_number(headline: str, quantities: Iterable[Quantity]) -> Iterator[BlankedNumber]:
    """Numbers in digits, and in words from `two` up. `One` is seldom a count in a headline."""
    for quantity in quantities:
        written = quantity.text
        if quantity.digits:
            digits = quantity.digits
        elif quantity.form == "words" and quantity.value and quantity.value > 1:
            digits = in_digits(quantity.value) or written
        else:
            continue
        # A scale stays in the headline, and so does a sign that stands apart: `-$____M`.
        if not starts_with_sign(written):
            digits = digits.removeprefix("-")
        before, after = headline[: quantity.start], headline[quantity.start + len(written) :]
        yield BlankedNumber(written, digits, before + BLANK + after)
