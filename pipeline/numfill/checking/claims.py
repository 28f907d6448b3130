"""The quantities that a finished headline or summary claims, each with its sentence blanked."""

from bisect import bisect_right
from dataclasses import dataclass, replace

import regex

from numfill.checking.figures import (
    Figure,
    compound_figure,
    counted_parts_in,
    figure_of,
    ratios_in,
    signed_readings,
    vague_figures_in,
)
from numfill.corpora.records import BLANK, Span
from numfill.text.lexicon import stem, words_in
from numfill.text.number_words import WORD_OF_SCALE
from numfill.text.quantities import Quantity, quantities_in
from numfill.text.quantities.compounds import compounds_in
from numfill.text.quantities.typography import Text
from numfill.text.sentences import sentence_starts

# Names that a reader knows without the article. The shared reader finds the rest by their shape.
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


@dataclass(frozen=True)
class Claim:
    # Where its number is in the headline. A scale after digits is left out: the 49 of `$49K`.
    span: Span
    # It is true if any of these is. `5` in `1 in 5` is also a fifth, and `30m` may be metres.
    readings: tuple[Figure, ...]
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
    def figure(self) -> Figure:
        return self.readings[0]


def claims_in(headline: str) -> list[Claim]:
    text, quantities = Text.of(headline), quantities_in(headline)
    # In lower case, the `M` of `Loses in 200M` may be metres too.
    as_metres = {each.start: each for each in quantities_in(text.lower, "metres")}
    wholes = [compound_figure(text, each) for each in compounds_in(headline)]
    scores = [whole for whole in wholes if whole.quantity.form == "score"]
    ratios = [*ratios_in(text, quantities), *counted_parts_in(text, quantities)]
    names = [match.span() for match in _WELL_KNOWN_NAME.finditer(text.lower)]
    starts = [0, *sentence_starts(headline)[1:], len(headline)]

    claims = []
    figures = [figure_of(text, each) for each in quantities if _is_claimed(text, each)]
    for figure in [*figures, *vague_figures_in(text, quantities)]:
        quantity, span = figure.quantity, _number_span(figure)
        in_ratios = [ratio for ratio in ratios if ratio.overlaps(span)]
        readings = [*signed_readings(text, figure), *in_ratios]
        if (other := as_metres.get(quantity.start, quantity)).unit == "metre" != quantity.unit:
            readings.append(replace(figure_of(text, other), is_guessed_metres=True))
        readings = [score for score in scores if score.overlaps(span)] or readings
        index = bisect_right(starts, span[0])
        sentence = starts[index - 1], max(starts[index], quantity.end)
        before = headline[sentence[0] : span[0]]
        after, ending = headline[span[1] : sentence[1]], _blank_ending(figure)
        is_name = quantity.is_name or any(map(figure.overlaps, names))
        is_name = is_name or _is_a_proper_noun(before, quantity, after)
        is_loose = _is_loose(figure) and not in_ratios
        # Markdown's `__5__` must not become two blanks.
        masked = f"{before.rstrip('_')}{BLANK}{ending}{after.lstrip('_')}".strip()
        nouns = frozenset(
            each.noun
            for each in figures
            if each.noun and each.amount != figure.amount and each.overlaps(sentence)
        )
        claims.append(Claim(span, tuple(readings), masked, ending, is_name, is_loose, nouns))
    return sorted(claims, key=lambda claim: claim.span)


def _is_claimed(text: Text, quantity: Quantity) -> bool:
    """The reader finds 2 in `Twins` and 100 in `Century`, but neither states a number."""
    if quantity.form == "implied" or (quantity.form == "group" and quantity.text.isalpha()):
        return False
    is_bare_word = quantity.amount in (1, 2) and not quantity.digits
    return not (is_bare_word and _NOT_A_COUNT.match(text.lower, quantity.start))


def _is_a_proper_noun(before: str, quantity: Quantity, after: str) -> bool:
    """In a sentence of small letters, a number word with a capital is a name: `at Seven Dials`."""
    # Title case leaves only a few short words in small letters, and seldom two that mean much.
    is_prose = sum(word.islower() and stem(word) != "" for word in words_in(before + after)) >= 2
    return is_prose and quantity.text.istitle() and _INSIDE_A_SENTENCE.search(before) is not None


def _is_loose(figure: Figure) -> bool:
    quantity = figure.quantity
    if quantity.digits:
        return False
    if (
        figure.is_vague
        or quantity.form == "ordinal"
        or quantity.text.lower() in ("a decade", "a century")
    ):
        return True
    if figure.amount in (0, 1):
        return not figure.has_unit or quantity.text.lower() != "one"
    return quantity.text.lower() == "half" and quantity.scale == 1


def _number_span(figure: Figure) -> Span:
    """`Half a Million` is taken whole, as its scale would not suit another number."""
    quantity = figure.quantity
    is_whole = quantity.text[-1].isalpha() and (
        quantity.form == "fraction" or quantity.text.lower() == "a"
    )
    return quantity.start, quantity.end if is_whole else quantity.start + len(quantity.text)


def _blank_ending(figure: Figure) -> str:
    quantity, (_, end) = figure.quantity, _number_span(figure)
    if figure.is_proportion:
        return "%"
    if quantity.digits:
        return ""
    if quantity.form == "ordinal":
        return quantity.text[-2:].lower()
    scale = max((each for each in _LARGE_SCALES if each <= (figure.amount or 0)), default=1)
    ending = f" {WORD_OF_SCALE[scale]}" if end == quantity.end and scale > 1 else ""
    holds_its_unit = quantity.unit and quantity.span_with_unit[1] <= end
    return ending + (f" {quantity.unit}s" if holds_its_unit else "")
