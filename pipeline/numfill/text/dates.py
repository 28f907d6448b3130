"""An article's date: from its dateline, in any usual spelling, or as a user gives it."""

import datetime
from typing import NamedTuple

import regex
from dateutil import parser

from numfill.quantities.number_words import MONTH_PATTERN, MONTHS
from numfill.quantities.typography import plain_typography

# The pieces of a dateline, as verbose patterns that ignore case except inside (?-i:...).
_DAY = r"[0-3]?[0-9](?:st|nd|rd|th)?\b"
_YEAR = r"[12][0-9]{3}"
_WEEKDAY = r"\b(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?\b\.?"
_HALF_OF_DAY = r"\ ?[ap]\.?m\b\.?"
_TIME = (
    rf"[0-9]{{1,2}}(?:[:.][0-9]{{2}}(?::[0-9.]{{2,9}})?(?:{_HALF_OF_DAY})?|{_HALF_OF_DAY})"
    r"(?-i:Z|\ ?(?:[A-Z]{1,3}T|UTC|UK)\b)?(?:\ ?[+-][0-9]{1,2}:?(?:[0-9]{2})?)?"
)
_LABEL = (
    r"(?:(?:first|last)\ )?(?:published|updated|posted|modified|issued|filed|dated?)"
    r"(?:\ (?:on|at))?"
)
_CAPITALISED = r"(?-i:\p{Lu}[\p{L}.'&]*+)"
_DATE = rf"""
    (?: {MONTH_PATTERN}\ (?P<day>{_DAY}) | (?P<day>{_DAY})[ -](?:of\ )?{MONTH_PATTERN} )
    (?: (?:,\ {{0,2}}|[ -]) (?P<year>{_YEAR}) )?
  | (?P<year>{_YEAR}) (?P<mark>[-/.]) [01]?[0-9] (?P=mark) (?P<day>[0-3]?[0-9])
  | [0-3]?[0-9] (?P<mark>[-/.]) [0-3]?[0-9] (?P=mark) (?P<year>{_YEAR}|[0-9]{{2}})
  # A month or a year alone counts only in brackets at the very start.
  | (?<=\A\s*[(\[]) (?:{MONTH_PATTERN},?\ )? (?P<year>{_YEAR}) (?=[)\]])
"""
_DATE_OF_DEATH = rf"\ ?(?:{_DAY}\ )?{MONTH_PATTERN}[\ 0-9,]{{5,9}}\)"
_DATELINE = regex.compile(
    rf"""
    ^[^\S\n]*+
    # A place, an agency, a byline or a label may come first. It must end in a mark, a label, a
    # weekday or a word in capitals, so that the start of a sentence is not taken for it.
    (?: (?: {_CAPITALISED} | de\b | [,|/:()\[•·—–\ -] | {_LABEL}\b ){{1,30}}?
        (?<= (?: [,|/)(\[•·—–-] | (?:{_LABEL}|(?-i:\p{{Lu}}{{3}})):? | {_WEEKDAY} ) \ * )
        # `On Tuesday, Oct 7` starts a sentence too, unlike `Published on Tuesday, Oct 7`.
        (?<! \b(?:on|since|by|until|from|last)(?<!{_LABEL})\ {_WEEKDAY},?\ )
    )??
    (?: {_TIME},?\ (?:{_WEEKDAY},?\ )? )?
    \b(?P<date> {_DATE} ) (?![0-9])
    (?: (?:T|[ ,|-]{{1,3}}(?:at\ )?) {_TIME} ){{0,2}}+
    (?P<agency> \ [(/] [^()/\n]{{1,30}} [)/] )?+
    # A bracket, colon, dash or line break sets it off from the text. The dash of a lifespan, as in
    # `(7 May 1952 – 5 May 2020)`, does not.
    (?: \ {{0,3}} (?: [)\]|:] | (?:[—–]|--?+) (?!{_DATE_OF_DEATH}) | \r?$ )
      # So does a capital, but only after a year or an agency, and so not in `Sept. 11 Families`.
      | \.? (?=\ +{_CAPITALISED}) (?(year)|(?(agency)|(*FAIL)))
    )
    """,
    regex.VERBOSE | regex.IGNORECASE | regex.MULTILINE,
)
# A title and a byline may come before a dateline. A line that ends as prose does may not.
_SEARCHED_CHARACTERS = 400
_END_OF_PROSE = regex.compile(r"(?:\p{Ll}\.|\b(?:on|in|of|since|until|from|by|the))[^\S\n]*\n")
# Markdown's marks and a byte order mark become spaces, which keeps the offsets.
_MARKUP = str.maketrans("*_#\ufeff", "    ")
_LONGEST_DATE = 80
_NO_DATE = regex.compile(r"\s*\(NoneDate\)")
_YEAR_FIRST = regex.compile(r"[0-9]{4}")
_NUMBER = regex.compile(r"(?P<whole>[0-9]+)(?:\.[0-9]+)?")
_SPREADSHEET_DAY_0 = datetime.date(1899, 12, 30)
# dateutil fills in what a date leaves out. Two different defaults show which parts those are.
_DEFAULTS = (datetime.datetime(2004, 1, 1), datetime.datetime(2008, 3, 3))


