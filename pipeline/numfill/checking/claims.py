"""The quantities that a finished headline or summary claims, each with its own clause."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise

import regex

from numfill.corpora.records import BLANK
from numfill.documents import Document
from numfill.documents.document import Place
from numfill.quantities import Quantity
from numfill.quantities.number_words import WORD_OF_SCALE
from numfill.quantities.quantity import Span
from numfill.quantities.typography import Text
from numfill.quantities.units import plural_of
from numfill.text.lexicon import stem, words_in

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
    r"|first\b|second[ -](?:hand|thought|guess)|doubl\w+(?:-| (?:down|up|as|back)\b)"
)
_INSIDE_A_SENTENCE = regex.compile(r"\p{L} $")
_LARGE_SCALES = (10**6, 10**9, 10**12)
# Of a sentence that runs on and on, this much is kept on each side of the number.
_CONTEXT_CHARACTERS = 600
_CLAUSE_BREAK = regex.compile(
    r"[,;:] |\s[-–—]+\s|—| \(| (?:and|but|while|after|amid|despite|when|because|who|which) "
    r"|(?<!\bas .{1,60}) as (?!.{1,60} as )",  # `as likely as` is one clause.
    regex.IGNORECASE,
)
# `In 2015,` and `Smith, 45,` say too little to stand alone, so a clause has this many words.
_LEAST_WORDS, _MOST_WORDS_AROUND = 5, 25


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
    # Its own clause with the words that lead up to it, and the other quantities in that.
    clause: Span = (0, 0)
    others: tuple[Quantity, ...] = ()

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


def is_a_multiple(quantity: Quantity) -> bool:
    """`doubles`, `halved` or `twice`."""
    return quantity.form == "implied" and quantity.unit == "times"


def _claim(
    headline: Document, quantity: Quantity, stated: list[Quantity], is_well_known: bool
) -> Claim:
    span, text = _number_span(quantity), headline.text
    start, end = headline.sentence_at(span[0])
    start, end = max(start, span[0] - _CONTEXT_CHARACTERS), min(end, span[1] + _CONTEXT_CHARACTERS)
    before, after = text[start : span[0]], text[span[1] : max(end, quantity.end)]
    ending = _blank_ending(quantity, text)
    first, last = (bisect_left(stated, edge, key=lambda each: each.start) for edge in (start, end))

    wholes = [each for each in headline.compounds if each.overlaps(span)]
    ratios = tuple(each for each in wholes if each.is_proportion)
    scores = [each for each in wholes if each.form == "score" and not each.parts]
    own = [(each.start, each.end) for each in (quantity, *ratios, *scores)]
    others = [each for each in stated[first:last] if not any(map(each.overlaps, own))]
    clause = _clause(text, (start, end), quantity, others)
    alternatives = quantity.alternatives + ratios + _as_a_change(quantity)
    return Claim(
        span,
        scores[0] if scores else replace(quantity, alternatives=alternatives),
        # An underscore beside it would lengthen the blank.
        f"{before.rstrip('_')}{BLANK}{ending}{after.lstrip('_')}".strip(),
        ending,
        is_name=quantity.is_name or is_well_known or _is_a_proper_noun(before, quantity, after),
        is_loose=_is_loose(quantity) and not ratios,
        clause=clause,
        others=tuple(each for each in others if each.overlaps(clause)),
    )


def _clause(text: str, sentence: Span, quantity: Quantity, others: list[Quantity]) -> Span:
    """Earlier clauses may name its subject, so they stay, unless they claim an amount of their own.

    Later clauses go, since they may be wrong through no fault of this number.
    """
    start, end = sentence
    # `between 4 and 6` is one clause.
    lows = [each.span_with_unit[1] for each in (quantity, *others) if each.end_of_range == "low"]
    breaks = [
        each.span() for each in _CLAUSE_BREAK.finditer(text, start, end) if each.start() not in lows
    ]
    clauses = [(left[1], right[0]) for left, right in pairwise([(0, start), *breaks, (end, 0)])]
    # The `45` of `Smith, 45, is jailed` is no clause.
    is_whole = [len(text[slice(*span)].split()) > 1 for span in clauses]
    amounts = [each for each in others if _is_an_amount(each)]
    has_amount = [
        whole and any(each.overlaps(span) for each in amounts)
        for span, whole in zip(clauses, is_whole, strict=True)
    ]
    first = last = max(index for index, span in enumerate(clauses) if span[0] <= quantity.start)
    own_start = clauses[first][0]
    stands_alone = is_whole[first]
    while first and not (stands_alone and has_amount[first - 1]):
        first -= 1
    while last + 1 < len(clauses) and (
        clauses[last][1] < quantity.span_with_unit[1]
        or (
            text[clauses[last][1] : clauses[last + 1][0]].lower() == " and "
            and not is_whole[last + 1]
        )
        or (
            len(text[own_start : clauses[last][1]].split()) < _LEAST_WORDS
            and not has_amount[last + 1]
        )
    ):
        last += 1
    start, end = clauses[first][0], clauses[last][1]
    before = " ".join(text[start : quantity.start].split(" ")[-_MOST_WORDS_AROUND:])
    after = " ".join(text[quantity.end : end].split(" ")[:_MOST_WORDS_AROUND])
    return quantity.start - len(before), quantity.end + len(after)


def _is_an_amount(quantity: Quantity) -> bool:
    is_a_label = quantity.is_year or quantity.month or quantity.is_name or quantity.times_of_day
    return not is_a_label and not _is_loose(quantity)


def _as_a_change(quantity: Quantity) -> tuple[Quantity, ...]:
    """What doubles changes by 100%, and what halves by 50%."""
    if not is_a_multiple(quantity):
        return ()
    change = abs((quantity.value or Fraction(0)) - 1) * 100
    return (replace(quantity.with_value(change), unit="percent"),)


def _is_claimed(text: Text, quantity: Quantity) -> bool:
    """The reader finds 2 in `Twins` and 100 in `Century`, but neither states a number."""
    is_implied = quantity.form == "implied" and not is_a_multiple(quantity)
    if is_implied or (quantity.form == "group" and quantity.text.isalpha()):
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
    if quantity.digits:  # `1st` is `first`, which an article may say in many ways.
        return quantity.phrase.lower().startswith("1st")
    if is_a_multiple(quantity):  # `Doubles` is a verb, but `Double` may be a murder.
        return not words.endswith(("s", "ed", "ing"))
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
