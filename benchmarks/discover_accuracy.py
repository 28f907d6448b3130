"""The discovery classifier's accuracy on model-labelled problems.

python benchmarks/discover_accuracy.py FOLDER RECIPE [key=value ...] [--split tune]

FOLDER holds the two maths files that discover_labels.csv refers to by row.
"""

import argparse
import csv
import hashlib
import json
import time
from collections import Counter
from pathlib import Path

from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.readers import read_problems
from numfill.discovery.labelling import open_classifier
from numfill.runs.recipe_files import load_recipe

FILES = {"gsm8k": "gsm8k_train.jsonl", "metamathqa_standin": "metamathqa_standin.json"}


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("recipe")
    parser.add_argument("overrides", nargs="*")
    parser.add_argument("--split", choices=["report", "tune"], default="report")
    options = parser.parse_args()

    sources = {
        name: list(read_problems(DataFile(options.folder / file))) for name, file in FILES.items()
    }
    with Path(__file__).with_name("discover_labels.csv").open(encoding="utf-8") as stream:
        rows = [row for row in csv.DictReader(stream) if row["split"] == options.split]
    problems = [sources[row["source"]][int(row["row"])] for row in rows]
    for row, problem in zip(rows, problems, strict=True):
        if not hashlib.sha256(problem.question.encode()).hexdigest().startswith(row["sha256"]):
            parser.error(f"{row['source']}, row {row['row']}: not the problem that was labelled")

    started = time.monotonic()
    classifier = open_classifier(load_recipe(options.recipe, options.overrides))
    correct: Counter[str] = Counter()
    total: Counter[str] = Counter()
    for index, label in classifier.classify([problem.question for problem in problems]):
        expected = rows[index]["label"]
        for name in ("all", expected, f"{expected}, {problems[index].type or 'GSM8K'}"):
            correct[name] += label == expected
            total[name] += 1
    result = {name: f"{correct[name]}/{total[name]}" for name in sorted(total)}
    print(json.dumps(result | {"seconds": round(time.monotonic() - started)}))


if __name__ == "__main__":
    main()
