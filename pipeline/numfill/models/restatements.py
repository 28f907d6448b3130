"""Prepare an article for a masked model, from its candidates. Loads no torch."""

from collections.abc import Sequence
from dataclasses import replace

from numfill.corpora.records import Candidate, Span

# A less likely candidate is not worth changing the article's words for.
_MIN_RESTATED_LOG_PROB = -6.0


def scored_offsets(candidates: Sequence[Candidate]) -> list[tuple[int, float]]:
    """Where each piece of evidence starts, with its candidate's log probability."""
    return [(start, each.log_prob) for each in candidates for start, _ in each.evidence]


def with_restatements(text: str, candidates: Sequence[Candidate]) -> tuple[str, list[Candidate]]:
    """The text with each `Candidate.restated` put in, and the candidates with their spans moved.

    Where several candidates rest on one span, the likeliest decides how it reads.
    """
    claimed: list[Span] = []
    edits = []
    for candidate in candidates:
        if len(candidate.evidence) == 1 and candidate.log_prob >= _MIN_RESTATED_LOG_PROB:
            start, end = candidate.evidence[0]
            if candidate.restated and all(end <= left or right <= start for left, right in claimed):
                edits.append((start, end, candidate.restated))
            claimed.append((start, end))

    def moved(offset: int) -> int:
        return offset + sum(len(new) - (end - start) for start, end, new in edits if end <= offset)

    for start, end, new in sorted(edits, reverse=True):
        text = text[:start] + new + text[end:]
    return text, [
        replace(
            candidate, evidence=[(moved(start), moved(end)) for start, end in candidate.evidence]
        )
        for candidate in candidates
    ]
