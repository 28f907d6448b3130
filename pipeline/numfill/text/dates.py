"""An article's date: from its dateline, in any usual spelling, or as a user gives it."""

import datetime
from typing import NamedTuple

import regex
from dateutil import parser

from numfill.text.number_words import MONTH_PATTERN, MONTHS
from numfill.text.quantities.typography import plain_typography

_DAY = r"[0-3]?[0-9](?:st|nd|rd|th)?\b"
_YEAR = r"[12][0-9]{3}"
_TIME = r"[0-9]{1,2}[:.][0-9]{2}(?::[0-9.]{2,9})?(?:\ ?[ap]\.?m\b\.?)?"
_ZONE = r"(?-i:Z|\ ?(?:[A-Z]{1,3}T|UTC)\b)?(?:\ ?[+-][0-9]{2}:?[0-9]{2})?"
_WEEKDAY = r"\b(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?\b\.?"
_LABEL = r"(?:(?:first|last)\ )?(?:published|updated|posted|modified|filed|dated?)(?:\ (?:on|at))?"
_MARK = r"[,|/:()\[•·—–-]"
_CAPITALISED = r"(?-i:\p{Lu}[\p{L}.'&]*+)"
_DATELINE = regex.compile(
    rf"""
    ^[^\S\n]*+
    # A place, an agency, a byline or a label. The `On` of `On Oct 7, 1982` is none of these.
    (?: (?: {_CAPITALISED} | {_MARK} | \ | {_LABEL}\b ){{1,30}}?
        (?<= (?: {_MARK} | {_LABEL} | (?-i:\p{{Lu}}{{3}}) | {_WEEKDAY} ) \ * )
        (?<! \b(?:on|since|by|until|from|last)(?<!{_LABEL})\ {_WEEKDAY},?\ )
    )??
    (?: {_TIME}{_ZONE},?\ (?:{_WEEKDAY},?\ )? )?
    \b(?P<date>
        (?: {MONTH_PATTERN}\ (?P<day>{_DAY}) | (?P<day>{_DAY})[ -](?:of\ )?{MONTH_PATTERN} )
        (?: (?:,\ {{0,2}}|[ -]) (?P<year>{_YEAR}) )?
      | {MONTH_PATTERN},?\ (?P<year>{_YEAR})
      | (?P<year>{_YEAR}) (?P<mark>[-/.]) [01]?[0-9] (?P=mark) (?P<day>[0-3]?[0-9])
      | [0-3]?[0-9] (?P<mark>[-/.]) [0-3]?[0-9] (?P=mark) (?P<year>{_YEAR}|[0-9]{{2}})
      | (?<=\A\s*[(\[]) (?P<year>{_YEAR}) (?=[)\]])
    ) (?![0-9])
    (?P<time> (?:T|[ ,|-]{{1,3}}(?:at\ )?) {_TIME}{_ZONE} )?+
    (?P<agency> \ \([^()\n]{{1,30}}\) )?+
    # A dateline is set off from the text. `Oct 7, 1982 was a Thursday` is not.
    (?: \ {{0,2}} (?: [)\]|:—–] | -{{1,2}}(?=\s) | \r?$ )
      | \.? (?=\ +{_CAPITALISED}) (?(year)|(?(agency)|(*FAIL)))
    )
    """,
    regex.VERBOSE | regex.IGNORECASE | regex.MULTILINE,
)
# A title and a byline may come first, so a dateline is looked for at the start of a few lines.
_SEARCHED_CHARACTERS = 400
_LONGEST_DATE = 80
_NO_DATE = regex.compile(r"\s*\(NoneDate\)")
_YEAR_FIRST = regex.compile(r"[0-9]{4}")
# Seconds since 1970, or the milliseconds that pandas writes to JSON.
_TIMESTAMP = regex.compile(r"(?P<seconds>[0-9]{9,10})(?:[0-9]{3})?(?:\.0)?")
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


class DatedArticle(NamedTuple):
    """An article whose dateline has been written for it."""

    text: str
    # Where the article's own words start in `text`, and how far they have moved.
    body_start: int = 0
    shift: int = 0


def read_date(written: str) -> Date | None:
    """None unless the text is a date that has at least a year."""
    written = plain_typography(written).strip()
    if len(written) > _LONGEST_DATE:
        return None
    if timestamp := _TIMESTAMP.fullmatch(written):
        moment = datetime.datetime.fromtimestamp(int(timestamp["seconds"]), datetime.UTC)
        return Date(moment.year, moment.month, moment.day)
    # dateutil would take `45` or `41919`, a spreadsheet's count of days, for a date.
    if written.isdecimal() and len(written) not in (4, 8):
        return None
    date = _parse(written)
    return date if date and date.year and date.year >= 1000 else None


def find_dateline(article: str) -> Dateline | None:
    """Such as `(Oct 7, 2014)`, `LONDON, Oct 7 (Reuters) -` or `Updated: 07/10/2014 12:40 IST`."""
    if no_date := _NO_DATE.match(article):
        return Dateline(0, no_date.end(), Date(None, None, None), (0, 0), (0, 0))
    # The underscore keeps the cut from being taken for the end of a line.
    opening = plain_typography(article[:_SEARCHED_CHARACTERS])
    match = _DATELINE.search(opening + "_" if len(article) > len(opening) else opening)
    date = _parse(match["date"]) if match else None
    if match is None or date is None:
        return None
    day_span = match.span("day" if match["day"] else "date")
    return Dateline(*match.span(), date, day_span, match.span("year"))


def with_date(article: str, date: Date | None) -> DatedArticle:
    """Put the date first, in NumHG's spelling, which every model and ranker has been trained on."""
    if date is None:
        return DatedArticle(article)
    if date.year and date.month and date.day:
        dateline = f"({list(MONTHS)[date.month - 1].title()} {date.day}, {date.year}) "
    else:
        dateline = f"({date.year})\n\n"  # The break keeps it out of the first sentence.
    old = find_dateline(article)
    # A dateline under a title stays, as the title would be lost with it.
    body = article[old.end if old and not old.start else 0 :].lstrip()
    return DatedArticle(dateline + body, len(dateline), len(dateline) + len(body) - len(article))


def _parse(written: str) -> Date | None:
    """Read it in every way that it can be read, and keep the parts on which those agree."""
    day_orders = (False,) if _YEAR_FIRST.match(written) else (False, True)
    try:
        readings = [
            parser.parse(written, default=default, dayfirst=day_first, ignoretz=True)
            for default, day_first in zip(_DEFAULTS, (day_orders[0], day_orders[-1]), strict=True)
        ]
    except (ValueError, ArithmeticError):
        return None
    first, second = ((each.year, each.month, each.day) for each in readings)
    return Date(*(one if one == other else None for one, other in zip(first, second, strict=True)))
