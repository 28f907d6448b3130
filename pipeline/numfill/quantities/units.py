"""The one table of units and currencies, and how each converts to another."""

from collections import defaultdict
from fractions import Fraction
from functools import cache, lru_cache
from typing import NamedTuple

# Two measures that are no units: a number of things or people, and a time of day.
COUNT, CLOCK = "count", "clock"
# One step of a conversion: an operator of `calculations.py`, and its second operand.
Step = tuple[str, Fraction]

# For each dimension, the spellings of its units and their sizes. The first spelling is the name.
_TABLE: dict[str, dict[str, str | int]] = {
    "percent": {"percent|%|per cent|per-cent|pct|pc": 1},
    "points": {
        "percentage point|percentage points|percentage-point|pp": 100,
        "basis point|basis points|basis-point|bps|bp": 1,
    },
    "multiple": {"times|fold|x": 1},
    "time": {
        "second|seconds|sec|secs": 1,
        "minute|minutes|min|mins": 60,
        "hour|hours|hr|hrs": 3600,
        "day|days": 86_400,
        "week|weeks|wks": 604_800,
        "month|months": 2_628_000,
        "year|years|yr|yrs": 31_536_000,
        "decade|decades": 315_360_000,
        "century|centuries": 3_153_600_000,
    },
    "length": {
        "millimetre|millimetres|millimeter|millimeters|mm": "0.001",
        "centimetre|centimetres|centimeter|centimeters|cm": "0.01",
        "metre|metres|meter|meters|m": 1,
        "kilometre|kilometres|kilometer|kilometers|km|kms": 1000,
        "inch|inches": "0.0254",
        "foot|feet|ft": "0.3048",
        "yard|yards|yds": "0.9144",
        "mile|miles": "1609.344",
    },
    "area": {
        "square metre|m²|sqm": 1,
        "square kilometre|km²|km2": 1_000_000,
        "square foot|ft²|sqft": "0.09290304",
        "square yard": "0.83612736",
        "square mile": "2589988.110336",
        "hectare|hectares": 10_000,
        "acre|acres": "4046.8564224",
    },
    "speed": {"kph|km/h|kmph": 1, "mph": "1.609344"},
    "weight": {
        "milligram|milligrams|mg": "0.000001",
        "gram|grams|g": "0.001",
        "kilogram|kilograms|kilo|kilos|kg|kgs": 1,
        "tonne|tonnes|metric ton|metric tons|metric tonnes": 1000,
        # A ton is 907 or 1,016 kilograms, by country, and news writes it for the tonne too.
        "ton|tons": 1000,
        "ounce|ounces|oz": "0.028349523125",
        "pound|pounds|lb|lbs": "0.45359237",
        "stone": "6.35029318",
    },
    "volume": {
        "millilitre|millilitres|milliliter|milliliters|ml": "0.001",
        "litre|litres|liter|liters": 1,
        "gallon|gallons": "3.785411784",
        "barrel|barrels": "158.987294928",
    },
    "power": {
        "kilowatt|kilowatts|kw": 1,
        "megawatt|megawatts|mw": 1000,
        "gigawatt|gigawatts|gw": 1_000_000,
    },
    "data": {
        "megabyte|megabytes|mb": 1,
        "gigabyte|gigabytes|gb": 1000,
        "terabyte|terabytes|tb": 1_000_000,
    },
    "temperature": {"degree|degrees|°": 1, "°C": 1, "°F": 1},
    "money": {"cent|cents|¢": "0.01", "penny|pence": "0.01", "paisa|paise": "0.01"},
}
UNIT_OF_SPELLING = {
    spelling: spellings.partition("|")[0]
    for units in _TABLE.values()
    for spellings in units
    for spelling in spellings.split("|")
}
_DIMENSIONS_AND_SIZES = {
    spellings.partition("|")[0]: (dimension, size)
    for dimension, units in _TABLE.items()
    for spellings, size in units.items()
}
_IRREGULAR_PLURALS = {"foot": "feet", "inch": "inches", "century": "centuries", "penny": "pence"}
# People convert these by custom, and not by size.
_CUSTOMARY = {("month", "day"): 30, ("year", "week"): 52, ("ton", "pound"): 2000}
# Each of these may be the other: `500 pounds` may be money, and `three times` counts three.
_INTERCHANGEABLE = ({"pound", "GBP"}, {"times", COUNT})
_TO_FAHRENHEIT = (("Multiply", Fraction(9, 5)), ("Add", Fraction(32)))
_TO_CELSIUS = (("Subtract", Fraction(32)), ("Divide", Fraction(9, 5)))

