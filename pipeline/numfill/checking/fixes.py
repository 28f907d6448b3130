"""Mend a flagged number in the headline's own style, given what the article says in its place.

Each way of mending it is tried in turn. One is kept only if the mended headline, read afresh, is
true of the article's number.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import regex

from numfill.checking.claims import Claim, claims_in
from numfill.checking.evidence import Finding
from numfill.checking.house_style import amount_like, number_like, parts_like, unit_like, words_like
from numfill.documents import Document, Edit
from numfill.quantities import Quantity
from numfill.quantities.comparison import Comparison, compare
from numfill.quantities.measures import ORDINAL_ENDING
from numfill.quantities.numerals import value_of

# Words that read the same after 1 as after 3. Before any other, a fix could break the grammar.
_SUITS_ANY_COUNT = regex.compile(
    r"\s*(?:$|[,.;:%]|(?:in|at|as|on|after|of)\b"
    r"|(?:\w+ed|dead|hurt|missing|shot)\b(?! \w+[^a\W]s\b))|-",
    regex.IGNORECASE,
)
_ARTICLE_BEFORE = regex.compile(r"(?r)\b(?P<article>an?|(?<=^|[:.] )A[nN]?|An) \p{Sc}?")
_STARTS_WITH_A_VOWEL = regex.compile(r"8|1[18](?![0-9])|eight|eleven", regex.IGNORECASE)
# A mended number is read again with this much on each side.
_REREAD_CHARACTERS = 100
_WORDS_OF_BOUND = {"above": "more than ", "below": "under ", "at most": "up to "} | {
    bound: f"{bound} " for bound in ("at least", "about", "nearly")
}


class Fix(NamedTuple):
    # The number that takes the flagged one's place, if nothing else need change.
    suggestion: str | None = None
    edit: Edit | None = None


def fix_for(claim: Claim, rival: Finding, document: Document, answers: list[str]) -> Fix:
    """`document` is the headline. `answers` are the filler's for the blank, likeliest first."""
    headline = document.text
    if rival.claimed.form in ("score", "implied"):
        return Fix()

    def is_true(edit: Edit) -> bool:
        return _is_true(claim, headline, edit, rival.given) and document.edited([edit]) is not None

    numbers = {answer: _with_number(claim, headline, answer) for answer in answers}
    suggestion = None
    # Under a wrong scale or unit, `$0.05M` or `0.5 Years` would be true, but would help nobody.
    if rival.reason not in ("unit", "scale"):
        suggestion = next((answer for answer, edit in numbers.items() if is_true(edit)), None)
    edits = [numbers[suggestion]] if suggestion else []
    rewordings = list(filter(is_true, _rewordings(claim, rival, headline)))
    # `Nearly 30,000` keeps more of the headline than a new number would.
    # And `$1.7M` reads better than `$1700K`.
    outgrows_scale = claim.quantity.scale > 1 and (value_of(suggestion or "") or 0) >= 1000
    is_rewording_better = rival.reason == "bound" or outgrows_scale or claim.quantity.parts
    edits = rewordings + edits if is_rewording_better else edits + rewordings
    if claim.blank_ending and claim.quantity.form != "ordinal":
        suggestion = None  # Without its `%` or scale, the answer cannot take the place of `Half`.
    if edits and _keeps_grammar(claim, rival, headline):
        return Fix(suggestion, _with_article(headline, edits[0]))
    return Fix(suggestion)


