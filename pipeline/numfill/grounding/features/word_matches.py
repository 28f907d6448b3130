"""Features that compare the words around a proposal's source with the headline's words.

`relevance.py` explains the two weights that they use, nearness and rarity.
"""

from collections.abc import Sequence

from numfill.grounding.features.declaring import per_pair, per_proposal, per_source
from numfill.grounding.features.row import Row
from numfill.grounding.mentions import Mention, Token, senses
from numfill.grounding.proposals import MISMATCHED_KINDS, Proposal

_RELEVANCE_OF_A_GUESS = -1
_COST_OF_ARITHMETIC = 4
_COST_OF_ROUNDING = 2
_COST_OF_A_MISMATCH = 3


@per_source()
def words_near_both(row: Row, source: Mention) -> float:
    return row.relevance.match(source).words_near_both


@per_source()
def rare_words_near_source(row: Row, source: Mention) -> float:
    return row.relevance.match(source).rare_words_near_mention


@per_source()
def rare_words_near_both(row: Row, source: Mention) -> float:
    return row.relevance.match(source).rare_words_near_both


@per_source()
def rare_words_in_sentence(row: Row, source: Mention) -> float:
    return row.relevance.match(source).rare_words_in_sentence


@per_source()
def words_near_blank_in_sentence(row: Row, source: Mention) -> float:
    relevance = row.relevance
    sentence = relevance.match(source).sentence
    return sum(relevance.near_blank[word] for word in relevance.rarity if word in sentence)


@per_source()
def rare_words_in_window(row: Row, source: Mention) -> float:
    """Unlike `rare_words_near_source`, this does not fade with distance."""
    window = set(senses(source.context.before + source.context.after))
    return sum(rarity for word, rarity in row.relevance.rarity.items() if word in window)


@per_source()
def words_before_source_and_before_blank(row: Row, source: Mention) -> float:
    return _overlap(row.relevance.match(source).before, row.relevance.before_blank)


@per_source()
def words_before_source_and_after_blank(row: Row, source: Mention) -> float:
    """Word order may flip: `killed 12` in the article, and `____ Killed` in the headline."""
    return _overlap(row.relevance.match(source).before, row.relevance.after_blank)


@per_source()
def words_after_source_and_before_blank(row: Row, source: Mention) -> float:
    return _overlap(row.relevance.match(source).after, row.relevance.before_blank)


@per_source()
def words_after_source_and_after_blank(row: Row, source: Mention) -> float:
    return _overlap(row.relevance.match(source).after, row.relevance.after_blank)


@per_source()
def shared_run_before(row: Row, source: Mention) -> float:
    return _shared_run(source.context.before, row.blank.context.before)


@per_source()
def shared_run_after(row: Row, source: Mention) -> float:
    return _shared_run(source.context.after, row.blank.context.after)


@per_source()
def same_word_before(row: Row, source: Mention) -> float:
    return _same_nearest_word(source.context.before, row.blank.context.before)


@per_source()
def same_word_after(row: Row, source: Mention) -> float:
    return _same_nearest_word(source.context.after, row.blank.context.after)


@per_source()
def same_unit(row: Row, source: Mention) -> float:
    """`word` and `name` stand for every unlisted word, so sharing one of them means nothing."""
    unit = source.context.unit
    return unit == row.blank.context.unit and unit not in ("word", "name")


@per_source()
def headline_covered_by_sentence(row: Row, source: Mention) -> float:
    headline_words = row.relevance.near_blank.keys()
    return len(row.relevance.match(source).sentence & headline_words) / (len(headline_words) or 1)


@per_source()
def headline_numbers_near_source(row: Row, source: Mention) -> float:
    near_source = row.relevance.match(source).near_mention
    return sum(nearness for word, nearness in near_source.items() if word[0].isdigit())


@per_pair()
def second_words_near_both(row: Row, first: Mention, second: Mention) -> float:
    return row.relevance.match(second).words_near_both


@per_pair()
def second_rare_words_near_source(row: Row, first: Mention, second: Mention) -> float:
    return row.relevance.match(second).rare_words_near_mention


@per_pair()
def second_rare_words_near_both(row: Row, first: Mention, second: Mention) -> float:
    return row.relevance.match(second).rare_words_near_both


@per_pair()
def second_rare_words_in_sentence(row: Row, first: Mention, second: Mention) -> float:
    return row.relevance.match(second).rare_words_in_sentence


@per_proposal()
def plain_score(row: Row, proposal: Proposal) -> float:
    """The score before any training, which the trees learn to correct.

    A proposal is as relevant as its weakest source, less a cost for each step of working. The
    costs are large enough that a number which the article states nearly always beats one that is
    worked out from it, and that beats one in the wrong unit.
    """
    relevance = min(map(row.relevance.of, proposal.sources), default=_RELEVANCE_OF_A_GUESS)
    cost = 0 if proposal.is_direct else _COST_OF_ARITHMETIC
    if proposal.kind in MISMATCHED_KINDS:
        cost += _COST_OF_A_MISMATCH
    if proposal.rounding:
        cost += _COST_OF_ROUNDING
    return relevance - cost


def _overlap(first: dict[str, float], second: dict[str, float]) -> float:
    return sum(weight * second.get(word, 0) for word, weight in first.items())


def _same_nearest_word(first: Sequence[Token], second: Sequence[Token]) -> bool:
    """Compares the nearest words that are not stop words, within four tokens of each number."""
    nearest = senses(first[:4])[:1]
    return bool(nearest) and nearest == senses(second[:4])[:1]


def _shared_run(first: Sequence[Token], second: Sequence[Token]) -> int:
    """How many tokens in a row are the same, going outwards from the two numbers."""
    run = 0
    for one, other in zip(_comparable(first), _comparable(second), strict=False):
        if one != other or not one:
            break
        run += 1
    return run


def _comparable(tokens: Sequence[Token]) -> list[str]:
    return [token.stem or token.text.lower() for token in tokens if token.text != "-"]
