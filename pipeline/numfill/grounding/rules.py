"""Every answer that an article offers for a blank.

`quantities/derivations.py` does the arithmetic that any text allows. The rules here choose the
mentions to do it on, and add what only a headline asks for, such as `'09` or `1 in 5`.
"""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, islice

import regex

from numfill.corpora.records import BLANK
from numfill.grounding.mentions import Article, Blank, Mention, context_of, token_index
from numfill.grounding.proposals import (
    KINDS,
    Proposal,
    copied,
    other_side_of_ratio,
    proposals_of,
    roundings_of,
)
from numfill.grounding.relevance import Relevance
from numfill.quantities import Quantity
from numfill.quantities.calculations import call
from numfill.quantities.derivations import Derivation, from_one, from_two, in_terms_of
from numfill.quantities.number_words import CRORE
from numfill.quantities.numerals import in_digits, is_answer
from numfill.quantities.times import HALF_A_DAY
from numfill.quantities.units import dimension_of

# Only the most relevant mentions are used, which bounds the list on number-heavy text.
_MAX_MENTIONS, _MAX_COMPOUNDS = 40, 6
# Pairs grow with the square of the mentions, so a rule uses only its first few.
_MAX_PAIRS = 14
# Numbers that a headline combines stand close together in the article, and some in one phrase.
_MAX_TOKENS_APART = 45
_MAX_TOKENS_APART_FOR = {"product": 9, "multiple": 6, "growth": 20, "per_head": 25}
# Days become years, but nobody turns minutes into months.
_MAX_FACTOR = 400
# A headline often counts people whom the article only names.
_GUESSES = ("1", "2", "3", "4", "5")
# `____ Goals` wants one side of a score.
_COUNTED_IN_A_SCORE = ("goals", "points", "runs", "votes", "games", "sets", "seats", "times")
_PART_BREAK = regex.compile("[/: ]|(?<=[0-9])-(?=[0-9]+/)")
_BEFORE_A_FRACTION = regex.compile(rf"{BLANK}[- ][0-9]/[0-9]")
# `the rest of the year` is the rest of something else.
_THE_REST = regex.compile(r"\b[Tt]he (?:rest|remainder|others)\b(?! of (?!them))")
_REST_WITHIN_TOKENS, _REST_WITHIN_CHARACTERS = 25, 250

_copy, _constant = Derivation.copy_of, Derivation.constant


def proposals_for(relevance: Relevance) -> list[Proposal]:
    """Exact answers come before rounded ones, each in the order of `KINDS`, then guesses."""
    article, blank = relevance.article, relevance.blank
    mentions = relevance.best_mentions[:_MAX_MENTIONS]
    # A score that is split over a sentence may be any two numbers, so it fills no blank.
    compounds = [
        each for each in relevance.best_compounds if each.quantity.value or not each.quantity.parts
    ]
    compounds = [each for each in compounds if each.quantity.form != "vague"][:_MAX_COMPOUNDS]
    with_value = [mention for mention in mentions if mention.quantity.value is not None]
    ratios = [each for each in compounds if each.quantity.is_proportion]
    proposals = [
        *(proposal for mention in mentions for proposal in _restated(mention, blank)),
        *_as_compounds(compounds + with_value, blank),
        *_remainders(with_value, article, blank),
        *_from_years(with_value, article, blank),
        *(each for ratio in ratios for each in _as_a_percentage(ratio, blank)),
        *(each for mention in with_value + ratios for each in _from_one(mention, blank)),
        *_from_pairs(with_value, blank),
    ]
    proposals = [_as_signed(each, blank) for each in proposals if _reads_as_one(each, blank)]
    proposals.sort(key=lambda proposal: (proposal.rounding > 0, KINDS.index(proposal.kind)))
    return proposals + [Proposal(guess, None, "guess", ()) for guess in _GUESSES]


def suits_scale(amount: Fraction, scale: int) -> bool:
    """Whether the amount reads well at this scale. Nobody writes 0.002M or 2000000K."""
    if scale == 1:
        return abs(amount) < 10**7
    # Crore is the largest scale in common use, so `Rs 45,000 crore` reads well.
    return 0.4 <= abs(amount) / scale < (10**6 if scale == CRORE else 10**4)


def _reads_as_one(proposal: Proposal, blank: Blank) -> bool:
    """Whether the answer and what touches the blank make the number that is meant."""
    if f"{BLANK},000" in blank.headline:
        return proposal.answer.isdecimal() and len(proposal.answer) <= 3
    return not (proposal.rounding and blank.context.unit == "plural")


