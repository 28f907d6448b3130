"""How well the words around a mention match a headline.

Words are compared by their sense (see `text/lexicon.py`), and carry two weights. Nearness is 1
beside a number, and fades with distance. Rarity is 1 for a word that the article uses once, and
less for a common one, which says little about which number is meant.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import regex

from numfill.corpora.records import BLANK
from numfill.grounding.mentions import Article, Blank, Mention, Token, read_blank, senses
from numfill.quantities.quantity import Span
from numfill.quantities.units import dimension_of
from numfill.text.lexicon import sense

# What nearness is multiplied by at each word. A headline is terser, so its words fade faster.
_FADE_IN_HEADLINE = 0.65
_FADE_IN_ARTICLE = 0.7
# Words past these are likely to be about something else, so nearness drops further.
_FADE_AT_BREAK = {"stop": 0.2, "comma": 0.7, "and": 0.6, "number": 0.6}
# Of a long article, only so many mentions are weighed for a blank: the first ones, the first in the
# blank's unit, and those nearest its rarest words. So a blank costs the same in any length of text.
_FIRST_MENTIONS, _MENTIONS_IN_UNIT, _MENTIONS_NEAR_WORDS = 20, 10, 50
_BLANK_WITH_M = regex.compile(rf"{BLANK} ?[mM]\b")


@dataclass(frozen=True, slots=True)
class Match:
    """One mention's words, set against the headline's."""

    # The nearness of each word on either side of the mention.
    before: dict[str, float]
    after: dict[str, float]
    # The nearness to the mention of each word that the headline and the article share.
    near_mention: dict[str, float]
    # All the words of the mention's sentence.
    sentence: set[str]
    # Sums over the shared words. "Near both" multiplies nearness to the mention and to the blank.
    words_near_both: float
    rare_words_near_mention: float
    rare_words_near_both: float
    rare_words_in_sentence: float


class Relevance:
    """The relevance of one article's mentions to one blank."""

    def __init__(self, article: Article, headline: str) -> None:
        self.article = article
        self.blank = blank = _read_beside(article, headline)
        self.before_blank = _nearness(blank.context.before, _FADE_IN_HEADLINE)
        self.after_blank = _nearness(blank.context.after, _FADE_IN_HEADLINE)
        self.near_blank = _either_side(senses(blank.tokens), self.before_blank, self.after_blank)
        uses = article.sense_counts
        # Its keys are the words that the headline and the article share.
        self.rarity = {word: 1 / math.sqrt(uses[word]) for word in self.near_blank if uses[word]}
        self._matches: dict[Span, Match] = {}

    @cached_property
    def best_mentions(self) -> list[Mention]:
        """Most relevant first, each read as the blank suggests."""
        weighed = (each for each in self.weighed if not _is_a_compound(each))
        return sorted(map(self._as_suggested, weighed), key=self.of, reverse=True)

    @cached_property
    def best_compounds(self) -> list[Mention]:
        return sorted(filter(_is_a_compound, self.weighed), key=self.of, reverse=True)

    @cached_property
    def weighed(self) -> list[Mention]:
        """The mentions and compounds that may matter to the blank."""
        article = self.article
        if len(article.mentions) <= _FIRST_MENTIONS + _MENTIONS_IN_UNIT + _MENTIONS_NEAR_WORDS:
            return [*article.mentions, *article.compounds]
        near = [article.mentions_by_word.get(word, []) for word in self.rarity]
        chosen = {
            *article.mentions[:_FIRST_MENTIONS],
            *article.mentions_by_unit.get(self.blank.context.unit, [])[:_MENTIONS_IN_UNIT],
            *_most_often_near(sorted(near, key=len)),
        }
        return sorted(
            chosen,
            key=lambda each: (each.quantity.start, each.quantity.end, each.quantity.digits or ""),
        )

    def _as_suggested(self, mention: Mention) -> Mention:
        """A bare `30m` is metres if the headline asks for a length."""
        wanted = dimension_of(self.blank.quantity.unit)
        for other in mention.quantity.alternatives:
            if other.is_guess and dimension_of(other.unit) == wanted:
                context = replace(mention.context, unit=self.blank.context.unit)
                return replace(mention, quantity=other, context=context)
        return mention

    def of(self, mention: Mention) -> float:
        """One number that orders the mentions, with weights that are set and not learnt."""
        match = self.match(mention)
        score = match.words_near_both + match.rare_words_in_sentence / 3
        if mention.context.unit == self.blank.context.unit:
            score += 0.5
        score += 1 / (2 + mention.sentence)  # News puts its main facts first.
        if mention.quantity.form == "implied":  # A word such as `both` is seldom the answer.
            score -= 1
        return score

    def match(self, mention: Mention) -> Match:
        span = mention.quantity.start, mention.quantity.end
        if span not in self._matches:
            self._matches[span] = self._compare(mention)
        return self._matches[span]

    def _compare(self, mention: Mention) -> Match:
        before = _nearness(mention.context.before, _FADE_IN_ARTICLE)
        after = _nearness(mention.context.after, _FADE_IN_ARTICLE)
        rarity, near_blank = self.rarity, self.near_blank
        near = _either_side(rarity, before, after)
        sentence = (
            set() if mention.in_dateline else self.article.senses_by_sentence[mention.sentence]
        )
        return Match(
            before,
            after,
            near,
            sentence,
            words_near_both=sum(near[word] * near_blank[word] for word in near),
            rare_words_near_mention=sum(near[word] * rarity[word] for word in near),
            rare_words_near_both=sum(near[word] * near_blank[word] * rarity[word] for word in near),
            rare_words_in_sentence=sum(rarity[word] for word in rarity if word in sentence),
        )


def _is_a_compound(mention: Mention) -> bool:
    quantity = mention.quantity
    return quantity.form in ("score", "date", "vague") or bool(quantity.parts and not quantity.unit)


def _most_often_near(near: Sequence[Sequence[Mention]]) -> list[Mention]:
    """`near` has the mentions near each word. A rare word counts for more."""
    scores: dict[Mention, float] = {}
    for mentions in near:
        for mention in mentions[: 4 * _MENTIONS_NEAR_WORDS]:
            scores[mention] = scores.get(mention, 0) + 1 / math.sqrt(len(mentions))
    return sorted(scores, key=lambda mention: -scores[mention])[:_MENTIONS_NEAR_WORDS]


def _read_beside(article: Article, headline: str) -> Blank:
    """An `m` after the blank may be millions or metres, and the article helps to settle which."""
    blank = read_blank(headline)
    if not _BLANK_WITH_M.search(headline) or blank.quantity.is_money:
        return blank
    has_metres = any(
        each.quantity.unit == "metre" for each in article.mentions_by_unit.get("length", [])
    )
    if has_metres == article.has_millions:  # The headline's own words decide.
        return blank
    spelled_out = _BLANK_WITH_M.sub(f"{BLANK} {'metres' if has_metres else 'million'}", headline)
    return replace(read_blank(spelled_out), headline=headline)


def _nearness(tokens: Sequence[Token], fade: float) -> dict[str, float]:
    """The tokens go outwards from a number. A repeated word keeps its first, highest weight."""
    weights: dict[str, float] = {}
    weight = 1.0
    for token in tokens:
        if token.stem:
            weights.setdefault(sense(token.stem, token.concept), weight)
            weight *= fade
        weight *= _FADE_AT_BREAK.get(token.concept, 1)
    return weights


def _either_side(
    words: Iterable[str], before: dict[str, float], after: dict[str, float]
) -> dict[str, float]:
    return {word: max(before.get(word, 0), after.get(word, 0)) for word in words}
