"""Numbers that name something, and do not measure it: `COVID-19`, `Flight 370`, `Henry VIII`."""

from fractions import Fraction
from itertools import pairwise

import regex

from numfill.quantities import digit_rules
from numfill.quantities import number_words as english
from numfill.quantities.quantity import Quantity
from numfill.quantities.typography import Text, any_of

# A number that is joined to one of these is still a number: `mid-2014`, `1-in-5`, `4x4`.
_ORDINARY_PREFIXES = (
    "mid pre post early late top under over sub age aged minus plus since circa a an and or to in "
    "for of on by at than no x magnitude fy am pm foot ft lb lbs st hr h"
)
# A number after one of these is a label. The capital matters: `in the area 50 people left`.
_LABELS = (
    "Flight Route Highway Interstate Windows Article Section Chapter Proposition Prop Channel Area "
    "Formula Terminal Gate Room Flat Class"
)
# Even a single letter after one of these is a Roman numeral.
_ROMAN_LABELS = (
    "war bowl part chapter phase act episode stage type class title volume article grade"
)
_ROMAN_VALUES = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100, "D": 500, "M": 1000}

_JOINED_TO_A_WORD = regex.compile(
    rf"(?<=\p{{L}}-?)(?<!(?<!\p{{L}})(?:{any_of(_ORDINARY_PREFIXES.split())}"
    rf"|{english.MONTH_PATTERN})-?)"
)
_JOINED_TO_A_CAPITAL = regex.compile(r"(?<=\b\p{Lu}-?)")
_AFTER_A_LABEL = regex.compile(rf"(?<=\b{any_of(_LABELS.split())} )")
_NAME_ENDING = regex.compile(r"(?:-?[DG]|ers|-Eleven)\b")
_LETTERS_AFTER = regex.compile(r"-?(?P<letters>[dg]|ers)\b")
_WORD_BEFORE = regex.compile(r"(?r)(?P<word>\p{L}+)[ -]?")
_LONGEST_WORD = 30

_ROMAN = regex.compile(
    r"(?=[MDCLXVI])M{0,3}(?:C[MD]|D?C{0,3})(?:X[CL]|L?X{0,3})(?:I[XV]|V?I{0,3})(?![\w&]|\.\w|-\w)"
)
_AFTER_A_ROMAN_LABEL = regex.compile(rf"(?<=\b(?:{any_of(_ROMAN_LABELS.split())} |ww))")
_AFTER_A_NAME = regex.compile(r"(?<=\b\p{Lu}\p{L}*\p{Ll} )")
_AFTER_A_RULER = regex.compile(r"(?<=\b(?:King|Queen|Pope|Emperor|Tsar) \p{Lu}\p{Ll}+ )")
# In `Part I` it is a numeral, and in `the part I played` it is not.
_AFTER_A_CAPITALISED_WORD = regex.compile(r"(?<=\b\p{Lu}\p{L}* ?)")
# These are more often sizes, initials or words.
_SELDOM_NUMERALS = ("XL", "LI", "LV", "LX")


def is_name(text: Text, number: Quantity) -> bool:
    """For a bare number that has no currency."""
    if number.form != "digits":
        return number.form == "roman"
    start, lower = number.start, text.lower
    return bool(
        _JOINED_TO_A_WORD.match(lower, start)
        or _JOINED_TO_A_CAPITAL.match(text.plain, start)
        or _AFTER_A_LABEL.match(text.plain, start)
        or digit_rules.AFTER_A_BRAND.match(lower, start)
        or _NAME_ENDING.match(text.plain, number.end)
    )


def name_around(text: Text, number: Quantity) -> tuple[str, int]:
    """The name's label, and where the name starts.

    Only a word's first letters are kept, so that `Prop 8` is `Proposition 8`.
    """
    ending = _LETTERS_AFTER.match(text.lower, number.end)
    if ending and not text.lower[number.start - 1 : number.start].isalpha():
        return ending["letters"], number.start
    word = _WORD_BEFORE.match(text.lower, max(0, number.start - _LONGEST_WORD), number.start)
    return (word["word"][:4], word.start()) if word else ("", number.start)


def roman_numeral(text: Text, start: int) -> Quantity | None:
    """`XLVIII`. Short ones look like words and initials, so they need a name before them."""
    match = _ROMAN.match(text.plain, start)
    if not match or not match[0] or not _is_a_numeral(text, start, match[0]):
        return None
    values = [_ROMAN_VALUES[letter] for letter in match[0]]
    total = sum(-value if value < later else value for value, later in pairwise([*values, 0]))
    return digit_rules.from_match(text, match, "roman", Fraction(total), step=Fraction(1))


def _is_a_numeral(text: Text, start: int, letters: str) -> bool:
    if len(letters) >= 4 or letters in ("II", "III", "VII", "XII"):
        return True
    if set(letters) & set("CDM"):
        return False
    if _AFTER_A_ROMAN_LABEL.match(text.lower, start):
        return letters != "I" or bool(_AFTER_A_CAPITALISED_WORD.match(text.plain, start))
    if len(letters) == 1 or letters in _SELDOM_NUMERALS:
        return bool(_AFTER_A_RULER.match(text.plain, start))
    return bool(_AFTER_A_NAME.match(text.plain, start))
