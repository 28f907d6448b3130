"""Times of day and years, as they are shortened or spoken: `7am`, `half past six`, `FY24`."""

from dataclasses import replace
from fractions import Fraction

import regex

from numfill.quantities import number_words as english
from numfill.quantities.digit_rules import from_match
from numfill.quantities.quantity import Quantity
from numfill.quantities.typography import GAP, Text, any_of

HALF_A_DAY = 12 * 60
_HOURS = {word: value for word, value in english.SMALL.items() if 1 <= value <= 12}
_HOUR = rf"(?P<hour>{any_of(_HOURS)}|1[0-2]|[1-9])\b"
_MINUTES = {"five": 5, "ten": 10, "quarter": 15, "twenty": 20, "twenty-five": 25, "half": 30}
_LATE_MINUTES = {"fifteen": 15, "twenty": 20, "thirty": 30, "forty-five": 45, "forty": 40}
_HALF_OF_DAY = (
    r"(?:[ -]?o'clock)?(?:[ -]?(?P<half>[ap])\.?m\b\.?|\ (?P<word>noon|midnight)\b"
    r"|\ (?:in\ the|this|that|\w+day)\ (?P<word>morning|afternoon|evening)\b"
    r"|\ at\ (?P<word>night)\b)|[ -]?o'clock"
)
_SPOKEN_TIME = regex.compile(
    rf"""
    (?:a\ )?(?P<minutes>{any_of(_MINUTES)})(?:\ minutes)?[ -](?P<way>past)[ -]{_HOUR}
    # `five to six` is more often a range, so it needs the words after it.
    | (?:a\ )?(?P<minutes>quarter)\ (?P<way>to)\ {_HOUR}
    | {_HOUR}[ -](?P<late>{any_of(_LATE_MINUTES)})\b(?={_HALF_OF_DAY})
    """,
    regex.VERBOSE,
)
_NOON = regex.compile(r"(?<![0-9] )(?:noon|midday|(?P<night>midnight))\b")
_AFTER_A_TIME = regex.compile(_HALF_OF_DAY, regex.VERBOSE)
_LEADS_TO_A_TIME = regex.compile(r"(?<=\b(?:at|by|about|around|until|till|before|after|from) )")
_UNTIL_A_TIME = regex.compile(
    r"(?: ?[-–] ?| to | and )(?P<hour>1[0-2]|[1-9])(?:[:.][0-5][0-9])? ?(?P<half>[ap])\.?m\b"
)
_IN_FOUR_DIGITS = regex.compile(
    r"(?P<hour>[01][0-9]|2[0-3])(?P<minutes>[0-5][0-9]) ?(?:gmt|utc|bst|cet|ist|[ecp][sd]t)\b"
)
_HOURS_AND_MINUTES = regex.compile(r"(?P<hour>[01]?[0-9]|2[0-4])(?:[:.](?P<minutes>[0-5][0-9]))?")

_SPOKEN_YEAR = regex.compile(
    rf"(?P<century>sixteen|seventeen|eighteen|nineteen|twenty){GAP}"
    rf"(?:(?:(?P<part>{any_of(english.TENS)})|oh(?={GAP}\w))(?:{GAP}(?P<part>{english.ONE_TO_NINE}))?"
    rf"|(?P<part>ten|eleven|twelve|[a-z]+teen))\b(?!-|{GAP}{any_of(english.SCALE_WORDS)})"
)
_DECADES = {word[:-1] + "ies": value for word, value in english.TENS.items()}
_SPOKEN_DECADE = regex.compile(rf"(?P<century>nineteen[ -])?(?P<word>{any_of(_DECADES)})\b")
_DECADE_ENDING = regex.compile(r"(?<=0)'?s\b")
# The flag (?r) matches backwards, from the two digits.
BEFORE_A_SHORT_YEAR = regex.compile(
    r"(?r)(?<![0-9])(?P<century>1[6-9]|20)(?P<first>[0-9]{2})[-–/]"
    r"|(?<![a-z])(?P<fiscal>fy) ?'?|(?<![\w.])['\u2018]"
)

# A word that any of these rules can start with.
FIRST_WORDS = frozenset({"noon", "midday", "midnight", *_DECADES})


