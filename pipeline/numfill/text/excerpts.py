"""Cut an article down to the words around chosen places in it."""

import math
from bisect import bisect_right
from collections.abc import Callable, Sequence

import regex

from numfill.text.sentences import split_dateline

# A place's claim halves with every 2.5 words, so one that is 16 times as likely gets 10 more
# words on each side.
_FADE_PER_WORD = math.log(2) / 2.5
_OPENING_CLAIM, _OPENING_FADE = -2.0, 0.12
_CLOCK = regex.compile(r"\s+\d+:\d\d[^()]*")


def excerpt(
    article: str,
    places: Sequence[tuple[int, float]],
    budget: int,
    count_tokens: Callable[[list[str]], list[int]],
) -> str:
    """The date, and the words with the best claims that fit in `budget` tokens.

    `places` are character positions with log probabilities. The opening has a claim of its own.
    """
    dateline, body = split_dateline(article)
    words = list(regex.finditer(r"\S+", article, pos=article.index(dateline) + len(dateline)))
    date, starts = _CLOCK.sub("", dateline), [word.start() for word in words]
    centres = [(bisect_right(starts, at) - 1, log_prob / 2) for at, log_prob in places]

    def claim(index: int) -> float:
        near = (own - _FADE_PER_WORD * abs(index - at) for at, own in centres if at >= 0)
        return max(_OPENING_CLAIM - _OPENING_FADE * index, *near, -math.inf)

    best = sorted(range(len(words)), key=lambda index: -claim(index))[:budget]
    date_cost, *costs = count_tokens([date, *(" " + words[index][0] for index in best)])
    room, kept = budget - date_cost, set()
    if room < 0 or not body:
        return ""
    for index, cost in zip(best, costs, strict=True):
        room -= cost + (index - 1 not in kept) - (index + 1 in kept)  # A gap costs a token.
        if room < 0:
            break
        kept.add(index)
    pieces = (("... " if i and i - 1 not in kept else "") + words[i][0] for i in sorted(kept))
    return " ".join([date, *pieces]).strip()
