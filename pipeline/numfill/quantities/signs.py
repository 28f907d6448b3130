"""What makes a number negative: `-3`, `−3`, `–3`, `minus 3`, `-$3` or `3 degrees below zero`."""

import regex

from numfill.quantities.typography import Text, any_of

# The flag (?r) matches backwards, from the number.
_SIGN = regex.compile(
    r"""(?rx)
    # A hyphen or minus sign, but not that of `F-16`, `5-7` or the dateline `(Reuters) -3 people`.
    (?<![\w.,%)-]|\)\ ) [-−]
    # An en dash is also punctuation, so it needs a space or a bracket before it, and no number.
    | (?<![^\s(]|[0-9%)]\ ) –
    # A word, but not in `plus or minus 3`, `10 minus 3` or `tested negative two days later`.
    | (?<!(?:\bor|[0-9%/]|\btest(?:s|ed|ing)?)[ -]?) \b(?:minus|negative) [ -]
    """
)
_SIGN_AFTER_CURRENCY = regex.compile(r"(?<=\p{Sc})[-−–]")
_BELOW_ZERO = regex.compile(
    r"(?:[ -]?(?:degrees?|°)?(?: ?(?:[cf]|celsius|fahrenheit))?) below zero"
)
# `The team, minus 3 injured starters, flew home.`
_MEANS_WITHOUT = regex.compile(
    r"(?<=, |\()minus [\w.,]+ (?!degrees|celsius)(?:\p{L}+ )?\p{L}{3,}s\b"
)
_FALLS = (
    "down off lower fall falls fell drop drops dropped plunges plunged slid sinks dips cut cuts "
    "loss losses lost lose loses shrank shrinks contracted contracts deficit"
)
_AFTER_A_FALL = regex.compile(rf"(?<=\b{any_of(_FALLS.split())} (?:by |of )?)")
_BEFORE_A_LOSS = regex.compile(r"(?: \p{L}+)?(?<! an?| the| of) (?:loss|deficit)\b")
_LONGEST_SIGN = len("negative ")


def sign_before(text: Text, earliest: int, position: int) -> int | None:
    """Where the minus sign that ends at this position starts, if there is one."""
    if position > earliest and _SIGN_AFTER_CURRENCY.match(text.lower, position - 1):
        return position - 1
    match = _SIGN.match(text.lower, max(earliest, position - _LONGEST_SIGN), position)
    if match and _MEANS_WITHOUT.match(text.lower, match.start()):
        return None
    # A sign that touches the last number, or a `minus` right after it, is an operator.
    return match.start() if match and (not earliest or match.start() > earliest) else None


def is_below_zero(text: Text, end: int) -> bool:
    return _BELOW_ZERO.match(text.lower, end) is not None


def is_a_fall(text: Text, start: int, end: int) -> bool:
    """Whether the words around this span take a minus sign's place: `fell 3%`, `a $3m loss`."""
    return bool(_AFTER_A_FALL.match(text.lower, start) or _BEFORE_A_LOSS.match(text.lower, end))
