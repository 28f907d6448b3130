"""What an article offers for one claim: its passages, and each quantity set against the claim."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import regex

from numfill.checking.claims import Claim, is_a_multiple
from numfill.corpora.records import BLANK, Candidate
from numfill.grounding.mentions import Article, Mention
from numfill.grounding.proposals import DIRECT_KINDS, MISMATCHED_KINDS
from numfill.grounding.relevance import Relevance
from numfill.quantities import Quantity, quantities_in
from numfill.quantities.calculations import evaluate, parse
from numfill.quantities.comparison import Comparison, Reason, compare
from numfill.quantities.numerals import value_of
from numfill.quantities.quantity import Span

# Each of these kinds of candidate writes a single mention another way. Its probability therefore
# counts towards the headline speaking of that mention. See `proposals.KINDS`.
_RESTATING_KINDS = (
    *DIRECT_KINDS,
    *MISMATCHED_KINDS,
    *("separators", "converted", "one_in", "compound", "percentage", "short_year"),
)
# Besides the most relevant mentions, this many of those nearest in amount are compared.
_NEAREST_AMOUNTS = 8
# A derivation that is less likely than this matters only if it gives about the claim's number.
_LEAST_PROBABILITY, _NEAR = 0.02, 0.35
# This many sentences are kept for a claim, and a word is followed into only so many.
_PASSAGES, _MOST_SENTENCES_OF_A_WORD = 6, 200
_NAME = r"(?:the )?\p{Lu}[\p{L}'’.-]{0,30}(?: \p{Lu}[\p{L}'’.-]{0,30}){0,3}(?<![\p{Ll}]{3}\.)"
_LIST_OF_NAMES = regex.compile(
    rf"\b(?:(?P<item>{_NAME}), ){{0,20}}(?P<item>{_NAME}),? and (?P<item>{_NAME})"
)


@dataclass(frozen=True)
class Finding:
    """One quantity that the article states or implies, set against the claim."""

    comparison: Comparison
    evidence: list[Span]
    # The filler's probability that the claim speaks of it.
    probability: float
    # If the article does not state it, the kind of the derivation that gives it.
    derived_by: str | None = None
    # The words that stand near both it and the claim, each weighted by how near. For a derivation,
    # this is the least of its operands'.
    words_near: float = 0
    # What a derivation starts from, the smallest first.
    operands: tuple[Quantity, ...] = ()

    @property
    def claimed(self) -> Quantity:
        return self.comparison.claimed

    @property
    def given(self) -> Quantity:
        return self.comparison.given

    @property
    def reason(self) -> Reason:
        return self.comparison.reason

    @property
    def is_a_ratio(self) -> bool:
        """Only these bear on `doubles`: neither 2 cats do, nor 1 cat and 1 dog."""
        is_stated = self.given.unit in ("times", "percent") or self.given.is_proportion
        return is_stated and self.derived_by in (None, "product")

    @property
    def agrees(self) -> bool:
        """A loose bound is true of most numbers. It needs a stated one, and must be round."""
        if self.claimed.form == "implied" and not self.is_a_ratio:
            return False
        by_one_operand = (compare(self.claimed, each).is_supported for each in self.operands)
        if len(self.operands) > 1 and any(by_one_operand):
            return False  # 1,800 and 10 make about 1,800, but no one means that sum.
        if not self.comparison.is_supported or not self.comparison.is_loose_bound:
            return self.comparison.is_supported
        if self.derived_by:
            return False
        value = self.claimed.value or 0
        return (value % 5 == 0 or value in range(10)) and self.claimed.bound != "at most"


class Evidence:
    """`ranking` has every derivation for the claim's blanked sentence, as the filler scores it."""

    def __init__(self, claim: Claim, article: Article, ranking: Sequence[Candidate]) -> None:
        self.claim, self.article, self.ranking = claim, article, ranking
        self._relevance = Relevance(article, claim.masked_sentence)
        # A word that the article lacks may be a paraphrase, so it counts as a fairly common one.
        self.rarity = {
            word: 1 / math.sqrt(len(article.sentences_by_word.get(word, ())) or 4)
            for word in self._relevance.near_blank
        }

    @cached_property
    def passages(self) -> list[int]:
        """The sentences that are most like the claim's, the best first."""
        scores: Counter[int] = Counter()
        for word in self.rarity:
            scores.update(self.article.sentences_by_word.get(word, [])[:_MOST_SENTENCES_OF_A_WORD])
        return sorted(scores, key=lambda each: (-self.share_of_words([each]), each))[:_PASSAGES]

    def share_of_words(self, sentences: Sequence[int]) -> float:
        """How much of the claim's sentence is in these. Rare words count for more."""
        held = [self.article.senses_by_sentence[each] for each in sentences]
        shared = sum(value for word, value in self.rarity.items() if any(word in s for s in held))
        return shared / (sum(self.rarity.values()) or 1)

    @property
    def has_a_new_word_beside(self) -> bool:
        """Whether the word after a count is one that the article lacks, in any form or sense."""
        quantity, after = self.claim.quantity, self._relevance.after_blank
        is_a_count = quantity.noun and not quantity.has_unit
        return bool(is_a_count and after and next(iter(after)) not in self.article.sense_counts)

    def sentences_of(self, finding: Finding) -> list[int]:
        return sorted({self.article.sentence_of(start) for start, _ in finding.evidence})

    @cached_property
    def findings(self) -> list[Finding]:
        """Likeliest first."""
        claim, mentions = self.claim, self._mentions()
        spans = {(each.quantity.start, each.quantity.end): each for each in mentions}
        by_span: dict[Span, float] = defaultdict(float)
        by_guess: dict[str, float] = {}
        findings = []
        for candidate in self.ranking:
            evidence, probability = candidate.evidence, math.exp(candidate.log_prob)
            if candidate.kind in _RESTATING_KINDS and len(evidence) == 1 and evidence[0] in spans:
                by_span[evidence[0]] += probability
            elif candidate.kind == "guess":
                by_guess[candidate.answer] = probability
            elif quantity := _derived_quantity(claim, candidate):
                comparison = compare(claim.quantity, quantity)
                used = [spans[span] for span in evidence if span in spans]
                near = min(map(self._words_near, used), default=0)
                operands = tuple(each.quantity for each in sorted(used, key=lambda it: it.amount))
                findings.append(
                    Finding(comparison, evidence, probability, candidate.kind, near, operands)
                )
        for mention in mentions:
            quantity = mention.quantity
            findings.append(
                Finding(
                    compare(claim.quantity, quantity),
                    [(quantity.start, quantity.end)],
                    sum(value for span, value in by_span.items() if quantity.overlaps(span)),
                    words_near=self._words_near(mention),
                )
            )
        findings += self._counts(by_guess)
        if claim.quantity.amount == 1 and not claim.quantity.has_unit and not claim.is_loose:
            # An article that tells of a single victim need not count to one.
            as_claimed = Comparison(claim.quantity, claim.quantity)
            findings.append(Finding(as_claimed, [], by_guess.get("1", 0), "guess"))
        return sorted(findings, key=lambda finding: -finding.probability)

    def _words_near(self, mention: Mention) -> float:
        return self._relevance.match(mention).words_near_both

    def _mentions(self) -> list[Mention]:
        """In a short article, these are all of them."""
        amount, by_amount = abs(self.claim.quantity.amount or Fraction(0)), self.article.by_amount
        middle = bisect_left(by_amount, amount, key=lambda each: abs(each.amount))
        nearest = by_amount[max(0, middle - _NEAREST_AMOUNTS // 2) : middle + _NEAREST_AMOUNTS]
        mentions = dict.fromkeys([*self._relevance.weighed, *nearest])
        return sorted(mentions, key=lambda each: each.quantity.start)

    def _counts(self, by_guess: dict[str, float]) -> Iterator[Finding]:
        """`Hull, Goole and Selby` are three."""
        claimed, document = self.claim.quantity, self.article.document
        if claimed.has_unit or claimed.form not in ("digits", "words") or claimed.is_year:
            return
        # The names often follow the sentence that says what they are.
        for index in dict.fromkeys(each + step for each in self.passages[:3] for step in (0, 1)):
            for names in _LIST_OF_NAMES.finditer(document.text, *self.article.span_of(index)):
                count = str(len(names.captures("item")))
                quantity = Quantity(*names.span(), count, "digits", Fraction(count), phrase=count)
                comparison = compare(claimed, replace(quantity, digits=count))
                yield Finding(comparison, [names.span()], by_guess.get(count, 0), "count")


def _derived_quantity(claim: Claim, candidate: Candidate) -> Quantity | None:
    """The candidate's answer as the claim's sentence would say it, but before any rounding.

    A derivation is in the unit of its blank, so that is the claim's.
    """
    answer, claimed = value_of(candidate.answer), float(claim.quantity.value or 0)
    is_far = answer and not claim.blank_ending and abs(claimed / float(answer) - 1) > _NEAR
    is_idle = is_far and not claim.quantity.alternatives and not claim.quantity.bound
    if not candidate.calculation or (is_idle and math.exp(candidate.log_prob) < _LEAST_PROBABILITY):
        return None
    start = claim.masked_sentence.index(BLANK)
    filled = claim.masked_sentence.replace(BLANK, candidate.answer, 1)
    quantity = next((each for each in quantities_in(filled) if each.end > start), None)
    calculation = parse(candidate.calculation)
    if quantity and not isinstance(calculation, str) and calculation.operator.endswith("Round"):
        quantity = replace(quantity, value=evaluate(calculation.arguments[0]), alternatives=())
    if quantity and quantity.value and is_a_multiple(claim.quantity) and claimed < 1:
        return quantity.with_value(1 / quantity.value)  # The ranker divides the larger amount.
    return quantity
