"""Make rows for the ranker to practise on, with kinds of answer that NumHG's folds hardly have.

A headline with a score or a ratio holds two numbers, so the folds have none, and the ranker would
learn that `3-2` is never right. Their articles do have such numbers, and the words around one make
a headline for it.
"""

import random
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import takewhile

import regex

from numfill.corpora.records import BLANK, Headline
from numfill.grounding.mentions import Mention, Token
from numfill.grounding.reading import read_article
from numfill.storage.digests import digest
from numfill.text.numerals import in_digits, value_of
from numfill.text.sentences import sentence_around

_PERCENT_OF = regex.compile(rf"{BLANK}% [Oo]f ")
_SMALLER_UNITS = {"year": ("Months", 12), "day": ("Hours", 24), "hour": ("Minutes", 60)}
# The share of each form's mentions that get a row, so that common forms do not swamp the real rows.
_SHARES = {"score": 0.7, "date": 0.5, "roman": 0.5, "fraction": 0.5}
_IN_A_RANGE = ("number", "money", "to", "and", "hyphen")
_RANGE_SHARE = 0.1
_SHORT_SHARE = 0.5


def practice_rows(row: Headline, seed: int) -> Iterator[Headline]:
    """New rows on this row's article."""
    rng = random.Random(digest(seed, "practice", row.news, row.masked_headline))
    yield from _as_a_ratio(row, rng)
    article = read_article(row.news)
    for mention in [*article.compounds, *article.mentions]:
        if rng.random() >= _SHARES.get(mention.quantity.form, 1):
            continue
        blanked = _blank_and_answer(mention, rng)
        headline = blanked and _headline_around(mention, blanked[0], rng)
        if blanked and headline:
            is_short = rng.random() < _SHORT_SHARE
            news = sentence_around(row.news, mention.quantity.start) if is_short else row.news
            yield Headline(row.id, news, headline, answer=blanked[1])


def _as_a_ratio(row: Headline, rng: random.Random) -> Iterator[Headline]:
    """`____% of Adults Smoke` becomes `1 in ____ Adults Smoke`, or `____ in 10 Adults Smoke`."""
    percentage = value_of(row.answer or "")
    if not percentage or not 0 < percentage < 95 or not _PERCENT_OF.search(row.masked_headline):
        return
    share = Fraction(percentage) / 100
    ratios = [Fraction(round(share * whole), whole) for whole in (3, 4, 5, 10)]
    ratio = min([Fraction(1, round(1 / share)), *ratios], key=lambda ratio: abs(ratio - share))
    count, whole = ratio.as_integer_ratio()
    blank, answer = rng.choice([(f"{count} in {BLANK} ", whole), (f"{BLANK} in {whole} ", count)])
    headline = _PERCENT_OF.sub(blank, row.masked_headline)
    yield replace(row, masked_headline=headline, calculation=None, answer=str(answer))


def _blank_and_answer(mention: Mention, rng: random.Random) -> tuple[str, str] | None:
    """How a headline would ask for this mention, if it is of a rare kind."""
    quantity, context, amount = mention.quantity, mention.context, mention.amount
    # `the Jan. 6 riot` is known by its date.
    names_an_event = context.before[0].text == "the" and context.after[0].concept == "word"
    if quantity.form == "score" or (quantity.form == "date" and names_an_event):
        return BLANK, quantity.digits or ""
    if quantity.form == "roman":
        return BLANK, str(amount)
    if quantity.end_of_range and quantity.form == "digits" and quantity.scale == 1:
        bound = "At Least" if quantity.end_of_range == "low" else "Up to"
        is_an_amount = not mention.is_year and (quantity.unit or quantity.currency)
        if is_an_amount and rng.random() < _RANGE_SHARE:
            return f"{bound} {'$' if quantity.currency else ''}{BLANK}", quantity.text
    if amount < 0 and quantity.unit == "degree":
        return BLANK, in_digits(amount) or ""
    if quantity.form != "fraction" or quantity.scale > 1:
        return None
    if quantity.unit in _SMALLER_UNITS:
        unit, factor = _SMALLER_UNITS[quantity.unit]
        return f"{BLANK} {unit}", str(round(amount * factor))
    if amount < 1 and context.unit == "of":
        as_a_percentage = f"{BLANK}%", str(round(amount * 100))
        as_a_ratio = f"{amount.numerator} in {BLANK}", str(amount.denominator)
        return rng.choice([as_a_percentage, as_a_ratio])
    return None


def _headline_around(mention: Mention, blank: str, rng: random.Random) -> str | None:
    """A few words from each side of the mention. Some are left out, as an editor would."""
    before, after = mention.context.before, mention.context.after
    if mention.quantity.form == "fraction" and mention.quantity.unit:
        after = after[1:]  # The blank has a unit of its own.
    elif " in " in blank:
        after = after[1:]  # `1 in 4 Adults` has no `of`.

    def nearest_words(tokens: list[Token]) -> list[str]:
        if mention.quantity.end_of_range:  # The other end is left out, with what joins the two.
            tokens = [token for token in tokens if token.concept not in _IN_A_RANGE]
        clause = takewhile(
            lambda token: token.text.isalpha() or token.text == "%", tokens[: rng.randint(1, 5)]
        )
        words = [token.text for token in clause if token.concept not in ("the", "article")]
        return words[:1] + [word for word in words[1:] if rng.random() < 0.7]

    words = [*reversed(nearest_words(before)), blank, *nearest_words(after)]
    return " ".join(words) if len(words) > 2 else None
