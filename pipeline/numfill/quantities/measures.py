"""What a number measures, by the words beside it: a currency, a unit, a day, or things counted."""

from dataclasses import replace
from typing import NamedTuple

import regex

from numfill.quantities.number_words import IRREGULAR_PLURALS, MONTH_PATTERN
from numfill.quantities.quantity import Quantity
from numfill.quantities.typography import GAP, Text, any_of
from numfill.quantities.units import UNIT_OF_SPELLING, currencies, currency_named

# The flag (?r) matches backwards, from the number. `US$5` and `A$5` have letters before the sign.
_CURRENCY_BEFORE = regex.compile(
    r"(?r)(?:(?P<letters>\b[a-z]{1,3})?(?P<sign>(?!¢)\p{Sc})|\b(?P<code>[a-z]{2,3})\.?) ?"
)
# A code in small letters may be a word or a name, unless it is one of these.
_CODES_IN_ANY_CASE = ("usd", "gbp", "eur", "jpy", "inr", "cny", "chf", "rmb", "rs", "kr", "sfr")
# The rand's sign is a plain R, so only a large amount tells it from a name such as `R8`.
_RAND = regex.compile(r"\br[0-9][0-9.,]{0,5}(?:[ ,][0-9]{3}|[ -]?(?:m|bn|million|billion))\b")
_SIGN_AFTER = regex.compile(rf"{GAP}?(?P<sign>(?!¢)\p{{Sc}})(?! ?[0-9.])")
_WORDS_AFTER = regex.compile(rf"{GAP}?(?P<word>u\.s\.|\p{{L}}+)(?: (?P<word>\p{{L}}+)){{0,2}}")
# In `2023 Rs 500` the currency is the next number's, and `20 euro zone states` has none.
_BEFORE_A_NUMBER = regex.compile(r"\.? ?[0-9]")
_ZONE = regex.compile(r"[ -](?:zone|area)|'")
# `5 won` and `12 soles` are money only as large amounts, and `5,000 won the prize` not even then.
_ALSO_WORDS = (
    "won",
    "soles",
    "reals",
    "drams",
    "dram",
    "kip",
    "kips",
    "lei",
    "som",
    "tala",
    "rand",
)
_OBJECT = regex.compile(r" (?:the|an?|by|their|his|her)\b")
# Pounds are a weight, except in `500 pounds sterling`, `500 pounds ($650)` and `5 million pounds`.
# But `5 million pounds of beef` is a weight again.
_POUNDS = regex.compile(rf"{GAP}pounds?\b(?:(?P<sterling> sterling|(?= \(\p{{Sc}}))|(?! of\b))")

