"""An article's numbers and a headline's blank, as version 1 reads them."""

from bisect import bisect_right
from functools import lru_cache
from itertools import pairwise

from numfill.corpora.records import BLANK
from numfill.grounding.mentions import Article, Blank, Mention, context_of, token_index, tokens_in
from numfill.grounding.version_1.quantities import quantities_in, scale_after
from numfill.text.sentences import sentence_starts


@lru_cache(maxsize=4)
def read_article(text: str) -> Article:
    tokens = tokens_in(text, 0, len(text))
    starts_of_sentences = sentence_starts(text)
    mentions = [
        Mention(
            quantity,
            context_of(text, tokens, (quantity.start, quantity.end)),
            sentence=bisect_right(starts_of_sentences, quantity.start) - 1,
            token=token_index(tokens, quantity.start),
        )
        for quantity in quantities_in(text)
    ]
    first_tokens = [token_index(tokens, start) for start in starts_of_sentences]
    # A dateline reads `(Oct 7, 2014  12:40 PM CDT)`, so its numbers begin with the day and year.
    in_dateline = (mention for mention in mentions if mention.in_dateline)
    return Article(
        tokens,
        sentences=[tokens[start:end] for start, end in pairwise([*first_tokens, len(tokens)])],
        mentions=[mention for mention in mentions if not mention.in_dateline],
        dateline_day=next(in_dateline, None),
        dateline_year=next(in_dateline, None),
    )


def read_blank(headline: str) -> Blank:
    start = headline.index(BLANK)
    scale, end = scale_after(headline, start + len(BLANK))
    tokens = tokens_in(headline, 0, len(headline))
    context = context_of(headline, tokens, (start, end))
    others = [quantity for quantity in quantities_in(headline) if quantity.form != "implied"]
    return Blank(headline, tokens, context, scale, others)
