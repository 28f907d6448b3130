"""What the article says in place of a flagged number, if it says anything.

The model always picks one of the article's numbers, even when the headline speaks of something that
the article lacks. So its pick counts only if it is the same sort of number, among similar words.
"""

from collections.abc import Sequence

from numfill.checking.comparing import MISMATCHES, SUPPORTED, amount_in_terms_of
from numfill.checking.misplacing import is_about_something_else
from numfill.checking.support import Comparison, share_of_words
from numfill.grounding.relevance import Relevance

# The probabilities at which the headline may speak of a source, likely does, and surely does.
_POSSIBLE, _LIKELY, _SURE = 0.05, 0.5, 0.9
# `Source.words_near` is about this if a word next to the claim is within three of the mention.
_ONE_WORD_NEAR = 0.5
# The share of the claim's words that the mention's sentence must hold.
_LEAST_SHARED = 0.3
_LEAD_CHARACTERS = 200


def rival_of(compared: Sequence[Comparison], relevance: Relevance) -> Comparison | None:
    """The same digits at another scale or in another unit are a common slip, so they need less."""
    differing = [
        each
        for each in compared
        if each.reason not in SUPPORTED
        and each.source.derived_by != "guess"
        and not is_about_something_else(each, relevance)
    ]
    likeliest = next((each for each in differing if _is_likely(each, compared, relevance)), None)
    if likeliest and likeliest.reason in MISMATCHES:
        return likeliest
    for slip in filter(_is_a_slip, differing):
        # The wrong scale or unit misleads the model, so the words around the slip count too.
        is_nearer = not likeliest or slip.source.words_near > likeliest.source.words_near
        is_measured_alike = slip.claimed.has_unit == slip.given.has_unit
        is_plausible = is_nearer and (is_measured_alike or slip.reason == "unit")
        if is_plausible or slip.source.probability >= _POSSIBLE:
            return slip
    return likeliest


def is_sure(rival: Comparison, compared: Sequence[Comparison], relevance: Relevance) -> bool:
    """Whether the rival is sure enough to be put into the headline with no one checking it."""
    if rival.source.is_used_elsewhere:
        return False
    if _is_the_only_number(rival, compared):
        return True
    is_alike = share_of_words(rival.source, relevance) >= _LEAST_SHARED
    if _is_a_slip(rival):
        likeliest = next(each for each in compared if not each.source.derived_by).source
        is_uncontested = likeliest is rival.source or likeliest.probability < _LIKELY
        # Any bare `three` has the digits of `3M`, so its words alone are not enough.
        is_uncontested = is_uncontested and rival.given.measure != ""
        return rival.source.probability >= _LIKELY or (is_alike and is_uncontested)
    is_measured_alike = rival.claimed.has_unit == rival.given.has_unit
    return is_alike and is_measured_alike and rival.source.probability >= _SURE


def has_a_word_near(rival: Comparison) -> bool:
    return rival.source.words_near >= _ONE_WORD_NEAR


def _is_likely(each: Comparison, compared: Sequence[Comparison], relevance: Relevance) -> bool:
    if not _is_the_same_sort(each):
        return False
    if _is_the_only_number(each, compared):
        return True
    if each.source.derived_by:
        return each.source.probability >= _SURE
    is_alike = has_a_word_near(each) or share_of_words(each.source, relevance) >= _LEAST_SHARED
    return is_alike and each.source.probability >= _LIKELY


def _is_a_slip(each: Comparison) -> bool:
    return each.reason in ("unit", "scale") and not each.source.derived_by


def _is_the_same_sort(each: Comparison) -> bool:
    """A year does not stand in for a count, nor a name for a rank."""
    claimed, given = each.claimed, each.given
    if claimed.amount is None or given.amount is None:
        return claimed.amount == given.amount and claimed.quantity.form == given.quantity.form
    first, second = claimed.quantity, given.quantity
    return (
        first.is_year == second.is_year
        and first.is_name == second.is_name
        and second.form != "implied"
        and (_is_a_slip(each) or amount_in_terms_of(claimed, given) is not None)
    )


def _is_the_only_number(each: Comparison, compared: Sequence[Comparison]) -> bool:
    """If an article leads with its one number, the headline means that, in whatever words."""
    is_in_lead = each.given.quantity.start < _LEAD_CHARACTERS
    if each.source.derived_by or each.source.is_used_elsewhere:
        return False
    if not is_in_lead or each.claimed.has_unit != each.given.has_unit:
        return False
    return all(
        other is each or other.source.derived_by or other.given.quantity.form == "implied"
        for other in compared
    )
