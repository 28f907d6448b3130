"""The currency or unit that stands beside a number."""

from typing import NamedTuple

import regex

from numfill.text.quantities.typography import GAP, Text, any_of

# For each dimension, its units. A unit's first spelling is its name.
_UNITS = {
    "percent": ["percent|%|per cent|per-cent|pct|pc"],
    "points": ["percentage point|percentage points", "basis point|basis points|bps"],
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
# The rand's sign is a plain R, so only a large amount tells it from a name such as `R8`.
_RAND = regex.compile(r"\br[0-9][0-9.,]{0,5}(?:[ ,][0-9]{3}|[ -]?(?:m|bn|million|billion))\b")
_CURRENCY_AFTER = regex.compile(
    rf"{GAP}?(?:(?P<sign>\p{{Sc}})(?! ?[0-9.])|(?:us |u\.s\. )?(?P<code>{any_of(_NAMES)})\b)"
)
# Pounds are a weight, unless they are sterling, or so many and not `of` something.
_POUNDS = regex.compile(rf"{GAP}pounds?\b(?:(?P<sterling> sterling)|(?! of\b))")
_UNIT = regex.compile(rf"{GAP}?(?P<unit>{any_of(_UNIT_OF)})(?:(?<![a-z])|(?![\w&]))")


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
