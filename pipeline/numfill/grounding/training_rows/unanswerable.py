"""Rows whose article does not give the answer. Every NumHG article does."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

from numfill.corpora.records import Headline
from numfill.grounding.features.table import candidate_table
from numfill.grounding.mentions import read_row
from numfill.grounding.proposals import DIRECT_KINDS

# One row in this many is made unanswerable, and one of those in this many gets another's article.
_ONE_ROW_IN, _ONE_WRONG_ARTICLE_IN = 5, 10


def unanswerable_rows(rows: Sequence[Headline], seed: int) -> Iterator[tuple[int, Headline]]:
    """Each comes with the index of the row that it is made from."""
    order = list(range(len(rows)))
    random.Random(seed).shuffle(order)
    for count, index in enumerate(order[: len(rows) // _ONE_ROW_IN]):
        if count % _ONE_WRONG_ARTICLE_IN == 0:
            yield index, replace(rows[index], news=rows[order[-1 - count]].news)
        elif cut := without_its_fact(rows[index]):
            yield index, cut


def without_its_fact(row: Headline) -> Headline | None:
    """The row less each sentence that gives its answer. None if that is no sentence, or all."""
    article, headline = read_row(row)
    giving = [
        each for each in candidate_table(article, headline).candidates if each.answer == row.answer
    ]
    # Where the article states the answer, a sum that also gives it does so by chance.
    giving = [each for each in giving if each.kind in DIRECT_KINDS] or giving
    starts = [start for each in giving for start, _ in each.evidence]
    document, cut = article.document, sorted(set(map(article.sentence_of, starts)))
    if not cut or len(cut) == len(document.sentence_starts) or min(starts) < article.span_of(0)[0]:
        return None
    # The space after a sentence goes with it, so that nothing shows where the cut was.
    ends = [*document.sentence_starts[1:], len(document.text)]
    rest = document.prose.without((document.sentence_starts[each], ends[each]) for each in cut)
    return replace(row, news=rest.text.strip(), masked_headline=headline)
