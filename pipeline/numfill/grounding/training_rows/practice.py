"""Make rows for the ranker to practise on, with kinds of answer that NumHG's folds hardly have.

A headline with a score or a ratio holds two numbers, so the folds have none, and the ranker would
learn that `3-2` is never right. Nor do they convert miles, or work out a rate of growth. Their
articles do have such numbers, and the words around one make a headline for it.
"""

import random
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise, takewhile

import regex

from numfill.corpora.records import BLANK, Headline
from numfill.grounding.mentions import Mention, Token, read_article, word_before
from numfill.quantities.derivations import Derivation
from numfill.quantities.numerals import in_digits, value_of
from numfill.storage.digests import digest

_PERCENT_OF = regex.compile(rf"{BLANK}% [Oo]f ")
_SMALLER_UNITS = {"year": ("Months", 12), "day": ("Hours", 24), "hour": ("Minutes", 60)}
# The share of each form's mentions that get a row, so that common forms do not swamp the real rows.
_SHARES = {"score": 0.7, "date": 0.5, "roman": 0.5, "fraction": 0.5}
_IN_A_RANGE = ("number", "money", "to", "and", "hyphen")
_RANGE_SHARE = 0.1
_SHORT_SHARE = 0.5
# For a unit, another that a headline might use, its blank, and the share of mentions that get one.
_OTHER_UNITS = {
    "cent": ("$", f"${BLANK}", 0.8),
    "mile": ("kilometre", f"{BLANK} km", 0.08),
    "foot": ("metre", f"{BLANK} Metres", 0.08),
    "pound": ("kilogram", f"{BLANK} kg", 0.1),
    "ton": ("pound", f"{BLANK} Pounds", 0.1),
    "acre": ("hectare", f"{BLANK} Hectares", 0.2),
}
_SHARING = regex.compile(r"\b(?:split|shared?|sharing|divided?|among|between)\b")
_CHANGES = regex.compile(
    r"\b(?:up|down|r[io]s\w+|f[ae]ll\w*|gr[eo]w\w*|(?:in|de)creas\w+|drop\w*|jump\w*|climb\w*|rais\w+|cut)\b"
)
_SCALES = (("M", 10**6), ("K", 10**3))
_IN_ONE_PHRASE, _IN_ONE_CLAUSE = 6, 12


def practice_rows(row: Headline, seed: int) -> Iterator[Headline]:
    """New rows on this row's article."""
    rng = random.Random(digest(seed, "practice", row.news, row.masked_headline))
    yield from _as_a_ratio(row, rng)
    article = read_article(row.news)

    def sentence_of(mention: Mention) -> str:
        return article.document.text[slice(*article.document.sentence_at(mention.quantity.start))]

    def made(mention: Mention, headline: str, answer: str) -> Headline:
        news = sentence_of(mention) if rng.random() < _SHORT_SHARE else row.news
        return Headline(row.id, news, headline, answer=answer)

    for mention in [*article.compounds, *article.mentions]:
        if rng.random() >= _SHARES.get(mention.quantity.form, 1):
            continue
        blanked = _blank_and_answer(mention, rng)
        headline = blanked and _headline_around(mention, blanked[0], rng)
        if blanked and headline:
            yield made(mention, headline, blanked[1])
    for first, second in pairwise(article.mentions):
        if first.sentence == second.sentence and (
            asked := _from_pair(first, second, sentence_of(first))
        ):
            subject = [each.text for each in first.context.before[1:6] if each.stem.isalpha()][-2:]
            yield made(first, " ".join([*reversed(subject), asked[0]]), asked[1])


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
    if (quantity.form == "score" and not quantity.parts) or (
        quantity.form == "date" and names_an_event
    ):
        return BLANK, quantity.digits or ""
    if quantity.form == "roman":
        return BLANK, str(amount)
    if quantity.end_of_range and quantity.form == "digits" and quantity.scale == 1:
        bound = "At Least" if quantity.end_of_range == "low" else "Up to"
        is_an_amount = not quantity.is_year and quantity.unit
        if is_an_amount and rng.random() < _RANGE_SHARE:
            return f"{bound} {'$' if quantity.is_money else ''}{BLANK}", quantity.text
    if amount < 0 and quantity.unit in ("degree", "°C", "°F"):
        return BLANK, in_digits(amount) or ""
    if quantity.unit in _OTHER_UNITS and quantity.scale == 1 and amount > 0:
        unit, blank, share = _OTHER_UNITS[quantity.unit]
        converted = Derivation.copy_of(quantity).in_unit(unit)
        if converted and rng.random() < share:
            is_a_price = quantity.is_money and converted.amount.denominator > 1
            return blank, f"{float(converted.amount):.2f}" if is_a_price else _rounded(
                converted.amount
            )
    if quantity.form != "fraction" or quantity.scale > 1:
        return None
    if quantity.unit in _SMALLER_UNITS:
        unit, factor = _SMALLER_UNITS[quantity.unit]
        return f"{BLANK} {unit}", str(round(amount * factor))
    if quantity.is_proportion and not quantity.parts and context.unit == "of":
        as_a_percentage = f"{BLANK}%", str(round(amount * 100))
        as_a_ratio = f"{amount.numerator} in {BLANK}", str(amount.denominator)
        return rng.choice([as_a_percentage, as_a_ratio])
    return None


