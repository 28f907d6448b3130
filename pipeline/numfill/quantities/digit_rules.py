"""The ways of writing a number in digits. Each rule reads one, or gives None."""

import unicodedata
from fractions import Fraction

import regex

from numfill.quantities import number_words as english
from numfill.quantities.quantity import Form, Quantity, step_of
from numfill.quantities.typography import GAP, JOINING_SPACES, Text, any_of

FRACTION_SIGNS = "½⅓⅔¼¾⅕⅖⅗⅘⅙⅚⅐⅛⅜⅝⅞⅑⅒"
# `5 3/8` is a mixed number, but `5 9/11 films` is not.
_USUAL_DENOMINATORS = (2, 3, 4, 5, 6, 8, 10, 16, 32, 64)
_SCALE = any_of(english.SCALE_WORDS | english.SCALE_ABBREVIATIONS)

_WITH_FRACTION_SIGN = regex.compile(
    rf"(?:(?P<whole>[0-9]{{1,3}})[ -]?)?(?P<sign>[{FRACTION_SIGNS}])"
)
_WITH_SLASH = regex.compile(
    r"(?:(?P<whole>[0-9]{1,3})[ -])?(?P<over>[1-9][0-9]?)/(?P<under>[0-9]{1,2})(?![/0-9])"
)
_OF_A_WHOLE = regex.compile(
    rf"(?:rds?|ths?)?{GAP}(?:of|inch(?:es)?|miles?|cups?|pounds?|acres?|hours?|{_SCALE})\b"
)
# `2019/20` is two years.
_DATE_OR_TIME = regex.compile(
    r"(?!(?:19|20)[0-9]{2}/(?:19|20)?[0-9]{2}(?![/0-9]))[0-9]{1,8}+(?:[/:][0-9]{1,8}+){1,3}+"
)
_DECIMALS = r"(?:[.·](?P<decimals>[0-9]++))?"
_IN_SPACED_GROUPS = regex.compile(
    # A telephone number, such as `020 555 1234`, has more digits on one side or the other.
    rf"(?<![0-9] |[+-]|\p{{L}}(?<!\brs?))"
    r"(?P<whole>[1-9][0-9]{0,2}(?: [0-9]{3}(?![0-9])){1,8}+)"
    rf"(?![ ,/:][0-9]){_DECIMALS}"
)
_AFTER_A_MONTH = regex.compile(rf"(?<=\b{english.MONTH_PATTERN} )")
AFTER_A_BRAND = regex.compile(rf"(?<=\b{any_of(english.BRANDS)} )")
_DESCRIBES_A_NOUN = regex.compile(r" ?- ?(?!strong|year|plus)\p{L}+ \p{L}+s\b")
_WITH_DECIMAL_COMMA = regex.compile(
    rf"(?<![0-9],)(?P<whole>[0-9]{{1,3}}),(?P<decimals>[0-9]{{1,2}})"
    rf"(?= ?(?:%|per ?cent|{_SCALE}\b))"
)
# The groups are limited in number, or a list such as `12,12,...` would take quadratic time.
_DECIMAL = regex.compile(
    rf"""
    (?P<whole>
        [0-9]{{1,3}} (?:,[0-9]{{2}}){{1,8}} ,[0-9]{{3}}(?![0-9])    # Indian groups: 12,50,000
      | [0-9]{{1,3}} (?:[,'][0-9]{{3}}(?![0-9])){{1,8}}+
      | [0-9]++
      | (?<![\w.]) (?=\.[0-9])
    ) {_DECIMALS}
    """,
    regex.VERBOSE,
)
# Anything longer is a code or noise. Python also refuses to convert thousands of digits.
_MAX_LENGTH = 40


def with_fraction_sign(text: Text, start: int) -> Quantity | None:
    """`2½`, or `¾`."""
    match = _WITH_FRACTION_SIGN.match(text.lower, start)
    if not match:
        return None
    part = Fraction(unicodedata.numeric(match["sign"])).limit_denominator(10)
    return from_match(text, match, "fraction", int(match["whole"] or 0) + part)


def with_slash(text: Text, start: int) -> Quantity | None:
    """`5 3/8`, or `3/4 of`. A bare `3/4` may be a date, so it is left to `date_or_time`."""
    match = _WITH_SLASH.match(text.lower, start)
    if not match:
        return None
    over, under = int(match["over"]), int(match["under"])
    if over >= under or under not in _USUAL_DENOMINATORS:
        return None
    if match["whole"]:
        return from_match(text, match, "fraction", int(match["whole"]) + Fraction(over, under))
    if _OF_A_WHOLE.match(text.lower, match.end()):
        return from_match(text, match, "fraction", Fraction(over, under), digits=match[0])
    return None


def date_or_time(text: Text, start: int) -> Quantity | None:
    """`9/11` or `4:20`, which have no value."""
    match = _DATE_OR_TIME.match(text.lower, start)
    return from_match(text, match, "digits", None, digits=match[0]) if match else None


def in_spaced_groups(text: Text, start: int) -> Quantity | None:
    """`640 000`. An ordinary space may part two numbers: `May 5 300 left`, `3 100-metre runs`."""
    match = _IN_SPACED_GROUPS.match(text.lower, start)
    if not match:
        return None
    first_space = start + match["whole"].index(" ")
    is_joined = text.original[first_space] in JOINING_SPACES or match["whole"].endswith("000")
    is_a_day = _AFTER_A_MONTH.match(text.lower, start) and first_space - start <= 2
    is_a_name = AFTER_A_BRAND.match(text.lower, start)
    if not is_joined and (
        is_a_day or is_a_name or _DESCRIBES_A_NOUN.match(text.lower, match.end())
    ):
        return None
    return _decimal_quantity(text, match)


def with_decimal_comma(text: Text, start: int) -> Quantity | None:
    """`3,4 million`. Without the scale or a percent sign, it may be a list."""
    match = _WITH_DECIMAL_COMMA.match(text.lower, start)
    return _decimal_quantity(text, match) if match else None


def decimal(text: Text, start: int) -> Quantity | None:
    """`7`, `09`, `.5`, `1,500.25` or `12,50,000`."""
    match = _DECIMAL.match(text.lower, start)
    return _decimal_quantity(text, match) if match else None


def _decimal_quantity(text: Text, match: regex.Match[str]) -> Quantity | None:
    if len(match[0]) > _MAX_LENGTH:
        return None
    whole, decimals = match["whole"], match["decimals"] or ""
    bare = "".join(filter(str.isdigit, whole))
    if bare != whole:
        whole = f"{int(bare):,}"
    value = Fraction(int(bare + decimals), 10 ** len(decimals))
    digits = f"{whole}.{decimals}" if decimals else whole
    step = Fraction(1, 10 ** len(decimals)) if decimals else None
    return from_match(text, match, "digits", value, digits=digits, step=step)


def from_match(
    text: Text,
    match: regex.Match[str],
    form: Form,
    value: Fraction | None,
    *,
    digits: str | None = None,
    step: Fraction | None = None,
) -> Quantity:
    """The bare number that a rule has matched. The reader adds its sign, scale and unit."""
    start, end = match.span()
    step = step or step_of(value or Fraction(1))
    return Quantity(start, end, text.original[start:end], form, value, digits=digits, step=step)


# The first rule that reads something wins.
RULES = (
    with_fraction_sign,
    with_slash,
    date_or_time,
    in_spaced_groups,
    with_decimal_comma,
    decimal,
)
