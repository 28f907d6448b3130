"""Fit the weights of `check`'s verdict, and write them into the package.

python benchmarks/fit_verdict.py runs/quick CHECKING_FOLDER

It plants errors in the run's validation rows, which the built-in ranker never saw. It adds the
labelled sets whose licences allow it, less the articles that are set aside for reporting. The
entailment model's scores are kept in the run's cache, so that a second fit is quick.
"""

import argparse
import json
import random
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
from altered_headlines import (
    stated_numbers,
    with_opposite,
    with_other_subject,
    with_other_thing,
    without_the_fact,
)
from check_command import rows_of
from scipy.optimize import minimize

from numfill.checking.checker import WEIGHTS_FILE, Checker
from numfill.checking.claims import claims_in
from numfill.corpora.records import BLANK, Headline
from numfill.documents import read_headline
from numfill.encoders.entailment import Entailment, Scores
from numfill.encoders.session import thread_count
from numfill.grounding.mentions import read_article
from numfill.grounding.ranker import Ranker
from numfill.grounding.shortlisting import ranked_answers
from numfill.progress import progress
from numfill.runs.builtin import open_builtin
from numfill.storage.json_files import read_records

# Most numbers in real text are right, so a planted error counts for less than a true number.
WEIGHT_OF_KIND = {
    "true": 1.0,
    "true, in a long source": 1.0,
    "invented": 0.3,
    "swapped": 0.3,
    "swapped, in a long source": 0.3,
    "opposite": 0.35,
    "other thing": 0.2,
    # Some of these two kinds are still true, as no one has read them.
    "other subject": 0.1,
    "fact cut out": 0.1,
}
# A number of an article is taken once, though several summaries may have it. These undo that.
WEIGHT_OF_LABEL = {
    ("summedits", "supported"): 2.5,
    ("summedits", "unsupported"): 2.0,
    ("ragtruth", "supported"): 2.5,
}
# Only the entailment model can see these.
ERRORS_OF_MEANING = ("opposite", "other thing", "other subject")
PENALTY = 1.0
ARTICLES_IN_A_LONG_SOURCE = 10


class Example(NamedTuple):
    source: str
    kind: str
    article_id: str
    news: str
    headline: str
    span: tuple[int, int]

    @property
    def is_right(self) -> bool:
        return self.kind.startswith(("true", "supported"))

    @property
    def weight(self) -> float:
        return WEIGHT_OF_KIND.get(self.kind) or WEIGHT_OF_LABEL.get((self.source, self.kind), 1)


class KeptScores(Entailment):
    def __init__(self, file: Path) -> None:
        super().__init__()
        file.parent.mkdir(parents=True, exist_ok=True)
        self._file = file.open("a+", buffering=1, encoding="utf-8")
        self._file.seek(0)
        self._kept = {tuple(key): Scores(*value) for key, value in map(json.loads, self._file)}

    def scores(self, premise: str, hypothesis: str) -> Scores:
        key = self.model, premise, hypothesis
        if key not in self._kept:
            self._kept[key] = super().scores(premise, hypothesis)
            self._file.write(json.dumps([key, self._kept[key]]) + "\n")
        return self._kept[key]


def planted(rows: list[Headline], ranker: Ranker) -> Iterator[Example]:
    """Every row gives its true headline. The costlier kinds of error take turns."""
    for index, row in enumerate(rows):
        rng = random.Random(index)
        numbers, masked = stated_numbers(row, rng), row.masked_headline
        altered = [
            ("true", row.news, masked, row.answer),
            ("opposite", row.news, with_opposite(masked), row.answer),
            ("other subject", row.news, with_other_subject(row, rng), row.answer),
        ]
        if other_thing := with_other_thing(row, random.Random(index)):
            altered.append(("other thing", row.news, other_thing, row.answer))
        if index % 2 == 0:
            altered.append(("swapped", row.news, masked, numbers.get("swapped")))
        if index % 4 == 1:
            altered.append(("invented", row.news, masked, numbers.get("invented")))
        if index % 6 == 3 and (cut := without_the_fact(row)) and len(cut) < len(row.news) - 20:
            guess = ranked_answers(ranker.rank(read_article(cut), masked))[0].answer
            altered.append(("fact cut out", cut, masked, guess if guess != row.answer else None))
        if index % 6 == 5:
            stories = [each.news for each in rng.sample(rows, ARTICLES_IN_A_LONG_SOURCE - 1)]
            stories.insert(rng.randrange(len(stories)), row.news)
            long = "\n\n".join(stories)
            other = stated_numbers(Headline(0, long, masked, row.answer), rng).get("swapped")
            altered.append(("true, in a long source", long, masked, row.answer))
            altered.append(("swapped, in a long source", long, masked, other))
        for kind, news, headline, number in altered:
            if headline and number:
                start = headline.index(BLANK)
                filled, span = headline.replace(BLANK, number), (start, start + len(number))
                yield Example("numhg", kind, str(row.id), news, filled, span)


