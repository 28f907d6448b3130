"""The quantities that a finished headline or summary claims, each with its sentence blanked."""

from bisect import bisect_left
from dataclasses import dataclass, replace

import regex

from numfill.corpora.records import BLANK
from numfill.documents import Document
from numfill.documents.document import Place
from numfill.quantities import Quantity
from numfill.quantities.number_words import WORD_OF_SCALE
from numfill.quantities.quantity import Span
from numfill.quantities.typography import Text
from numfill.quantities.units import plural_of
from numfill.text.lexicon import concept_of, stem, words_in

# Names that a reader knows without the article. The reader finds the rest by their shape.
_WELL_KNOWN_NAME = regex.compile(
    r"\b(?:9/11|7/7|26/11|24/7|20/20|401\(?k|(?:fortune|indy|daytona) 500\b|nikkei 225"
    r"|formula (?:1|one)|ground zero|(?:air force|marine) one|final four|2\.0(?=[,:;?!]|$)"
    r"|911 (?:call|dispatch|operator)|(?:call|dial)(?:s|l?ed|l?ing)? 9[19]{2}\b"
    r"|[0-9]{2}(?:st|th)[ -]century fox|(?:no\.? |number )10 downing"
    r"|(?<=^|: )no\.? ?10\b|7-eleven|six (?:flags|nations)|50 cent\b|capital one|one direction"
    r"|(?<=['\"\u2018“])60 minutes)"
)
# Here a number word is a pronoun or an idiom: `No One Hurt`, `One of Them`, `Second Thoughts`.
_NOT_A_COUNT = regex.compile(
    r"(?<=\b(?:no|the|this|that|which|any|every|another|day|loved|in)[ -])one\b"
    r"|one(?:'s| of| another| last| more| day\b)|one-(?!hour|day|week|month|year|mile)"
    r"|first\b|second[ -](?:hand|thought|guess)"
)
_INSIDE_A_SENTENCE = regex.compile(r"\p{L} $")
_LARGE_SCALES = (10**6, 10**9, 10**12)
# Of a sentence that runs on and on, this much is kept on each side of the number.
_CONTEXT_CHARACTERS = 600


@dataclass(frozen=True)
class Claim:
    # Where its number is in the prose. A scale after digits is left out: the 49 of `$49K`.
    span: Span
    # For one side of a score, this is the score. The `5` of `1 in 5` has a fifth as an alternative.
    quantity: Quantity
    # Its sentence, with the number blanked, for the model to say which mention it speaks of.
    masked_sentence: str
    # What is written after the blank if the number's words also gave a unit or scale. `Half of
    # Voters` becomes `____% of Voters`.
    blank_ending: str = ""
    is_name: bool = False
    # Whether it is a word that is often loose talk, such as `one`, `second` or `millions`. It gets
    # a verdict only if the article has a number for it.
    is_loose: bool = False
    # What the other amounts of its sentence count.
    other_nouns: frozenset[str] = frozenset()

    @property
    def is_in_a_ratio(self) -> bool:
        return any(each.is_proportion for each in self.quantity.alternatives)


def claims_in(headline: Document) -> list[Claim]:
    text = Text.of(headline.text)
    stated = [each for each in headline.quantities if _is_claimed(text, each)]
    vague = [each for each in headline.compounds if each.form == "vague"]
    # `A few hundred` claims no 100.
    stated = [
        each
        for each in stated
        if not any(other.overlaps((each.start, each.end)) for other in vague)
    ]
    names = [match.span() for match in _WELL_KNOWN_NAME.finditer(text.lower)]
    claims: dict[Place, Claim] = {}
    for quantity in sorted([*stated, *vague], key=lambda each: each.start):
        claim = _claim(headline, quantity, stated, any(map(quantity.overlaps, names)))
        # A table's labels are read again for each cell, but were written once.
        if place := headline.place_of(claim.span):
            claims.setdefault(place, claim)
    return [claims[place] for place in sorted(claims)]


