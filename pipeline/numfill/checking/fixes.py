"""Mend a flagged number, in the headline's own style, when the article's is surely the one meant.

Each way of mending it is tried in turn. One is kept only if the mended headline, read afresh, is
true of the article's number.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import regex

from numfill.checking.claims import Claim, claims_in
from numfill.checking.comparing import SUPPORTED, amount_in_terms_of, compare, is_close
from numfill.checking.figures import Figure
from numfill.checking.house_style import amount_like, number_like, unit_like, words_like
from numfill.checking.measures import ORDINAL_ENDING
from numfill.checking.support import Comparison
from numfill.checking.units import UNITS
from numfill.checking.verdicts import Judgement
from numfill.text.numerals import value_of

# Words that read the same after 1 as after 3. Before any other, a fix could break the grammar.
_SUITS_ANY_COUNT = regex.compile(
    r"\s*(?:$|[,.;:%]|(?:in|at|as|on|after|of)\b"
    r"|(?:\w+ed|dead|hurt|missing|shot)\b(?! \w+[^a\W]s\b))|-",
    regex.IGNORECASE,
)
_ARTICLE_BEFORE = regex.compile(r"(?r)\b(?P<article>an?|(?<=^|[:.] )A[nN]?|An) \p{Sc}?")
_STARTS_WITH_A_VOWEL = regex.compile(r"8|1[18](?![0-9])|eight|eleven", regex.IGNORECASE)
_WORDS_OF_BOUND = {"above": "more than ", "below": "under ", "at most": "up to "} | {
    bound: f"{bound} " for bound in ("at least", "about", "nearly")
}


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class Fix(NamedTuple):
    # The number that takes the flagged one's place, if nothing else need change.
    suggestion: str | None = None
    edit: Edit | None = None


def fix_for(claim: Claim, judgement: Judgement, headline: str, answers: list[str]) -> Fix:
    """`answers` are the model's for the claim's blank, likeliest first."""
    rival = judgement.rival
    if rival is None or rival.claimed.quantity.form == "score":
        return Fix()
    is_in_a_ratio = any(each.is_proportion for each in claim.readings[1:])

    def is_true(edit: Edit) -> bool:
        return _is_true(headline, edit, rival.given, is_in_a_ratio=is_in_a_ratio)

    numbers = {answer: _with_number(claim, headline, answer) for answer in answers}
    suggestion = None
    # Under a wrong scale or unit, `$0.05M` or `0.5 Years` would be true, but would help nobody.
    if judgement.reason not in ("unit", "scale"):
        suggestion = next((answer for answer, edit in numbers.items() if is_true(edit)), None)
    edits = [numbers[suggestion]] if suggestion else []
    rewordings = list(filter(is_true, _rewordings(claim, rival, headline)))
    # `Nearly 30,000` keeps more of the headline than a new number would.
    # And `$1.7M` reads better than `$1700K`.
    outgrows_scale = claim.figure.quantity.scale > 1 and (value_of(suggestion or "") or 0) >= 1000
    is_rewording_better = judgement.reason == "bound" or outgrows_scale
    edits = rewordings + edits if is_rewording_better else edits + rewordings
    if claim.blank_ending and claim.figure.quantity.form != "ordinal":
        suggestion = None  # Without its `%` or scale, the answer cannot take the place of `Half`.
    if edits and judgement.is_sure_of_rival and _keeps_grammar(claim, rival, headline):
        return Fix(suggestion, _with_article(headline, edits[0]))
    return Fix(suggestion)


def applied(headline: str, edits: Iterable[Edit]) -> str:
    """An edit that overlaps a later one is left out."""
    limit = len(headline)
    for start, end, text in sorted(edits, reverse=True):
        if end <= limit:
            headline, limit = headline[:start] + text + headline[end:], start
    return headline


def _is_true(headline: str, edit: Edit, given: Figure, *, is_in_a_ratio: bool) -> bool:
    """A doubtful bound counts as a real one here, so that 101 never gives `Falls Below 101`."""
    end = edit.start + len(edit.text)
    readings = (
        replace(reading, has_doubtful_bound=False)
        for claim in claims_in(applied(headline, [edit]))
        if claim.figure.span[0] < end and edit.start < claim.figure.span[1]
        for reading in claim.readings
        if reading.is_proportion or not is_in_a_ratio
    )
    if is_in_a_ratio:  # Each of its numbers is mended alone, so one must be enough.
        is_whole = edit.text.replace(",", "").isalnum()
        return is_whole and any(amount_in_terms_of(each, given) == each.amount for each in readings)
    return any(compare(each, given) in SUPPORTED and is_close(each, given) for each in readings)


def _with_number(claim: Claim, headline: str, answer: str) -> Edit:
    start, end = claim.span
    quantity = claim.figure.quantity
    if quantity.digits and (ending := ORDINAL_ENDING.match(headline, end)):
        end = ending.end()
    is_ordinal = quantity.form == "ordinal" or end > claim.span[1]
    ending_of_blank = claim.blank_ending if quantity.form != "ordinal" else ""
    number = number_like(
        answer, headline, (start, end), is_ordinal, may_be_a_word=not ending_of_blank
    )
    return Edit(start, end, number + words_like(ending_of_blank, headline))


def _rewordings(claim: Claim, rival: Comparison, headline: str) -> Iterator[Edit]:
    """Edits that change the bound, the scale or the unit."""
    claimed, given = claim.figure, rival.given
    quantity, (start, end) = claimed.quantity, claimed.quantity.span_with_unit
    if rival.source.derived_by or given.amount is None or claimed.amount is None:
        return
    # The sentence would break without a bound that is its verb, or that may be its preposition.
    is_a_verb = headline[claimed.span[0] :].lower().startswith("exceed")
    has_bound_before = claimed.span[0] < start and not claimed.has_doubtful_bound and not is_a_verb
    if rival.reason == "bound" and has_bound_before:
        words = "more than " if given.amount > claimed.amount else "nearly "
        if given.amount == claimed.amount:
            words = _WORDS_OF_BOUND.get(given.bound or "", "")
        if words:
            yield Edit(claimed.span[0], start, words_like(words, headline, claimed.span[0]))
    elif rival.reason == "unit":
        if len(given.measure) == 1 and quantity.currency and start < quantity.start:
            yield Edit(start, quantity.start, given.measure)
        elif given.measure in UNITS and quantity.unit and quantity.end < end:
            written = headline[quantity.end : end]
            yield Edit(quantity.end, end, unit_like(given, written, headline))
    elif claimed.measure == given.measure or not claimed.measure or not given.measure:
        amount = amount_like(given, quantity, headline)
        if amount and not claimed.is_proportion:
            yield Edit(quantity.start, quantity.end, amount)


def _keeps_grammar(claim: Claim, rival: Comparison, headline: str) -> bool:
    """`3 Men Die` cannot become `1 Men Die`."""
    changes_number = (claim.figure.amount == 1) != (rival.given.amount == 1)
    quantity = claim.figure.quantity
    is_a_rank = quantity.form == "ordinal" or ORDINAL_ENDING.match(headline, quantity.end)
    is_exempt = quantity.currency or is_a_rank or claim.is_name
    return not changes_number or bool(is_exempt or _SUITS_ANY_COUNT.match(headline, quantity.end))


def _with_article(headline: str, edit: Edit) -> Edit:
    """`a 7-year-old` becomes `an 8-year-old`."""
    before = _ARTICLE_BEFORE.match(headline, 0, edit.start)
    if not before or not edit.text[0].isalnum():
        return edit
    article = before[0][0] + ("n" if _STARTS_WITH_A_VOWEL.match(edit.text) else "")
    between = headline[before.end("article") : edit.start]
    return Edit(before.start(), edit.end, article + between + edit.text)
