"""Print a seeded sample of a run's answers with their evidence, for a reader to judge.

python benchmarks/evidence_sample.py RUN_DIR
"""

import argparse
import random
from pathlib import Path

from numfill.corpora.records import BLANK, Headline, Prediction
from numfill.storage.json_files import read_records

ANSWERS = 100
CONTEXT_CHARACTERS = 90


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("run_dir", type=Path)
    run_dir = parser.parse_args().run_dir

    rows = read_records(run_dir / "prepare/eval.jsonl", Headline)
    predictions = read_records(run_dir / "postprocess/eval.jsonl", Prediction)
    for row, made in random.Random(0).sample(list(zip(rows, predictions, strict=True)), ANSWERS):
        headline = row.masked_headline.replace(BLANK, f"[{made.answer}]")
        mistake = "" if made.answer == row.answer else f" (the editor wrote {row.answer})"
        print(f"{row.id}: {headline}{mistake} {made.calculation}")
        for start, end in made.evidence:
            before, after = (
                row.news[:start][-CONTEXT_CHARACTERS:],
                row.news[end:][:CONTEXT_CHARACTERS],
            )
            print("   ", *f"{before}[{row.news[start:end]}]{after}".split())


if __name__ == "__main__":
    main()
