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

# Each of these kinds of derivation writes a single mention another way. Its probability therefore
# counts towards the headline speaking of that mention. See `derivations.KINDS`.
_RESTATING_KINDS = (
    *DIRECT_KINDS,
    *("separators", "off_scale", "off_unit", "converted", "one_in", "compound"),
)
_LISTED_TOGETHER = regex.compile(r"[^.;]{0,40} and (?:another |at least |\p{Sc})?")
_SHARE_FOR_SUM = 0.1
# The readings of a figure that the article states, and the mention with which it starts.
_Stated = tuple[tuple[Figure, ...], Mention | None]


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
    # Whether another number in the claim's sentence has its amount.
    is_used_elsewhere: bool = False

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
    blank = read_blank(claim.masked_sentence)
    relevance = Relevance(read_article(news, bare_m), blank)
    stated = _stated_in(news, bare_m)
    if claim.figure.measure == "percent":
        stated = _without_parts_of_ratios(stated)
    other_amounts = {other.amount for other in blank.others} - {None}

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
        span, is_used = (quantity.start, quantity.end), quantity.amount in other_amounts
        sources.append(Source(readings, [span], probability, match, is_used_elsewhere=is_used))
    return sorted(sources, key=lambda source: -source.probability), relevance


def _without_parts_of_ratios(stated: list[_Stated]) -> list[_Stated]:
    """`Nine out of 10` is 90%, and neither 9% nor 10%."""
    ratios = [readings[0].quantity for readings, _ in stated if readings[0].is_proportion]
    starts, ends = {each.start for each in ratios}, {each.end for each in ratios}
    return [
        (readings, mention)
        for readings, mention in stated
        if readings[0].has_unit
        or not (readings[0].quantity.start in starts or readings[0].quantity.end in ends)
    ]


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


# Each claim of a headline asks for the same article in turn.
@lru_cache(maxsize=2)
def _stated_in(news: str, bare_m: MeaningOfM) -> list[_Stated]:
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
