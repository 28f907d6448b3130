"""How often `numfill check` flags true, invented and swapped numbers.

python benchmarks/check_rates.py RUN_DIR [--split validation]

Each gold headline gets its own answer; then a near number that its article does not hold; then
another number that the article does hold, written as the article writes it. `check` blanks the
number, so the model's scores are the same for all three, and are read from the run.
"""

import argparse
import json
import random
from decimal import Decimal
from itertools import repeat
from pathlib import Path

from numfill.checking.blanking import blank_each_number
from numfill.checking.support import support_for
from numfill.corpora.records import BLANK, Headline, Reply, Shortlist
from numfill.grounding.case import Case, reply_of_ranker
from numfill.runs.finished import open_finished_run
from numfill.runs.fitted import FittedModel
from numfill.storage.json_files import read_records
from numfill.text.numerals import numbers_in, same_number, value_of
from numfill.text.sentences import split_dateline


def stated_numbers(row: Headline, rng: random.Random) -> dict[str, str]:
    answer = row.answer or ""
    held = [n for n in numbers_in(split_dateline(row.news)[1]) if value_of(n) is not None]
    stated = {"true": answer}
    if (value := value_of(answer)) is not None:
        step = Decimal(1).scaleb(-len(answer.partition(".")[2]))
        reach = 20 if len(answer) == 4 else max(9, int(value / step) // 2)
        near = (str(value + step * rng.randint(-reach, reach)) for _ in range(100))
        unheld = (
            n for n in near if n[0] != "-" and not any(same_number(n, h) for h in [answer, *held])
        )
        if invented := next(unheld, None):
            stated["invented"] = invented
    if others := [n for n in held if not same_number(n, answer) and n[0] != "-"]:
        stated["swapped"] = rng.choice(others)
    return stated


def stored_cases(run_dir: Path, split: str, run: FittedModel) -> list[Case]:
    def read(stage: str, record_type) -> list:
        return list(read_records(run_dir / stage / f"{split}.jsonl", record_type))

    def candidates(stage: str) -> list:
        return [shortlist.candidates for shortlist in read(stage, Shortlist.from_json)]

    rows, ranked = read("prepare", Headline), candidates("shortlist")
    replies = read("infer", Reply) if run.predictor else map(reply_of_ranker, rows, ranked)
    reranked = candidates("rerank") if run.reranker else repeat(())
    return list(map(Case, rows, replies, ranked, repeat(run.chooser.candidates_version), reranked))


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("run_dir", type=Path)
    parser.add_argument("--split", choices=["eval", "validation"], default="eval")
    options = parser.parse_args()

    run = open_finished_run(options.run_dir)
    rng, chooser = random.Random(0), run.chooser
    flags: dict[str, list[bool]] = {"true": [], "invented": [], "swapped": []}
    for case in stored_cases(options.run_dir, options.split, run):
        masked = case.row.masked_headline
        for kind, number in stated_numbers(case.row, rng).items():
            headline = masked.replace(BLANK, number)
            numbers = blank_each_number(headline, run.ranker.feature_set.quantities_in(headline))
            blanked = [each.masked_headline for each in numbers]
            if masked in blanked:  # Else the blank was only a part of a number.
                flags[kind].append(support_for(number, case, chooser) is None)
    print(json.dumps({kind: f"{sum(flagged)}/{len(flagged)}" for kind, flagged in flags.items()}))


if __name__ == "__main__":
    main()
