"""The fitted reranker: which rows it reads, and how it changes their shortlists."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from importlib.resources.abc import Traversable
from itertools import tee
from pathlib import Path
from typing import Any, Self

import numpy as np

from numfill.corpora.records import Candidate, Shortlist
from numfill.encoders.quantizing import encoder_for_answering
from numfill.grounding.shortlisting import shortlist_of
from numfill.grounding.softmax import Table
from numfill.models.source import ModelSource, find_unchanged_model
from numfill.recipe import ModelSettings
from numfill.reranking.answerability import chance_of_an_answer, summary_of
from numfill.reranking.extracting import Extractor, ShortlistedRow
from numfill.reranking.features import FEATURES_VERSION, Features
from numfill.reranking.head import Head, heads_from_bytes, heads_to_bytes
from numfill.storage import formats
from numfill.storage.atomic import atomic_write
from numfill.storage.versioning import newer_numfill

SETTINGS_FILE, HEADS_FILE = "reranker.json", "heads.safetensors"


@dataclass(frozen=True)
class Reranker:
    """Averages its heads' scores. Without heads, it ranks by the plain scores."""

    # The `ModelSettings` that find the frozen model again, and its `ModelSource.identity`.
    model: dict[str, Any]
    identity: dict[str, str]
    max_tokens: int
    threshold: float
    heads: Sequence[Head] = ()
    # The weights that say whether an article gives its answer. Too few rows leave this empty.
    answerability: Sequence[float] = ()

    def open_extractor(self) -> Extractor:
        def find_source() -> ModelSource:
            return find_unchanged_model(ModelSettings(**self.model), self.identity, "the reranker")

        encoder = encoder_for_answering(self.model["name"], self.identity, find_source)
        return Extractor(encoder, self.max_tokens)

    def reads(self, shortlist: Shortlist) -> bool:
        """Whether the ranker is unsure enough for the model to be worth its time."""
        return self.threshold == 1 or math.exp(shortlist.candidates[0].log_prob) < self.threshold

    def rerank(self, rows: Iterable[ShortlistedRow], extractor: Extractor) -> list[Shortlist]:
        """The model starts on each row as it comes, while the caller ranks the next."""
        coming, all_rows = tee(rows)
        features = list(extractor.extract(row for row in coming if self.reads(row[1])))
        return self.rescore([shortlist for _, shortlist in all_rows], features)

    def rescore(
        self, shortlists: Sequence[Shortlist], features: Sequence[Features]
    ) -> list[Shortlist]:
        """`features` are those of the rows that it reads. The others stay as they are."""
        remaining = iter(features)
        return [
            self._rescored(shortlist, next(remaining)) if self.reads(shortlist) else shortlist
            for shortlist in shortlists
        ]

    def scores(self, features: Features) -> Table:
        by_head = [head.scores(features) for head in self.heads] or [features.plain_scores]
        mean: Table = np.mean(by_head, axis=0, dtype=np.float64)
        return mean

    def _rescored(self, shortlist: Shortlist, features: Features) -> Shortlist:
        scores = self.scores(features)
        log_probs = (scores - np.logaddexp.reduce(scores)).tolist()
        derivations = list(map(Candidate.with_log_prob, shortlist.derivations, log_probs))
        reranked = shortlist_of(shortlist.id, derivations, len(shortlist.candidates))
        if not self.answerability:
            return reranked
        chance = chance_of_an_answer(summary_of(features, scores), self.answerability)
        return replace(reranked, answerable=chance)

    def save(self, folder: Path) -> None:
        settings = {name: value for name, value in vars(self).items() if name != "heads"}
        formats.RERANKER.write(folder / SETTINGS_FILE, settings | {"features": FEATURES_VERSION})
        with atomic_write(folder / HEADS_FILE, binary=True) as out:
            out.write(heads_to_bytes(self.heads))

    @classmethod
    def load(cls, folder: Traversable) -> Self:
        settings = formats.RERANKER.read(folder / SETTINGS_FILE)
        if settings.pop("features") != FEATURES_VERSION:
            raise newer_numfill(folder / SETTINGS_FILE)
        return cls(**settings, heads=heads_from_bytes((folder / HEADS_FILE).read_bytes()))
