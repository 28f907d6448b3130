"""What a number measures, by the words around it."""

from fractions import Fraction
from typing import NamedTuple

import regex

from numfill.checking.units import SPELLINGS
from numfill.text.lexicon import concept_of
from numfill.text.number_words import MONTH_PATTERN, MONTHS
from numfill.text.quantities import Quantity
from numfill.text.quantities.typography import Text, any_of
from numfill.text.quantities.units import unit_after

# A number of things or people. Which things is for the model to judge.
COUNT = "count"
# Concepts of `text/lexicon.py`. A number before one of these counts people: `40 dead`.
_PEOPLE = ("child", "people", "forces")
_COUNTED_CONCEPTS = (*_PEOPLE, "death", "injury", "missing", "rescue")
# These end in s, but are verbs, small words or units, and not things that a number counts.
_NOT_COUNTED = regex.compile(
    r"[a-z]{1,2}s|[a-z]+(?:ss|is|us)|points|pts|times|days|years|towards|means|says|dies|seems"
    r"|comes|goes|does|makes|gets|takes|shows|hits|wins|leads|falls|rises|looks|remains|stays|marks"
)
_NEXT_WORD = regex.compile(r"(?:\+|-plus)?[ -](?P<word>[a-z]+)\b(?!')")
_KILLS_BEFORE = regex.compile(r"(?<=\b(?:kill|injur|hurt|wound|sicken)(?:e?s|ed|ing) )")
# `30 consecutive days` measures days, and `30 square miles` square miles.
_BEFORE_A_UNIT = regex.compile(
    r"[ -](?:(?P<square>square|sq\b\.?)"
    r"|(?:more|further|extra|additional|straight|consecutive|full|whole|long|short|other)\b)"
)
# `10 stone` is a weight, but `10 stone tools` is not.
_OTHER_UNIT = regex.compile(
    rf"[ -]?(?:(?P<unit>{any_of(SPELLINGS)})\b(?![ -]hour)|(?P<clock>[ap])\.?m\b\.?"
    r"|stone\b(?! [a-z]+s\b))"
)
_SMALL_CHANGE = {
    "$": regex.compile(r"[ -]cents?\b|¢"),
    "£": regex.compile(r"[ -]pence\b|p\b(?!\.m)"),
    "₹": regex.compile(r"[ -]pais[ae]\b"),
}
_COUNTRY_OF_DOLLAR = regex.compile(r"(?P<country>us|[acs]|nz|hk)\$")
_TEMPERATURE = regex.compile(
    r"(?: ?(?:°|degrees?) ?| (?=..[lh]))?(?P<scale>[cf])(?:elsius|ahrenheit)?\b"
)
_SPEEDS = {"mile": "mph", "kilometre": "kph"}
_PERIOD = regex.compile(
    r"(?:[ -](?:per|an?|each|every)[ -]|/)(?P<period>hour|day|week|month|year)\b"
    r"(?! (?:ago|after|later|earlier|before))"
)
_MONTH_BEFORE = regex.compile(rf"(?<=\b(?P<month>{MONTH_PATTERN}) )")
# `5 may die` and `500 march on Rome` hold verbs, so those two months need more to show them.
_MONTH_AFTER = regex.compile(
    r"(?:(?:st|nd|rd|th) (?:of )?|(?<=\b(?:on|by|from|until|since|\w+day,?) [0-9]{1,2}) "
    rf"| (?!may|march))(?P<month>{MONTH_PATTERN})"
)
ORDINAL_ENDING = regex.compile(r"(?:st|nd|rd|th)\b", regex.IGNORECASE)


class Measure(NamedTuple):
    # A currency, a unit, `am` or `pm`, a month for a day of it, `COUNT`, or empty if nothing tells.
    name: str
    # The span of the number with those words.
    start: int
    end: int
    # What turns the number into that measure: 1/100 for cents.
    factor: Fraction = Fraction(1)
    # The `hour` of `$20 an hour`.
    period: str = ""


def measure_of(text: Text, quantity: Quantity) -> Measure:
    measure = _with_unit(text, quantity) or _without_unit(text, quantity)
    period = _PERIOD.match(text.lower, measure.end)
    if not period:
        return measure
    if measure.name in _SPEEDS and period["period"] == "hour":
        return measure._replace(name=_SPEEDS[measure.name], end=period.end())
    return measure._replace(end=period.end(), period=period["period"])


def is_a_month(measure: str) -> bool:
    return measure.lower() in MONTHS


def _with_unit(text: Text, quantity: Quantity) -> Measure | None:
    lower, (start, end) = text.lower, quantity.span_with_unit
    if dollar := _COUNTRY_OF_DOLLAR.match(lower, start):
        return Measure(dollar[0].upper(), start, end)
    if quantity.currency:
        return Measure(quantity.currency, start, end)
    if temperature := _TEMPERATURE.match(lower, quantity.end):
        return Measure(f"°{temperature['scale'].upper()}", start, temperature.end())
    if quantity.unit:
        return Measure(quantity.unit, start, end)
    if quantity.form in ("ordinal", "roman", "implied") or quantity.is_name:
        return None
    for currency, pattern in _SMALL_CHANGE.items():
        if change := pattern.match(lower, end):
            return Measure(currency, start, change.end(), Fraction(1, 100))
    if other := _OTHER_UNIT.match(lower, end):
        name = f"{other['clock']}m" if other["clock"] else SPELLINGS.get(other["unit"], "stone")
        return Measure(name, start, other.end())
    if (between := _BEFORE_A_UNIT.match(lower, end)) and (unit := unit_after(text, between.end())):
        return Measure(f"square {unit.name}" if between["square"] else unit.name, start, unit.edge)
    return None


def _without_unit(text: Text, quantity: Quantity) -> Measure:
    lower, (start, end) = text.lower, quantity.span_with_unit
    if (quantity.digits or "").isdecimal() and 1 <= (quantity.amount or 0) <= 31:
        month = _MONTH_BEFORE.match(lower, start) or _MONTH_AFTER.match(lower, end)
        if month:
            start, end = min(start, month.start("month")), max(end, month.end())
            return Measure(month["month"][:3].title(), start, end)
    if ending := ORDINAL_ENDING.match(lower, end):
        return Measure("", start, ending.end())
    if quantity.form in ("ordinal", "roman", "implied") or quantity.is_year or quantity.is_name:
        return Measure("", start, end)
    if next_word := _NEXT_WORD.match(lower, end):
        word = next_word["word"]
        is_plural = word.endswith("s") and not _NOT_COUNTED.fullmatch(word)
        if is_plural or concept_of(word) in _PEOPLE:
            return Measure(COUNT, start, next_word.end())
        if concept_of(word) in _COUNTED_CONCEPTS:
            return Measure(COUNT, start, end)
    return Measure(COUNT if _KILLS_BEFORE.match(lower, start) else "", start, end)
