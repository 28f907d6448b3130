"""A row's candidates, with the features that a ranker asks for by name."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from numfill.corpora.records import Candidate, Headline
from numfill.grounding.features import (
    answer_shapes,
    categories,
    competition,
    grammar,
    positions,
    word_matches,
    writing,
)
from numfill.grounding.features.declaring import Feature
from numfill.grounding.features.row import Row
from numfill.grounding.mentions import Article, Blank, read_row
from numfill.grounding.proposals import Proposal
from numfill.grounding.relevance import Relevance
from numfill.grounding.restating import restated_source
from numfill.grounding.rules import proposals_for

_GROUPS = (categories, answer_shapes, grammar, word_matches, positions, competition, writing)
# Every feature that these files declare, in the order in which they stand.
FEATURES: dict[str, Feature] = {
    feature.name: feature
    for group in _GROUPS
    for feature in vars(group).values()
    if isinstance(feature, Feature)
}


@dataclass(frozen=True)
class CandidateTable:
    """One entry for each proposal, so an answer that is derived twice has two."""

    candidates: list[Candidate]
    # A row for each candidate, and a column for each feature.
    features: NDArray[np.float32]
    # Each candidate's score before any training.
    plain_scores: NDArray[np.float64]


def candidate_table(
    article: Article, headline: str, features: Sequence[str] = ()
) -> CandidateTable:
    """With no features, it holds just the candidates and their plain scores."""
    relevance = Relevance(article, headline)
    row = Row(article, relevance.blank, relevance, proposals_for(relevance))
    values = np.empty((len(row.proposals), len(features)), dtype=np.float32)
    # A value too large for float32 becomes infinite, which the trees take as just a large one.
    with np.errstate(over="ignore"):
        for index, name in enumerate(features):
            values[:, index] = FEATURES[name].column(row)
    candidates = [_as_candidate(proposal, row.blank) for proposal in row.proposals]
    return CandidateTable(candidates, values, word_matches.plain_score.column(row))


def table_of_row(row: Headline, features: Sequence[str] = ()) -> CandidateTable:
    """For a run, which stores evidence as offsets into the row's own `news`, markup and all."""
    article, headline = read_row(row)
    table = candidate_table(article, headline, features)
    if article.document.text == row.news:
        return table
    moved = [each.moved(article.document.source_span) for each in table.candidates]
    return replace(table, candidates=moved)


def _as_candidate(proposal: Proposal, blank: Blank) -> Candidate:
    spans = sorted((source.quantity.start, source.quantity.end) for source in proposal.sources)
    calculation = str(proposal.calculation) if proposal.calculation else None
    restated = restated_source(proposal, blank)
    return Candidate(proposal.answer, calculation, spans, proposal.kind, restated=restated)
