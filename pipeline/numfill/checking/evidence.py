"""What an article offers for one claim, how it compares, and how likely it is to be meant."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

import regex

from numfill.checking.claims import Claim
from numfill.corpora.records import BLANK, Candidate
from numfill.grounding.case import Case
from numfill.grounding.chooser import Chooser
from numfill.grounding.mentions import Mention
from numfill.grounding.proposals import DIRECT_KINDS, MISMATCHED_KINDS
from numfill.grounding.relevance import Match, Relevance
from numfill.quantities import Quantity, quantities_in
from numfill.quantities.calculations import evaluate, parse
from numfill.quantities.comparison import Comparison, Reason, compare
from numfill.quantities.quantity import Span

# Each of these kinds of candidate writes a single mention another way. Its probability therefore
# counts towards the headline speaking of that mention. See `proposals.KINDS`.
_RESTATING_KINDS = (
    *DIRECT_KINDS,
    *MISMATCHED_KINDS,
    *("separators", "converted", "one_in", "compound", "percentage", "short_year"),
)
_LISTED_TOGETHER = regex.compile(r"[^.;]{0,40} and (?:another |at least |\p{Sc})?")
_SHARE_FOR_SUM = 0.1
# Besides the most relevant mentions, this many of those nearest in amount are compared.
_NEAREST_AMOUNTS = 8
# A word that the article lacks may be a paraphrase, so it counts as a fairly common one.
_RARITY_IF_MISSING = 0.5


@dataclass(frozen=True)
class Finding:
    """One quantity that the article states or implies, set against the claim."""

    comparison: Comparison
    evidence: list[Span]
    # The model's probability that the claim speaks of it.
    probability: float
    # How the words around it match the claim's sentence, if it is stated.
    match: Match | None = None
    # How much of the claim's sentence is in its own. Rare words count for more.
    share_of_words: float = 0
    # If the article does not state it, the kind of the derivation that gives it.
    derived_by: str | None = None
    # Whether another number in the claim's sentence has its amount.
    is_used_elsewhere: bool = False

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
    def words_near(self) -> float:
        """The words that stand near both it and the claim, each weighted by how near."""
        return self.match.words_near_both if self.match else 0


def findings_for(claim: Claim, case: Case, chooser: Chooser) -> tuple[list[Finding], Relevance]:
    """Likeliest first. `case` is the claim's blanked sentence, with the model's scores."""
    relevance = Relevance(case.article, claim.masked_sentence)
    mentions = _mentions_for(claim, relevance)
    spans = {(each.quantity.start, each.quantity.end) for each in mentions}

    by_span: dict[Span, float] = defaultdict(float)
    derived = []
    for candidate, probability in chooser.derivation_probabilities(case):
        evidence = candidate.evidence
        if candidate.kind in _RESTATING_KINDS and len(evidence) == 1 and evidence[0] in spans:
            by_span[evidence[0]] += probability
        elif quantity := _derived_quantity(claim, candidate):
            comparison = compare(claim.quantity, quantity)
            derived.append(Finding(comparison, evidence, probability, derived_by=candidate.kind))

    findings = [_with_share_of_parts(each, by_span, case.row.news) for each in derived]
    findings += _stated(claim, mentions, by_span, relevance)
    return sorted(findings, key=lambda finding: -finding.probability), relevance


def _mentions_for(claim: Claim, relevance: Relevance) -> list[Mention]:
    """In a short article, these are all of them."""
    amount, by_amount = abs(claim.quantity.amount or Fraction(0)), relevance.article.by_amount
    middle = bisect_left(by_amount, amount, key=lambda each: abs(each.amount))
    nearest = by_amount[max(0, middle - _NEAREST_AMOUNTS // 2) : middle + _NEAREST_AMOUNTS]
    mentions = dict.fromkeys([*relevance.weighed, *nearest])
    return sorted(mentions, key=lambda each: each.quantity.start)


def _stated(
    claim: Claim, mentions: list[Mention], by_span: dict[Span, float], relevance: Relevance
) -> Iterator[Finding]:
    other_amounts = {other.amount for other in relevance.blank.others} - {None}
    all_words = sum(relevance.rarity.get(word, _RARITY_IF_MISSING) for word in relevance.near_blank)
    for mention in mentions:
        quantity, match = mention.quantity, relevance.match(mention)
        yield Finding(
            compare(claim.quantity, quantity),
            [(quantity.start, quantity.end)],
            sum(probability for span, probability in by_span.items() if quantity.overlaps(span)),
            match,
            share_of_words=match.rare_words_in_sentence / all_words if all_words else 0,
            is_used_elsewhere=quantity.amount in other_amounts,
        )


def _with_share_of_parts(finding: Finding, by_span: dict[Span, float], prose: str) -> Finding:
    """For `4 died in Ohio and 3 in Iowa` the model expects 4, but 7 is about the same thing."""
    if finding.derived_by != "sum" or len(finding.evidence) != 2:
        return finding
    (_, first_end), (second_start, _) = sorted(finding.evidence)
    if not _LISTED_TOGETHER.fullmatch(prose, first_end, second_start):
        return finding
    of_parts = sum(by_span.get(span, 0) for span in finding.evidence)
    return replace(finding, probability=finding.probability + _SHARE_FOR_SUM * of_parts)


def _derived_quantity(claim: Claim, candidate: Candidate) -> Quantity | None:
    """The candidate's answer as the claim's sentence would say it, but before any rounding.

    A derivation is in the unit of its blank, so that is the claim's.
    """
    # A guess is not in the article. But one that tells of a single victim need not count to one.
    is_one = candidate.answer == "1" and claim.quantity.amount == 1 and not claim.quantity.has_unit
    if not candidate.calculation and not (is_one and candidate.kind == "guess"):
        return None
    start = claim.masked_sentence.index(BLANK)
    filled = claim.masked_sentence.replace(BLANK, candidate.answer, 1)
    quantity = next((each for each in quantities_in(filled) if each.end > start), None)
    calculation = parse(candidate.calculation or "1")
    if quantity and not isinstance(calculation, str) and calculation.operator.endswith("Round"):
        return replace(quantity, value=evaluate(calculation.arguments[0]), alternatives=())
    return quantity
