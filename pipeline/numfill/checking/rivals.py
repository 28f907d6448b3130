"""What the article says in place of a flagged number, if it says anything.

The model always picks one of the article's numbers, even when the headline speaks of something that
the article lacks. So its pick counts only if it is the same sort of number, among similar words.
"""

from collections.abc import Sequence

from numfill.checking.evidence import Finding
from numfill.checking.misplacing import is_about_something_else
from numfill.grounding.relevance import Relevance
from numfill.quantities.comparison import MISMATCHES, SUPPORTED

# The probabilities at which the headline may speak of a source, likely does, and surely does.
_POSSIBLE, _LIKELY, _SURE = 0.05, 0.5, 0.9
# `Finding.words_near` is about this if a word next to the claim is within three of the mention.
_ONE_WORD_NEAR = 0.5
# The share of the claim's words that the mention's sentence must hold.
_LEAST_SHARED = 0.3
_LEAD_CHARACTERS = 200


def rival_of(findings: Sequence[Finding], relevance: Relevance) -> Finding | None:
    """The same digits at another scale or in another unit are a common slip, so they need less."""
    differing = [
        each
        for each in findings
        if each.reason not in SUPPORTED
        and each.derived_by != "guess"
        and not is_about_something_else(each, relevance)
    ]
    likeliest = next((each for each in differing if _is_likely(each, findings)), None)
    if likeliest and likeliest.reason in MISMATCHES:
        return likeliest
    for slip in filter(_is_a_slip, differing):
        # The wrong scale or unit misleads the model, so the words around the slip count too.
        is_nearer = not likeliest or slip.words_near > likeliest.words_near
        is_measured_alike = slip.claimed.has_unit == slip.given.has_unit
        is_plausible = is_nearer and (is_measured_alike or slip.reason == "unit")
        if is_plausible or slip.probability >= _POSSIBLE:
            return slip
    return likeliest


def is_sure(rival: Finding, findings: Sequence[Finding]) -> bool:
    """Whether the rival is sure enough to be put into the headline with no one checking it."""
    if rival.is_used_elsewhere:
        return False
    if _is_the_only_number(rival, findings):
        return True
    is_alike = rival.share_of_words >= _LEAST_SHARED
    if _is_a_slip(rival):
        likeliest = next(each for each in findings if not each.derived_by)
        is_uncontested = likeliest is rival or likeliest.probability < _LIKELY
        # Any bare `three` has the digits of `3M`, so its words alone are not enough.
        is_uncontested = is_uncontested and rival.given.measure != ""
        return rival.probability >= _LIKELY or (is_alike and is_uncontested)
    is_measured_alike = rival.claimed.has_unit == rival.given.has_unit
    return is_alike and is_measured_alike and rival.probability >= _SURE


def has_a_word_near(rival: Finding) -> bool:
    return rival.words_near >= _ONE_WORD_NEAR


def _is_likely(each: Finding, findings: Sequence[Finding]) -> bool:
    if not _is_the_same_sort(each):
        return False
    if _is_the_only_number(each, findings):
        return True
    if each.derived_by:
        return each.probability >= _SURE
    is_alike = has_a_word_near(each) or each.share_of_words >= _LEAST_SHARED
    return is_alike and each.probability >= _LIKELY


def _is_a_slip(each: Finding) -> bool:
    return each.reason in ("unit", "scale") and not each.derived_by


def _is_the_same_sort(each: Finding) -> bool:
    """A year does not stand in for a count, nor a name for a rank."""
    claimed, given = each.claimed, each.given
    if claimed.times_of_day or given.times_of_day:
        return bool(claimed.times_of_day and given.times_of_day)
    if claimed.amount is None or given.amount is None:
        return claimed.amount == given.amount and claimed.form == given.form
    return (
        claimed.is_year == given.is_year
        and claimed.is_name == given.is_name
        and given.form != "implied"
        and (_is_a_slip(each) or each.comparison.amount is not None)
    )


def _is_the_only_number(each: Finding, findings: Sequence[Finding]) -> bool:
    """If an article leads with its one number, the headline means that, in whatever words."""
    is_in_lead = each.given.start < _LEAD_CHARACTERS
    if each.derived_by or each.is_used_elsewhere:
        return False
    if not is_in_lead or each.claimed.has_unit != each.given.has_unit:
        return False
    return all(
        other is each or other.derived_by or other.given.form == "implied" for other in findings
    )
