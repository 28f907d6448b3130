"""The rows that pass between stages."""

import zlib
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self, get_args

from numfill.text.sentences import letters_and_digits, split_dateline

BLANK = "____"
RowId = int | str
Span = tuple[int, int]
Relation = Literal["entailment", "neutral", "contradiction"]
RELATIONS: tuple[Relation, ...] = get_args(Relation)


@dataclass(frozen=True, slots=True)
class Headline:
    """An article and a headline with one number blanked."""

    id: RowId
    news: str
    masked_headline: str
    calculation: str | None = None
    answer: str | None = None
    has_own_id: bool = False

    def article_key(self) -> str:
        """Equal for two copies of an article that differ in dateline, case or punctuation."""
        return letters_and_digits(split_dateline(self.news)[1])

    def fold(self, folds: int) -> int:
        """Rows of one article share a fold."""
        return zlib.crc32(self.article_key().encode()) % folds


@dataclass(frozen=True, slots=True)
class Problem:
    """A maths problem. `type` is MetaMathQA's, such as `GSM_FOBAR`."""

    id: RowId
    question: str
    solution: str
    type: str | None = None
    source: str = ""


@dataclass(frozen=True, slots=True)
class Pair:
    """Two statements. `options` are the labels that the row's own question allows."""

    id: RowId
    premise: str
    hypothesis: str
    label: Relation | None = None
    options: tuple[Relation, ...] = RELATIONS


@dataclass(frozen=True, slots=True)
class Sample:
    """A training row before its target is chosen.

    A maths problem has no headline, and its answer is still inside its `working`.
    """

    text: str
    headline: str
    working: str
    answer: str


@dataclass(frozen=True, slots=True)
class Example:
    """What the model reads and must write. A maths problem has an empty headline."""

    text: str
    headline: str
    target: str


@dataclass(frozen=True, slots=True)
class Candidate:
    """A possible answer. `evidence` holds spans of the article; a guess has no calculation."""

    answer: str
    calculation: str | None
    evidence: list[Span]
    kind: str
    log_prob: float = 0.0

    def with_log_prob(self, log_prob: float) -> Self:
        return replace(self, log_prob=log_prob)


@dataclass(frozen=True, slots=True)
class Shortlist:
    """A row's candidates, likeliest first."""

    id: RowId
    candidates: list[Candidate]

    @classmethod
    def from_json(cls, id: RowId, candidates: list[dict[str, Any]]) -> Self:
        for candidate in candidates:
            candidate["evidence"] = list(map(tuple, candidate["evidence"]))
        return cls(id, [Candidate(**candidate) for candidate in candidates])


@dataclass(frozen=True, slots=True)
class Reply:
    """What the model wrote for one row, and the number read from it (empty if none).

    Where the engine can score, the reply's log probability follows, then each candidate's.
    """

    id: RowId
    reply: str
    answer: str
    log_prob: float | None = None
    scores: list[float] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Prediction:
    """A row's answer after post-processing, and before. Without a derivation, no calculation."""

    id: RowId
    answer: str
    before: str
    calculation: str | None
    evidence: list[Span]
    confidence: float
