"""The numbers in English text, as version 1 reads them."""

from dataclasses import replace
from fractions import Fraction

import regex

from numfill.grounding.version_1 import number_words as english
from numfill.text.numerals import NUMBER_IN_TEXT, as_answer, value_of
from numfill.text.quantities import Form, Quantity
from numfill.text.quantities.typography import any_of

_MAX_NUMBER_LENGTH = 40
_RANGE_LINK = regex.compile(r"\s?(?:to|and|or|[-–])\s?\p{Sc}?")
_GAP = r"(?:\s{1,3}|-)"
_DIGIT_WORD = any_of(word for word, value in english.SMALL.items() if 0 < value < 10)
_BELOW_100 = rf"(?:{any_of(english.TENS)}(?:{_GAP}{_DIGIT_WORD})?|{any_of(english.SMALL)})\b"
_HUNDREDS = rf"(?:(?:{_BELOW_100}|a){_GAP})?hundred\b(?:{_GAP}(?:and\s)?{_BELOW_100})?"
_CARDINAL = rf"(?:{_HUNDREDS}|{_BELOW_100})"
_HALF = rf"{_GAP}and{_GAP}a{_GAP}half\b"
_PART = any_of(english.DENOMINATORS)
_GROUP, _SCALE = any_of(english.GROUPS), any_of(english.SCALE_WORDS)
_SIGN = any_of(english.FRACTION_SIGNS)
# "a third" is a fraction only before these: "a third victim" is a count.
_AFTER_A_PART = rf"(?=\s+(?:of|more|less|are|were|have|said|say)\b|\s*[.,;]|{_GAP}{_SCALE})"
_FRACTION = (
    rf"(?:one{_GAP}{_PART}\b|{_DIGIT_WORD}{_GAP}{_PART}s\b|a{_GAP}{_PART}\b{_AFTER_A_PART}"
    rf"|(?:a{_GAP})?half\b|(?:a{_GAP})?quarter(?={_GAP}(?:{_GROUP}|{_SCALE})))"
)
_OF_A = rf"{_GAP}(?:of\s)?(?:a{_GAP})?"
_QUANTITY = regex.compile(
    rf"""
    (?P<mixed> (?<![\d.,/]) \d{{1,3}} (?:\s?{_SIGN} | [\s-][13]/[234]\b(?!/) | {_HALF}) | {_SIGN} )
    | (?P<digits> {NUMBER_IN_TEXT} )
    | \b(?=\p{{L}}) (?:
        (?P<group> (?:{_FRACTION}{_OF_A} | (?:{_CARDINAL}(?:{_HALF})?|a){_GAP}) {_GROUP}\b
                 | (?:dozen|decade|century)\b )
      | (?P<fraction> {_FRACTION} )
      | (?P<ordinal> (?:{any_of(english.TENS)}-)? {any_of(english.ORDINALS)}\b )
      | (?P<words> {_CARDINAL}{_GAP}thousand{_GAP}(?:and\s)?{_CARDINAL}(?!{_GAP}{_SCALE})
                 | {_CARDINAL}(?:{_HALF})? | {_DIGIT_WORD}(?=fold\b) | a(?={_GAP}{_SCALE}\b) )
      | (?P<implied> {any_of(english.IMPLIED)}\b | an?(?=\s(?:year|month|week|day|hour)\b) )
    )
    """,
    regex.VERBOSE | regex.IGNORECASE,
)
_SCALE_AFTER = regex.compile(
    rf"(?P<letter>[KMBTk])\b|(?i:(?:{_OF_A})?"
    rf"(?P<word>{any_of(english.SCALE_WORDS | english.SCALE_ABBREVIATIONS)})(?:th)?\b)"
)
# A small `m` or `b` is a scale only after a currency sign: `$5m`, but not `100m`.
_MONEY_LETTER = regex.compile(r"(?<=\p{Sc}[\d.,]{1,20})[mb]\b")
_PIECE = regex.compile(r"\p{L}+|\d+(?:/\d)?|\p{No}")


def quantities_in(text: str) -> list[Quantity]:
    """Every quantity, in order and without overlap. In `5 to 7 million`, both have the scale."""
    found: list[Quantity] = []
    position = 0
    while match := _QUANTITY.search(text, position):
        scale, position = scale_after(text, match.end())
        # When case is ignored, a letter such as the long s matches `s`, but no word list has it.
        has_foreign_letter = any(c.isalpha() and not c.isascii() for c in match[0])
        if has_foreign_letter or len(match[0]) > _MAX_NUMBER_LENGTH:
            continue
        written, form, value = _read(match)
        digits = written if form == "digits" else None
        quantity = Quantity(match.start(), position, written, form, value, scale, digits)
        if scale > 1 and found and _starts_range(found[-1], quantity, text):
            found[-1] = replace(found[-1], scale=scale)
        found.append(quantity)
    return found


def scale_after(text: str, position: int) -> tuple[int, int]:
    """The scale written at this position (1 if there is none), and the position after it."""
    if match := _SCALE_AFTER.match(text, position) or _MONEY_LETTER.match(text, position):
        word = (match.groupdict().get("word") or "").lower()
        scales = english.SCALE_WORDS | english.SCALE_ABBREVIATIONS
        return scales.get(word) or english.SCALE_LETTERS[match[0].upper()], match.end()
    return 1, position


def _starts_range(low: Quantity, high: Quantity, text: str) -> bool:
    rising = low.value is not None and high.value is not None and low.value < high.value
    return rising and low.scale == 1 and bool(_RANGE_LINK.fullmatch(text, low.end, high.start))


def _read(match: regex.Match[str]) -> tuple[str, Form, Fraction | None]:
    text = match[0]
    if match["digits"]:
        text = as_answer(text)
        value = value_of(text)
        return text, "digits", None if value is None else Fraction(value)
    pieces = _PIECE.findall(text.lower())
    if match["implied"]:
        return text, "implied", Fraction(english.IMPLIED.get(pieces[0], 1))
    if match["ordinal"]:
        return text, "ordinal", Fraction(sum((english.TENS | english.ORDINALS)[p] for p in pieces))
    if match["group"]:
        return text, "group", _amount(pieces[:-1]) * english.GROUPS[pieces[-1]]
    return text, "words" if match["words"] else "fraction", _amount(pieces)


def _amount(pieces: list[str]) -> Fraction:
    """The value of the words of a count or a fraction. No words at all, or just `a`, make 1."""
    if pieces[-3:] == ["and", "a", "half"]:
        return _amount(pieces[:-3]) + Fraction(1, 2)
    counted = [piece for piece in pieces if piece not in ("a", "and", "of")]
    total = Fraction(0 if counted else 1)
    for piece in counted:
        if piece == "hundred":
            # Only the part below 100 is multiplied: `two thousand three hundred`.
            below_100 = total % 100
            total += (below_100 or 1) * 100 - below_100
        elif piece == "thousand":
            total *= 1000
        elif denominator := english.DENOMINATORS.get(piece.removesuffix("s")):
            total = (total or Fraction(1)) / denominator
        elif piece[0].isdecimal():
            total += Fraction(piece)
        else:
            total += (english.SMALL | english.TENS | english.FRACTION_SIGNS)[piece]
    return total
