"""Whether an article supports a number for a headline's blank."""

from collections.abc import Sequence

from numfill.corpora.records import Candidate
from numfill.grounding.case import Case
from numfill.grounding.chooser import Chooser
from numfill.grounding.reading import read_blank
from numfill.text.calculations import evaluate, parse
from numfill.text.numerals import same_number

# The least probability at which a number passes. benchmarks/check_rates.py shows its effect.
_MIN_PROBABILITY = 0.1
# A guess is not in the article, `off_scale` would pass `$5M` for five billion, and `off_unit` would
# pass `6 Years` for six months.
_UNSOUND_KINDS = ("guess", "off_scale", "off_unit")
# These write one mention's amount in another form, perhaps rounded. See `derivations.KINDS`.
_RESTATING_KINDS = ("copy", "words", "rescaled", "separators")
_UPPER_BOUNDS, _LOWER_BOUNDS = ("nearly", "below", "at most"), ("above", "at least")


def support_for(number: str, case: Case, chooser: Chooser) -> Candidate | None:
    """The number's derivation, if it has one and is likely enough for this blank. Else None.

    Its probability is the total of the shortlisted answers that say the same thing, since `3K` is
    as true of 3,278 as `3.3K` is. So the case must have a shortlist, which `Filler` makes for any
    run. The model's reply counts only if it is on that list.
    """
    derivations = [
        derivation
        for derivation in case.derivations
        if same_number(derivation.answer, number)
        and derivation.kind not in _UNSOUND_KINDS
        and _keeps_to_bound(derivation, case.row.masked_headline)
    ]
    probabilities = chooser.answer_probabilities(case)
    total, first = 0.0, None
    for candidate in case.candidates:
        if derivation := _agreeing_derivation(candidate, derivations):
            total += probabilities[candidate.answer]
            first = first or derivation  # The likeliest candidate comes first.
    return first if total >= _MIN_PROBABILITY else None


def _keeps_to_bound(derivation: Candidate, masked_headline: str) -> bool:
    """Rounding to tens is coarse. 38 gives `Nearly 40`, but `At Least 40` would be false."""
    calculation = parse(derivation.calculation or "")
    if isinstance(calculation, str) or calculation.operator != "Round":
        return True
    exact, places = calculation.arguments
    if places != "-1":
        return True
    bound = read_blank(masked_headline).bound
    is_rounded_up = evaluate(calculation) > evaluate(exact)
    return bound in (None, "about", *(_UPPER_BOUNDS if is_rounded_up else _LOWER_BOUNDS))


def _agreeing_derivation(
    candidate: Candidate, derivations: Sequence[Candidate]
) -> Candidate | None:
    """Of one number's derivations, the one that `candidate` agrees with, if any."""
    for derivation in derivations:
        both_restate = derivation.kind in _RESTATING_KINDS and candidate.kind in _RESTATING_KINDS
        same_mentions = derivation.evidence == candidate.evidence
        if same_mentions and (both_restate or derivation.answer == candidate.answer):
            return derivation
    # The candidate may be this very number, listed with other evidence or as a guess. It still
    # counts, and the plainest derivation, which comes first, stands as its evidence.
    if derivations and same_number(candidate.answer, derivations[0].answer):
        return derivations[0]
    return None