# What newsrooms write that CLDR lacks, each with the codes or CLDR's words that it stands for.
_OTHER_SIGNS = {
    "$": "dollars pesos",
    "US$": "USD",
    "C$": "CAD",
    "S$": "SGD",
    "AU$": "AUD",
    "¥": "JPY CNY",
    "₦": "NGN",
    "₽": "RUB",
    "₺": "TRY",
    "฿": "THB",
    "₨": "rupees",
    "RS": "rupees",
    "RMB": "CNY",
    "SFR": "CHF",
    "KR": "DKK ISK NOK SEK",
    "RM": "MYR",
    "RP": "IDR",
}
_OTHER_NAMES = {
    "dollars": "dlr dlrs bucks",
    "GBP": "stg sterling quid",
    "CNY": "renminbi",
    "RUB": "rouble roubles",
    "BRL": "reais",
    "KR": "kroner kronor krona krone",
    "TRY": "lire",
}
# These codes and names are far more often English words, or the names of other things.
_NOT_CURRENCIES = (
    "ALL AMD BAM BOB COP CUP GEL MAD MOP PEN RON SDG SOS TOP TRY gold mark marks real sol"
)
_CURRENCIES_OF_SMALL_CHANGE = {"cent": "$ EUR ZAR", "penny": "GBP", "paisa": "RS"}


class Currencies(NamedTuple):
    """For each way of writing a currency, the ISO codes that it may mean."""

    # Signs and codes, in upper case, which may stand on either side of the number.
    signs: dict[str, frozenset[str]]
    # Names, in lower case, which follow it.
    names: dict[str, frozenset[str]]


@cache
def currencies() -> Currencies:
    """Those that are legal tender today, from CLDR."""
    from babel import Locale, core, numbers

    english = Locale("en")
    uses = (use for uses in core.get_global("territory_currencies").values() for use in uses)
    signs, names = {}, defaultdict[str, frozenset[str]](frozenset)
    for code in {code for code, _, until, is_tender in uses if is_tender and not until}:
        signs[code] = signs[english.currency_symbols.get(code, code)] = frozenset({code})
        for count in (1, 2):
            name = numbers.get_currency_name(code, count, english).lower()
            names[name] |= {code}
            names[name.rpartition(" ")[2]] |= {code}

    def meant_by(spellings: str) -> frozenset[str]:
        return frozenset().union(*(signs.get(each) or names[each] for each in spellings.split()))

    signs |= {sign: meant_by(spellings) for sign, spellings in _OTHER_SIGNS.items()}
    for meant, spellings in _OTHER_NAMES.items():
        names |= dict.fromkeys(spellings.split(), meant_by(meant))
    for word in _NOT_CURRENCIES.split():
        (signs if word.isupper() else names).pop(word, None)
    return Currencies(signs, dict(names))


def currency_named(spelling: str) -> str | None:
    """Its code if it has just one, and else a spelling that stands for several, such as `$`."""
    signs, names = currencies()
    key = spelling.upper() if spelling.upper() in signs else spelling.lower()
    codes = signs.get(key) or names.get(key)
    if not codes:
        return None
    return min(codes) if len(codes) == 1 else key


def dimension_of(measure: str) -> str:
    """A measure that is no unit, such as a month or `COUNT`, is a dimension of its own."""
    if measure in _DIMENSIONS_AND_SIZES:
        return _DIMENSIONS_AND_SIZES[measure][0]
    return measure if not measure or measure.istitle() or measure in (COUNT, CLOCK) else "money"


@lru_cache(maxsize=1 << 12)
def conversion(given: str, wanted: str) -> tuple[Step, ...] | None:
    """The steps from one measure to another, or None if they measure different things.

    A measure that the words do not tell suits any other: `Dies at 89` is `89 years old`.
    """
    if given == wanted or not given or not wanted or {given, wanted} in _INTERCHANGEABLE:
        return ()
    dimension = dimension_of(given)
    if dimension != dimension_of(wanted):
        return None
    if dimension == "money" and _codes_of(given).isdisjoint(_codes_of(wanted)):
        return None
    if {given, wanted} == {"°C", "°F"}:
        return _TO_FAHRENHEIT if given == "°C" else _TO_CELSIUS
    factor = _size_of(given) / _size_of(wanted)
    if (given, wanted) in _CUSTOMARY:
        factor = Fraction(_CUSTOMARY[given, wanted])
    elif (wanted, given) in _CUSTOMARY:
        factor = Fraction(1, _CUSTOMARY[wanted, given])
    return () if factor == 1 else (_as_a_step(factor),)


def plural_of(unit: str) -> str:
    """For a unit that is no currency."""
    if unit in ("percent", "times", "mph", "kph", "stone") or unit.startswith("°"):
        return unit
    square, _, name = unit.rpartition(" ")
    return f"{square} {_IRREGULAR_PLURALS.get(name, name + 's')}".lstrip()


def is_smaller(first: str, second: str) -> bool:
    """For two units of one dimension."""
    return _size_of(first) < _size_of(second)


def _size_of(unit: str) -> Fraction:
    return Fraction(_DIMENSIONS_AND_SIZES[unit][1] if unit in _DIMENSIONS_AND_SIZES else 1)


def _codes_of(currency: str) -> frozenset[str]:
    signs, names = currencies()
    spellings = _CURRENCIES_OF_SMALL_CHANGE.get(currency, currency).split()
    return frozenset().union(*(signs.get(each) or names.get(each) or {each} for each in spellings))


def _as_a_step(factor: Fraction) -> Step:
    """A calculation shows its factor, so that must be a short decimal, and exact if it can be."""
    steps = [("Multiply", factor), ("Divide", 1 / factor)]
    steps.sort(key=lambda step: -step[1])
    exact = (step for step in steps if (step[1] * 10**6).denominator == 1)
    return next(exact, (steps[0][0], round(steps[0][1], 4)))
