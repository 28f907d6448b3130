"""All that a run has fitted, ready to answer new rows."""

import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import starmap, tee
from typing import TYPE_CHECKING, Self

from numfill.corpora.records import Candidate, Headline, Shortlist
from numfill.grounding.case import Case, reply_of_ranker
from numfill.grounding.chooser import Chooser
from numfill.grounding.mentions import Article
from numfill.grounding.ranker import Ranker
from numfill.grounding.shortlisting import shortlist_of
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
        return cls(ranker, shortlist_size, Chooser.unfitted(model=False, reranker=False))

    def cases(self, blanks: Sequence[tuple[Article, str]], *, with_shortlists: bool) -> list[Case]:
        """Do for new rows what `shortlist`, `rerank` and `infer` did for the run's rows.

        Each of `blanks` is an article, and the prose of a headline with one blank.
        """
        if not with_shortlists:
            return self._cases(blanks, [[] for _ in blanks], None)
        return self._cases(blanks, starmap(self.ranker.rank, blanks), self.reranker)

    def rank(self, blanks: Sequence[tuple[Article, str]]) -> list[list[Candidate]]:
        """Every derivation of each blank, with the probability that all the parts give it."""
        coming, rankings = tee(starmap(self.ranker.rank, blanks))
        return list(
            map(self.chooser.rescored, self._cases(blanks, coming, self.reranker), rankings)
        )

    def _cases(
        self,
        blanks: Sequence[tuple[Article, str]],
        rankings: Iterable[list[Candidate]],
        reranker: Reranker | None,
    ) -> list[Case]:
        """`rankings` is worked out as it is needed, so that the ranker runs beside the reranker."""
        rows = (Headline(at, each.document.text, text) for at, (each, text) in enumerate(blanks))
        coming, all_rows = tee(
            (row, shortlist_of(row.id, ranking, self.shortlist_size))
            for row, ranking in zip(rows, rankings, strict=True)
        )
        reranked: Sequence[Shortlist | None] = [None] * len(blanks)
        if blanks and reranker:
            with self._lock:
                self._extractor = self._extractor or reranker.open_extractor()
                reranked = reranker.rerank(coming, self._extractor)
        shortlisted = list(all_rows)
        with_candidates = [(row, shortlist.candidates) for row, shortlist in shortlisted]
        if self.predictor:
            with self._lock:
                replies, _ = self.predictor.answer(with_candidates)
        else:
            replies = [reply_of_ranker(*each) for each in with_candidates]
        return [
            Case.of(row, article, reply, shortlist, new_order)
            for (article, _), (row, shortlist), reply, new_order in zip(
                blanks, shortlisted, replies, reranked, strict=True
            )
        ]

    def close(self) -> None:
        """Free the language models' memory. A later call loads them again."""
        with self._lock:
            self._extractor = None
            if self.predictor:
                self.predictor.close()
