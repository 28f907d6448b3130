"""How well the words around a mention match a headline.

Words are compared by their sense (see `text/lexicon.py`), and carry two weights. Nearness is 1
beside a number, and fades with distance. Rarity is 1 for a word that the article uses once, and
less for a common one, which says little about which number is meant.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from numfill.grounding.mentions import Article, Blank, Mention, Token
from numfill.text.lexicon import sense

# What nearness is multiplied by at each word. A headline is terser, so its words fade faster.
_FADE_IN_HEADLINE = 0.65
_FADE_IN_ARTICLE = 0.7
# Words past these are likely to be about something else, so nearness drops further.
_FADE_AT_BREAK = {"stop": 0.2, "comma": 0.7, "and": 0.6, "number": 0.6}


def senses(tokens: Iterable[Token]) -> list[str]:
    """The sense of each token, leaving out stop words and punctuation."""
    return [sense(token.stem, token.concept) for token in tokens if token.stem]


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

    def __init__(self, article: Article, blank: Blank) -> None:
        self.before_blank = _nearness(blank.context.before, _FADE_IN_HEADLINE)
        self.after_blank = _nearness(blank.context.after, _FADE_IN_HEADLINE)
        self.near_blank = _either_side(senses(blank.tokens), self.before_blank, self.after_blank)
        uses = Counter(senses(article.tokens))
        # Its keys are the words that the headline and the article share.
        self.rarity = {word: 1 / math.sqrt(uses[word]) for word in self.near_blank if uses[word]}
        self._blank_unit = blank.context.unit
        self._sentences = [set(senses(tokens)) for tokens in article.sentences]
        self._matches: dict[int, Match] = {}

    def of(self, mention: Mention) -> float:
        """One number that orders the mentions, with weights that are set and not learnt."""
        match = self.match(mention)
        score = match.words_near_both + match.rare_words_in_sentence / 3
        if mention.context.unit == self._blank_unit:
            score += 0.5
        score += 1 / (2 + mention.sentence)  # News puts its main facts first.
        if mention.quantity.form == "implied":  # A word such as `both` is seldom the answer.
            score -= 1
        return score

    def match(self, mention: Mention) -> Match:
        start = mention.quantity.start
        if start not in self._matches:
            self._matches[start] = self._compare(mention)
        return self._matches[start]

    def _compare(self, mention: Mention) -> Match:
        before = _nearness(mention.context.before, _FADE_IN_ARTICLE)
        after = _nearness(mention.context.after, _FADE_IN_ARTICLE)
        rarity, near_blank = self.rarity, self.near_blank
        near = _either_side(rarity, before, after)
        sentence = set() if mention.in_dateline else self._sentences[mention.sentence]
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
