"""Read an article and a headline into tokens that are the same in every newsroom's style.

`£5m`, `5 mln stg` and `Rs 50 lakh` all become the tokens `$` and `5000000`. So what the ranker has
learnt from one style holds for the others.
"""

from bisect import bisect_right
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise

import regex

from numfill.corpora.records import BLANK
from numfill.grounding.mentions import (
    Article,
    Blank,
    Context,
    Mention,
    Token,
    context_of,
    token_at,
    token_index,
    tokens_in,
)
from numfill.text.dates import find_dateline
from numfill.text.lexicon import concept_of
from numfill.text.number_words import MONTH_PATTERN
from numfill.text.numerals import in_digits
from numfill.text.quantities import Quantity, quantities_in
from numfill.text.quantities.compounds import compounds_in, tells_of_a_contest
from numfill.text.quantities.scales import MeaningOfM
from numfill.text.quantities.typography import Text, plain_typography
from numfill.text.quantities.units import DIMENSIONS
from numfill.text.sentences import sentence_starts

# The reader finds the blank's scale and unit by reading the headline with this in its place.
_STAND_IN = "1"
_A_PART = regex.compile(
    rf"(?:[0-9][-–/:]|\b{MONTH_PATTERN} ){BLANK}"
    rf"|{BLANK}(?:[-–/:][0-9]|(?:st|nd|rd|th)? (?!may|march){MONTH_PATTERN})"
)
_SCALE_AFTER_BLANK = regex.compile(rf"{BLANK}(?P<scale>,000| dozen| hundred)\b")
_FACTORS = {",000": 1000, " dozen": 12, " hundred": 100}
_CONCEPT_OF_DIMENSION = {
    "length": "length",
    "area": "length",
    "speed": "length",
    "weight": "weight",
}


# Rows of one article tend to follow each other, as when each number of a headline is checked.
@lru_cache(maxsize=4)
def read_article(news: str, bare_m: MeaningOfM = "million") -> Article:
    dateline = find_dateline(news)
    if dateline:  # Spaces take its place, so that the offsets stay as they are.
        news = news[: dateline.start].ljust(dateline.end) + news[dateline.end :]
    text, quantities = plain_typography(news), quantities_in(news, bare_m)
    tokens = _tokenize(text, quantities)
    starts_of_sentences = sentence_starts(text) or [0]

    def mention(quantity: Quantity) -> Mention:
        sentence = max(0, bisect_right(starts_of_sentences, quantity.start) - 1)
        context = _context(text, tokens, quantity)
        return Mention(quantity, context, sentence, token_index(tokens, quantity.start))

    first_tokens = [token_index(tokens, start) for start in starts_of_sentences]
    return Article(
        tokens,
        sentences=[tokens[start:end] for start, end in pairwise([*first_tokens, len(tokens)])],
        mentions=list(map(mention, quantities)),
        dateline_day=dateline and _in_dateline(dateline.date.day, dateline.day_span),
        dateline_year=dateline and _in_dateline(dateline.date.year, dateline.year_span),
        compounds=list(map(mention, compounds_in(news))),
    )


def read_blank(headline: str) -> Blank:
    """Letter case is ignored, so that title case, sentence case and lower case read alike."""
    lower = Text.of(headline).lower
    start = lower.index(BLANK)
    filled = lower.replace(BLANK, _STAND_IN)
    quantities = quantities_in(filled)
    blank = _stand_in(quantities, start, lower)
    others = [other for other in quantities if other.end <= blank.start or other.start >= blank.end]

    tokens = _tokenize(filled, sorted([*others, blank], key=lambda quantity: quantity.start))
    context = _context(filled, tokens, blank)
    word_before = next(token for token in context.before if token.concept != "money")
    return Blank(
        headline,
        tokens=[token for token in tokens if token.start != blank.start],
        context=context,
        scale=blank.scale,
        others=[other for other in others if other.form != "implied"],
        is_name=blank.is_name,
        bound=blank.bound,
        is_signed=(blank.value or 0) < 0 or word_before.concept == "fall",
        is_a_part=_A_PART.search(lower) is not None,
        is_in_a_contest=tells_of_a_contest(Text.of(filled), blank.start, blank.end),
    )


def _stand_in(quantities: list[Quantity], start: int, headline: str) -> Quantity:
    """The quantity that the reader made of the blank, which is at `start`."""
    found = next((each for each in quantities if each.start <= start < each.end), None)
    if found and found.digits in (_STAND_IN, f"-{_STAND_IN}"):
        return found
    if found and (scale := _SCALE_AFTER_BLANK.search(headline)):
        return replace(found, scale=found.scale * _FACTORS[scale["scale"]])
    # The blank is only a piece of a number, as in `____/11`.
    span = (start, start + len(_STAND_IN))
    return Quantity(*span, _STAND_IN, "digits", Fraction(1), digits=_STAND_IN, span_with_unit=span)


def _tokenize(text: str, quantities: list[Quantity]) -> list[Token]:
    tokens: list[Token] = []
    position = 0
    for quantity in quantities:
        if quantity.form == "implied":  # `twins` says more as a word.
            continue
        start, end = quantity.span_with_unit
        tokens += tokens_in(text, position, start)
        tokens += _tokens_of(quantity)
        position = end
    return tokens + tokens_in(text, position, len(text))


def _tokens_of(quantity: Quantity) -> list[Token]:
    """The currency comes before the number and the unit after it, wherever they were written."""
    amount = quantity.amount
    number = (None if amount is None else in_digits(abs(amount))) or quantity.digits or "0"
    tokens = [Token(quantity.start, number, number, "number")]
    if quantity.currency:
        tokens.insert(0, token_at(quantity.start - 1, "$"))
    elif quantity.unit:
        word = {"percent": "%", "second": "seconds"}.get(quantity.unit, quantity.unit.split()[-1])
        concept = _CONCEPT_OF_DIMENSION.get(DIMENSIONS[quantity.unit]) or concept_of(word)
        tokens.append(replace(token_at(quantity.end, word), concept=concept))
    elif quantity.form == "ordinal":
        tokens.append(token_at(quantity.end, "th"))
    return tokens


def _context(text: str, tokens: list[Token], quantity: Quantity) -> Context:
    context = context_of(text, tokens, (quantity.start, quantity.end))
    before, after = context.touching
    if quantity.currency:
        before = "$"
    if quantity.unit and after != "-":  # `5%` and `5km` read as `5 per cent` and `5 km` do.
        after = " "
    return replace(context, touching=(before, after))


def _in_dateline(value: int | None, span: tuple[int, int]) -> Mention | None:
    if value is None:
        return None
    quantity = Quantity(*span, str(value), "digits", Fraction(value), digits=str(value))
    return Mention(quantity, context_of("", [], span), sentence=-1, token=0)
