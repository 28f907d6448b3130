"""An article's numbers and a headline's blank, each with the words around it.

The tokens are the same in every newsroom's style: `£5m`, `5 mln stg` and `Rs 50 lakh` all become
`$` and `5000000`. So what the ranker has learnt from one style holds for the others.
"""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import pairwise

import regex

from numfill.corpora.records import BLANK, Headline
from numfill.documents import Document, prose_of_blanked, read_document
from numfill.quantities import Quantity, quantities_in
from numfill.quantities.compounds import tells_of_a_contest
from numfill.quantities.number_words import MONTH_PATTERN
from numfill.quantities.numerals import in_digits
from numfill.quantities.quantity import Span
from numfill.quantities.times import BEFORE_A_SHORT_YEAR
from numfill.quantities.typography import Text, plain_typography
from numfill.quantities.units import dimension_of
from numfill.text.lexicon import concept_of, sense, stem

# A blank, a word, a number, or one of the marks that say something about a number near them.
_TOKEN = regex.compile(r"_{3,}|\p{L}+|[0-9]+(?:[.,][0-9]+)*|[\p{Sc}%,.:;?!(—-]")
_CONTEXT_TOKENS = 12
_WORD_OF_UNIT = {"percent": "%", "second": "seconds", "°C": "degree", "°F": "degree"}
_CONCEPT_OF_DIMENSION = {
    "length": "length",
    "area": "length",
    "speed": "length",
    "weight": "weight",
}

# The reader finds the blank's scale and unit by reading the headline with this in its place.
_STAND_IN = "1"
_A_PART = regex.compile(
    rf"(?:[0-9][-–/:']|\b{MONTH_PATTERN} |[0-9][ -]?(?:foot|feet|ft)[ -]){BLANK}"
    rf"|{BLANK}(?:[-–/:'][0-9]|(?:st|nd|rd|th)? (?!may|march){MONTH_PATTERN})"
)
_SCALE_AFTER_BLANK = regex.compile(rf"{BLANK}(?P<scale>,000| dozen| hundred)\b")
_FACTORS = {",000": 1000, " dozen": 12, " hundred": 100}
# The reader knows `AUD`, and the T of trillions and the C of Celsius only by their capitals.
_KEEPS_CAPITALS = regex.compile(
    rf"\b\p{{Lu}}{{3}}(?= ?{BLANK})|(?<={BLANK}\w? )\p{{Lu}}{{3}}\b|(?<={BLANK})[CLT]\b"
)
PER_HEAD = ("each", "per", "apiece", "head", "average")


@dataclass(frozen=True, slots=True)
class Token:
    start: int
    text: str
    stem: str
    concept: str


# Pads a context, so that its first two tokens exist even at the very start or end of a text.
_EDGE = Token(0, "", "", "edge")


@dataclass(frozen=True)
class Context:
    """What stands around a number or a blank."""

    # Both lists go outwards, so `before[0]` is the token just before the number.
    before: list[Token]
    after: list[Token]
    # The one character on each side, such as the apostrophe of `'09`.
    touching: tuple[str, str]
    # The concept of what is counted: `money` for `$5`, and `year` for `5-year`.
    unit: str


@dataclass(frozen=True, eq=False)
class Mention:
    """One number, where the article states it."""

    quantity: Quantity
    context: Context
    # The index of its sentence, which is -1 in the dateline, and of its first token.
    sentence: int
    token: int

    @property
    def in_dateline(self) -> bool:
        return self.sentence < 0

    @cached_property
    def amount(self) -> Fraction:
        """Its value with the scale multiplied in. It is 0 for `9/11`, which has no value."""
        return self.quantity.amount or Fraction(0)


