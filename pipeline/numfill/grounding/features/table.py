"""A row's candidates, with the features that a ranker asks for."""

from collections.abc import Sequence

import numpy as np

from numfill.corpora.records import Candidate
from numfill.grounding.candidate_table import CandidateTable, FeatureKey
from numfill.grounding.derivations import Derivation
from numfill.grounding.features import (
    answer_shapes,
    baseline,
    categories,
    competition,
    grammar,
    positions,
    second_source,
    word_matches,
    writing,
)
from numfill.grounding.features.declaring import Feature
from numfill.grounding.features.row import Row

_GROUPS = (
    categories,
    answer_shapes,
    grammar,
    word_matches,
    positions,
    competition,
    second_source,
    baseline,
    writing,
)
# Every version of every feature that these files declare, in the order in which they stand.
FEATURES: dict[FeatureKey, Feature] = {
    (feature.name, feature.version): feature
    for group in _GROUPS
    for feature in vars(group).values()
    if isinstance(feature, Feature)
}


def build_table(row: Row, features: Sequence[FeatureKey]) -> CandidateTable:
    values = np.empty((len(row.derivations), len(features)), dtype=np.float32)
    # A value too large for float32 becomes infinite, which the trees take as just a large one.
    with np.errstate(over="ignore"):
        for index, key in enumerate(features):
            values[:, index] = FEATURES[key].column(row)
    candidates = [_as_candidate(derivation) for derivation in row.derivations]
    return CandidateTable(candidates, values, baseline.plain_score.column(row))


def _as_candidate(derivation: Derivation) -> Candidate:
    spans = sorted((source.quantity.start, source.quantity.end) for source in derivation.sources)
    calculation = str(derivation.calculation) if derivation.calculation else None
    return Candidate(
        derivation.answer, calculation, spans, derivation.kind, restated=derivation.restated
    )
