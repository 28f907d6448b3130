"""Write a number, a scale or a unit as a given headline writes its own."""

from decimal import Decimal
from fractions import Fraction

import regex

from numfill.quantities import Quantity
from numfill.quantities import number_words as english
from numfill.quantities.derivations import Derivation
from numfill.quantities.numerals import in_digits
from numfill.quantities.quantity import Span
from numfill.quantities.units import plural_of
from numfill.text.lexicon import stem

_WORD_OF = {value: word for word, value in english.SMALL.items() if value <= 10}
_ORDINAL_OF = {value: word for word, value in english.ORDINALS.items() if value <= 10}
_THOUSAND, _MILLION, _BILLION, _TRILLION = 10**3, 10**6, 10**9, 10**12
# Each newsroom's scales. A headline that has one of a line's is given another from that line.
_SCALE_STYLES = (
    {_MILLION: "million", _BILLION: "billion", _TRILLION: "trillion"},
    {english.LAKH: "lakh", english.CRORE: "crore"},
    {_THOUSAND: "K", _MILLION: "M", _BILLION: "B", _TRILLION: "T"},
    {_MILLION: "m", _BILLION: "bn", _TRILLION: "tn"},
    {_MILLION: "mln", _BILLION: "bln", _TRILLION: "trln"},
)


def words_like(words: str, headline: str, position: int | None = None) -> str:
    """The words in the headline's letter case. One at `position` keeps a leading capital there."""
    if headline.isupper():
        return words.upper()
    main_words = [word for word in regex.findall(r"\b\p{L}{3,}", headline) if stem(word)]
    if main_words and all(word[0].isupper() for word in main_words):
        return words.title()
    is_capital = position is not None and headline[position].isupper()
    return words.capitalize() if is_capital else words.lower()


def number_like(
    answer: str, headline: str, span: Span, is_ordinal: bool, may_be_a_word: bool
) -> str:
    """A small number stays a word if the one at `span` is. A large one keeps its separators."""
    old, whole = headline[slice(*span)], answer.replace(",", "")
    if not whole.isdecimal():
        return answer
    words = _ORDINAL_OF if is_ordinal else _WORD_OF
    if may_be_a_word and old[0].isalpha() and int(whole) in words:
        return words_like(words[int(whole)], headline, span[0])
    if "," in old:
        answer = f"{int(whole):,}"
    if not is_ordinal:
        return answer
    is_a_teen = int(whole) % 100 in (11, 12, 13)
    ending = "th" if is_a_teen else {"1": "st", "2": "nd", "3": "rd"}.get(whole[-1], "th")
    return answer + (ending.upper() if headline.isupper() else ending)


def amount_like(given: Quantity, old: Quantity, headline: str) -> str | None:
    """The given amount, with a scale in the style of the old one's, or else of the article's."""
    amount = given.amount or Fraction(0)
    written = headline[old.start + len(old.text) : old.end] or " million"
    name = written.strip(" -")
    if not old.scale > 1 and given.scale in (english.LAKH, english.CRORE):
        name = "lakh"
    style = next(
        (each for each in _SCALE_STYLES if name in each.values() or name.lower() in each.values()),
        _SCALE_STYLES[0],
    )
    scale = max((each for each in style if each <= abs(amount)), default=1)
    # `318.121K` is no shorter than `318,121`.
    if amount * 100 % scale:
        scale = 1
    digits = in_digits(amount / scale)
    if digits is None:
        return None
    if scale == 1:
        return given.digits if amount == given.value and given.digits else _grouped(digits)
    word = style[scale]
    is_joined = len(word) <= 2 and not written.startswith(" ")
    return _grouped(digits) + (word if is_joined else " " + words_like(word, headline))


def _grouped(digits: str) -> str:
    return f"{Decimal(digits):,}"


def unit_like(given: Quantity, old: str, headline: str) -> str:
    """The given unit, in place of `old`, which starts with what joins it to its number."""
    unit = given.unit
    if unit == "percent" or unit.startswith("°"):
        return unit.replace("percent", "%")
    if old.startswith("-"):  # `6-Year Term`
        return "-" + words_like(unit.replace(" ", "-"), headline)
    return " " + words_like(unit if given.amount == 1 else plural_of(unit), headline)


def parts_like(amount: Fraction, old: Quantity, headline: str) -> str | None:
    """The amount in the old one's units: `9lb 4oz` in place of `9lb 12oz`."""
    pieces, position, rest = [], old.start, amount
    for part in old.parts:
        in_old_unit = Derivation.copy_of(part.with_value(Fraction(1))).in_unit(old.unit)
        if in_old_unit is None:
            return None
        count, rest = divmod(rest, in_old_unit.amount)
        span = part.start, part.end
        pieces += [
            headline[position : part.start],
            number_like(str(count), headline, span, False, True),
        ]
        position = part.end
    return None if rest or not count else "".join([*pieces, headline[position : old.end]])
