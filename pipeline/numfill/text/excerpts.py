"""Cut an article down to the words around its likeliest numbers."""

import math
from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import NamedTuple

import regex

from numfill.text.sentences import split_dateline

# Each word gets a priority, on a log scale. At a number it is half the number's log probability,
# and it halves with every 2.5 words from there. So a number that is 16 times as likely as another
# keeps 5 more words on each side.
_FADE_PER_WORD = math.log(2) / 2.5
# The article's first words say what it is about, so they have a priority of their own.
_LEAD_PRIORITY = -2.0
_LEAD_FADE_PER_WORD = 0.12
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
    peaks = [(index, height) for index, height in peaks if index >= 0]  # -1 is in the dateline.

    def priority(index: int) -> float:
        from_numbers = [height - _FADE_PER_WORD * abs(index - peak) for peak, height in peaks]
        return max([_LEAD_PRIORITY - _LEAD_FADE_PER_WORD * index, *from_numbers])

    # A word costs at least one token, so no more than `budget` of them can fit.
    best = sorted(range(len(words)), key=lambda index: -priority(index))[:budget]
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
