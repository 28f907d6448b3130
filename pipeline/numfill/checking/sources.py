"""All that an article offers for one claim, with how likely the claim is to speak of each."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import regex

from numfill.checking.claims import Claim
from numfill.checking.figures import (
    Figure,
    compound_figure,
    figure_of,
    ratios_in,
    signed_readings,
    split_scores_in,
    vague_figures_in,
)
from numfill.corpora.records import BLANK, Candidate, Span
from numfill.grounding.case import Case
from numfill.grounding.chooser import Chooser
from numfill.grounding.derivations import DIRECT_KINDS
from numfill.grounding.mentions import Mention
from numfill.grounding.reading import read_article, read_blank
from numfill.grounding.relevance import Match, Relevance
from numfill.text.calculations import evaluate, parse
from numfill.text.quantities import quantities_in
from numfill.text.quantities.scales import MeaningOfM
from numfill.text.quantities.typography import Text
from numfill.text.quantities.units import DIMENSIONS

# These put one mention in the blank's terms, rightly or not. So their probability is that of the
# headline speaking of that mention, and `compare` judges the rest. See `derivations.KINDS`.
_RESTATING_KINDS = (
    *DIRECT_KINDS,
    *("separators", "off_scale", "off_unit", "converted", "one_in", "compound"),
)
_LISTED_TOGETHER = regex.compile(r"[^.;]{0,40} and (?:another |at least |\p{Sc})?")
_SHARE_FOR_SUM = 0.1


@dataclass(frozen=True)
class Source:
    # It may have several: `fell 3%` is also -3%.
    readings: tuple[Figure, ...]
    evidence: list[Span]
    probability: float
    # How the words around it match the claim's sentence, if it is one mention.
    match: Match | None = None
    # If the article does not state it, the kind of the derivation that gives it.
    derived_by: str | None = None

    @property
    def figure(self) -> Figure:
        return self.readings[0]

    @property
    def words_near(self) -> float:
        """The words that stand near both it and the claim, each weighted by how near."""
        return self.match.words_near_both if self.match else 0


def sources_for(claim: Claim, case: Case, chooser: Chooser) -> tuple[list[Source], Relevance]:
    """Likeliest first. `case` is the claim's blanked sentence, with the model's scores."""
    news = case.row.news
    is_length = DIMENSIONS.get(claim.figure.measure) == "length"
    bare_m: MeaningOfM = "metres" if is_length else "million"
    relevance = Relevance(read_article(news, bare_m), read_blank(claim.masked_sentence))
    stated = _stated_in(news, bare_m)

    by_span: dict[Span, float] = defaultdict(float)
    derived = []
    for derivation, probability in chooser.derivation_probabilities(case):
        is_restated = len(derivation.evidence) == 1 and any(
            readings[0].overlaps(derivation.evidence[0]) for readings, _ in stated
        )
        if is_restated and _restates(derivation, news):
            by_span[derivation.evidence[0]] += probability
        elif figure := _derived_figure(claim, derivation):
            source = Source((figure,), derivation.evidence, probability, None, derivation.kind)
            derived.append(source)

    sources = [_with_share_of_parts(source, by_span, news) for source in derived]
    for readings, mention in stated:
        quantity = readings[0].quantity
        probability = sum(each for span, each in by_span.items() if readings[0].overlaps(span))
        match = relevance.match(mention) if mention else None
        sources.append(Source(readings, [(quantity.start, quantity.end)], probability, match))
    return sorted(sources, key=lambda source: -source.probability), relevance


def _with_share_of_parts(source: Source, by_span: dict[Span, float], news: str) -> Source:
    """For `4 died in Ohio and 3 in Iowa` the model expects 4, but 7 is about the same thing."""
    if source.derived_by != "sum" or len(source.evidence) != 2:
        return source
    (_, first_end), (second_start, _) = sorted(source.evidence)
    if not _LISTED_TOGETHER.fullmatch(news, first_end, second_start):
        return source
    of_parts = sum(by_span.get(span, 0) for span in source.evidence)
    return replace(source, probability=source.probability + _SHARE_FOR_SUM * of_parts)


def _restates(derivation: Candidate, news: str) -> bool:
    if derivation.kind == "part":  # The 11 of `9/11` is a number of its own. The 3 of `-3` is not.
        return not {"/", ":"} & set(news[slice(*derivation.evidence[0])])
    return derivation.kind in (*_RESTATING_KINDS, "percentage")


# A headline's claims follow each other.
@lru_cache(maxsize=2)
def _stated_in(news: str, bare_m: MeaningOfM) -> list[tuple[tuple[Figure, ...], Mention | None]]:
    """The readings of each figure that the article states, with its first mention."""
    text, article = Text.of(news), read_article(news, bare_m)
    quantities = [mention.quantity for mention in article.mentions]
    compounds = [mention.quantity for mention in article.compounds]
    mention_at = {each.quantity.start: each for each in [*article.compounds, *article.mentions]}

    def figures() -> Iterator[Figure]:
        yield from (figure_of(text, quantity) for quantity in quantities)
        yield from (compound_figure(text, compound) for compound in compounds)
        yield from split_scores_in(text, quantities)
        yield from ratios_in(text, quantities)
        yield from vague_figures_in(text, quantities)

    return [
        (signed_readings(text, figure), mention_at.get(figure.quantity.start))
        for figure in figures()
    ]


def _derived_figure(claim: Claim, derivation: Candidate) -> Figure | None:
    """The derivation's answer as the claim's sentence would say it, but before any rounding."""
    # A guess is not in the article. But one that tells of a single victim need not count to one.
    is_one = derivation.answer == "1" and claim.figure.amount == 1 and not claim.figure.has_unit
    if derivation.kind == "guess" and not is_one:
        return None
    start = claim.masked_sentence.index(BLANK)
    filled = claim.masked_sentence.replace(BLANK, derivation.answer)
    quantity = next((each for each in quantities_in(filled) if each.end > start), None)
    if quantity is None:
        return None
    figure = figure_of(Text.of(filled), quantity)
    calculation = parse(derivation.calculation or "1")
    if not isinstance(calculation, str) and calculation.operator in ("Round", "SRound"):
        return replace(figure, amount=evaluate(calculation.arguments[0]) * quantity.scale)
    return figure
