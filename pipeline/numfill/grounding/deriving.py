"""Find every derivation by which an article could give the number for a blank."""

from dataclasses import replace

import regex

from numfill.corpora.records import BLANK
from numfill.grounding.derivations import evaluated
from numfill.grounding.features.row import Row
from numfill.grounding.mentions import Article, Blank
from numfill.grounding.reading import read_article, read_blank
from numfill.grounding.relevance import Relevance
from numfill.grounding.restating import restated_source
from numfill.grounding.rules.pairs import from_pairs
from numfill.grounding.rules.proposal import result_or_none, suits_scale
from numfill.grounding.rules.remainders import remainders
from numfill.grounding.rules.single import as_compounds, converted, restated
from numfill.grounding.rules.years import from_years
from numfill.text.quantities import quantities_in

__all__ = ["quantities_in", "read_row"]

# Only the most relevant mentions are used, which bounds the list on number-heavy text.
_MAX_MENTIONS = 40
_MAX_COMPOUNDS = 6
_BLANK_WITH_M = regex.compile(rf"{BLANK} ?[mM]\b")


def read_row(news: str, headline: str) -> Row:
    article, blank = _read_together(news, headline)
    relevance = Relevance(article, blank)
    mentions = sorted(article.mentions, key=relevance.of, reverse=True)[:_MAX_MENTIONS]
    compounds = sorted(article.compounds, key=relevance.of, reverse=True)[:_MAX_COMPOUNDS]
    with_value = [mention for mention in mentions if mention.quantity.value is not None]
    proposals = [
        *(proposal for mention in mentions for proposal in restated(mention, blank)),
        *as_compounds(compounds + with_value, blank),
        *remainders(news, article, blank),
        *from_years(with_value, article, blank),
        *(proposal for mention in with_value for proposal in converted(mention, blank)),
        *from_pairs(with_value, blank),
    ]
    derivations = evaluated(proposals, blank, result_or_none)
    for index, derivation in enumerate(derivations):
        if restatement := restated_source(derivation, blank):
            derivations[index] = replace(derivation, restated=restatement)
    return Row(article, blank, relevance, derivations)


def _read_together(news: str, headline: str) -> tuple[Article, Blank]:
    """An `m` may be millions or metres, and each text helps to settle the other's."""
    article, blank = read_article(news), read_blank(headline)
    if _BLANK_WITH_M.search(headline) and blank.context.unit != "money":
        in_millions = read_blank(_BLANK_WITH_M.sub(f"{BLANK} million", headline))
        in_metres = read_blank(_BLANK_WITH_M.sub(f"{BLANK} metres", headline))
        possible = [
            mention
            for mention in article.mentions
            if mention.quantity.unit == "metre" or suits_scale(mention, in_millions)
        ]
        # The headline's own words decide only if the article has both kinds, or neither.
        are_metres = {mention.quantity.unit == "metre" for mention in possible}
        if len(are_metres) == 1:
            blank = replace(in_metres if are_metres.pop() else in_millions, headline=headline)
    return read_article(news, "metres") if blank.context.unit == "length" else article, blank
