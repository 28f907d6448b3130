"""The currency or unit that stands beside a number."""

from typing import NamedTuple

import regex

from numfill.text.quantities.typography import GAP, Text, any_of

# For each dimension, its units. A unit's first spelling is its name.
_UNITS = {
    "percent": ["percent|%|per cent|per-cent|pct|pc"],
    "points": ["percentage point|percentage points|pp", "basis point|basis points|bps|bp"],
    "time": [
        "second|seconds|sec|secs",
        "minute|minutes|min|mins",
        "hour|hours|hr|hrs",
        "day|days",
        "week|weeks|wks",
        "month|months",
        "year|years|yr|yrs",
        "decade|decades",
        "century|centuries",
    ],
    "length": [
        "millimetre|millimetres|millimeter|millimeters|mm",
        "centimetre|centimetres|centimeter|centimeters|cm",
        "metre|metres|meter|meters|m",
        "kilometre|kilometres|kilometer|kilometers|km|kms",
        "inch|inches",
        "foot|feet|ft",
        "yard|yards|yds",
        "mile|miles",
    ],
    "area": ["acre|acres", "hectare|hectares"],
    "speed": ["mph", "kph|km/h|kmph"],
    "weight": [
        "gram|grams",
        "kilogram|kilograms|kilo|kilos|kg|kgs",
        "tonne|tonnes",
        "ounce|ounces|oz",
        "pound|pounds|lb|lbs",
        "ton|tons",
    ],
    "volume": ["litre|litres|liter|liters", "gallon|gallons", "barrel|barrels"],
    "temperature": ["degree|degrees|°|°c|°f"],
}
_SPELLINGS = {
    (dimension, unit.partition("|")[0]): unit.split("|")
    for dimension, units in _UNITS.items()
    for unit in units
}
DIMENSIONS = {unit: dimension for dimension, unit in _SPELLINGS}
_UNIT_OF = {word: unit for (_, unit), words in _SPELLINGS.items() for word in words}

# For each currency, what may stand on either side of the number, and what only after it.
_CURRENCIES = {
    "$": ("usd", "dollar dollars dlr dlrs bucks"),
    "£": ("gbp", "stg sterling quid"),
    "€": ("eur", "euro euros"),
    "¥": ("jpy", "yen"),
    "₹": ("inr rs", "rupee rupees"),
    "CNY": ("cny rmb", "yuan renminbi"),
    "CHF": ("chf", "francs"),
    "AUD": ("aud", ""),
    "CAD": ("cad", ""),
    "ZAR": ("zar", "rand"),
    "NGN": ("ngn", "naira"),
    "RUB": ("", "roubles rubles"),
}
_CODES = {code: name for name, (codes, _) in _CURRENCIES.items() for code in codes.split()}
_NAMES = _CODES | {word: name for name, (_, words) in _CURRENCIES.items() for word in words.split()}

# The flag (?r) matches backwards, from the number. `US$5` and `A$5` have letters before the sign.
_CURRENCY_BEFORE = regex.compile(
    rf"(?r)(?:(?:\b(?:us|[acs]|au|nz|hk))?(?P<sign>\p{{Sc}})|\b(?P<code>{any_of(_CODES)})\.?) ?"
)
# In `2023 Rs 500` the currency is the next number's, and `20 euro zone states` has none.
_NOT_ITS_OWN = rf"(?!(?<={any_of(_CODES)})\.? ?[0-9]|[ -](?:zone|area))"
# The rand's sign is a plain R, so only a large amount tells it from a name such as `R8`.
_RAND = regex.compile(r"\br[0-9][0-9.,]{0,5}(?:[ ,][0-9]{3}|[ -]?(?:m|bn|million|billion))\b")
_CURRENCY_AFTER = regex.compile(
    rf"{GAP}?(?:(?P<sign>\p{{Sc}})(?! ?[0-9.])|"
    rf"(?:(?:us|u\.s\.|australian|canadian) )?(?P<code>{any_of(_NAMES)})\b{_NOT_ITS_OWN})"
)
# Pounds are a weight, except in `500 pounds sterling`, `500 pounds ($650)` and `5 million pounds`.
# But `5 million pounds of beef` is a weight again.
_POUNDS = regex.compile(rf"{GAP}pounds?\b(?:(?P<sterling> sterling|(?= \(\p{{Sc}}))|(?! of\b))")
# `three second-half goals` are not three seconds.
_UNIT = regex.compile(
    rf"{GAP}?(?P<unit>{any_of(_UNIT_OF)})(?:(?<![a-z])|(?![\w&]))(?<! second(?=-))"
)


class Found(NamedTuple):
    name: str
    # Its edge that is away from the number.
    edge: int


def currency_before(text: Text, earliest: int, position: int) -> Found | None:
    if position > earliest and _RAND.match(text.lower, position - 1):
        return Found("ZAR", position - 1)
    match = _CURRENCY_BEFORE.match(text.lower, earliest, position)
    return Found(match["sign"] or _CODES[match["code"]], match.start()) if match else None


def currency_after(text: Text, position: int, scale: int) -> Found | None:
    if match := _CURRENCY_AFTER.match(text.lower, position):
        return Found(match["sign"] or _NAMES[match["code"]], match.end())
    match = _POUNDS.match(text.lower, position)
    return Found("£", match.end()) if match and (match["sterling"] or scale >= 10**6) else None


def unit_after(text: Text, position: int) -> Found | None:
    match = _UNIT.match(text.lower, position)
    return Found(_UNIT_OF[match["unit"]], match.end()) if match else None