def _is_true(claim: Claim, headline: str, edit: Edit, given: Quantity) -> bool:
    """A doubtful bound counts as a real one here, so that 101 never gives `Falls Below 101`."""
    start = max(0, edit.start - _REREAD_CHARACTERS)
    before, after = headline[start : edit.start], headline[edit.end : edit.end + _REREAD_CHARACTERS]
    mended = Document.of_prose(before + edit.text + after)
    left, right = len(before), len(before) + len(edit.text)
    claimed = [
        replace(each.quantity, has_doubtful_bound=False)
        for each in claims_in(mended)
        if each.quantity.phrase_start < right and left < each.quantity.span_with_bounds[1]
    ]
    if claim.is_in_a_ratio:  # Each of its numbers is mended alone, so one must be enough.
        ratios = (other for each in claimed for other in each.alternatives if other.is_proportion)
        is_whole = edit.text.replace(",", "").isalnum()
        return is_whole and any(Comparison(each, given).amount == each.amount for each in ratios)
    comparisons = (compare(each, given) for each in claimed)
    return any(each.is_supported and each.is_close for each in comparisons)


def _with_number(claim: Claim, headline: str, answer: str) -> Edit:
    start, end = claim.span
    quantity = claim.quantity
    if quantity.digits and (ending := ORDINAL_ENDING.match(headline, end)):
        end = ending.end()
    is_ordinal = quantity.form == "ordinal" or end > claim.span[1]
    ending_of_blank = claim.blank_ending if quantity.form != "ordinal" else ""
    number = number_like(
        answer, headline, (start, end), is_ordinal, may_be_a_word=not ending_of_blank
    )
    return Edit(start, end, number + words_like(ending_of_blank, headline))


def _rewordings(claim: Claim, rival: Finding, headline: str) -> Iterator[Edit]:
    """Edits that change the bound, the scale or the unit."""
    claimed, given = claim.quantity, rival.given
    start, end = claimed.span_with_unit
    if rival.derived_by or given.amount is None or claimed.amount is None:
        return
    # The sentence would break without a bound that is its verb, or that may be its preposition.
    is_a_verb = headline[claimed.phrase_start :].lower().startswith("exceed")
    has_bound_before = (
        claimed.phrase_start < start and not claimed.has_doubtful_bound and not is_a_verb
    )
    if rival.reason == "bound" and has_bound_before:
        words = "more than " if given.amount > claimed.amount else "nearly "
        if given.amount == claimed.amount:
            words = _WORDS_OF_BOUND.get(given.bound or "", "")
        if words:
            yield Edit(
                claimed.phrase_start, start, words_like(words, headline, claimed.phrase_start)
            )
    elif claimed.parts:
        amount = rival.comparison.amount
        if written := amount and parts_like(amount, claimed, headline):
            yield Edit(claimed.start, claimed.end, written)
    elif rival.reason == "unit":
        sign = given.phrase[
            given.span_with_unit[0] - given.phrase_start : given.start - given.phrase_start
        ]
        if given.is_money and claimed.is_money and sign and start < claimed.start:
            yield Edit(start, claimed.start, sign)
        elif given.unit and claimed.unit and not given.is_money and claimed.end < end:
            yield Edit(claimed.end, end, unit_like(given, headline[claimed.end : end], headline))
    elif rival.comparison.amount == given.amount and not claimed.is_proportion:
        written = amount_like(given, claimed, headline)
        if written:
            yield Edit(claimed.start, claimed.end, written)


def _keeps_grammar(claim: Claim, rival: Finding, headline: str) -> bool:
    """`3 Men Die` cannot become `1 Men Die`."""
    changes_number = (claim.quantity.amount == 1) != (rival.given.amount == 1)
    quantity = claim.quantity
    is_a_rank = quantity.form == "ordinal" or ORDINAL_ENDING.match(headline, quantity.end)
    is_exempt = quantity.is_money or is_a_rank or claim.is_name
    return not changes_number or bool(is_exempt or _SUITS_ANY_COUNT.match(headline, quantity.end))


def _with_article(headline: str, edit: Edit) -> Edit:
    """`a 7-year-old` becomes `an 8-year-old`."""
    before = _ARTICLE_BEFORE.match(headline, 0, edit.start)
    if not before or not edit.text[0].isalnum():
        return edit
    article = before[0][0] + ("n" if _STARTS_WITH_A_VOWEL.match(edit.text) else "")
    between = headline[before.end("article") : edit.start]
    return Edit(before.start(), edit.end, article + between + edit.text)
