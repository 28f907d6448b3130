"""Put a number of the article in the headline's terms, for a masked model to read.

Such a model is good at telling which number a headline speaks of, but it does no arithmetic. Beside
`Rs 2 crore` it finds `Rs 2M` likelier than `Rs 20M`, and beside `a fifth` it finds `5%` likely.
"""

from fractions import Fraction

from numfill.grounding.mentions import Blank, Mention
from numfill.grounding.proposals import Proposal, other_side_of_ratio
from numfill.quantities import Quantity
from numfill.quantities.number_words import CRORE, LAKH, WORD_OF_SCALE
from numfill.quantities.numerals import in_digits
from numfill.quantities.units import dimension_of


def restated_source(proposal: Proposal, blank: Blank) -> str | None:
    """What to read in place of the proposal's one mention. None if that reads well as it is."""
    if len(proposal.sources) != 1:
        return None
    (source,), answer, kind = proposal.sources, proposal.answer, proposal.kind
    if kind == "compound":
        return answer
    is_plain_time = dimension_of(source.quantity.unit) == "time" and not source.quantity.parts
    if kind == "converted" and not is_plain_time:  # `16 kilometre or 10 miles`
        unit = blank.quantity.unit
        converted = f"${answer}" if blank.quantity.is_money else f"{answer} {unit}".strip()
        return (
            f"{converted} or {source.quantity.text}"
            if blank.scale == source.quantity.scale == 1
            else None
        )
    if source.quantity.form in ("fraction", "group"):
        if kind == "percentage":
            return f"{answer}%"
        if kind == "one_in":
            count = other_side_of_ratio(blank.context.before)
            whole = other_side_of_ratio(blank.context.after)
            return f"{count} in {answer}" if count else f"{answer} in {whole}"
        if kind == "converted":
            return f"{answer} {blank.context.unit.removesuffix('s')}s"
    return _in_plain_digits(source, blank) if proposal.is_direct else None


def _in_plain_digits(source: Mention, blank: Blank) -> str | None:
    quantity, amount = source.quantity, source.amount
    if quantity.value is None or quantity.form in ("implied", "ordinal"):
        return None
    if quantity.form == "group" and quantity.unit not in ("", blank.context.unit):
        return None  # A batter's `half-century` is not 50 years.
    if quantity.scale == 1 and quantity.text == quantity.digits:
        is_plain = blank.scale not in (LAKH, CRORE)
    else:  # Any model knows `seven` and `half`, and the `century` of `19th century` must stay.
        is_plain = quantity.scale == 1 and quantity.form != "roman" and quantity.text.isalpha()
    if is_plain:
        return None
    scale = _scale_to_write_in(amount, blank)
    digits = in_digits(abs(amount) / scale)
    if digits is None:
        return None
    whole, point, decimals = digits.partition(".")
    sign = "-" if amount < 0 and not blank.is_signed else ""
    scale_word = f" {WORD_OF_SCALE[scale]}" if scale > 1 else ""
    return f"{sign}{int(whole):,}{point}{decimals}{scale_word}{_unit_inside(quantity)}"


def _unit_inside(quantity: Quantity) -> str:
    """The unit of `a year and a half` or `the rest` would be lost with the words."""
    may_hold_it = quantity.form in ("fraction", "group") and not quantity.end_of_range
    if not quantity.unit or not may_hold_it or quantity.span_with_unit[1] > quantity.end:
        return ""
    return "%" if quantity.unit == "percent" else f" {quantity.unit}s"


def _scale_to_write_in(amount: Fraction, blank: Blank) -> int:
    """As NumHG's articles write it, unless the headline counts in lakhs or crores."""
    if blank.scale in (LAKH, CRORE) and abs(amount) * 10 >= blank.scale:
        return blank.scale
    return next((scale for scale in (10**12, 10**9, 10**6) if abs(amount) >= scale), 1)
