"""What a feature is computed from: one article, one blank, and every proposal between them."""

from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from numfill.grounding.mentions import Article, Blank, Mention
from numfill.grounding.proposals import Proposal
from numfill.grounding.relevance import Relevance

Mask = NDArray[np.bool_]
# Features that compare a mention with the others look at only this many, to bound their cost.
MENTIONS_COMPARED = 50


@dataclass(frozen=True)
class Row:
    """The cached properties are what several features need, so that it is worked out once.

    Each array has one entry for each proposal. In a square mask, `[i, j]` says how proposal
    `j` relates to proposal `i`.
    """

    article: Article
    blank: Blank
    relevance: Relevance
    proposals: list[Proposal]

    @cached_property
    def first_sources(self) -> list[Mention | None]:
        """The first mention that each proposal uses. A guess uses none."""
        return [proposal.source for proposal in self.proposals]

    @cached_property
    def proposals_per_answer(self) -> Counter[str]:
        return Counter(proposal.answer for proposal in self.proposals)

    @cached_property
    def statements_per_answer(self) -> Counter[str]:
        """How often the article states each answer, with no arithmetic or rounding."""
        return Counter(p.answer for p in self.proposals if p.is_direct and not p.rounding)

    @cached_property
    def headline_amounts(self) -> set[Fraction]:
        """The amounts of the headline's other numbers."""
        return {other.value * other.scale for other in self.blank.others if other.value is not None}

    @cached_property
    def score_spans(self) -> list[tuple[int, int]]:
        """Where the scores that could fill the blank stand."""
        sources = filter(None, self.first_sources)
        return [(s.quantity.start, s.quantity.end) for s in sources if s.quantity.form == "score"]

    @cached_property
    def is_direct(self) -> Mask:
        return np.array([proposal.is_direct for proposal in self.proposals])

    @cached_property
    def rivals(self) -> Mask:
        """A proposal's rivals are the direct ones that start from a different amount."""
        codes: dict[Fraction | None, int] = {}
        amounts = [source.amount if source else None for source in self.first_sources]
        amount_codes = np.array([codes.setdefault(amount, len(codes)) for amount in amounts])
        rivals: Mask = (amount_codes[:, None] != amount_codes) & self.is_direct
        return rivals

    @cached_property
    def same_unit_rivals(self) -> Mask:
        """The rivals that count what the blank counts."""
        unit = self.blank.context.unit
        has_unit = [
            source is not None and source.context.unit == unit for source in self.first_sources
        ]
        rivals: Mask = self.rivals & np.array(has_unit)
        return rivals

    @cached_property
    def allies(self) -> Mask:
        """A proposal's allies are the direct ones that give the same answer."""
        _, answer_codes = np.unique([p.answer for p in self.proposals], return_inverse=True)
        allies: Mask = (answer_codes[:, None] == answer_codes) & self.is_direct
        return allies

    @cached_property
    def earlier(self) -> Mask:
        """The proposals whose source comes earlier. Roundings are left out, as repeats."""
        positions = np.array([source.token if source else -1 for source in self.first_sources])
        is_exact = np.array([not proposal.rounding for proposal in self.proposals])
        earlier: Mask = (positions < positions[:, None]) & is_exact
        return earlier