def spoken_time(text: Text, start: int) -> Quantity | None:
    """`half past six`, `a quarter to four`, or the `six thirty` of `six thirty pm`."""
    match = _SPOKEN_TIME.match(text.lower, start)
    if not match:
        return None
    hour = _HOURS.get(match["hour"]) or int(match["hour"])
    minutes = _LATE_MINUTES.get(match["late"]) or _MINUTES[match["minutes"]]
    if match["way"] == "to":
        hour, minutes = hour - 1 or 12, 60 - minutes
    return from_match(text, match, "words", None, digits=f"{hour}:{minutes:02}")


def noon(text: Text, start: int) -> Quantity | None:
    match = _NOON.match(text.lower, start)
    if not match:
        return None
    found = from_match(text, match, "implied", None)
    return replace(found, times_of_day=(0 if match["night"] else HALF_A_DAY,))


def spoken_year(text: Text, start: int) -> Quantity | None:
    """`nineteen ninety-eight`, `twenty twelve`, or `the sixties`."""
    values = english.SMALL | english.TENS
    if match := _SPOKEN_DECADE.match(text.lower, start):
        year = _DECADES[match["word"]] + (1900 if match["century"] else 0)
        found = from_match(text, match, "implied", Fraction(year), digits=str(year))
        return replace(found, is_decade=True)
    match = _SPOKEN_YEAR.match(text.lower, start)
    parts = match.captures("part") if match else []
    if not match or not parts or not set(parts) <= values.keys():
        return None
    year = 100 * values[match["century"]] + sum(values[part] for part in parts)
    return from_match(text, match, "words", Fraction(year), digits=str(year), step=Fraction(1))


RULES = (spoken_time, noon, spoken_year)


def with_time_of_day(text: Text, number: Quantity) -> tuple[Quantity, int] | None:
    """The number as a time of day, if it is one, and where its words end."""
    if number.times_of_day:
        return number, number.end
    if number.unit or number.scale > 1 or number.is_name or number.form not in ("digits", "words"):
        return None
    after = _AFTER_A_TIME.match(text.lower, number.end)
    if zone := _IN_FOUR_DIGITS.match(text.lower, number.start):
        return replace(
            number, times_of_day=(int(zone["hour"]) * 60 + int(zone["minutes"]),)
        ), zone.end()
    shared = None if after else _UNTIL_A_TIME.match(text.lower, number.end)
    if not after and not shared and number.value is not None:
        return None
    # `killed two Sunday afternoon` tells no time, but `at two Sunday afternoon` does.
    is_loose = after and after["word"] and after["word"] != "noon" and "clock" not in after[0]
    if (
        is_loose
        and number.value is not None
        and not _LEADS_TO_A_TIME.match(text.lower, number.start)
    ):
        return None
    clock = _HOURS_AND_MINUTES.fullmatch(number.digits or str(number.value))
    if not clock:
        return None
    hour = int(clock["hour"])
    minutes = hour % 12 * 60 + int(clock["minutes"] or 0)
    half = after and (after["half"] or after["word"])
    times: tuple[int, ...] = (minutes, minutes + HALF_A_DAY)
    if hour > 12 or clock["hour"][0] == "0":
        times = (times[12 < hour < 24],)
    elif shared:  # `9-11am` starts in the morning, and so does `9-5pm`.
        times = (times[(shared["half"] == "p") != (hour % 12 > int(shared["hour"]) % 12)],)
    elif half == "night":  # `2 at night` is after midnight.
        times = (times[5 < hour < 12],)
    elif half:
        times = (times[half in ("p", "noon", "afternoon", "evening")],)
    return replace(number, times_of_day=times), after.end() if after else number.end


def with_full_years(text: Text, number: Quantity) -> Quantity:
    """Mark a decade, and give two digits the years that they may be short for."""
    digits = number.digits or ""
    if not digits.isdecimal() or number.unit or number.scale > 1:
        return number
    if _DECADE_ENDING.match(text.lower, number.end):
        number = replace(number, is_decade=True)
    if len(digits) != 2:
        return number
    before = BEFORE_A_SHORT_YEAR.match(text.lower, max(0, number.start - 8), number.start)
    if before and before["century"]:  # `1999-00` runs into the next century.
        centuries = [int(before["century"]) + (digits < before["first"])]
    elif before and before["fiscal"]:
        centuries = [19 if digits > "70" else 20]
    else:
        centuries = [18, 19, 20] if before or number.is_decade else []
    years = (f"{century}{digits}" for century in centuries)
    full = [replace(number.with_value(Fraction(year), year), noun="") for year in years]
    return replace(number, alternatives=(*number.alternatives, *full)) if full else number
