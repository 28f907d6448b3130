"""All that a run has fitted, ready to answer new rows."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self

from numfill.corpora.records import Candidate, Headline
from numfill.grounding.case import Case, reply_of_ranker
from numfill.grounding.chooser import Chooser
from numfill.grounding.ranker import Ranker
from numfill.reranking.extracting import Extractor
from numfill.reranking.reranker import Reranker

if TYPE_CHECKING:
    from numfill.inference.predictor import Predictor


@dataclass
class FittedModel:
    """Language models load on first use. Threads take turns with them."""

    ranker: Ranker
    shortlist_size: int
    chooser: Chooser
    reranker: Reranker | None = None
    predictor: "Predictor | None" = None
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
        ranked: list[list[Candidate]] = [[] for _ in rows]
        reranked = ranked
        if rows and with_shortlists:
            shortlisted = [(row, self.ranker.shortlist(row, self.shortlist_size)) for row in rows]
            ranked = [shortlist.candidates for _, shortlist in shortlisted]
            if self.reranker:
                with self._lock:
                    self._extractor = self._extractor or self.reranker.open_extractor()
                    shortlists = self.reranker.rerank(shortlisted, self._extractor)
                reranked = [shortlist.candidates for shortlist in shortlists]
        if self.predictor:
            with self._lock:
                replies, _ = self.predictor.answer(list(zip(rows, ranked, strict=True)))
        else:
            replies = list(map(reply_of_ranker, rows, ranked))
        return [
            Case(row, reply, shortlist, self.chooser.candidates_version, new_order)
            for row, reply, shortlist, new_order in zip(
                rows, replies, ranked, reranked, strict=True
            )
        ]

    def close(self) -> None:
        """Free the language models' memory. A later call loads them again."""
        with self._lock:
            self._extractor = None
            if self.predictor:
                self.predictor.close()
