"""The pieces of NumHG's calculation language that rules share."""

from contextlib import suppress
from fractions import Fraction
from functools import lru_cache

import regex

from numfill.grounding.derivations import call
from numfill.grounding.mentions import Blank, Mention
from numfill.text.calculations import CalculationError, Term, evaluate, result_of
from numfill.text.number_words import CRORE, SCALE_LETTERS
from numfill.text.numerals import in_digits

# A month counts as 30 days here, and a year as 360, so that a year is exactly 12 months.
HOURS_PER_UNIT = {
    "seconds": 1 / 3600,
    "minute": 1 / 60,
    "hour": 1,
    "day": 24,
    "week": 168,
    "month": 720,
    "year": 8640,
    "decade": 86400,
    "century": 864000,
}
# Pairs grow with the square of the mentions, so a rule uses only its first few.
MAX_PAIRS = 14
_LEADING_ZEROS = regex.compile(r"^0+(?=[0-9])")
_LETTER_OF_SCALE = {scale: letter for letter, scale in SCALE_LETTERS.items()}


def result_or_none(term: Term) -> str | None:
    """None if it has no value, or one that does not end, such as a third."""
    try:
        return result_of(term)
    except CalculationError:
        return None


def as_written(mention: Mention) -> Term:
    """The mention's value without its scale: `1.2` for `1.2 million`, and `Trans(six)` for six."""
    quantity = mention.quantity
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
    return in_digits(value) or call("Divide", *map(str, value.as_integer_ratio()))


def at_scale(mention: Mention, scale: int) -> Term:
    """The mention's amount, counted in units of `scale`."""
    written, written_scale = as_written(mention), mention.quantity.scale
    if written_scale == scale:
        return written
    if written_scale == 1 and scale in _LETTER_OF_SCALE:
        return call("Paraphrase", written, _LETTER_OF_SCALE[scale])
    if scale % written_scale == 0:
        return call("Divide", written, str(scale // written_scale))
    if written_scale % scale == 0:
        return call("Multiply", written, str(written_scale // scale))
    return call("Divide", call("Multiply", written, str(written_scale)), str(scale))


def suits_scale(mention: Mention, blank: Blank) -> bool:
    """Whether the amount reads well at the blank's scale. Nobody writes 0.002M or 2000000K."""
    written = abs(mention.amount) / blank.scale
    if blank.scale == 1:
        return written < 10**7
    # Crore is the largest scale in common use, so `Rs 45,000 crore` reads well.
    return 0.4 <= written < (10**6 if blank.scale == CRORE else 10**4)