_UNIT = regex.compile(
    rf"""
    # `30 consecutive days` measures days, and `30 square miles` square miles.
    (?:\+|-plus)?(?:[ -](?:(?P<square>square|sq\b\.?)
      |more|further|extra|additional|straight|consecutive|full|whole|long|short|other)(?=[ -]))?
    {GAP}?(?P<unit>\L<spellings>)(?:(?<![a-z])|(?![\w&]))
    # These only look like units: `three second-half goals`, `10 stone tools` and `4 x 100`.
    (?<!\ second(?=-)) (?<!stone(?=\ [a-z]+s\b)) (?<![ ]x|x(?=\ ?[0-9]))
    (?<!(?:watts?|[kmg]w)(?=[ -]hour))
    """,
    regex.VERBOSE,
    spellings=list(UNIT_OF_SPELLING),
)
_TEMPERATURE = regex.compile(
    r"(?:[ -]?(?:°|degrees?) ?| (?=..[lh])|(?<=[0-9]))(?P<scale>[cf])(?:elsius|ahrenheit)?\b"
)
_ALSO_INITIALS = ("BP", "PC", "PP", "MM", "ML", "MG", "G")
# These are units only in `12st 4lb` and `1h 30m`.
_BEFORE_A_SMALLER_UNIT = regex.compile(r" ?(?P<stone>st)(?= ?[0-9]{1,2} ?lb)|h(?= ?[0-9]{1,2} ?m)")
# `1080p` is a screen.
_PENCE = regex.compile(r"(?<=(?<![0-9])[0-9]{1,3})(?<!720|480)p\b(?!\.m)")
_SPEEDS = {"mile": "mph", "kilometre": "kph"}
_PER = regex.compile(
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

_NEXT_WORD = regex.compile(r"(?:\+|-plus)?[ -](?P<word>[a-z]+)\b(?!')")
# These end in s, but are verbs, small words or units, and not things that a number counts.
_NOT_COUNTED = regex.compile(
    r"[a-z]{1,2}s|[a-z]+(?:ss|is|us)|points|pts|times|days|years|towards|means|says|dies|seems"
    r"|comes|goes|does|makes|gets|takes|shows|hits|wins|leads|falls|rises|looks|remains|stays|marks"
)
# A number before one of these counts people, as does one after `kills`.
_FATES = (
    "dead die died killed slain murdered drowned perished executed injured hurt wounded sick "
    "sickened hospitalized missing trapped unaccounted rescued saved survive survived freed"
)
_AFTER_KILLS = regex.compile(r"(?<=\b(?:kill|injur|hurt|wound|sicken)(?:e?s|ed|ing) )")
_FATE = regex.compile(any_of(_FATES.split()))


class Found(NamedTuple):
    name: str
    # Its edge that is away from the number.
    edge: int


def currency_before(text: Text, earliest: int, position: int) -> Found | None:
    if position > earliest and _RAND.match(text.lower, position - 1):
        return Found("ZAR", position - 1)
    match = _CURRENCY_BEFORE.match(text.lower, earliest, position)
    if match is None:
        return None
    if match["code"]:
        name = _currency_code(text, *match.span("code"))
        return Found(name, match.start()) if name else None
    if match["letters"] and (name := currency_named(match["letters"] + match["sign"])):
        return Found(name, match.start())
    return Found(currency_named(match["sign"]) or match["sign"], match.start("sign"))


def currency_after(text: Text, position: int, scale: int) -> Found | None:
    lower = text.lower
    if match := _SIGN_AFTER.match(lower, position):
        return Found(currency_named(match["sign"]) or match["sign"], match.end())
    words = _WORDS_AFTER.match(lower, position)
    if words is None:
        return None
    if words.captures("word")[0] in ("pound", "pounds"):
        match = _POUNDS.match(lower, position)
        is_money = match and (match["sterling"] or scale >= 10**6)
        return Found("GBP", match.end()) if match and is_money else None
    start, first_end = words.spans("word")[0]
    if code := _currency_code(text, start, first_end):
        return None if _BEFORE_A_NUMBER.match(lower, first_end) else Found(code, first_end)
    for _, end in reversed(words.spans("word")):
        name = lower[start:end].replace("u.s.", "us")
        if name in currencies().names and not _ZONE.match(lower, end):
            is_large = scale > 1 or lower.endswith(",", 0, max(0, position - 3))
            if name not in _ALSO_WORDS or (is_large and not _OBJECT.match(lower, end)):
                return Found(currency_named(name) or name, end)
    return None


def _currency_code(text: Text, start: int, end: int) -> str | None:
    code = text.plain[start:end]
    is_written_as_one = not code.islower() and (code.isupper() or len(code) == 2)
    if (is_written_as_one or code.lower() in _CODES_IN_ANY_CASE) and (
        code.upper() in currencies().signs
    ):
        return currency_named(code)
    return None


def unit_after(text: Text, position: int) -> Found | None:
    lower = text.lower
    temperature = _TEMPERATURE.match(lower, position)
    if temperature and text.plain[position : temperature.end()] != "c":  # `99c` may be a price.
        return Found(f"°{temperature['scale'].upper()}", temperature.end())
    if short := _BEFORE_A_SMALLER_UNIT.match(lower, position):
        return Found("stone" if short["stone"] else "hour", short.end())
    if pence := _PENCE.match(lower, position):
        return Found("penny", pence.end())
    match = _UNIT.match(lower, position)
    if match is None or text.plain[slice(*match.span("unit"))] in _ALSO_INITIALS:
        return None
    unit = UNIT_OF_SPELLING[match["unit"]]
    if match["square"]:
        return (
            Found(f"square {unit}", match.end()) if f"square {unit}" in UNIT_OF_SPELLING else None
        )
    per = _PER.match(lower, match.end())
    if per and unit in _SPEEDS and per["period"] == "hour":
        return Found(_SPEEDS[unit], per.end())
    return Found(unit, match.end())


def with_what_it_counts(text: Text, number: Quantity) -> tuple[Quantity, int, int]:
    """The number with its month, noun or period, and the span of the number with those words."""
    lower, (start, end) = text.lower, number.span_with_unit
    if not number.unit and not number.is_name:
        is_a_day = (number.digits or "").isdecimal() and 1 <= (number.amount or 0) <= 31
        if is_a_day and (
            day := _MONTH_BEFORE.match(lower, start) or _MONTH_AFTER.match(lower, end)
        ):
            dated = replace(number, month=day["month"][:3].title())
            return dated, min(start, day.start("month")), max(end, day.end())
        if ending := ORDINAL_ENDING.match(lower, end):
            return number, start, ending.end()
        is_a_recent_year = number.is_year and (number.digits or "")[:2] in ("19", "20")
        if number.form not in ("ordinal", "roman", "implied") and not is_a_recent_year:
            noun, end = _noun(lower, start, end)
            number = replace(number, noun=noun) if noun else number
    if per := _PER.match(lower, end):
        return replace(number, per=per["period"]), start, per.end()
    return number, start, end


def _noun(lower: str, start: int, end: int) -> tuple[str, int]:
    if next_word := _NEXT_WORD.match(lower, end):
        word = next_word["word"]
        if word in IRREGULAR_PLURALS or (word.endswith("s") and not _NOT_COUNTED.fullmatch(word)):
            return word, next_word.end()
        if _FATE.fullmatch(word):
            return "people", end
    return "people" if _AFTER_KILLS.match(lower, start) else "", end
