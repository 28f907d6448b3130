"""Every way in which an article could give the number for a blank."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, islice

from numfill.grounding.reading import Article, Blank, Mention
from numfill.grounding.relevance import Relevance
from numfill.text.calculations import Calculation, CalculationError, Term, result_of
from numfill.text.number_words import SCALE_LETTERS
from numfill.text.numerals import in_digits

# A stored ranker knows these by their place, so add new ones at the end.
KINDS = (
    "copy",
    "words",
    "rescaled",
    "off_scale",
    "separators",
    "part",
    "dateline",
    "short_year",
    "years_since",
    "years_between",
    "year_shifted",
    "period",
    "converted",
    "percentage",
    "one_in",
    "next",
    "sum",
    "difference",
    "product",
    "guess",
)
ROUNDINGS = (None, ("Round", 0), ("Round", 1), ("SRound", 0), ("SRound", 1), ("Round", -1))

# These keep the list bounded on number-heavy text.
_MOST_MENTIONS, _MOST_PAIRS = 40, 14
_PAIR_REACH = 45
_LETTER_OF = {scale: letter for letter, scale in SCALE_LETTERS.items()}
_TIME_IN_HOURS = {"minute": 1 / 60, "hour": 1, "day": 24, "week": 168, "month": 720, "year": 8640}
_TIME_IN_HOURS |= {"decade": 86400, "century": 864000}
_NOT_COUNTED = {"ordinal", "clock", "plural"}


@dataclass(frozen=True, slots=True)
class Derivation:
    """A guess has no calculation and no sources. `rounding` is a place in `ROUNDINGS`."""

    answer: str
    calculation: Calculation | None
    kind: str
    sources: tuple[Mention, ...]
    rounding: int = 0


_Step = tuple[str, Term, tuple[Mention, ...]]


def derive(article: Article, blank: Blank, relevance: Relevance) -> list[Derivation]:
    """The plainest come first."""
    by_relevance = sorted(article.mentions, key=lambda mention: -relevance.of(mention))
    mentions = by_relevance[:_MOST_MENTIONS]
    valued = [mention for mention in mentions if mention.quantity.value is not None]
    steps = [
        *(step for mention in mentions for step in _restated(mention, blank)),
        *_from_years(valued, article, blank),
        *(step for mention in valued for step in _converted(mention, blank)),
        *_from_pairs(valued, blank),
    ]
    found = [derivation for step in steps for derivation in _answers(*step, blank)]
    found.sort(key=lambda derivation: (derivation.rounding > 0, KINDS.index(derivation.kind)))
    # A headline often counts people whom the article only names.
    return found + [Derivation(str(count), None, "guess", ()) for count in range(1, 6)]


def _call(operator: str, *arguments: Term) -> Calculation:
    return Calculation(operator, arguments)


def _as_written(mention: Mention) -> Term:
    """Without separators, which could be read as commas between arguments."""
    quantity = mention.quantity
    if quantity.form == "digits":
        return quantity.text.replace(",", "")
    return _call("Trans", "one" if quantity.text.lower() in ("a", "an") else quantity.text)


def _at_scale(mention: Mention, scale: int) -> Term:
    own, written = mention.quantity.scale, _as_written(mention)
    if own == 1 and scale > 1:
        return _call("Paraphrase", written, _LETTER_OF[scale])
    if own < scale:
        return _call("Divide", written, str(scale // own))
    return written if own == scale else _call("Multiply", written, str(own // scale))


def _suits_scale(mention: Mention, blank: Blank) -> bool:
    """Nobody writes 0.002M or 2000000K."""
    return mention.amount / blank.scale < 10**7 and (
        blank.scale == 1 or 0.4 <= mention.amount / blank.scale < 10**4
    )


def _restated(mention: Mention, blank: Blank) -> Iterator[_Step]:
    quantity, sources = mention.quantity, (mention,)
    same_scale = quantity.scale == blank.scale
    if quantity.form == "digits":
        yield "copy" if same_scale else "off_scale", _call("Copy", quantity.text), sources
        if same_scale and (plain := quantity.text.replace(",", "")) != quantity.text:
            yield "separators", _call("Copy", plain), sources
        parts = quantity.text.lstrip("-").replace(":", "/").split("/")
        if parts != [quantity.text]:
            yield from (("part", _call("Copy", part), sources) for part in parts[:3])
    elif same_scale or blank.scale == 1:
        yield "words" if same_scale else "off_scale", _as_written(mention), sources
    if not same_scale and quantity.value and _suits_scale(mention, blank):
        yield "rescaled", _at_scale(mention, blank.scale), sources


def _from_years(mentions: list[Mention], article: Article, blank: Blank) -> Iterator[_Step]:
    if blank.scale > 1:
        return
    now, unit = article.dateline_year, blank.context.unit
    years = [mention for mention in mentions if mention.is_year]
    dated: list[_Step] = []
    if now and article.dateline_day:
        this_year = now.quantity.text
        yield "dateline", _call("Copy", article.dateline_day.quantity.text), (article.dateline_day,)
        dated += [("dateline", _call("Copy", this_year), (now,))]
        dated += [("next", _call(step, this_year, "1"), (now,)) for step in ("Add", "Subtract")]
        for span in (m for m in mentions if m.context.unit == "year" or m.quantity.form == "group"):
            dated += [
                ("year_shifted", _call(step, this_year, _as_written(span)), (span, now))
                for step in ("Add", "Subtract")
            ]
    if blank.context.touching[0] in ("'", "’") or unit == "plural":
        for _, full, sources in [*(("", m.quantity.text, (m,)) for m in years), *dated]:
            if century := (_result(full) or "")[:-2].lstrip("-"):
                yield "short_year", _call("Subtract", full, century + "00"), sources
    elif unit not in ("money", "percent", "ordinal", *_TIME_IN_HOURS):
        yield from dated
    if unit in ("year", "decade", "century", "ordinal"):
        yield from _spans_of_years(years, now, unit)
    if "centur" in blank.headline.lower() and unit == "ordinal":
        for year in years:
            hundreds = _call("SRound", _call("Divide", year.quantity.text, "100"), "0")
            yield "period", _call("Add", hundreds, "1"), (year,)


def _spans_of_years(years: list[Mention], now: Mention | None, unit: str) -> Iterator[_Step]:
    pairs = [("years_since", year, now) for year in years if now]
    pairs += [("years_between", *pair) for pair in islice(combinations(years, 2), _MOST_PAIRS)]
    for kind, first, second in pairs:
        late, early = sorted((first.quantity.text, second.quantity.text), reverse=True)
        span = _call("Subtract", late, early)
        if unit in ("decade", "century"):
            span = _call("Divide", span, "10" if unit == "decade" else "100")
        if late != early:
            yield kind, span, (first, second)


def _converted(mention: Mention, blank: Blank) -> Iterator[_Step]:
    sources, written = (mention,), _as_written(mention)
    own = "year" if mention.quantity.form == "group" else mention.context.unit
    wanted, is_share = blank.context.unit, 0 < mention.amount < 1
    if own != wanted and own in _TIME_IN_HOURS and wanted in _TIME_IN_HOURS:
        ratio = _TIME_IN_HOURS[own] / _TIME_IN_HOURS[wanted]
        factor = round(max(ratio, 1 / ratio))
        if factor <= 400:
            by = {360: 365, 51: 52}.get(factor, factor)
            yield (
                "converted",
                _call("Multiply" if ratio > 1 else "Divide", written, str(by)),
                sources,
            )
    if wanted == "percent" and mention.quantity.form == "fraction" and is_share:
        yield "percentage", _call("Multiply", written, "100"), sources
    if wanted == "percent" and own == "percent" and mention.amount < 100:
        yield "difference", _call("Subtract", "100", written), sources
    share = _call("Divide", written, "100") if own == "percent" else written
    if blank.others and mention.amount and (own == "percent" or is_share):
        other = in_digits(blank.others[0].value or mention.amount) or "1"
        if blank.context.before[0].concept in ("in", "of"):
            yield "one_in", _call("Divide", other, share), sources
        elif blank.context.after[0].concept in ("in", "of"):
            yield "one_in", _call("Multiply", other, share), sources
    if wanted == "ordinal" and mention.amount.denominator == 1 and mention.amount < 100:
        yield "next", _call("Add", written, "1"), sources
    if blank.context.after[0].stem == "other" and mention.amount > 2 and not mention.is_year:
        yield "next", _call("Subtract", written, "1"), sources  # The headline names one of them.


def _from_pairs(mentions: list[Mention], blank: Blank) -> Iterator[_Step]:
    """Mentions come most relevant first, and so do their pairs."""
    counts = [
        mention
        for mention in mentions
        if not mention.is_year and mention.amount > 0 and mention.context.unit not in _NOT_COUNTED
        if mention.quantity.form not in ("implied", "ordinal") and _suits_scale(mention, blank)
    ]
    pairs = (
        (first, second)
        for place, second in enumerate(counts)
        for first in counts[:place]
        if abs(first.token - second.token) <= _PAIR_REACH
    )
    for sources in islice(pairs, _MOST_PAIRS):
        large, small = sorted(sources, key=lambda mention: -mention.amount)
        a, b = _at_scale(large, blank.scale), _at_scale(small, blank.scale)
        if _measure(large) == _measure(small):
            yield "sum", _call("Add", a, b), sources
            yield "difference", _call("Subtract", a, b), sources
            if blank.context.unit == "percent" and _measure(large) != "percent":
                yield "percentage", _call("Multiply", _call("Divide", b, a), "100"), sources
            if blank.context.unit == "times":
                yield "product", _call("Divide", a, b), sources
        elif small.amount <= 12 and abs(large.token - small.token) < 10:
            yield "product", _call("Multiply", a, _as_written(small)), sources


def _measure(mention: Mention) -> str:
    """Only like is added to like."""
    unit = mention.context.unit
    return unit if unit in ("money", "percent", "length", "weight", *_TIME_IN_HOURS) else "count"


def _result(term: Term) -> str | None:
    try:
        return result_of(term)
    except CalculationError:
        return None


def _answers(
    kind: str, term: Term, sources: tuple[Mention, ...], blank: Blank
) -> Iterator[Derivation]:
    """The exact result, and its roundings. Each answer is what its calculation evaluates to."""
    calculation = term if isinstance(term, Calculation) else _call("Copy", term)
    exact = _result(calculation)
    if exact and len(exact.partition(".")[2]) <= (2 if kind not in ("copy", "off_scale") else 99):
        written = exact.zfill(2) if kind == "short_year" else exact
        yield Derivation(written, calculation, kind, sources)
    seen = {exact, "0"}
    roundable = exact is None or "." in exact or (blank.scale > 1 and len(exact) > 1)
    if not roundable or kind in ("off_scale", "part", "separators"):
        return
    if calculation.operator == "Copy":
        term = str(calculation.arguments[0]).replace(",", "")
    for place, rounding in enumerate(ROUNDINGS):
        if rounding and (rounding[1] == 0 or len(sources) == 1):
            rounded = _call(rounding[0], term, str(rounding[1]))
            if (answer := _result(rounded)) and answer not in seen:
                seen.add(answer)
                yield Derivation(answer, rounded, kind, sources, place)