@dataclass(frozen=True, eq=False)
class Article:
    """A document as the ranker reads it. Each part is worked out once, however many blanks ask."""

    document: Document

    @cached_property
    def tokens(self) -> list[Token]:
        return _tokenize(self._plain, self.document.quantities)

    @cached_property
    def mentions(self) -> list[Mention]:
        """These leave the dateline out."""
        return list(map(self._mention, self.document.quantities))

    @cached_property
    def compounds(self) -> list[Mention]:
        """Scores, dates and ratios, whose parts are among `mentions`."""
        return list(map(self._mention, self.document.compounds))

    @cached_property
    def dateline_day(self) -> Mention | None:
        dateline = self.document.dateline
        return dateline and _in_dateline(dateline.date.day, dateline.day_span)

    @cached_property
    def dateline_year(self) -> Mention | None:
        dateline = self.document.dateline
        return dateline and _in_dateline(dateline.date.year, dateline.year_span)

    @cached_property
    def sense_counts(self) -> Counter[str]:
        return Counter(senses(self.tokens))

    @cached_property
    def senses_by_sentence(self) -> list[set[str]]:
        firsts = [token_index(self.tokens, start) for start in self.document.sentence_starts]
        spans = pairwise([*firsts, len(self.tokens)])
        return [set(senses(self.tokens[start:end])) for start, end in spans]

    @cached_property
    def sentences_by_word(self) -> dict[str, list[int]]:
        index = defaultdict(list)
        for sentence, words in enumerate(self.senses_by_sentence):
            for word in words:
                index[word].append(sentence)
        return dict(index)

    @cached_property
    def mentions_by_word(self) -> dict[str, list[Mention]]:
        """For each sense, the mentions and compounds that have it nearby."""
        index = defaultdict(list)
        for mention in (*self.mentions, *self.compounds):
            for word in set(senses(mention.context.before + mention.context.after)):
                index[word].append(mention)
        return dict(index)

    @cached_property
    def mentions_by_unit(self) -> dict[str, list[Mention]]:
        index = defaultdict(list)
        for mention in self.mentions:
            index[mention.context.unit].append(mention)
        return dict(index)

    @cached_property
    def by_amount(self) -> list[Mention]:
        """The mentions and compounds, smallest first, whatever their signs."""
        return sorted([*self.mentions, *self.compounds], key=lambda each: abs(each.amount))

    @cached_property
    def mentions_per_amount(self) -> Counter[Fraction]:
        return Counter(mention.amount for mention in self.mentions)

    @cached_property
    def has_millions(self) -> bool:
        """Whether any amount would read well before an `m`."""
        return any(400_000 <= abs(amount) < 10**10 for amount in self.mentions_per_amount)

    @cached_property
    def words_before_year(self) -> Counter[str]:
        """How often it says `last year`, `next year` and so on, by the first word."""
        pairs = pairwise(self.tokens)
        return Counter(first.text.lower() for first, second in pairs if second.text == "year")

    @cached_property
    def _plain(self) -> str:
        return plain_typography(self.document.body)

    def sentence_of(self, offset: int) -> int:
        return max(0, bisect_right(self.document.sentence_starts, offset) - 1)

    def span_of(self, sentence: int) -> Span:
        """It is empty for a sentence past the last."""
        starts = self.document.sentence_starts
        return self.document.sentence_at(starts[sentence]) if sentence < len(starts) else (0, 0)

    def _mention(self, quantity: Quantity) -> Mention:
        sentence = self.sentence_of(quantity.start)
        context = _context(self._plain, self.tokens, quantity)
        return Mention(quantity, context, sentence, token_index(self.tokens, quantity.start))


@dataclass(frozen=True)
class Blank:
    headline: str
    # What the reader makes of a 1 in its place, and so its scale, unit and bound.
    quantity: Quantity
    tokens: list[Token]
    # It starts after the scale: the K of `____K`.
    context: Context
    # The headline's other numbers.
    others: list[Quantity]
    # Whether it is one part of a score, a date or a measure: `____-2`, `Sept. ____`, `6ft ____`.
    is_a_part: bool
    # Whether it may want a year's last two digits, as in `'____`, `FY____` and `____s`.
    is_a_short_year: bool
    # Whether the headline tells of a match or a vote, and so may want a score.
    is_in_a_contest: bool

    @property
    def scale(self) -> int:
        return self.quantity.scale

    @property
    def is_signed(self) -> bool:
        """Whether the headline has the minus sign already, or a word such as `Falls` for it."""
        return any((each.value or 0) < 0 for each in (self.quantity, *self.quantity.alternatives))

    @cached_property
    def is_per_head(self) -> bool:
        return any(token.text in PER_HEAD for token in self.tokens)


# The rows of one article tend to follow each other, as when practice rows are made from it.
@lru_cache(maxsize=4)
def read_article(news: str, title: str = "") -> Article:
    return Article(read_document(news, title))


def read_row(row: Headline) -> tuple[Article, str]:
    """A run's row: its article, less any copy of the headline, and the headline's prose."""
    headline = prose_of_blanked(row.masked_headline)
    return read_article(row.news, headline), headline


def read_blank(headline: str) -> Blank:
    """Letter case is ignored, so that title case, sentence case and lower case read alike."""
    lower = Text.of(headline).lower
    start = lower.index(BLANK)
    filled = cased = lower.replace(BLANK, _STAND_IN)
    if code := _KEEPS_CAPITALS.search(headline):
        cased = (lower[: code.start()] + code[0] + lower[code.end() :]).replace(BLANK, _STAND_IN)
    quantities = quantities_in(cased)
    blank, is_a_piece = _stand_in(quantities, start, lower)
    others = [other for other in quantities if other.end <= blank.start or other.start >= blank.end]

    tokens = _tokenize(filled, sorted([*others, blank], key=lambda quantity: quantity.start))
    context = _context(filled, tokens, blank)
    after_a_year = BEFORE_A_SHORT_YEAR.match(lower, 0, start)
    return Blank(
        headline,
        blank,
        tokens=[token for token in tokens if token.start != blank.start],
        context=context,
        others=[other for other in others if other.form != "implied"],
        is_a_part=is_a_piece or _A_PART.search(lower) is not None,
        is_a_short_year=bool(after_a_year) or context.unit == "plural",
        is_in_a_contest=tells_of_a_contest(Text.of(filled), blank.start, blank.end),
    )


