"""Rules that work with dates: the years that the article names, and its dateline."""

from collections.abc import Iterator
from itertools import combinations, islice

from numfill.grounding.derivations import Proposal, call
from numfill.grounding.mentions import Article, Blank, Mention
from numfill.grounding.version_1.proposal import (
    HOURS_PER_UNIT,
    MAX_PAIRS,
    as_written,
    result_or_none,
)

# A blank that counts money, or a length of time such as `____ Days`, is not a calendar year.
_NEVER_A_YEAR = ("money", "percent", "ordinal", *HOURS_PER_UNIT)


def from_years(mentions: list[Mention], article: Article, blank: Blank) -> Iterator[Proposal]:
    """Propose a date, a year, a span of years or a century, as far as the blank allows each."""
    if blank.scale > 1:
        return
    unit, day, this_year = blank.context.unit, article.dateline_day, article.dateline_year
    years = [mention for mention in mentions if mention.is_year]
    implied_years: list[Proposal] = []
    if this_year and day:
        # The blank may be the day of the month on which the article appeared: `Oct. ____`.
        yield Proposal("dateline", call("Copy", day.quantity.text), (day,))
        implied_years = list(_counted_from_dateline(mentions, this_year))

    character_before, _ = blank.context.touching
    # `'____` wants 09, and `____s`, whose `s` has the concept `plural`, wants 90.
    if character_before in ("'", "’") or unit == "plural":
        named_years = [Proposal("copy", year.quantity.text, (year,)) for year in years]
        yield from _without_century([*named_years, *implied_years])
    elif unit not in _NEVER_A_YEAR:
        yield from implied_years

    # An ordinal blank may be an anniversary.
    if unit in ("year", "decade", "century", "ordinal"):
        yield from _time_between(years, this_year, unit)
    if unit == "ordinal" and "centur" in blank.headline.lower():
        for year in years:
            # `SRound` truncates, so 1850 gives 18, and the century is the 19th.
            hundreds = call("SRound", call("Divide", year.quantity.text, "100"), "0")
            yield Proposal("period", call("Add", hundreds, "1"), (year,))


def _counted_from_dateline(mentions: list[Mention], this_year: Mention) -> Iterator[Proposal]:
    """This year, next year, last year, and the years that `in ten years` or `a decade ago` mean."""
    year = this_year.quantity.text
    yield Proposal("dateline", call("Copy", year), (this_year,))
    for operator in ("Add", "Subtract"):
        yield Proposal("next", call(operator, year, "1"), (this_year,))
    for mention in mentions:
        # A `group` is `two decades` or `a dozen`. The ranker learns which of these count years.
        if mention.context.unit == "year" or mention.quantity.form == "group":
            for operator in ("Add", "Subtract"):
                term = call(operator, year, as_written(mention))
                yield Proposal("year_shifted", term, (mention, this_year))


def _without_century(full_years: list[Proposal]) -> Iterator[Proposal]:
    """2009 becomes `Subtract(2009,2000)`. `derivations.py` then writes the result as `09`."""
    for _, year, sources in full_years:
        digits = result_or_none(year) or ""
        hundreds = digits[:-2].lstrip("-")  # `5,000 years ago` gives a negative year.
        if hundreds:
            yield Proposal("short_year", call("Subtract", year, hundreds + "00"), sources)


def _time_between(years: list[Mention], this_year: Mention | None, unit: str) -> Iterator[Proposal]:
    pairs = [("years_since", year, this_year) for year in years if this_year]
    pairs += [("years_between", *pair) for pair in islice(combinations(years, 2), MAX_PAIRS)]
    for kind, first, second in pairs:
        # A year has four digits, so its text sorts as its value does.
        early, late = sorted((first.quantity.text, second.quantity.text))
        if early == late:
            continue
        span = call("Subtract", late, early)
        if unit in ("decade", "century"):
            span = call("Divide", span, "10" if unit == "decade" else "100")
        yield Proposal(kind, span, (first, second))
