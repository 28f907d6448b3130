"""How one measure converts to another, and the units that only checking needs to know."""

from fractions import Fraction

# For each dimension, the size of each unit. A month is a twelfth of a year.
_SIZES = {
    "time": "second=1 minute=60 hour=3600 day=86400 week=604800 month=2628000 year=31536000 "
    "decade=315360000 century=3153600000",
    "length": "millimetre=0.001 centimetre=0.01 metre=1 kilometre=1000 inch=0.0254 foot=0.3048 "
    "yard=0.9144 mile=1609.344",
    "area": "square_metre=1 hectare=10000 square_kilometre=1000000 square_foot=0.09290304 "
    "acre=4046.8564224 square_mile=2589988.110336",
    "speed": "kph=1 mph=1.609344",
    # A ton is 907 or 1,016 kilograms, by country, and news writes it for the tonne too.
    "weight": "gram=0.001 kilogram=1 tonne=1000 ton=1000 ounce=0.028349523125 pound=0.45359237 "
    "stone=6.35029318",
    "volume": "litre=1 gallon=3.785411784 barrel=158.987294928",
    "points": "percentage_point=100 basis_point=1",
    "power": "kilowatt=1 megawatt=1000 gigawatt=1000000",
    "data": "megabyte=1 gigabyte=1000 terabyte=1000000",
}
_DIMENSION_AND_SIZE = {
    unit.replace("_", " "): (dimension, Fraction(size))
    for dimension, sizes in _SIZES.items()
    for unit, _, size in (each.partition("=") for each in sizes.split())
}
UNITS = frozenset({*_DIMENSION_AND_SIZE, "percent"})
# The spellings of those units that the shared reader does not know.
SPELLINGS = {
    spelling: unit
    for unit, short in {
        "kilowatt": "kw",
        "megawatt": "mw",
        "gigawatt": "gw",
        "megabyte": "mb",
        "gigabyte": "gb",
        "terabyte": "tb",
    }.items()
    for spelling in (unit, f"{unit}s", short)
}
# The second of each pair says more than the first, and so does not contradict it.
_NARROWER = {("degree", "°C"), ("degree", "°F"), ("pound", "£")} | {
    ("$", f"{country}$") for country in ("US", "A", "C", "S", "NZ", "HK")
}
_POUNDS_IN_A_US_TON = 2000


def converted(amount: Fraction, given: str, wanted: str) -> Fraction | None:
    """The amount in the wanted measure, or None if that measures something else.

    A measure that the words do not tell suits any other: `Dies at 89` is `89 years old`.
    """
    pair = given, wanted
    if given == wanted or "" in pair or pair in _NARROWER or pair[::-1] in _NARROWER:
        return amount
    if set(pair) == {"°C", "°F"}:
        return amount * 9 / 5 + 32 if given == "°C" else (amount - 32) * 5 / 9
    if set(pair) == {"ton", "pound"}:
        return amount * _POUNDS_IN_A_US_TON if given == "ton" else amount / _POUNDS_IN_A_US_TON
    first, second = _DIMENSION_AND_SIZE.get(given), _DIMENSION_AND_SIZE.get(wanted)
    if first and second and first[0] == second[0]:
        return amount * first[1] / second[1]
    return None
