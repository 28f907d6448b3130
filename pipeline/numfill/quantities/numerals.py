"""Numbers written in digits. They stay text, since `09`, `7.0` and `9/11` are all answers."""

from decimal import Decimal
from fractions import Fraction

import regex

_DECIMAL = r"(?:[0-9]{1,3}(?:,[0-9]{3})+|[0-9]+)(?:\.[0-9]+)?|\.[0-9]+"

# Dates, scores and times are answers too: 9/11, 50-50, 4:20.
_ANSWER_PATTERN = rf"-?[0-9]+/[0-9]+|[0-9]+(?:[/:-][0-9]+)+|-?(?:{_DECIMAL})"
# The replies that constrained decoding allows. Some tokenizers start every reply with a space.
REPLY_PATTERN = rf" ?(?:{_ANSWER_PATTERN})"

_ANSWER = regex.compile(_ANSWER_PATTERN)
_PLAIN = regex.compile(rf"-?(?:{_DECIMAL})")
# A number inside running text. Compile it with regex.VERBOSE.
NUMBER_IN_TEXT = r"""
    (?: (?<![\w.,%)-]) [-−] )?               # a sign, but not the hyphen of F-16 or 5-7
    (?: [0-9]++ (?:[/:][0-9]++)++
      | (?: [0-9]{1,3} (?:,[0-9]{3}(?![0-9]))++ | [0-9]++ ) (?:\.[0-9]++)?
      | (?<![\w.]) \.[0-9]++
    )
"""
_IN_TEXT = regex.compile(NUMBER_IN_TEXT, regex.VERBOSE)


def is_answer(text: str) -> bool:
    """Whether the whole text is a number in a form that can fill a headline."""
    return _ANSWER.fullmatch(text) is not None


def value_of(text: str) -> Decimal | None:
    """The value of a plain decimal. `9/11` has none: it may be a date."""
    return Decimal(text.replace(",", "")) if _PLAIN.fullmatch(text) else None


def numbers_in(text: str) -> list[str]:
    """Each number in digits, as written, in order."""
    return [as_answer(match[0]) for match in _IN_TEXT.finditer(text)]


def as_answer(number: str) -> str:
    """Give a number found in text a plain minus sign, or drop one that it cannot have: `-4:20`."""
    number = number.replace("−", "-")
    return number if is_answer(number) else number.lstrip("-")


def has_digit(text: str) -> bool:
    return any(map(str.isdecimal, text))


def same_number(first: str, second: str) -> bool:
    """Whether they are equal as text or in value: `1500` is `1,500`, and `9` is `09`."""
    value = value_of(first)
    return first == second or (value is not None and value == value_of(second))


def in_digits(value: Fraction) -> str | None:
    """The value with no separators or trailing zeros, or None if it needs over six decimals."""
    millionths = value * 10**6
    if millionths.denominator != 1:
        return None
    whole, part = divmod(abs(millionths.numerator), 10**6)
    sign = "-" if value < 0 else ""
    return f"{sign}{whole}.{part:06}".rstrip("0").removesuffix(".")
