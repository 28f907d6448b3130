"""The pieces of NumHG's calculation language that rules share."""

from numfill.grounding.derivations import call
from numfill.grounding.mentions import Blank, Mention
from numfill.grounding.version_1.quantities import quantities_in
from numfill.text.calculations import Calculation, CalculationError, Term, result_of
from numfill.text.number_words import SCALE_LETTERS

# A month counts as 30 days here, and a year as 360, so that a year is exactly 12 months.
HOURS_PER_UNIT = {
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
_LETTER_OF_SCALE = {scale: letter for letter, scale in SCALE_LETTERS.items()}


def result_or_none(term: Term) -> str | None:
    """None if it has no value, or one that does not end, such as a third."""
    try:
        return result_of(_without_words(term))
    except CalculationError:
        return None


def _without_words(term: Term) -> Term:
    """Put in the value of each `Trans`, as today's reader may give its words another."""
    if isinstance(term, str):
        return term
    if term.operator != "Trans":
        return Calculation(term.operator, tuple(map(_without_words, term.arguments)))
    found = quantities_in(str(term.arguments[0]))
    if len(found) != 1 or found[0].amount is None:
        raise CalculationError(f"{term} is not one number")
    return call("Divide", *map(str, found[0].amount.as_integer_ratio()))


def as_written(mention: Mention) -> Term:
    """The mention's value without its scale: `1.2` for `1.2 million`, and `Trans(six)` for six."""
    quantity = mention.quantity
    if quantity.form == "digits":
        # A thousands separator could be read as the comma between two arguments.
        return quantity.text.replace(",", "")
    return call("Trans", "one" if quantity.text.lower() in ("a", "an") else quantity.text)


def at_scale(mention: Mention, scale: int) -> Term:
    """The mention's amount, counted in units of `scale`."""
    written, written_scale = as_written(mention), mention.quantity.scale
    if written_scale == scale:
        return written
    if written_scale == 1:
        return call("Paraphrase", written, _LETTER_OF_SCALE[scale])
    if written_scale < scale:
        return call("Divide", written, str(scale // written_scale))
    return call("Multiply", written, str(written_scale // scale))


def suits_scale(mention: Mention, blank: Blank) -> bool:
    """Whether the amount reads well at the blank's scale. Nobody writes 0.002M or 2000000K."""
    written = mention.amount / blank.scale
    return written < 10**7 if blank.scale == 1 else 0.4 <= written < 10**4
