"""Signs that an agreeing number is about something else, which the model can miss.

The model must choose one of the article's numbers, so it cannot say that none is meant. And it
takes a headline's other numbers on trust, so it is misled when two have changed places.
"""

from numfill.checking.claims import Claim, counted_noun
from numfill.checking.evidence import Finding
from numfill.grounding.relevance import Relevance
from numfill.quantities import Quantity
from numfill.quantities.units import COUNT

# Senses of `text/lexicon.py`. A number that counts the one does not count the other.
_DEATH, _INJURY = "<death>", "<injury>"
# The nearness of a word that is at most two words from a number. See `grounding/relevance.py`.
_BESIDE = 0.7
# A sentence with this many words, besides stop words, is longer than nearly any headline.
_LONG_SENTENCE_WORDS = 9
# Less overlap than this is next to none. It was set on people's labels for summaries.
_LEAST_OVERLAP = 0.2


def is_about_something_else(finding: Finding, relevance: Relevance) -> bool:
    ends = {finding.claimed.end_of_change, finding.given.end_of_change}
    is_a_count = finding.claimed.measure == COUNT  # `Dead at 83` counts no one.
    return ends == {"from", "to"} or (is_a_count and _counts_another_outcome(finding, relevance))


def is_unrelated(finding: Finding, relevance: Relevance) -> bool:
    """Whether a long sentence has next to no words in common with the mention's.

    A headline is too short and too freely worded for that to tell. An age is given once, in any
    sentence, and then serves for the person throughout.
    """
    is_long = len(relevance.near_blank) >= _LONG_SENTENCE_WORDS
    if not is_long or not finding.match or "<age>" in relevance.after_blank:
        return False
    return finding.share_of_words + finding.words_near < _LEAST_OVERLAP


def has_changed_places(claim: Claim, given: Quantity) -> bool:
    """Whether the mention counts what another number of the headline does.

    In `30 Arrested, 12 Knives Seized`, the first number is not supported by `30 knives`.
    """
    return counted_noun(given) in claim.other_nouns and given.noun != claim.quantity.noun


def _counts_another_outcome(finding: Finding, relevance: Relevance) -> bool:
    """Whether the headline counts the dead, say, and the mention the injured, or houses."""
    claimed = _outcome_beside(relevance.before_blank, relevance.after_blank)
    if not claimed or not finding.match or finding.given.has_unit:
        return False
    if given := _outcome_beside(finding.match.before, finding.match.after):
        return given != claimed
    tells_of_no_death = claimed == _DEATH and claimed not in relevance.rarity
    return tells_of_no_death and finding.given.measure == COUNT


def _outcome_beside(before: dict[str, float], after: dict[str, float]) -> str | None:
    death, injury = (max(before.get(each, 0), after.get(each, 0)) for each in (_DEATH, _INJURY))
    if death == injury or max(death, injury) < _BESIDE:
        return None
    return _DEATH if death > injury else _INJURY
