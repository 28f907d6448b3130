"""Features that compare a proposal with the others of its row.

The trees score one proposal at a time, so without these they could not tell a good match from the
best one. `Row` defines a proposal's rivals and allies.
"""

import numpy as np
from numpy.typing import NDArray

from numfill.grounding.features import word_matches
from numfill.grounding.features.declaring import Feature, whole_column
from numfill.grounding.features.row import Mask, Row

Column = NDArray[np.float64]


@whole_column()
def lead_in_words_near_both(row: Row) -> Column:
    return _lead(word_matches.words_near_both, row, row.rivals)


@whole_column()
def lead_in_rare_words_near_source(row: Row) -> Column:
    return _lead(word_matches.rare_words_near_source, row, row.rivals)


@whole_column()
def lead_in_rare_words_near_both(row: Row) -> Column:
    return _lead(word_matches.rare_words_near_both, row, row.rivals)


@whole_column()
def lead_in_rare_words_in_sentence(row: Row) -> Column:
    return _lead(word_matches.rare_words_in_sentence, row, row.rivals)


@whole_column()
def lead_in_words_near_blank_in_sentence(row: Row) -> Column:
    return _lead(word_matches.words_near_blank_in_sentence, row, row.rivals)


@whole_column()
def lead_in_rare_words_in_window(row: Row) -> Column:
    return _lead(word_matches.rare_words_in_window, row, row.rivals)


@whole_column()
def same_unit_lead_in_words_near_both(row: Row) -> Column:
    return _lead(word_matches.words_near_both, row, row.same_unit_rivals)


@whole_column()
def same_unit_lead_in_rare_words_near_source(row: Row) -> Column:
    return _lead(word_matches.rare_words_near_source, row, row.same_unit_rivals)


@whole_column()
def same_unit_lead_in_rare_words_near_both(row: Row) -> Column:
    return _lead(word_matches.rare_words_near_both, row, row.same_unit_rivals)


@whole_column()
def best_ally_in_words_near_both(row: Row) -> Column:
    return _best(_scores(word_matches.words_near_both, row), row.allies)


@whole_column()
def best_ally_in_rare_words_near_source(row: Row) -> Column:
    return _best(_scores(word_matches.rare_words_near_source, row), row.allies)


@whole_column()
def best_ally_in_rare_words_near_both(row: Row) -> Column:
    return _best(_scores(word_matches.rare_words_near_both, row), row.allies)


@whole_column()
def best_ally_in_rare_words_in_sentence(row: Row) -> Column:
    return _best(_scores(word_matches.rare_words_in_sentence, row), row.allies)


@whole_column()
def earlier_rivals(row: Row) -> Column:
    return _count(row.rivals & row.earlier)


@whole_column()
def earlier_same_unit_rivals(row: Row) -> Column:
    return _count(row.same_unit_rivals & row.earlier)


@whole_column()
def same_unit_rivals(row: Row) -> Column:
    return _count(row.same_unit_rivals)


@whole_column()
def earlier_allies(row: Row) -> Column:
    return _count(row.allies & row.earlier)


def _lead(feature: Feature, row: Row, others: Mask) -> Column:
    """How far each proposal is ahead of the best of its `others`. Negative if it is behind."""
    scores = _scores(feature, row)
    return scores - _best(scores, others)


def _best(scores: Column, others: Mask) -> Column:
    """The highest score among each proposal's `others`, or 0 if it has none."""
    best: Column = (others * scores).max(axis=1)
    return best


def _scores(feature: Feature, row: Row) -> Column:
    """A guess has no source to match the headline, and so scores 0."""
    return np.nan_to_num(feature.column(row))


def _count(others: Mask) -> Column:
    counts: Column = others.sum(axis=1, dtype=np.float64)
    return counts