def _as_signed(proposal: Proposal, blank: Blank) -> Proposal:
    """After `Minus`, the answer is negative, and only a number that may be so gives it."""
    source = proposal.source
    if (blank.quantity.value or 0) >= 0 or source is None:
        return proposal
    readings = (source.quantity, *source.quantity.alternatives)
    if proposal.is_direct and any((each.value or 0) < 0 for each in readings):
        return proposal
    return replace(proposal, calculation=None, kind="off_unit")


def _restated(mention: Mention, blank: Blank) -> Iterator[Proposal]:
    """The same quantity in the blank's unit and scale."""
    quantity, wanted = mention.quantity, blank.quantity
    if quantity.times_of_day and wanted.times_of_day:
        yield from _on_the_clock(mention, wanted)
        return
    if blank.scale == 1:
        yield from _parts(mention, blank)
    if not wanted.measure and other_side_of_ratio(blank.context.before):  # `1 in ____` is a count.
        wanted = replace(wanted, noun="of")
    derivation = in_terms_of(quantity, wanted)
    is_a_period = dimension_of(wanted.unit) == "time" or blank.context.unit == "ordinal"
    if quantity.form == "fraction" and _BEFORE_A_FRACTION.search(blank.headline):
        return  # `____-1/2 Years` wants the 6 of `6-1/2`, which is among its parts.
    if quantity.value is None:
        if quantity.digits:
            yield copied(quantity.digits, "copy" if blank.scale == 1 else "off_scale", mention)
    elif derivation is None or (
        quantity.is_year and is_a_period and mention.context.unit != "ordinal"
    ):
        # 1982 is no answer for `____ Years On` or `____th Anniversary`.
        yield from _mismatched(mention, blank, "off_unit")
    elif derivation.kind == "copy":
        yield from _in_scale(derivation, mention, blank)
    elif suits_scale(derivation.amount, blank.scale):
        small, large = sorted(map(abs, (derivation.amount, mention.amount)))
        if large < small * _MAX_FACTOR or dimension_of(wanted.unit) != "time":
            yield from proposals_of(derivation, blank, mention)


def _in_scale(copy: Derivation, mention: Mention, blank: Blank) -> Iterator[Proposal]:
    quantity = mention.quantity
    if copy.amount < 0 and blank.is_signed:  # `Low of Minus ____` wants the 3 of -3.
        copy = _constant(0).then("Subtract", copy)
    if quantity.scale != blank.scale:
        can_rescale = copy.amount and suits_scale(copy.amount, blank.scale)
        if can_rescale:
            yield from proposals_of(copy.called("rescaled"), blank, mention)
        else:
            yield from _mismatched(mention, blank, "off_scale")
        return
    kind = "words" if quantity.text[-1].isalpha() else "copy"
    if not quantity.digits or copy.parts:
        yield from proposals_of(copy.called(kind), blank, mention)
        return
    term, value = copy.term(blank.scale), quantity.value or Fraction(0)
    roundings = list(roundings_of(term, value, kind, blank, (mention,)))
    if not (roundings and _must_be_rounded(quantity, blank.quantity)):
        yield copied(quantity.digits, kind, mention)
        if "," in quantity.digits:
            yield copied(quantity.digits.replace(",", ""), "separators", mention)
    yield from roundings


def _must_be_rounded(given: Quantity, wanted: Quantity) -> bool:
    """No one writes `More Than 547` of exactly 547."""
    is_precise = len(regex.sub(r"\D", "", given.digits or "").strip("0")) >= 3 and not given.bound
    is_bounded = wanted.bound in ("above", "below", "nearly") and not wanted.has_doubtful_bound
    return is_precise and is_bounded and not given.is_year and not given.end_of_range


def _mismatched(mention: Mention, blank: Blank, kind: str) -> Iterator[Proposal]:
    quantity = mention.quantity
    digits = quantity.digits or in_digits(quantity.value or Fraction(0))
    if digits and (
        quantity.scale == blank.scale
        or (kind == "off_scale" and (quantity.digits or blank.scale == 1))
    ):
        yield copied(digits, kind, mention)


def _parts(mention: Mention, blank: Blank) -> Iterator[Proposal]:
    """The blank may be one part of `9/11` or `6ft 2in`, and `25 100` may be two numbers."""
    quantity = mention.quantity
    is_in_digits = quantity.digits or (blank.is_a_part and quantity.text[0].isdigit())
    parts = _PART_BREAK.split(quantity.text) if is_in_digits else []
    if quantity.parts and blank.is_a_part:
        parts = [str(part.value) for part in quantity.parts]
    wanted = 1 if _BEFORE_A_FRACTION.search(blank.headline) else 3
    if len(parts) > 1 and all(map(is_answer, parts)) and "000" not in parts:
        yield from (copied(part, "part", mention) for part in parts[:wanted])


