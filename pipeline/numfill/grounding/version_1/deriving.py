"""Every derivation that version 1 finds for a blank."""

from numfill.grounding.derivations import evaluated
from numfill.grounding.features.row import Row
from numfill.grounding.relevance import Relevance
from numfill.grounding.version_1.pairs import from_pairs
from numfill.grounding.version_1.proposal import result_or_none
from numfill.grounding.version_1.quantities import quantities_in
from numfill.grounding.version_1.reading import read_article, read_blank
from numfill.grounding.version_1.single import converted, restated
from numfill.grounding.version_1.years import from_years

__all__ = ["quantities_in", "read_row"]

_MAX_MENTIONS = 40


def read_row(news: str, headline: str) -> Row:
    article, blank = read_article(news), read_blank(headline)
    relevance = Relevance(article, blank)
    by_relevance = sorted(article.mentions, key=lambda mention: -relevance.of(mention))
    mentions = by_relevance[:_MAX_MENTIONS]
    with_value = [mention for mention in mentions if mention.quantity.value is not None]
    proposals = [
        *(proposal for mention in mentions for proposal in restated(mention, blank)),
        *from_years(with_value, article, blank),
        *(proposal for mention in with_value for proposal in converted(mention, blank)),
        *from_pairs(with_value, blank),
    ]
    return Row(article, blank, relevance, evaluated(proposals, blank, result_or_none))
