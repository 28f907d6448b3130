"""Each derivation as a row of numbers, for the ranker."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from numfill.corpora.records import Candidate
from numfill.grounding.derivations import KINDS, Derivation, derive
from numfill.grounding.reading import Article, Blank, Context, Mention, read_article, read_blank
from numfill.grounding.relevance import COMPARED, Relevance, describe_context
from numfill.text.numerals import value_of
from numfill.text.quantities import Form

# The kind, the rounding, the blank's context, and the first source's form and context.
CATEGORIES = list(range(17))
_FORMS = get_args(Form)
_MEASURES = 23
_DIRECT = ("copy", "words", "rescaled")
_YEARS_FROM_NOW = {"last": -1, "this": 0, "next": 1}


@dataclass(frozen=True)
class Described:
    """Each way to an answer, with its features and its score before any training."""

    ways: list[Candidate]
    features: NDArray[np.float32]
    plain_scores: NDArray[np.float64]


def describe(news: str, headline: str) -> Described:
    article, blank = read_article(news), read_blank(headline)
    relevance = Relevance(article, blank)
    derivations = derive(article, blank, relevance)
    plain = np.array([_plain_score(derivation, relevance) for derivation in derivations])
    parts = [
        _categories(derivations, blank),
        _answer_shapes(derivations, article, blank),
        _grammar(derivations, article, blank),
        _source_matches(derivations, relevance, blank),
        plain[:, None],
    ]
    with np.errstate(over="ignore"):  # The trees take an infinite value as just a large one.
        features = np.hstack([np.array(part, dtype=np.float32) for part in parts])
    return Described(list(map(_as_candidate, derivations)), features, plain)


def _plain_score(derivation: Derivation, relevance: Relevance) -> float:
    """Numbers that stand in the article beat those worked out from it."""
    matches = [relevance.of(source) for source in derivation.sources]
    worked_out = 4 * (derivation.kind not in _DIRECT) + 2 * (derivation.rounding > 0)
    return min(matches, default=-1) - worked_out


def _as_candidate(derivation: Derivation) -> Candidate:
    spans = sorted((source.quantity.start, source.quantity.end) for source in derivation.sources)
    calculation = str(derivation.calculation) if derivation.calculation else None
    return Candidate(derivation.answer, calculation, spans, derivation.kind)


def _categories(derivations: Sequence[Derivation], blank: Blank) -> list[list[float]]:
    around_blank = describe_context(blank.context)

    def source(mention: Mention) -> list[float]:
        return [_FORMS.index(mention.quantity.form), *describe_context(mention.context)]

    return [
        [KINDS.index(d.kind), d.rounding, *around_blank]
        + (source(d.sources[0]) if d.sources else [math.nan] * 8)
        for d in derivations
    ]


def _answer_shapes(
    derivations: Sequence[Derivation], article: Article, blank: Blank
) -> list[list[float]]:
    ways = Counter(d.answer for d in derivations)
    direct = Counter(d.answer for d in derivations if d.kind in _DIRECT and not d.rounding)
    taken = {other.value * other.scale for other in blank.others if other.value is not None}
    taken_text = {other.text for other in blank.others}
    now = float(article.dateline_year.amount) if article.dateline_year else math.nan
    suffix = blank.context.after[0].text.lower() if blank.context.unit == "ordinal" else ""
    in_general = [math.log10(blank.scale), len(blank.headline), len(direct), len(article.tokens)]
    in_general.append(blank.headline.index("____") / len(blank.headline))

    def shape(derivation: Derivation) -> list[float]:
        answer, sources = derivation.answer, derivation.sources
        exact = value_of(answer)
        value = math.nan if exact is None else float(exact)
        amount = float(sources[0].amount) / blank.scale if sources else math.nan
        return [
            value,
            value - now,
            len(answer),
            len(answer.partition(".")[2]),
            len(answer) - len(answer.rstrip("0")),
            "," in answer,
            _ordinal_suffix(answer) == suffix if suffix else math.nan,
            answer in taken_text or (exact is not None and exact * blank.scale in taken),
            any(source.amount in taken for source in sources),
            ways[answer],
            direct[answer],
            amount,
            value / amount if amount else math.nan,
            math.log10(sources[0].quantity.scale / blank.scale) if sources else math.nan,
            sources[0].is_year if sources else math.nan,
            *in_general,
        ]

    return [shape(derivation) for derivation in derivations]


def _grammar(
    derivations: Sequence[Derivation], article: Article, blank: Blank
) -> list[list[float]]:
    """Whether the blank wants a count or a year, and how the answer fits its neighbours."""
    now = int(article.dateline_year.amount) if article.dateline_year else 0
    named_years = Counter(
        str(now + _YEARS_FROM_NOW[first.text.lower()])[-2:]
        for first, second in pairwise(article.tokens)
        if second.text == "year" and first.text.lower() in _YEARS_FROM_NOW
    )
    before = blank.context.before[0].text.lower()
    in_general = [*_plurals(blank.context), before.endswith("s"), before.endswith("ing")]

    def fit(derivation: Derivation) -> list[float]:
        answer, sources = derivation.answer, derivation.sources
        opens_with_vowel = answer[0] == "8" or answer.partition(".")[0] in ("11", "18")
        like = [m for m in article.mentions[:200] if sources and _alike(m, sources[0])]
        return [
            *in_general,
            opens_with_vowel == (before == "an") if before in ("a", "an") else math.nan,
            named_years[answer[-2:]] if len(answer) in (2, 4) else 0,
            *(_plurals(sources[0].context) if sources else [math.nan] * 2),
            sum(other.amount > sources[0].amount for other in like),
            sum(other.amount < sources[0].amount for other in like),
        ]

    return [fit(derivation) for derivation in derivations]


def _plurals(context: Context) -> list[float]:
    """Of the next word, and of any of the next three."""
    plural = [len(token.text) > 3 and token.text.endswith("s") for token in context.after[:3]]
    return [plural[0], any(plural)]


def _alike(first: Mention, second: Mention) -> bool:
    return first.is_year == second.is_year and first.context.unit == second.context.unit


def _source_matches(
    derivations: Sequence[Derivation], relevance: Relevance, blank: Blank
) -> NDArray[np.float64]:
    """The first source's measures; how it stands among its rivals; a little on the second."""
    missing = [math.nan] * _MEASURES
    first = np.array(
        [relevance.measures(d.sources[0]) if d.sources else missing for d in derivations]
    )
    scores = np.nan_to_num(first[:, :COMPARED])
    direct = np.array([d.kind in _DIRECT for d in derivations])
    alike = direct & np.array(
        [bool(d.sources) and d.sources[0].context.unit == blank.context.unit for d in derivations]
    )
    places = np.array([d.sources[0].token if d.sources else -1 for d in derivations])
    answers = np.unique([d.answer for d in derivations], return_inverse=True)[1]
    amounts: dict[object, int] = defaultdict(lambda: len(amounts))
    origins = np.array([amounts[d.sources[0].amount if d.sources else None] for d in derivations])
    rivals = (origins[:, None] != origins) & direct
    same_answer = (answers[:, None] == answers) & direct
    is_earlier = (places < places[:, None]) & ~np.array([d.rounding > 0 for d in derivations])
    standing = [
        scores - _best(scores, rivals),
        scores[:, :3] - _best(scores[:, :3], rivals & alike),
        _best(scores[:, :4], same_answer),
        np.stack([(rivals & is_earlier).sum(1), (rivals & is_earlier & alike).sum(1)], 1),
        np.stack([(rivals & alike).sum(1), (same_answer & is_earlier).sum(1)], 1),
    ]
    second = [_second_source(d.sources, relevance) for d in derivations]
    return np.hstack([first, *standing, np.array(second)])


def _best(scores: NDArray[np.float64], among: NDArray[np.bool_]) -> NDArray[np.float64]:
    best: NDArray[np.float64] = (among[:, :, None] * scores).max(1)
    return best


def _second_source(sources: Sequence[Mention], relevance: Relevance) -> list[float]:
    if len(sources) < 2:
        return [math.nan] * 8
    first, second = sources
    return [
        *relevance.measures(second)[:4],
        second.token - first.token,
        second.sentence - first.sentence,
        second.context.unit == first.context.unit,
        float(second.amount),
    ]


def _ordinal_suffix(answer: str) -> str:
    return "th" if answer[-2:-1] == "1" else {"1": "st", "2": "nd", "3": "rd"}.get(answer[-1], "th")
