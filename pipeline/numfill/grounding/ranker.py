"""The light ranker: gradient-boosted trees that correct the plain score of each derivation."""

import platform
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import regex
from numpy.typing import NDArray

from numfill.corpora.records import Candidate
from numfill.extras import is_installed
from numfill.grounding.features.table import FEATURES, CandidateTable, candidate_table
from numfill.grounding.mentions import Article
from numfill.storage import formats
from numfill.storage.versioning import newer_numfill

if TYPE_CHECKING:
    from lightgbm import Booster

Scores = NDArray[np.float64]

_MAX_ROUNDS = 400
_LIGHTGBM_SETTINGS = {
    "learning_rate": 0.08,
    "num_leaves": 63,
    "extra_trees": True,
    "cat_smooth": 30,
    "min_data_in_leaf": 20,
    "min_sum_hessian_in_leaf": 1.0,
    "lambda_l2": 10,
    "feature_fraction": 0.3,
    "max_bin": 63,
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
}
# These lines of a saved booster are half of its size. Predicting needs none, and LightGBM loads a
# booster without them. `tree_sizes` counts each tree's bytes, so it must go with the rest.
_STATISTICS = regex.compile(
    r"^(?:tree_sizes|split_gain|leaf_(?:weight|count)|internal_(?:value|weight|count))=.*\n",
    regex.MULTILINE,
)


@dataclass(frozen=True)
class Ranker:
    """Averages its boosters' corrections. Without boosters, it ranks by the plain score alone."""

    # The names of its features, in the order of its columns.
    features: Sequence[str] = ()
    boosters: Sequence["Booster"] = ()

    def rank(self, article: Article, headline: str) -> list[Candidate]:
        """Every derivation, with its log probability. Its evidence is in the article's prose."""
        return self.score_table(candidate_table(article, headline, self.features))

    def score_table(self, table: CandidateTable) -> list[Candidate]:
        """The same, for a table of its `features`."""
        scores = table.plain_scores
        if self.boosters:
            corrections = [
                np.asarray(booster.predict(table.features, raw_score=True, num_threads=1))
                for booster in self.boosters
            ]
            scores = scores + np.mean(corrections, axis=0)
        log_probs = scores - np.logaddexp.reduce(scores)
        return list(map(Candidate.with_log_prob, table.candidates, log_probs.tolist()))

    def save(self, path: Path) -> None:
        content = {
            "features": list(self.features),
            "trees": [_STATISTICS.sub("", booster.model_to_string()) for booster in self.boosters],
        }
        formats.RANKER.write(path, content)

    @classmethod
    def load(cls, path: Traversable) -> Self:
        lightgbm = _import_lightgbm()
        stored = formats.RANKER.read(path)
        if not set(stored["features"]) <= FEATURES.keys():
            raise newer_numfill(path)
        boosters = [lightgbm.Booster(model_str=trees) for trees in stored["trees"]]
        return cls(stored["features"], boosters)


def _import_lightgbm() -> Any:
    """On macOS, LightGBM and torch each bring an OpenMP library, and the two can crash a process.

    torch's threads crash if the other library was loaded first, and LightGBM's crash beside
    torch's (pytorch issues 121101 and 191933). So torch goes first, and LightGBM has one thread.
    """
    if _is_macos() and is_installed("torch"):
        import_module("torch")
    return import_module("lightgbm")


def _is_macos() -> bool:
    return platform.system() == "Darwin"


def fit_ranker(tables: Sequence[CandidateTable], answers: Sequence[str], seed: int) -> Ranker:
    """Fit one booster on tables of all the `FEATURES`, given each row's right answer."""
    lightgbm = _import_lightgbm()
    usable_tables, labels = [], []
    for table, answer in zip(tables, answers, strict=True):
        is_right = [candidate.answer == answer for candidate in table.candidates]
        if any(is_right):  # A row whose answer is not among its candidates can teach nothing.
            usable_tables.append(table)
            labels.append(is_right)
    if not usable_tables:
        return Ranker(list(FEATURES))

    threads = {"num_threads": 1} if _is_macos() else {}
    data = lightgbm.Dataset(
        np.vstack([table.features for table in usable_tables]),
        init_score=np.concatenate([table.plain_scores for table in usable_tables]),
        categorical_feature=[
            index for index, each in enumerate(FEATURES.values()) if each.categorical
        ],
        params=threads,
    )
    settings = _LIGHTGBM_SETTINGS | {
        **threads,
        "objective": _softmax_objective(labels),
        "seed": seed % 2**31,
        "feature_pre_filter": False,
    }
    # Few rows get few rounds, or the trees would learn them by heart.
    rounds = min(_MAX_ROUNDS, 10 + len(usable_tables) // 10)
    return Ranker(list(FEATURES), [lightgbm.train(settings, data, rounds)])


def _softmax_objective(labels: list[list[bool]]) -> Callable[[Scores, Any], tuple[Scores, Scores]]:
    """A LightGBM objective for the loss -log P(any right derivation), with a softmax in each row.

    The data says which answer is right but not which derivation, so all that give it share credit.
    LightGBM holds every row's scores in one flat array, which `starts` and `sizes` divide.
    """
    sizes = np.array([len(row_labels) for row_labels in labels])
    starts = np.cumsum(sizes) - sizes
    is_right = np.concatenate(labels)

    def softmax_by_row(scores: Scores) -> Scores:
        weights = np.exp(scores - np.maximum.reduceat(scores, starts).repeat(sizes))
        probabilities: Scores = weights / np.add.reduceat(weights, starts).repeat(sizes)
        return probabilities

    def gradient_and_hessian(scores: Scores, _dataset: Any) -> tuple[Scores, Scores]:
        predicted = softmax_by_row(scores)
        target = softmax_by_row(np.where(is_right, scores, -np.inf))
        return predicted - target, predicted * (1 - predicted)

    return gradient_and_hessian
