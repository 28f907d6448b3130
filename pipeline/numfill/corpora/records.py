"""The rows that pass between stages.

Run folders store these under their field names, so renaming a field changes a stored format.
"""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self, get_args

from numfill.quantities.comparison import Relation as Relation
from numfill.quantities.quantity import Span as Span
from numfill.storage import formats
from numfill.text.dates import after_dateline
from numfill.text.sentences import letters_and_digits

BLANK = "____"
RowId = int | str
RELATIONS: tuple[Relation, ...] = get_args(Relation)


@dataclass(frozen=True, slots=True)
class Headline:
    """An article and a headline with one number blanked. A `date` cell has become its dateline."""

    id: RowId
    news: str
    masked_headline: str
    calculation: str | None = None
    answer: str | None = None
    # Whether the file gave the id. If not, `id` is the row's position in its file, from 0.
    has_own_id: bool = False

    def article_key(self) -> str:
        """Equal for two copies of an article that differ in dateline, case or punctuation."""
        return letters_and_digits(after_dateline(self.news))

    def fold(self, folds: int) -> int:
        """The row's cross-validation fold. All rows of one article get the same one."""
        return zlib.crc32(self.article_key().encode()) % folds


class Question(NamedTuple):
    """A row for `predict` or `check`. Its article is as given, so that offsets count in that."""

    id: RowId
    # One source, or several.
    news: str | list[str]
    headline: str
    date: str | None
    # Each of the file's columns, by its own name.
    columns: Sequence[tuple[str, Any]] = ()
    # Why the row was skipped, if it was. It then has no article or headline.
    error: str | None = None

    @property
    def sources(self) -> list[str]:
        return [self.news] if isinstance(self.news, str) else self.news


@dataclass(frozen=True, slots=True)
class Problem:
    """A maths problem. `type` is MetaMathQA's, such as `GSM_FOBAR`; `source` names its file."""

    id: RowId
    question: str
    solution: str
    type: str | None = None
    source: str = ""


@dataclass(frozen=True, slots=True)
class Pair:
    """Two statements. `options` are the labels that this row may be given."""

    id: RowId
    premise: str
    hypothesis: str
    label: Relation | None = None
    options: tuple[Relation, ...] = RELATIONS


@dataclass(frozen=True, slots=True)
class Sample:
    """A training row before its target is chosen.

    For news, `text` is the article and `working` the calculation. For a maths problem they are the
    question and the solution, which still holds the answer; `headline` and `answer` are empty.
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
    # Its one span of evidence in the headline's terms, if the article has others: "25%" for
    # `a quarter`, or "20 million" for `2 crore`. A masked model reads this in the span's place.
    restated: str | None = None

    @classmethod
    def from_json(cls, evidence: list[list[int]], **fields: Any) -> Self:
        return cls(evidence=[(start, end) for start, end in evidence], **fields)

    def with_log_prob(self, log_prob: float) -> Self:
        return replace(self, log_prob=log_prob)

    def moved(self, move: Callable[[Span], Span]) -> Self:
        return replace(self, evidence=list(map(move, self.evidence)))


@dataclass(frozen=True, slots=True)
class Shortlist:
    """A row's candidates, likeliest first."""

    id: RowId
    candidates: list[Candidate]
    # The likeliest derivations of those answers, each with its own log probability.
    derivations: list[Candidate]
    # The reranker's chance that the article gives the answer at all. A `repr` names the reranker's
    # cached files, so this is left out of that.
    answerable: float = field(default=1.0, repr=False)

    @classmethod
    def from_json(cls, **stored: Any) -> Self:
        line = formats.shortlist_line(stored)
        candidates, derivations = (
            [Candidate.from_json(**each) for each in line[name]]
            for name in ("candidates", "derivations")
        )
        return cls(line["id"], candidates, derivations, line["answerable"])

    def moved(self, move: Callable[[Span], Span]) -> Self:
        """With its evidence counted in another text: an article's prose, or its source."""
        candidates, derivations = (
            [each.moved(move) for each in listed] for listed in (self.candidates, self.derivations)
        )
        return replace(self, candidates=candidates, derivations=derivations)


@dataclass(frozen=True, slots=True)
class Reply:
    """What the model wrote for one row, and the number read from it (empty if none).

    If the engine can score text, `log_prob` is the reply's log probability, and `scores` holds
    that of each candidate, in the shortlist's order.
    """

    id: RowId
    reply: str
    answer: str
    log_prob: float | None = None
    scores: list[float] = field(default_factory=list)
    # If several samples voted, the share of them that gave this answer.
    vote_share: float | None = None


@dataclass(frozen=True, slots=True)
class Prediction:
    """A row's final answer. `before` is the model's answer, before post-processing.

    `calculation` is None if the answer could not be derived from the article.
    """

    id: RowId
    answer: str
    before: str
    calculation: str | None
    evidence: list[Span]
    confidence: float
