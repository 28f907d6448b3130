"""The candidates for a blank, as the ranker is given them."""

from numfill.corpora.records import Headline
from numfill.grounding.features.table import FEATURES, table_of_row
from numfill.grounding.ranker import Ranker
from numfill.grounding.shortlisting import shortlist_of


def table(news, headline):
    return table_of_row(Headline(0, news, headline), list(FEATURES))


def candidates(news, headline):
    return table_of_row(Headline(0, news, headline)).candidates


def shortlist(row, size, ranker=None):
    ranker = ranker or Ranker()
    return shortlist_of(row.id, ranker.score_table(table_of_row(row, ranker.features)), size)