def labelled(folder: Path, name: str) -> Iterator[Example]:
    """SummEdits repeats a summary many times, so each number of an article counts once."""
    seen = set()
    for row in rows_of(folder / f"{name}.jsonl", set_aside=False):
        for number in row["numbers"]:
            key = row["article_id"], number["text"], number["label"]
            if key not in seen:
                seen.add(key)
                source, span = row.get("source", name), (number["start"], number["end"])
                yield Example(
                    source, number["label"], row["article_id"], row["news"], row["headline"], span
                )


def features_of(examples: list[Example], checker: Checker) -> list[dict[str, float] | None]:
    """None for a number that gets no fitted verdict, as a name does not."""
    asked = {}
    for index, example in enumerate(examples):
        headline = read_headline(example.headline)
        span = headline.prose_span(example.span)
        for claim in claims_in(headline):
            if claim.quantity.overlaps(span) and not claim.is_name:
                asked.setdefault(index, (read_article(example.news), headline, claim))
    judge_of = checker.judges((article, claim) for article, _, claim in asked.values())

    def features(index: int) -> dict[str, float] | None:
        judge = judge_of(*asked[index]) if index in asked else None
        return judge and judge.features_of(judge.agreement())

    found = []
    with ThreadPoolExecutor(thread_count()) as pool, progress("numbers", len(examples)) as advance:
        for each in pool.map(features, range(len(examples))):
            found.append(each)
            advance(1)
    return found


def fit(examples: list[Example], features: list[dict[str, float] | None]) -> dict[str, float]:
    pairs = [(example, each) for example, each in zip(examples, features, strict=True) if each]
    names = list(dict.fromkeys(name for _, each in pairs for name in each))
    table = np.array([[each.get(name, 0) for name in names] for _, each in pairs], dtype=float)
    signs = np.array([1 if example.is_right else -1 for example, _ in pairs])
    counts = np.array([example.weight for example, _ in pairs])

    def loss(weights: np.ndarray) -> float:
        return (
            counts @ np.logaddexp(0, -signs * (table @ weights)) + PENALTY * weights @ weights / 2
        )

    return dict(zip(names, minimize(loss, np.zeros(len(names))).x.round(3).tolist(), strict=True))


def training_examples(run_dir: Path, folder: Path, ranker: Ranker) -> list[Example]:
    """CLIFF's copy states no licence, so its rows are left out."""
    rows = list(read_records(run_dir / "prepare/validation.jsonl", Headline))
    examples = list(planted(rows, ranker))
    for name in ("summedits", "ragtruth", "labelled_numbers"):
        examples += [each for each in labelled(folder, name) if each.source != "cliff"]
    return examples


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("run_dir", type=Path)
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    light = open_builtin(ranker_only=True)
    examples = training_examples(options.run_dir, options.folder, light.ranker)
    print(json.dumps(Counter(f"{each.source}, {each.kind}" for each in examples), indent=1))
    kept = KeptScores(options.run_dir / "cache/entailment.jsonl")
    visible = [each for each in examples if each.kind not in ERRORS_OF_MEANING]
    weights = {
        "entailment": fit(examples, features_of(examples, Checker(open_builtin().rank, kept))),
        "ranker_only": fit(visible, features_of(visible, Checker(light.rank, None))),
    }
    WEIGHTS_FILE.write_text(json.dumps(weights, indent=2) + "\n")


if __name__ == "__main__":
    main()
