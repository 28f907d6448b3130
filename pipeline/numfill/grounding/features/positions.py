"""Features of where the sources stand in the article. A headline's number tends to come early."""

from bisect import bisect_left, bisect_right

from numfill.grounding.features.declaring import per_pair, per_source
from numfill.grounding.features.row import MENTIONS_COMPARED, Row
from numfill.grounding.mentions import Mention


@per_source()
def source_sentence(row: Row, source: Mention) -> float:
    return source.sentence


@per_source()
def source_token(row: Row, source: Mention) -> float:
    return source.token


@per_source()
def source_position(row: Row, source: Mention) -> float:
    return source.token / max(1, len(row.article.tokens))


@per_source()
def earlier_mentions_in_sentence(row: Row, source: Mention) -> float:
    return sum(other.token < source.token for other in _in_same_sentence(row, source))


@per_source()
def mentions_in_sentence(row: Row, source: Mention) -> float:
    return len(_in_same_sentence(row, source))


@per_source()
def mentions_of_amount(row: Row, source: Mention) -> float:
    return row.article.mentions_per_amount[source.amount]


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


def _in_same_sentence(row: Row, source: Mention) -> list[Mention]:
    mentions = row.article.mentions
    first = bisect_left(mentions, source.sentence, key=lambda mention: mention.sentence)
    end = bisect_right(mentions, source.sentence, key=lambda mention: mention.sentence)
    return mentions[first : min(end, first + MENTIONS_COMPARED)]
