"""Prepare an article for a masked model: the words around its likeliest numbers. Loads no torch."""

import math
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import regex

from numfill.corpora.records import Candidate, Span
from numfill.text.sentences import split_dateline

# Each word gets a priority, on a log scale. At a number it is half the number's log probability,
# and it halves with every 2.5 words from there. So a number that is 16 times as likely as another
# keeps 5 more words on each side.
_FADE_PER_WORD = math.log(2) / 2.5
# The article's first words say what it is about, so they have a priority of their own.
_LEAD_PRIORITY = -2.0
_LEAD_FADE_PER_WORD = 0.12
# A less likely candidate is not worth changing the article's words for.
_MIN_RESTATED_LOG_PROB = -6.0
_TIME_OF_DAY = regex.compile(r"\s+\d+:\d\d[^()]*")


class Excerpt(NamedTuple):
    text: str
    # For each piece that was kept, in order: its start and end in the article, and its start here.
    pieces: list[tuple[int, int, int]]

    def span_of(self, start: int, end: int) -> tuple[int, int] | None:
        """Where the kept part of a span of the article stands in `text`. None if it was all cut."""
        parts = [
            (max(start, left) - left + here, min(end, right) - left + here)
            for left, right, here in self.pieces
            if left < end and start < right
        ]
        return (parts[0][0], parts[-1][1]) if parts else None


def excerpt(
    article: str,
    numbers: Sequence[tuple[int, float]],
    budget: int,
    count_tokens: Callable[[list[str]], list[int]],
) -> Excerpt:
    """The date, and the words of highest priority that fit in `budget` tokens. `...` marks a gap.

    Each of `numbers` is an offset in the article, and the log probability that it is the answer.
    """
    dateline, body = split_dateline(article)
    date = _TIME_OF_DAY.sub("", dateline)
    words = list(regex.finditer(r"\S+", article, pos=article.index(dateline) + len(dateline)))
    starts = [word.start() for word in words]
    peaks = [(bisect_right(starts, offset) - 1, log_prob / 2) for offset, log_prob in numbers]
    # A word keeps only its highest peak. -1 is in the dateline.
    peaks = [peak for peak in dict(sorted(peaks)).items() if peak[0] >= 0]

    def priority(index: int) -> float:
        from_numbers = [height - _FADE_PER_WORD * abs(index - peak) for peak, height in peaks]
        return max([_LEAD_PRIORITY - _LEAD_FADE_PER_WORD * index, *from_numbers])

    # A word costs at least one token, so no more than `budget` of them can fit.
    reach = {i for peak, _ in [(0, 0.0), *peaks] for i in range(peak - budget, peak + budget)}
    within = sorted(reach.intersection(range(len(words))))
    best = sorted(within, key=lambda index: -priority(index))[:budget]
    date_cost, *costs = count_tokens([date, *(" " + words[index][0] for index in best)])
    tokens_left = budget - date_cost
    if tokens_left < 0 or not body:
        return Excerpt("", [])
    kept: set[int] = set()
    for index, cost in zip(best, costs, strict=True):
        # The mark for a gap costs a token. A word may open a gap, close one, or do both.
        opens_gap, closes_gap = index - 1 not in kept, index + 1 in kept
        tokens_left -= cost + opens_gap - closes_gap
        if tokens_left < 0:
            break
        kept.add(index)

    text, pieces = date.strip(), []
    if text:
        # The time of day, which is left out, comes after the numbers that can be evidence.
        start = article.index(dateline.strip())
        pieces.append((start, start + len(text), 0))
    for index in sorted(kept):
        if index > 0 and index - 1 not in kept:
            text += " ..." if text else "..."
        text += " " if text else ""
        pieces.append((*words[index].span(), len(text)))
        text += words[index][0]
    return Excerpt(text, pieces)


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
