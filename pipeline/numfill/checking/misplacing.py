"""Signs that an agreeing number is about something else, which the model can miss.

The model must choose one of the article's numbers, so it cannot say that none is meant. And it
takes a headline's other numbers on trust, so it is misled when two have changed places.
"""

from numfill.checking.claims import Claim
from numfill.checking.figures import Figure
from numfill.checking.measures import COUNT
from numfill.checking.sources import Source
from numfill.checking.support import Comparison, share_of_words
from numfill.grounding.relevance import Relevance

# Senses of `text/lexicon.py`. A number that counts the one does not count the other.
_DEATH, _INJURY = "<death>", "<injury>"
# The nearness of a word that is at most two words from a number. See `grounding/relevance.py`.
_BESIDE = 0.7
# A sentence with this many words, besides stop words, is longer than nearly any headline.
_LONG_SENTENCE_WORDS = 9
# Less overlap than this is next to none. It was set on people's labels for summaries.
_LEAST_OVERLAP = 0.2


def is_about_something_else(comparison: Comparison, relevance: Relevance) -> bool:
    ends = {comparison.claimed.end_of_change, comparison.given.end_of_change}
    is_a_count = comparison.claimed.measure == COUNT  # `Dead at 83` counts no one.
    return ends == {"from", "to"} or (
        is_a_count and _counts_another_outcome(comparison.source, relevance)
    )


def is_unrelated(source: Source, relevance: Relevance) -> bool:
    """Whether a long sentence has next to no words in common with the mention's.

    A headline is too short and too freely worded for that to tell. An age is given once, in any
    sentence, and then serves for the person throughout.
    """
    is_long = len(relevance.near_blank) >= _LONG_SENTENCE_WORDS
    if not is_long or not source.match or "<age>" in relevance.after_blank:
        return False
    return share_of_words(source, relevance) + source.words_near < _LEAST_OVERLAP


def has_changed_places(claim: Claim, given: Figure) -> bool:
    """Whether the mention counts what another number of the headline does.

    In `30 Arrested, 12 Knives Seized`, the first number is not supported by `30 knives`.
    """
    return given.noun in claim.other_nouns and given.noun != claim.figure.noun


def _counts_another_outcome(source: Source, relevance: Relevance) -> bool:
    """Whether the headline counts the dead, say, and the mention the injured, or houses."""
    claimed = _outcome_beside(relevance.before_blank, relevance.after_blank)
    if not claimed or not source.match or source.figure.has_unit:
        return False
    if given := _outcome_beside(source.match.before, source.match.after):
        return given != claimed
    tells_of_no_death = claimed == _DEATH and claimed not in relevance.rarity
    return tells_of_no_death and source.figure.measure == COUNT


def _outcome_beside(before: dict[str, float], after: dict[str, float]) -> str | None:
    death, injury = (max(before.get(each, 0), after.get(each, 0)) for each in (_DEATH, _INJURY))
    if death == injury or max(death, injury) < _BESIDE:
        return None
    return _DEATH if death > injury else _INJURY