def counted_noun(quantity: Quantity) -> str:
    """What it counts, unless that is only `people` or the like, which any number may count."""
    is_a_thing = quantity.noun.endswith("s") and concept_of(quantity.noun) != "people"
    return quantity.noun if is_a_thing else ""


def _claim(
    headline: Document, quantity: Quantity, stated: list[Quantity], is_well_known: bool
) -> Claim:
    span, text = _number_span(quantity), headline.text
    start, end = headline.sentence_at(span[0])
    start, end = max(start, span[0] - _CONTEXT_CHARACTERS), min(end, span[1] + _CONTEXT_CHARACTERS)
    before, after = text[start : span[0]], text[span[1] : max(end, quantity.end)]
    ending = _blank_ending(quantity, text)
    first, last = (bisect_left(stated, edge, key=lambda each: each.start) for edge in (start, end))
    nouns = {counted_noun(each) for each in stated[first:last] if each.amount != quantity.amount}

    wholes = [each for each in headline.compounds if each.overlaps(span)]
    ratios = tuple(each for each in wholes if each.is_proportion)
    scores = [each for each in wholes if each.form == "score" and not each.parts]
    return Claim(
        span,
        scores[0] if scores else replace(quantity, alternatives=quantity.alternatives + ratios),
        # An underscore beside it would lengthen the blank.
        f"{before.rstrip('_')}{BLANK}{ending}{after.lstrip('_')}".strip(),
        ending,
        is_name=quantity.is_name or is_well_known or _is_a_proper_noun(before, quantity, after),
        is_loose=_is_loose(quantity) and not ratios,
        other_nouns=frozenset(nouns - {""}),
    )


def _is_claimed(text: Text, quantity: Quantity) -> bool:
    """The reader finds 2 in `Twins` and 100 in `Century`, but neither states a number."""
    if quantity.form == "implied" or (quantity.form == "group" and quantity.text.isalpha()):
        return False
    is_bare_word = quantity.amount in (1, 2) and not quantity.digits
    return not (is_bare_word and _NOT_A_COUNT.match(text.lower, quantity.start))


def _is_a_proper_noun(before: str, quantity: Quantity, after: str) -> bool:
    """In a sentence of small letters, a number word with a capital is a name: `at Seven Dials`."""
    if not quantity.text.istitle() or not _INSIDE_A_SENTENCE.search(before):
        return False
    # Title case leaves only a few short words in small letters, and seldom two that mean much.
    return sum(word.islower() and stem(word) != "" for word in words_in(before + after)) >= 2


def _is_loose(quantity: Quantity) -> bool:
    words = quantity.text.lower()
    if quantity.digits:
        return False
    if quantity.form in ("vague", "ordinal") or words in ("a decade", "a century"):
        return True
    if quantity.amount in (0, 1):
        return not quantity.has_unit or words != "one"
    return words == "half" and quantity.scale == 1


def _number_span(quantity: Quantity) -> Span:
    """`Half a Million` is taken whole, as its scale would not suit another number."""
    is_whole = quantity.text[-1].isalpha() and (
        quantity.form == "fraction" or quantity.text.lower() == "a"
    )
    return quantity.start, quantity.end if is_whole else quantity.start + len(quantity.text)


def _blank_ending(quantity: Quantity, text: str) -> str:
    _, end = _number_span(quantity)
    if quantity.is_proportion:
        return "%"
    if quantity.digits:
        return ""
    if quantity.form == "ordinal":
        return quantity.text[-2:].lower()
    if quantity.parts and quantity.is_money:  # `Six Dollars and Ten Cents`
        return text[quantity.parts[0].end : quantity.parts[0].span_with_unit[1]]
    scale = max((each for each in _LARGE_SCALES if each <= (quantity.amount or 0)), default=1)
    ending = f" {WORD_OF_SCALE[scale]}" if end == quantity.end and scale > 1 else ""
    holds_its_unit = quantity.unit and not quantity.is_money and quantity.span_with_unit[1] <= end
    return ending + (f" {plural_of(quantity.unit)}" if holds_its_unit else "")