def _on_the_clock(mention: Mention, wanted: Quantity) -> Iterator[Proposal]:
    """`20:00` gives 8 for `____ p.m.`, and nothing for `____ a.m.`"""
    halves = {time // HALF_A_DAY for time in wanted.times_of_day}
    times = [time for time in mention.quantity.times_of_day if time // HALF_A_DAY in halves]
    for hour, minutes in (divmod(time % HALF_A_DAY, 60) for time in times[:1]):
        answer = f"{hour or 12}:{minutes:02}" if minutes else str(hour or 12)
        yield copied(answer, "copy" if answer == mention.quantity.digits else "converted", mention)


def _as_compounds(mentions: list[Mention], blank: Blank) -> Iterator[Proposal]:
    """`3-2`, `9/11` for `Sept. 11`, and `2/3` for `two-thirds`. None has a scale or unit."""
    if blank.scale > 1 or blank.is_a_part or blank.quantity.unit or blank.context.unit == "ordinal":
        return
    counts_things = blank.context.after[0].text in _COUNTED_IN_A_SCORE
    for mention in mentions:
        quantity = mention.quantity
        if quantity.form == "date" or (quantity.form == "score" and not counts_things):
            yield copied(quantity.digits or "", "compound", mention)
        elif quantity.is_proportion and not quantity.parts and blank.context.unit == "of":
            yield copied(str(mention.amount), "compound", mention)


def _as_a_percentage(ratio: Mention, blank: Blank) -> Iterator[Proposal]:
    if blank.quantity.unit == "percent" and (share := in_terms_of(ratio.quantity, blank.quantity)):
        yield from proposals_of(share, blank, ratio)


def _from_one(mention: Mention, blank: Blank) -> Iterator[Proposal]:
    if blank.scale == 1:
        found = (*from_one(mention.quantity, blank.quantity), *_for_headlines(mention, blank))
        yield from (
            each for derivation in found for each in proposals_of(derivation, blank, mention)
        )


def _for_headlines(mention: Mention, blank: Blank) -> Iterator[Derivation]:
    quantity, copy = mention.quantity, _copy(mention.quantity)
    if copy.amount > 0 and (quantity.unit == "percent" or quantity.is_proportion):
        share = copy if quantity.is_proportion else copy.then("Divide", 100)
        if count := other_side_of_ratio(blank.context.before):  # `1 in ____`
            yield _constant(count).then("Divide", share).called("one_in")
        elif whole := other_side_of_ratio(blank.context.after):  # `____ in 10`
            yield _constant(whole).then("Multiply", share).called("one_in")
    if len(quantity.alternatives) == 1 and quantity.alternatives[0].is_year:  # `FY24` is 2024.
        century = (quantity.alternatives[0].amount or 0) - copy.amount
        if not blank.quantity.measure:
            yield _constant(century).then("Add", copy).called("year_shifted")
    if copy.amount.denominator > 1 or quantity.is_year or quantity.scale > 1:
        return
    # She has two children, so the headline announces her 3rd.
    if blank.context.unit == "ordinal" and copy.amount < 100:
        yield copy.then("Add", 1).called("next")
    elif quantity.has_unit:
        return
    # Nine died, and the headline names one of them: `Mayor, 8 Others Die`.
    elif blank.context.after[0].stem == "other" and copy.amount > 2:
        yield copy.then("Subtract", 1).called("next")
    # The article names one of them, as in `Texas and 16 other states`, and the headline counts all.
    elif mention.context.after[0].stem == "other" and not blank.quantity.has_unit:
        yield copy.then("Add", 1).called("sum")


def _from_pairs(mentions: list[Mention], blank: Blank) -> Iterator[Proposal]:
    """The mentions come most relevant first, so the pairs that are kept are the most relevant."""
    amounts = list(filter(_is_an_amount, mentions))
    pairs = (
        (first, second)
        for index, second in enumerate(amounts)
        for first in amounts[:index]
        if abs(first.token - second.token) <= _MAX_TOKENS_APART
    )
    for proposals in islice(
        filter(None, (list(_of_pair(*pair, blank)) for pair in pairs)), _MAX_PAIRS
    ):
        yield from proposals


def _is_an_amount(mention: Mention) -> bool:
    """Years, names, ranks (3rd), days, times of day (5 pm) and decades (90s) are not amounts."""
    quantity = mention.quantity
    return (
        mention.amount > 0
        and not (quantity.is_year or quantity.is_name or quantity.month)
        and mention.context.unit not in ("ordinal", "clock", "plural")
        and (quantity.form not in ("implied", "ordinal") or quantity.unit == "times")
    )


def _of_pair(first: Mention, second: Mention, blank: Blank) -> Iterator[Proposal]:
    apart, wanted = abs(first.token - second.token), blank.quantity
    both_suit = suits_scale(first.amount, blank.scale) and suits_scale(second.amount, blank.scale)
    for derivation in from_two(first.quantity, second.quantity, wanted):
        kind = derivation.kind
        if (
            (derivation.unit == "times" or apart <= _MAX_TOKENS_APART_FOR.get(kind, apart))
            and (both_suit or kind not in ("sum", "difference"))
            and (blank.is_per_head or kind != "per_head")
            and derivation.amount
            and suits_scale(derivation.amount, blank.scale)
        ):
            yield from proposals_of(derivation, blank, first, second)


def _remainders(mentions: list[Mention], article: Article, blank: Blank) -> Iterator[Proposal]:
    """`the rest` is 70% in `30% agreed; the rest did not`.

    The words count as a mention, so that those around them can be matched with the headline.
    """
    if blank.quantity.unit != "percent" or blank.scale > 1:
        return
    text = article.document.text
    shares = sorted(
        (each for each in mentions if each.quantity.unit == "percent"), key=lambda each: each.token
    )
    ends = (share.quantity.end for share in shares)
    matches = (_THE_REST.search(text, end, end + _REST_WITHIN_CHARACTERS) for end in ends)
    for span in dict.fromkeys(match.span() for match in matches if match):
        token = token_index(article.tokens, span[0])
        before = [share for share in shares if 0 < token - share.token <= _REST_WITHIN_TOKENS]
        rest = _constant(100)
        for share in before:
            rest = rest.then("Subtract", _copy(share.quantity))
        if before and 0 < rest.amount < 100:
            quantity = Quantity(*span, text[slice(*span)], "fraction", rest.amount, unit="percent")
            context = context_of(text, article.tokens, span)
            # After `30% of voters`, it means `70% of voters`.
            shared = before[0].context.after
            left_out = shared[:3] if shared[1].concept == "of" else shared[:1]
            context = replace(context, after=left_out + context.after, unit="percent")
            mention = Mention(quantity, context, before[-1].sentence, token)
            yield from proposals_of(rest.called("words"), blank, mention)


def _from_years(mentions: list[Mention], article: Article, blank: Blank) -> Iterator[Proposal]:
    """A date, a year, a span of years or a century, as far as the blank allows each."""
    if blank.scale > 1:
        return
    wanted, day, this_year = blank.quantity, article.dateline_day, article.dateline_year
    is_a_rank = blank.context.unit == "ordinal"
    years = [mention for mention in mentions if mention.quantity.is_year]
    if day and not wanted.unit:  # `Oct. ____` may be the day on which the article appeared.
        yield copied(day.quantity.text, "dateline", day)

    implied = list(_counted_from_dateline(mentions, this_year)) if this_year else []
    if blank.is_a_short_year:
        for year, sources in [*((_copy(each.quantity), (each,)) for each in years), *implied]:
            is_a_decade = year.amount % 10 == 0
            if 1800 <= year.amount < 2100 and (is_a_decade or blank.context.unit != "plural"):
                short = year.then("Subtract", year.amount // 100 * 100).called("short_year")
                yield from proposals_of(short, blank, *sources)
    elif not (wanted.unit or is_a_rank):
        yield from (
            each for year, sources in implied for each in proposals_of(year, blank, *sources)
        )

    # An ordinal blank may be an anniversary.
    if wanted.unit in ("year", "decade", "century") or is_a_rank:
        pairs = [("years_since", year, this_year) for year in years if this_year]
        pairs += [("years_between", *pair) for pair in islice(combinations(years, 2), _MAX_PAIRS)]
        for kind, first, second in pairs:
            early, late = sorted(
                (_copy(first.quantity), _copy(second.quantity)), key=lambda each: each.amount
            )
            span = late.then("Subtract", early).called(kind, "year").in_unit(wanted.unit)
            if span and span.amount:
                yield from proposals_of(span.called(kind), blank, first, second)
    if is_a_rank and "centur" in blank.headline.lower():
        for each in years:  # `SRound` truncates, so 1850 gives 18, and the century is the 19th.
            hundreds = call("SRound", call("Divide", str(each.amount), "100"), "0")
            century = call("Add", hundreds, "1")
            yield Proposal(str(each.amount // 100 + 1), century, "period", (each,))


def _counted_from_dateline(
    mentions: list[Mention], this_year: Mention
) -> Iterator[tuple[Derivation, tuple[Mention, ...]]]:
    """This year, next year, last year, and the years that `in ten years` or `a decade ago` mean."""
    year = _copy(this_year.quantity)
    yield year.called("dateline"), (this_year,)
    for operator in ("Add", "Subtract"):
        yield year.then(operator, 1).called("next"), (this_year,)
    for mention in mentions:
        if mention.quantity.unit == "year" and mention.quantity.scale == 1:
            for operator in ("Add", "Subtract"):
                shifted = year.then(operator, _copy(mention.quantity))
                yield shifted.called("year_shifted"), (mention, this_year)
