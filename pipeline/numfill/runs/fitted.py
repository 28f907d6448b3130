"""All that a run has fitted, ready to answer new rows."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self

from numfill.corpora.records import Headline, Shortlist
from numfill.grounding.case import Case, reply_of_ranker
from numfill.grounding.chooser import Chooser
from numfill.grounding.ranker import Ranker
from numfill.reranking.extracting import Extractor
from numfill.reranking.reranker import Reranker

if TYPE_CHECKING:
    from numfill.inference.chat_predictor import ChatPredictor
    from numfill.inference.predictor import Predictor


@dataclass
class FittedModel:
    """Language models load on first use. Threads take turns with them."""

    ranker: Ranker
    shortlist_size: int
    chooser: Chooser
    reranker: Reranker | None = None
    predictor: "Predictor | ChatPredictor | None" = None
    # Whether the run had the `shortlist` stage. If it did not, `ranker` is an untrained one.
    has_shortlists: bool = True
    _extractor: Extractor | None = field(default=None, init=False)
    # Neither transformers' tokenizers nor an engine is safe to call from two threads at once.
    _lock: threading.Lock = field(default_factory=threading.Lock, init=False)

    @classmethod
    def of_ranker(cls, ranker: Ranker, shortlist_size: int) -> Self:
        """Its confidence is the ranker's own probability, which nothing has calibrated."""
        version = ranker.feature_set.candidates_version
        return cls(ranker, shortlist_size, Chooser.unfitted(version, model=False, reranker=False))

    def cases(self, rows: Sequence[Headline], *, with_shortlists: bool) -> list[Case]:
        """Do for new rows what `shortlist`, `rerank` and `infer` did for the run's rows."""
        version = self.chooser.candidates_version
        shortlisted = [
            (row, self.ranker.shortlist(row, self.shortlist_size))
            if with_shortlists
            else (row, Shortlist(row.id, [], version, []))
            for row in rows
        ]
        reranked: Sequence[Shortlist | None] = [None] * len(rows)
        if rows and with_shortlists and self.reranker:
            with self._lock:
                self._extractor = self._extractor or self.reranker.open_extractor()
                reranked = self.reranker.rerank(shortlisted, self._extractor)
        with_candidates = [(row, shortlist.candidates) for row, shortlist in shortlisted]
        if self.predictor:
            with self._lock:
                replies, _ = self.predictor.answer(with_candidates)
        else:
            replies = [reply_of_ranker(*each) for each in with_candidates]
        return [
            Case.of(row, reply, shortlist, new_order)
            for (row, shortlist), reply, new_order in zip(
                shortlisted, replies, reranked, strict=True
            )
        ]

    def close(self) -> None:
        """Free the language models' memory. A later call loads them again."""
        with self._lock:
            self._extractor = None
            if self.predictor:
                self.predictor.close()
