"""What makes a number negative: `-3`, `−3`, `–3`, `minus 3`, `-$3` or `3 degrees below zero`."""

import regex

from numfill.text.quantities.typography import Text

# The flag (?r) matches backwards, from the number.
_SIGN = regex.compile(
    r"""(?rx)
    (?<![\w.,%)-]) [-−]                  # but not the hyphen of F-16 or 5-7
    | (?<!\S|[0-9%]\ ) – | (?<=\() –     # an en dash, but not that of `5 –7` or `left–3 more`
    | (?<!(?:\bor|[0-9%/])[ -]?) \b(?:minus|negative) [ -]    # but not `plus or minus 3`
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


def starts_with_sign(written: str) -> bool:
    return written.lower().startswith(("-", "−", "–", "minus", "negative"))
