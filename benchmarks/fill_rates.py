"""Score `numfill predict` on other newsrooms' headlines, or on articles that lack the answer.

docs/results.md gives the method.
"""

import argparse
import json
import random
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from check_command import rows_of

from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.readers import read_gold
from numfill.filler import Filler
from numfill.grounding.training_rows.unanswerable import without_its_fact

# As in check_labelled.py, so that one half of the articles is never studied.
SET_ASIDE_ONE_IN = 2


def by_outlet(filler: Filler, file: Path) -> dict[str, object]:
    rows = rows_of(file, set_aside=True, one_in=SET_ASIDE_ONE_IN)
    filled = filler.fill_many((row["news"], row["masked headline"], row["date"]) for row in rows)
    right: dict[str, list[bool]] = {}
    for row, each in zip(rows, filled, strict=True):
        right.setdefault(row["outlet"], []).append(each.answer == row["ans"])
    return {outlet: f"{sum(each)}/{len(each)}" for outlet, each in right.items()}


def without_the_answer(filler: Filler, file: Path, count: int) -> dict[str, object]:
    rows = random.Random(0).sample(read_gold(DataFile(file)), count)
    lacking = {
        "fact cut out": list(filter(None, map(without_its_fact, rows))),
        "wrong article": [
            replace(row, news=other.news) for row, other in pairwise(rows[: count // 5 + 1])
        ],
    }
    figures: dict[str, object] = {}
    for name, made in lacking.items():
        filled = filler.fill_many((row.news, row.masked_headline) for row in made)
        wrong = [each for each, row in zip(filled, made, strict=True) if each.answer != row.answer]
        figures[name] = {
            "wrong answers": len(wrong),
            "with a confidence under 0.5": sum(each.confidence < 0.5 for each in wrong),
            "said not to be in the article": sum(not each.in_article for each in wrong),
        }
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="published.jsonl, or NumHG's dev file")
    parser.add_argument("--rows", type=int, default=400, help="how many of NumHG's to alter")
    options = parser.parse_args()
    if options.file.name == "published.jsonl":
        print(json.dumps(by_outlet(Filler(), options.file)))
    else:
        print(json.dumps(without_the_answer(Filler(), options.file, options.rows)))


if __name__ == "__main__":
    main()
