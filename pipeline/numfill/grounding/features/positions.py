"""Features of where the source stands in the article. A headline's number tends to come early."""

from numfill.grounding.features.declaring import per_source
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
    return row.mentions_per_amount[source.amount]


def _in_same_sentence(row: Row, source: Mention) -> list[Mention]:
    mentions = row.article.mentions[:MENTIONS_COMPARED]
    return [mention for mention in mentions if mention.sentence == source.sentence]
