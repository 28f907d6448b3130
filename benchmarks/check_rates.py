"""How often `numfill check` flags true, invented and swapped numbers, at each threshold.

python benchmarks/check_rates.py HEADLINES_FILE [--every N] [--ranker-only]

Each blanked headline gets its own answer; then a near number that its article does not hold; then
another number that the article does hold, written as the article writes it.
"""

import argparse
import json
import random
from collections import defaultdict
from pathlib import Path

from altered_headlines import stated_numbers
from check_command import THRESHOLDS, check, is_flagged, lines_at, share

from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.readers import read_gold
from numfill.corpora.records import BLANK


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take only every Nth row")
    parser.add_argument("--ranker-only", action="store_true")
    options = parser.parse_args()
    rng, rows = random.Random(0), []
    for gold in read_gold(DataFile(options.file))[:: options.every]:
        start = gold.masked_headline.index(BLANK)
        for kind, number in stated_numbers(gold, rng).items():
            headline = gold.masked_headline.replace(BLANK, number)
            row = {"id": len(rows), "news": gold.news, "headline": headline}
            rows.append(row | {"kind": kind, "span": (start, start + len(number))})

    lines, groups = check(rows, *["--ranker-only"] * options.ranker_only), defaultdict(list)
    for row in rows:
        groups[row["kind"]].append(lines_at(lines[row["id"]], *row["span"]))
        if row["kind"] == "true":
            groups["true headlines, for any of their numbers"].append(lines[row["id"]])
    rates = {
        name: {at: share([is_flagged(each, at) for each in group]) for at in THRESHOLDS}
        for name, group in groups.items()
    }
    print(json.dumps(rates, indent=1))


if __name__ == "__main__":
    main()
