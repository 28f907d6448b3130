"""Fit the ranker by folds, so that each training row is ranked by a booster that never saw it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from numfill.corpora.records import Candidate, Headline
from numfill.grounding.features.table import FEATURES, CandidateTable, candidate_table, table_of_row
from numfill.grounding.mentions import read_article
from numfill.grounding.ranker import Ranker, fit_ranker
from numfill.grounding.training_rows.practice import practice_rows
from numfill.progress import progress

# For each row, all of its derivations, with their log probabilities.
Rankings = list[list[Candidate]]


class _Example(NamedTuple):
    table: CandidateTable
    answer: str
    fold: int


def fit_by_folds(
    rows: Sequence[Headline], originals: Sequence[Headline], folds: int, seed: int
) -> tuple[Ranker, Rankings]:
    """Return the ranker for new rows, which averages one model for each fold, and rank `rows`.

    Each of `rows` is ranked by the model that never saw its article. Otherwise its shortlist would
    be better than a new row's, and `train` would learn to trust the ranker too much.
    """

    def example(row: Headline, fold: int) -> _Example:
        return _Example(table_of_row(row, list(FEATURES)), row.answer or "", fold)

    def made_up(row: Headline, fold: int) -> _Example:
        table = candidate_table(read_article(row.news), row.masked_headline, list(FEATURES))
        return _Example(table, row.answer or "", fold)

    real, practice = [], []
    with progress("shortlist: features", len(rows)) as advance:
        for row, original in zip(rows, originals, strict=True):
            fold = original.fold(folds)  # An article stays in one fold, whatever its style.
            real.append(example(row, fold))
            practice += [made_up(made, fold) for made in practice_rows(original, seed)]
            advance(1)

    rankers = []
    with progress("shortlist: rankers", folds) as advance:
        for held_out in range(folds):
            kept = [each for each in real + practice if each.fold != held_out]
            tables, answers = [each.table for each in kept], [each.answer for each in kept]
            rankers.append(fit_ranker(tables, answers, seed))
            advance(1)
    rankings = [rankers[each.fold].score_table(each.table) for each in real]
    boosters = [booster for ranker in rankers for booster in ranker.boosters]
    return Ranker(list(FEATURES), boosters), rankings


def rank_by_folds(
    ranker: Ranker, rows: Sequence[Headline], originals: Sequence[Headline]
) -> Rankings:
    """Rank `rows` again as `fit_by_folds` did, each by the booster that never saw it."""
    folds = len(ranker.boosters)
    of_fold = [replace(ranker, boosters=[booster]) for booster in ranker.boosters]
    rankings = []
    with progress("shortlist: features", len(rows)) as advance:
        for row, original in zip(rows, originals, strict=True):
            table = table_of_row(row, ranker.features)
            rankings.append(of_fold[original.fold(folds)].score_table(table))
            advance(1)
    return rankings
