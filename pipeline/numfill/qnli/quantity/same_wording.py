"""Label a pair whose statements differ only in their quantities, by comparing those."""

from collections.abc import Sequence
from dataclasses import replace

import regex

from numfill.corpora.records import Relation
from numfill.qnli.quantity.statements import RELATION_VERBS, Statement
from numfill.quantities import Quantity
from numfill.quantities.comparison import compare

_TOKEN = regex.compile(r"\p{L}+|\d+|[%*/^\p{Sm}]")
NEGATION = regex.compile(r"(?i)(?:\b(?:not|never|no|nobody|without)|n ?['’] ?t)\b")
# This matches backwards from a number, to a negation shortly before it in the same clause.
_NEGATION_BEFORE = regex.compile(rf"(?r){NEGATION.pattern}[^.,;:]{{0,24}}$")
_RATIO_OR_SCORE = regex.compile(r"(?i)\b(?:ratios?|odds|scor\w+|won|wins?|beat|vot\w+|inclusive)\b")
_CONDITION_OR_QUESTION = regex.compile(r"(?i)\bif\b|\?")


def settle_by_quantities(premise: Statement, hypothesis: Statement) -> tuple[Relation, str] | None:
    """Return the label and the comparison that gave it, or None if the wording matters too."""
    givens, claims = premise.stated, hypothesis.stated
    if _wording(premise.text, givens) != _wording(hypothesis.text, claims):
        return None
    givens_joined, claims_joined = premise.with_ranges(givens), hypothesis.with_ranges(claims)
    if len(givens_joined) == len(claims_joined) and _ranges_are_intervals(premise, givens_joined):
        givens, claims = givens_joined, claims_joined

    reasons: dict[Relation, str] = {}
    for given, claim in zip(givens, claims, strict=True):
        relation = _relation(given, claim)
        if relation is None or bool(given.unit) != bool(claim.unit):
            return None
        if given.bounds == claim.bounds and relation == _relation(claim, given) == "entailment":
            continue
        if _is_negated(premise.text, given):
            return None
        # A question with another number in it is another question, whatever the intervals say.
        if "?" in premise.text and given.bounds == claim.bounds:
            relation = "contradiction"
        words = premise.words_of(given), RELATION_VERBS[relation], hypothesis.words_of(claim)
        reasons.setdefault(relation, "`{}` {} `{}`".format(*words))
    for relation in RELATION_VERBS:
        if relation in reasons:
            return relation, reasons[relation]
    return "entailment", "the quantities are the same"


def _wording(text: str, quantities: Sequence[Quantity]) -> list[list[str]]:
    """The tokens between the quantities."""
    starts = [0, *(each.span_with_bounds[1] for each in quantities)]
    ends = [*(each.span_with_bounds[0] for each in quantities), len(text)]
    gaps = (text[start:end].casefold() for start, end in zip(starts, ends, strict=True))
    return list(map(_TOKEN.findall, gaps))


def _ranges_are_intervals(premise: Statement, quantities: Sequence[Quantity]) -> bool:
    """Whether a wider range follows from the premise's.

    It does for `4 to 7 days`. A bare `4 to 7` may instead be a ratio, a score, or a list of
    numbered items, and then its two numbers must be compared one by one.
    """
    if "between" in premise.text.lower():
        return True
    ranges = [each for each in quantities if each.high is not None]
    are_measures = all(each.unit or premise.nouns_of(each) for each in ranges)
    return are_measures and not _RATIO_OR_SCORE.search(premise.text)


def _is_negated(premise: str, quantity: Quantity) -> bool:
    """Intervals say nothing under a negation: `did not score 3` allows `did not score 4`.

    In a condition or a question, the numbers are simply given, whatever stands before them.
    """
    follows_negation = _NEGATION_BEFORE.match(premise, 0, quantity.span_with_bounds[0])
    return follows_negation is not None and not _CONDITION_OR_QUESTION.search(premise)


def _relation(given: Quantity, claim: Quantity) -> Relation | None:
    if len(given.bounds) != len(claim.bounds):
        # In `about 5` and `about less than 8`, the `about` belongs to the common wording.
        common = min(len(given.bounds), len(claim.bounds))
        given = replace(given, bounds=given.bounds[common:])
        claim = replace(claim, bounds=claim.bounds[common:])
    # The wording is the same, so what is counted is too, and so is any fall.
    given, claim = (replace(each, noun="", month="", alternatives=()) for each in (given, claim))
    return compare(claim, given).relation
