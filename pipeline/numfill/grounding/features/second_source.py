"""Features of the second mention, for derivations that use two, such as sums."""

from numfill.grounding.features.declaring import per_pair
from numfill.grounding.features.row import Row
from numfill.grounding.mentions import Mention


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


@per_pair()
def tokens_between_sources(row: Row, first: Mention, second: Mention) -> float:
    return second.token - first.token


@per_pair()
def sentences_between_sources(row: Row, first: Mention, second: Mention) -> float:
    return second.sentence - first.sentence


@per_pair()
def sources_share_unit(row: Row, first: Mention, second: Mention) -> float:
    return second.context.unit == first.context.unit


@per_pair()
def second_amount(row: Row, first: Mention, second: Mention) -> float:
    return float(second.amount)