def _from_pair(first: Mention, second: Mention, sentence: str) -> tuple[str, str] | None:
    """A headline's ending and its answer, if two neighbours tell of a change, a part or a split."""
    one, other, apart = first.quantity, second.quantity, second.token - first.token
    if (
        min(first.amount, second.amount) <= 0
        or one.is_year
        or other.is_year
        or apart > _IN_ONE_CLAUSE
    ):
        return None
    if one.unit == "times" and word_before(second) == "from" and other.scale == 1:
        sign = "$" if other.is_money else ""
        is_open = "to" not in (token.text for token in second.context.after[:6])
        return (
            (f"Now {sign}{BLANK}", _rounded(first.amount * second.amount))
            if is_open and (sign or not other.unit)
            else None
        )
    if any(
        each.form in ("implied", "ordinal") or each.month or each.times_of_day
        for each in (one, other)
    ):
        return None
    ends = {word_before(each): each.amount for each in (first, second)}
    is_alike = one.unit == other.unit and not (one.end_of_range or other.end_of_range)
    if ends.keys() == {"from", "to"} and is_alike and _CHANGES.search(sentence):
        change = ends["to"] - ends["from"]
        way = "Up" if change > 0 else "Down"
        if one.unit == "percent":
            return f"{way} {BLANK} Percentage Points", in_digits(abs(change)) or ""
        return f"{way} {BLANK}%", _rounded(100 * abs(change) / ends["from"])
    if other.noun and not other.unit and second.amount > 1:
        share = first.amount / (100 if one.unit == "percent" else 1)
        is_a_share = one.is_proportion or one.unit == "percent"
        is_a_part = is_a_share and "of" in (token.text for token in first.context.after[:2])
        if is_a_part and apart <= _IN_ONE_PHRASE and other.scale == 1:
            return f"{BLANK} {other.noun}", str(round(share * second.amount))
    for money, count in ((one, other), (other, one)):
        if money.is_money and count.noun and not count.unit and _SHARING.search(sentence):
            each = (money.amount or Fraction(0)) / (count.amount or 1)
            letter, scale = next((pair for pair in _SCALES if each >= pair[1]), ("", 1))
            return f"{count.noun} Get ${BLANK}{letter} Each", _rounded(each / scale)
    return None


def _rounded(value: Fraction) -> str:
    return in_digits(round(value, 1) if abs(value) < 10 else Fraction(round(value))) or ""


def _headline_around(mention: Mention, blank: str, rng: random.Random) -> str | None:
    """A few words from each side of the mention. Some are left out, as an editor would."""
    before, after = mention.context.before, mention.context.after
    if mention.quantity.is_money and not mention.quantity.end_of_range:
        before = before[1:]  # The blank has a unit of its own.
    elif mention.quantity.unit and blank != BLANK and not mention.quantity.end_of_range:
        after = after[1:]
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
