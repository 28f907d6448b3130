"""From scored derivations to a ranking of answers, and to the shortlist that later stages read."""

from collections.abc import Iterable, Sequence

import numpy as np

from numfill.corpora.records import Candidate, RowId, Shortlist

# An article may state one number many times. The reranker compares this many of those mentions.
_DERIVATIONS_PER_ANSWER = 4
# A stored log probability has this many decimal places.
_PLACES = 4


def ranked_answers(derivations: Iterable[Candidate]) -> list[Candidate]:
    """Every answer once, likeliest first, each with its likeliest derivation.

    An answer's probability is the sum over its derivations.
    """
    answers = []
    for group in _grouped_by_answer(derivations).values():
        log_prob = float(np.logaddexp.reduce([derivation.log_prob for derivation in group]))
        answers.append(group[0].with_log_prob(round(log_prob, _PLACES)))
    return sorted(answers, key=lambda answer: -answer.log_prob)


def shortlist_of(row_id: RowId, derivations: Sequence[Candidate], size: int) -> Shortlist:
    answers, groups = ranked_answers(derivations)[:size], _grouped_by_answer(derivations)
    kept = [
        derivation.with_log_prob(round(derivation.log_prob, _PLACES))
        for answer in answers
        for derivation in groups[answer.answer][:_DERIVATIONS_PER_ANSWER]
    ]
    return Shortlist(row_id, answers, kept)


def _grouped_by_answer(derivations: Iterable[Candidate]) -> dict[str, list[Candidate]]:
    """Each group has its likeliest derivation first."""
    groups: dict[str, list[Candidate]] = {}
    for derivation in sorted(derivations, key=lambda derivation: -derivation.log_prob):
        groups.setdefault(derivation.answer, []).append(derivation)
    return groups