class Date(NamedTuple):
    """A part is None if it is left out, or if it is ambiguous, as the day of `10/7/2014` is."""

    year: int | None
    month: int | None
    day: int | None


class Dateline(NamedTuple):
    start: int
    end: int
    date: Date
    # Where the day and the year are written. The day's span is the whole date's, for `25/7/2014`.
    day_span: tuple[int, int]
    year_span: tuple[int, int]


def read_date(written: str) -> Date | None:
    """None unless the text is a date that has at least a year."""
    written = plain_typography(written).strip()
    if len(written) > _LONGEST_DATE:
        return None
    if number := _NUMBER.fullmatch(written):
        return _from_number(number["whole"])
    dateline = find_dateline(written)
    date = dateline.date if dateline and dateline.end == len(written) else _parse(written)
    return date if date and date.year and date.year >= 1000 else None


def _from_number(digits: str) -> Date | None:
    """A year, `20141007`, a spreadsheet's count of days, or the (milli)seconds since 1970."""
    if len(digits) == 5 and digits[0] != "0":
        day = _SPREADSHEET_DAY_0 + datetime.timedelta(days=int(digits))
        return Date(day.year, day.month, day.day)
    if len(digits) in (9, 10, 13):
        moment = datetime.datetime.fromtimestamp(int(digits[:10]), datetime.UTC)
        return Date(moment.year, moment.month, moment.day)
    # dateutil would also take `45` for a date.
    return _parse(digits) if len(digits) in (4, 8) and digits[0] in "12" else None


def find_dateline(article: str) -> Dateline | None:
    """Such as `(Oct 7, 2014)`, `LONDON, Oct 7 (Reuters) -` or `Updated: 07/10/2014 12:40 IST`."""
    if no_date := _NO_DATE.match(article):
        return Dateline(0, no_date.end(), Date(None, None, None), (0, 0), (0, 0))
    match = _match_dateline(article)
    date = _parse(match["date"]) if match else None
    if match is None or date is None:
        return None
    day_span = match.span("day" if match["day"] else "date")
    return Dateline(*match.span(), date, day_span, match.span("year"))


def after_dateline(article: str) -> str:
    """The text that follows the dateline. This is quick, as it does not work out the date."""
    match = _NO_DATE.match(article) or _match_dateline(article)
    return article[match.end() :] if match else article


def _match_dateline(article: str) -> regex.Match[str] | None:
    opening = plain_typography(article[:_SEARCHED_CHARACTERS]).translate(_MARKUP)
    if len(article) > len(opening):
        opening += "~"  # Without this, `$` would take the end of the slice for the end of a line.
    match = _DATELINE.search(opening)
    return None if match and _END_OF_PROSE.search(opening, 0, match.start()) else match


def with_date(article: str, date: Date) -> str:
    dateline, body_start = own_dateline(article, date)
    return dateline + article[body_start:]


def own_dateline(article: str, date: Date) -> tuple[str, int]:
    """The date as NumHG spells it, which every model knows, and where the text after it starts."""
    if date.year and date.month and date.day:
        dateline = f"({list(MONTHS)[date.month - 1].title()} {date.day}, {date.year}) "
    else:
        dateline = f"({date.year})\n\n"  # The break keeps it out of the first sentence.
    old = find_dateline(article)
    # A dateline under a title stays, as the title would be lost with it.
    body = article[old.end if old and not old.start else 0 :].lstrip()
    return dateline, len(article) - len(body)


def _parse(written: str) -> Date | None:
    """Read it in every way that it can be read, and keep the parts on which those agree."""
    day_orders = (False, not _YEAR_FIRST.match(written))  # Nobody writes year, day, month.
    try:
        readings = [
            parser.parse(written, default=default, dayfirst=day_first, ignoretz=True)
            for default, day_first in zip(_DEFAULTS, day_orders, strict=True)
        ]
    except (ValueError, ArithmeticError):
        return None
    first, second = ((each.year, each.month, each.day) for each in readings)
    return Date(*(one if one == other else None for one, other in zip(first, second, strict=True)))
