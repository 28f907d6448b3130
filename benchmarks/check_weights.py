"""Fit the weights in `checking/verdicts.py`, and print them.

python benchmarks/check_weights.py runs/quick

It uses the run's training rows, each of which was ranked and reranked by models that never saw it.
A headline's own number is right. An invented or swapped one is wrong, and counts for less, since
most numbers in real headlines are right.
"""

import json
import random
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from altered_headlines import stated_numbers
from scipy.optimize import minimize

from numfill.checking.claims import claims_in
from numfill.checking.evidence import findings_for
from numfill.checking.verdicts import agreements, support_features
from numfill.corpora.records import BLANK, Headline, Shortlist
from numfill.documents import read_headline
from numfill.grounding.case import Case, reply_of_ranker
from numfill.grounding.chooser import Chooser
from numfill.grounding.mentions import Article
from numfill.stages.contract import in_prose
from numfill.storage.json_files import read_records

WEIGHT_OF_KIND = {"true": 1.0, "invented": 0.1, "swapped": 0.1}
PENALTY = 2.0


def training_cases(run_dir: Path) -> Iterator[Case]:
    rows = read_records(run_dir / "shortlist/train_rows.jsonl", Headline)
    ranked, reranked = (
        read_records(run_dir / stage / "train.jsonl", Shortlist.from_json)
        for stage in ("shortlist", "rerank")
    )
    for stored, first, second in zip(rows, ranked, reranked, strict=True):
        row, first, document = in_prose(stored, first)
        reply, second = reply_of_ranker(row, first.candidates), in_prose(stored, second)[1]
        yield Case.of(row, Article(document), reply, first, second)


def examples(run_dir: Path) -> Iterator[tuple[str, dict[str, float]]]:
    """The kind and the features of each number with which something in the article agrees."""
    chooser, rng = Chooser.load(run_dir / "postprocess/chooser.json"), random.Random(0)
    for case in training_cases(run_dir):
        masked = case.row.masked_headline
        for kind, number in stated_numbers(case.row, rng).items():
            for claim in claims_in(read_headline(masked.replace(BLANK, number))):
                if claim.masked_sentence == masked and not claim.is_name:
                    findings, _ = findings_for(claim, case, chooser)
                    if agreeing := agreements(findings):
                        yield kind, support_features(agreeing, findings)


def fit(kinds: list[str], features: list[dict[str, float]]) -> dict[str, float]:
    table = np.array([list(each.values()) for each in features], dtype=float)
    signs = np.array([1 if kind == "true" else -1 for kind in kinds])
    counts = np.array([WEIGHT_OF_KIND[kind] for kind in kinds])

    def loss(weights: np.ndarray) -> float:
        return counts @ np.logaddexp(0, -signs * (table @ weights)) + PENALTY * weights @ weights

    weights = minimize(loss, np.zeros(table.shape[1])).x
    return dict(zip(features[0], weights.round(2).tolist(), strict=True))


if __name__ == "__main__":
    kinds, features = zip(*examples(Path(sys.argv[1])), strict=True)
    print(json.dumps(fit(list(kinds), list(features)), indent=4))
