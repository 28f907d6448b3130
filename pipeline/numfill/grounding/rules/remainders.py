"""The rule for `the rest`, which is 70% in `30% agreed; the rest did not`."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import islice

import regex

from numfill.grounding.derivations import Proposal, call
from numfill.grounding.mentions import Article, Blank, Mention, context_of, token_index
from numfill.grounding.rules.proposal import as_written
from numfill.text.quantities import Quantity

# `the rest of the year` is the rest of something else.
_THE_REST = regex.compile(r"\b[Tt]he (?:rest|remainder|others)\b(?! of (?!them))")
_MAX_TOKENS_APART = 25
_MAX_REMAINDERS = 5


def remainders(news: str, article: Article, blank: Blank) -> Iterator[Proposal]:
    """The words count as a mention, so that those around them can be matched with the headline."""
    if blank.context.unit != "percent":
        return
    for words in islice(_THE_REST.finditer(news), _MAX_REMAINDERS):
        token = token_index(article.tokens, words.start())
        shares = [
            mention
            for mention in article.mentions
            if mention.quantity.unit == "percent" and 0 < token - mention.token <= _MAX_TOKENS_APART
        ]
        rest = Fraction(100) - sum(share.amount for share in shares)
        if shares and 0 < rest < 100:
            quantity = Quantity(*words.span(), words[0], "fraction", rest, unit="percent")
            context = context_of(news, article.tokens, words.span())
            # After `30% of voters`, it means `70% of voters`.
            shared = shares[0].context.after
            left_out = shared[:3] if shared[1].concept == "of" else shared[:1]
            context = replace(context, after=left_out + context.after, unit="percent")
            mention = Mention(quantity, context, shares[-1].sentence, token)
            yield Proposal("words", call("Subtract", "100", *map(as_written, shares)), (mention,))