def _stand_in(quantities: list[Quantity], start: int, headline: str) -> tuple[Quantity, bool]:
    """What the reader made of the blank, which is at `start`, and whether that is a mere piece."""
    found = next((each for each in quantities if each.start <= start < each.end), None)
    if found and found.digits in (_STAND_IN, f"-{_STAND_IN}"):
        return found, False
    if found and (scale := _SCALE_AFTER_BLANK.search(headline)):
        return replace(found, scale=found.scale * _FACTORS[scale["scale"]]), False
    span = (start, start + len(_STAND_IN))  # As in `____/11` and `____lb 8oz`.
    piece = Quantity(*span, _STAND_IN, "digits", Fraction(1), digits=_STAND_IN, span_with_unit=span)
    return piece, bool(found and found.parts)


def senses(tokens: Iterable[Token]) -> list[str]:
    """The sense of each token, leaving out stop words and punctuation."""
    return [sense(token.stem, token.concept) for token in tokens if token.stem]


def word_before(mention: Mention) -> str:
    """The `from` of `from about $5`: the nearest word that is no currency or hedge."""
    words = (each for each in mention.context.before if each.concept not in ("money", "roughly"))
    return next(words).text.lower()


def context_of(text: str, tokens: list[Token], span: Span) -> Context:
    """The context of a span of the text. Its unit is what the nearest tokens suggest."""
    start, end = span
    first_inside, first_after = token_index(tokens, start), token_index(tokens, end)
    earlier = tokens[max(0, first_inside - _CONTEXT_TOKENS) : first_inside]
    before = [*reversed(earlier), _EDGE, _EDGE]
    after = [*tokens[first_after : first_after + _CONTEXT_TOKENS], _EDGE, _EDGE]
    unit = next((token.concept for token in after[:2] if token.text != "-"), "edge")
    touching = (text[max(0, start - 1) : start], text[end : end + 1])
    return Context(before, after, touching, "money" if before[0].concept == "money" else unit)


def token_index(tokens: list[Token], offset: int) -> int:
    """The index of the first token that starts at this offset or later."""
    return bisect_left(tokens, offset, key=lambda token: token.start)


def _token_at(start: int, text: str) -> Token:
    return Token(start, text, stem(text), concept_of(text))


def _tokenize(text: str, quantities: Sequence[Quantity]) -> list[Token]:
    def words(start: int, end: int) -> list[Token]:
        return [_token_at(match.start(), match[0]) for match in _TOKEN.finditer(text, start, end)]

    tokens: list[Token] = []
    position = 0
    for quantity in quantities:
        if quantity.form == "implied":  # `twins` says more as a word.
            continue
        start, end = quantity.span_with_unit
        tokens += words(position, start) + _tokens_of(quantity)
        position = end
    return tokens + words(position, len(text))


def _tokens_of(quantity: Quantity) -> list[Token]:
    """The currency comes before the number and the unit after it, wherever they were written."""
    amount, unit = quantity.amount, quantity.unit
    number = (None if amount is None else in_digits(abs(amount))) or quantity.digits or "0"
    tokens = [Token(quantity.start, number, number, "number")]
    if quantity.is_money:
        tokens.insert(0, _token_at(quantity.start - 1, "$"))
    elif unit:
        word = _token_at(quantity.end, _WORD_OF_UNIT.get(unit, unit.split()[-1]))
        concept = _CONCEPT_OF_DIMENSION.get(dimension_of(unit), word.concept)
        tokens.append(replace(word, concept=concept))
    elif quantity.form == "ordinal":
        tokens.append(_token_at(quantity.end, "th"))
    return tokens


def _context(text: str, tokens: list[Token], quantity: Quantity) -> Context:
    context = context_of(text, tokens, (quantity.start, quantity.end))
    before, after = context.touching
    if quantity.is_money:
        before = "$"
    elif quantity.unit and after != "-":  # `5%` and `5km` read as `5 per cent` and `5 km` do.
        after = " "
    return replace(context, touching=(before, after))


def _in_dateline(value: int | None, span: Span) -> Mention | None:
    if value is None:
        return None
    quantity = Quantity(*span, str(value), "digits", Fraction(value), digits=str(value))
    return Mention(quantity, context_of("", [], span), sentence=-1, token=0)
