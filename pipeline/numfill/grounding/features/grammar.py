"""Features that tell whether the blank wants a count or a year, and whether the answer fits it."""

import math

from numfill.grounding.features.declaring import (
    per_proposal,
    per_row,
    per_source,
    whole_column,
)
from numfill.grounding.features.row import MENTIONS_COMPARED, Row
from numfill.grounding.mentions import Mention, Token
from numfill.grounding.proposals import Proposal

_YEAR_OFFSETS = {"last": -1, "this": 0, "next": 1}


@per_row()
def plural_after_blank(row: Row) -> float:
    return _is_plural(row.blank.context.after[0])


@per_row()
def plural_soon_after_blank(row: Row) -> float:
    return any(map(_is_plural, row.blank.context.after[:3]))


@per_row()
def s_before_blank(row: Row) -> float:
    """A verb such as `Kills` is usually followed by a count."""
    return _word_before_blank(row).endswith("s")


@per_row()
def ing_before_blank(row: Row) -> float:
    return _word_before_blank(row).endswith("ing")


@per_proposal()
def fits_a_or_an(row: Row, proposal: Proposal) -> float:
    """`An ____-Year Wait` needs a number that is spoken with a vowel first: 8, 11 or 18."""
    word, answer = _word_before_blank(row), proposal.answer
    if word not in ("a", "an"):
        return math.nan
    starts_with_vowel = answer[0] == "8" or answer.partition(".")[0] in ("11", "18")
    return starts_with_vowel == (word == "an")


@whole_column()
def named_as_relative_year(row: Row) -> list[int]:
    """How often the article calls the answer `last year`, `this year` or `next year`."""
    dateline_year = row.article.dateline_year
    this_year = int(dateline_year.amount) if dateline_year else 0
    # Only the last two digits are compared, so that `14` counts as well as `2014`.
    counts = {
        str(this_year + offset)[-2:]: row.article.words_before_year[word]
        for word, offset in _YEAR_OFFSETS.items()
    }
    answers = (proposal.answer for proposal in row.proposals)
    return [counts.get(answer[-2:], 0) if len(answer) in (2, 4) else 0 for answer in answers]


@per_source()
def plural_after_source(row: Row, source: Mention) -> float:
    return _is_plural(source.context.after[0])


@per_source()
def plural_soon_after_source(row: Row, source: Mention) -> float:
    return any(map(_is_plural, source.context.after[:3]))


@per_proposal()
def larger_like_mentions(row: Row, proposal: Proposal) -> float:
    """0 for the largest of several tolls or prices, which is often the one in the headline."""
    source = proposal.source
    if source is None:
        return 0
    return sum(other.amount > source.amount for other in _like_mentions(row, source))


@per_proposal()
def smaller_like_mentions(row: Row, proposal: Proposal) -> float:
    source = proposal.source
    if source is None:
        return 0
    return sum(other.amount < source.amount for other in _like_mentions(row, source))


def _like_mentions(row: Row, source: Mention) -> list[Mention]:
    """The mentions that count the same thing as the source."""
    alike = row.article.mentions_by_unit.get(source.context.unit, [])[:MENTIONS_COMPARED]
    return [other for other in alike if other.quantity.is_year == source.quantity.is_year]


def _word_before_blank(row: Row) -> str:
    return row.blank.context.before[0].text.lower()


def _is_plural(token: Token) -> bool:
    return len(token.text) > 3 and token.text.endswith("s")
