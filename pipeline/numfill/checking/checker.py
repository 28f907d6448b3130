"""Check one headline's claims, once a model has scored the blank of each."""

from collections.abc import Sequence
from typing import NamedTuple

from numfill.checking.claims import Claim
from numfill.checking.comparing import Reason
from numfill.checking.explanations import explain
from numfill.checking.fixes import applied, fix_for
from numfill.checking.sources import sources_for
from numfill.checking.verdicts import judge
from numfill.corpora.records import Span
from numfill.grounding.case import Case
from numfill.grounding.chooser import Chooser


class Checked(NamedTuple):
    span: Span
    supported: bool
    reason: Reason
    explanation: str
    confidence: float
    evidence: list[Span]
    suggestion: str | None
    fixed_headline: str | None


def check_claims(
    headline: str, claims: Sequence[tuple[Claim, Case]], chooser: Chooser, threshold: float
) -> list[Checked]:
    judged = []
    for claim, case in claims:
        sources, relevance = sources_for(claim, case, chooser)
        if judgement := judge(claim, sources, relevance, threshold):
            probabilities = chooser.answer_probabilities(case)
            answers = sorted(probabilities, key=lambda answer: -probabilities[answer])
            fix = fix_for(claim, judgement, headline, answers)
            judged.append((claim, case, judgement, fix))

    fixed_headline = applied(headline, {fix.edit for *_, fix in judged if fix.edit})
    checked = []
    for claim, case, judgement, fix in judged:
        is_supported, shown = judgement.is_supported, judgement.rival or judgement.agreement
        checked.append(
            Checked(
                claim.span,
                is_supported,
                judgement.reason,
                explain(claim, judgement, case.row.news),
                round(judgement.support if is_supported else 1 - judgement.support, 4),
                shown.source.evidence if shown else [],
                fix.suggestion,
                fixed_headline if fix.edit else None,
            )
        )
    return checked
