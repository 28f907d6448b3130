"""Copies of a text with its sentences in another order."""

import math
import random
from collections import Counter

import regex

from numfill.text.sentences import split_dateline, split_sentences

_ASKS = regex.compile(
    r"\?[^\w?]*+$|^(?:Find|Calculate|Compute|Determine|Evaluate|Solve|Simplify|How|What|Which)\b"
    r"|, (?:find|calculate|compute|determine)\b"
)
_DRAWS_PER_COPY = 50


def shuffle_article(
    article: str, copies: int, rng: random.Random, *, keep_dateline: bool
) -> list[str]:
    dateline, body = split_dateline(article)
    opening, sentences = [dateline] if dateline else [], split_sentences(body)
    if keep_dateline:
        return _reorderings(opening, sentences, [], copies, rng)
    return _reorderings([], opening + sentences, [], copies, rng)


def shuffle_problem(
    problem: str, copies: int, rng: random.Random, *, keep_questions: bool
) -> list[str]:
    sentences = split_sentences(problem)
    closing = _closing_start(sentences) if keep_questions else len(sentences)
    return _reorderings([], sentences[:closing], sentences[closing:], copies, rng)


def _closing_start(sentences: list[str]) -> int:
    """Where the last run of questions begins. What follows it ("Round up.") belongs to it."""
    asking = {place for place, sentence in enumerate(sentences) if _ASKS.search(sentence)}
    start = max(asking, default=len(sentences) - 1)
    while start - 1 in asking or (start > 0 and "above question" in sentences[start]):
        start -= 1
    return start


def _reorderings(
    first: list[str], movable: list[str], last: list[str], copies: int, rng: random.Random
) -> list[str]:
    """Up to `copies` texts that differ from the original and from each other."""
    orders = math.factorial(len(movable))
    for repeats in Counter(movable).values():
        orders //= math.factorial(repeats)
    wanted = min(copies, orders - 1)
    seen = {_without_spaces(movable)}
    texts: list[str] = []
    for _ in range(wanted * _DRAWS_PER_COPY):
        order = rng.sample(movable, len(movable))
        if (letters := _without_spaces(order)) not in seen:
            seen.add(letters)
            texts.append(" ".join(first + order + last))
            if len(texts) == wanted:
                break
    return texts


def _without_spaces(sentences: list[str]) -> bytes:
    return "".join(sentences).encode().translate(None, b" \t\n")
