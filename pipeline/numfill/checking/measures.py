"""What a number measures, and how one measure converts to another."""

from fractions import Fraction
from typing import NamedTuple

import regex

from numfill.text.lexicon import concept_of
from numfill.text.number_words import MONTH_PATTERN
from numfill.text.quantities import Quantity
from numfill.text.quantities.typography import Text
from numfill.text.quantities.units import DIMENSIONS, unit_after

# A number of things or people. Which things is for the model to judge.
COUNT = "count"
# Each unit's size, in the first unit of its line. A month is a twelfth of a year.
_SIZES = {
    unit: Fraction(size)
    for sizes in (
        {"day": 1, "second": "1/86400", "minute": "1/1440", "hour": "1/24", "week": 7},
        {"month": "365/12", "year": 365, "decade": 3650, "century": 36500},
        {"metre": 1, "millimetre": "0.001", "centimetre": "0.01", "kilometre": 1000},
        {"inch": "0.0254", "foot": "0.3048", "yard": "0.9144", "mile": "1609.344"},
        {"hectare": 1, "acre": "0.404686"},
        {"kph": 1, "mph": "1.609344"},
        # A ton is 907 or 1,016 kilograms, by country, and news writes it for the tonne too.
        {"kilogram": 1, "gram": "0.001", "tonne": 1000, "ton": 1000},
        {"ounce": "0.028349523125", "pound": "0.45359237"},
        {"litre": 1, "gallon": "3.785411784", "barrel": "158.987294928"},
        {"percentage point": 1, "basis point": "0.01"},
    )
    for unit, size in sizes.items()
}
_SPECIAL_FACTORS = {
    ("ton", "pound"): Fraction(2000),
    ("pound", "ton"): Fraction(1, 2000),
    # `500 pounds` may be money.
    ("pound", "£"): Fraction(1),
    ("£", "pound"): Fraction(1),
}
# Concepts of `text/lexicon.py`. A number before one of these counts people: `40 dead`.
_PEOPLE = ("child", "people", "forces")
_COUNTED_CONCEPTS = (*_PEOPLE, "death", "injury", "missing", "rescue")
# These end in s, but are not things that a number counts.
_NOT_COUNTED = regex.compile(
    r"(?:[a-z]{1,2}|[a-z]+[siu]|point|pt|time|day|year|toward|plu|minu|mean|say|die|seem|come"
    r"|goe|doe|make|get|take|show|hit|win|lead|fall|rise|look|remain|stay|mark)s"
)
_NEXT_WORD = regex.compile(r"(?:\+|-plus)?[ -](?P<word>[a-z]+)\b(?!')")
_KILLS_BEFORE = regex.compile(r"(?<=\b(?:kill|injur|hurt|wound|sicken)(?:e?s|ed|ing) )")
# `30 consecutive days` measures days.
_BEFORE_A_UNIT = regex.compile(
    r" (?:more|further|extra|additional|straight|consecutive|full|whole|long|short|other)\b"
)
_SMALL_CHANGE = regex.compile(r"(?P<cents>[ -]cents?\b|¢)|[ -]pence\b|p\b(?!\.m)")
_TEMPERATURE = regex.compile(
    r" ?(?:(?:°|degrees?) ?(?P<scale>[cf])(?:elsius|ahrenheit)?|(?P<scale>c)elsius"
    r"|(?P<scale>f)ahrenheit)\b"
)
_SPEEDS = {"mile": "mph", "kilometre": "kph"}
_PER_HOUR = regex.compile(r"[ -](?:per|an)[ -]hour\b")
_MONTH_BEFORE = regex.compile(rf"(?<=\b(?P<month>{MONTH_PATTERN}) )")
_MONTH_AFTER = regex.compile(rf"(?:st|nd|rd|th)? (?:of )?(?P<month>{MONTH_PATTERN})")
_ORDINAL_ENDING = regex.compile(r"(?:st|nd|rd|th)\b")


class Measure(NamedTuple):
    # A currency, a unit, a month for a day of it, `COUNT`, or empty if the words do not tell.
    name: str
    # The span of the number with those words.
    start: int
    end: int
    # What turns the number into that measure: 1/100 for cents.
    factor: Fraction = Fraction(1)


def measure_of(text: Text, quantity: Quantity) -> Measure:
    lower, (start, end) = text.lower, quantity.span_with_unit
    if temperature := _TEMPERATURE.match(lower, quantity.end):
        return Measure(f"°{temperature['scale'].upper()}", start, temperature.end())
    if change := _SMALL_CHANGE.match(lower, quantity.end):
        return Measure("$" if change["cents"] else "£", start, change.end(), Fraction(1, 100))
    if quantity.unit in _SPEEDS and (per_hour := _PER_HOUR.match(lower, end)):
        return Measure(_SPEEDS[quantity.unit], start, per_hour.end())
    if name := quantity.currency or quantity.unit:
        return Measure(name, start, end)
    if month := _month_of(text, quantity):
        start, end = min(start, month.start("month")), max(end, month.end())
        return Measure(month["month"][:3].title(), start, end)
    if ending := _ORDINAL_ENDING.match(lower, end):
        return Measure("", start, ending.end())
    if quantity.form in ("ordinal", "roman", "implied") or quantity.is_year or quantity.is_name:
        return Measure("", start, end)
    if (between := _BEFORE_A_UNIT.match(lower, end)) and (unit := unit_after(text, between.end())):
        return Measure(unit.name, start, unit.edge)
    word = _NEXT_WORD.match(lower, end)
    if word and _is_counted(word["word"]):
        is_a_noun = concept_of(word["word"]) in _PEOPLE or word["word"].endswith("s")
        return Measure(COUNT, start, word.end() if is_a_noun else end)
    return Measure(COUNT if _KILLS_BEFORE.match(lower, start) else "", start, end)


def _month_of(text: Text, quantity: Quantity) -> regex.Match[str] | None:
    """The month, if the number is a day of one."""
    if not (quantity.digits or "").isdecimal() or not 1 <= (quantity.amount or 0) <= 31:
        return None
    month = _MONTH_BEFORE.match(text.lower, quantity.start)
    month = month or _MONTH_AFTER.match(text.lower, quantity.end)
    # `5 may die` and `Thousands March 5 Miles` hold verbs, which only prose's capitals show.
    if month and month["month"] in ("may", "march"):
        is_prose = sum(map(str.islower, text.plain[:200].split()[:12])) > 4
        return month if is_prose and text.plain[month.start("month")].isupper() else None
    return month


def _is_counted(word: str) -> bool:
    is_plural = word.endswith("s") and not _NOT_COUNTED.fullmatch(word)
    return is_plural or concept_of(word) in _COUNTED_CONCEPTS


def is_a_month(measure: str) -> bool:
    return measure.istitle() and len(measure) == 3


def converted(amount: Fraction, given: str, wanted: str) -> Fraction | None:
    """The amount in the wanted measure, or None if that measures something else.

    A measure that the words do not tell suits any other: `Dies at 89` is `89 years old`.
    """
    pair = given, wanted
    if given == wanted or "" in pair or set(pair) in ({"degree", "°C"}, {"degree", "°F"}):
        return amount
    if pair == ("°C", "°F"):
        return amount * 9 / 5 + 32
    if pair == ("°F", "°C"):
        return (amount - 32) * 5 / 9
    if pair in _SPECIAL_FACTORS:
        return amount * _SPECIAL_FACTORS[pair]
    if given in _SIZES and wanted in _SIZES and DIMENSIONS[given] == DIMENSIONS[wanted]:
        return amount * _SIZES[given] / _SIZES[wanted]
    return None
