"""Cut an article down to the sentences most likely to hold a headline's number."""

from collections.abc import Callable

import regex

from numfill.text.sentences import split_dateline, split_sentences

_NUMBER = regex.compile(
    r"""[0-9] | \b(?:
    one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|[a-z]{3,5}teen(?:th)?
    |(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|million|billion|trillion
    |first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth
    |half|quarter|twice|dozen|decade|century|pair|couple|trio
    )s?\b""",
    regex.VERBOSE | regex.IGNORECASE,
)
_TERM = regex.compile(r"_+|\p{L}{3,}|[$%]")
_COMMON = frozenset(
    {"the", "and", "for", "with", "that", "this", "from", "has", "was", "are", "his", "her", "its"}
)
_SYNONYMS = {"percent": "%", "dollars": "$"}
_STEM_LETTERS = 4
_NEAR_WORDS = 4
_SMALLEST_FRAGMENT = 5
# What a sentence earns for each, counted in headline words.
_DIGITS, _NUMBER_WORD, _LEAD = 8, 6, 4


def shorten(
    article: str, headline: str, budget: int, count_tokens: Callable[[list[str]], list[int]]
) -> str:
    """The dateline and the best sentences that fit in `budget` tokens, in their own order."""
    dateline, body = split_dateline(article)
    sentences = [" ".join(sentence.split()) for sentence in split_sentences(body)]
    dateline_cost, *costs = count_tokens([dateline, *sentences])
    if dateline_cost > budget:
        return ""
    room = budget - dateline_cost
    weights = _headline_weights(headline)
    scores = [_score(sentence, place, weights) for place, sentence in enumerate(sentences)]
    kept: dict[int, str] = {}
    for place in sorted(range(len(sentences)), key=lambda place: -scores[place]):
        if costs[place] > room:
            kept[place] = _fragment(sentences[place], weights, room, count_tokens)
            break
        kept[place] = sentences[place]
        room -= costs[place]
    return " ".join(filter(None, [dateline, *(kept[place] for place in sorted(kept))]))


def _stems(text: str) -> list[str]:
    terms = _TERM.findall(text.lower())
    return [_SYNONYMS.get(term, term[:_STEM_LETTERS]) for term in terms if term not in _COMMON]


def _headline_weights(headline: str) -> dict[str, float]:
    """The words beside the blank usually name what is counted, so they weigh more."""
    stems = _stems(headline)
    weights = dict.fromkeys(stems, 1.0)
    for place, stem in enumerate(stems):
        if stem.startswith("___"):
            weights.update(dict.fromkeys(stems[max(0, place - 1) : place + 2], 2.0))
    return weights


def _overlap(text: str, weights: dict[str, float]) -> float:
    return sum(weights.get(stem, 0.0) for stem in set(_stems(text)))


def _best_number(words: list[str], weights: dict[str, float]) -> tuple[float, int]:
    """The score and place of the number with the most headline words around it."""
    best = (0.0, 0)
    for place, word in enumerate(words):
        if number := _NUMBER.search(word):
            around = " ".join(words[max(0, place - _NEAR_WORDS) : place + _NEAR_WORDS + 1])
            score = (_DIGITS if number[0].isdigit() else _NUMBER_WORD) + _overlap(around, weights)
            if score > best[0]:
                best = (score, place)
    return best


def _score(sentence: str, place: int, weights: dict[str, float]) -> float:
    number_score, _ = _best_number(sentence.split(), weights)
    return number_score + _overlap(sentence, weights) / 2 + _LEAD / (1 + place)


def _fragment(
    sentence: str,
    weights: dict[str, float],
    room: int,
    count_tokens: Callable[[list[str]], list[int]],
) -> str:
    """As many words around the sentence's best number as fit."""
    words = sentence.split()
    _, centre = _best_number(words, weights)
    nearest = sorted(range(len(words)), key=lambda place: abs(place - centre))[:room]
    chosen = []
    costs = count_tokens([" " + words[place] for place in nearest]) if nearest else []
    for place, cost in zip(nearest, costs, strict=True):
        room -= cost
        if room < 0:
            break
        chosen.append(place)
    if len(chosen) < _SMALLEST_FRAGMENT:
        return ""
    return " ".join(words[min(chosen) : max(chosen) + 1])
