"""How often `numfill check` flags true, invented and swapped numbers.

python benchmarks/check_rates.py RUN_DIR GOLD [--rows N]

Each gold headline gets its own answer; then a near number that its article does not hold; then
another number that the article does hold, written as the article writes it.
"""

import argparse
import json
import random
from decimal import Decimal
from pathlib import Path

from numfill.corpora.readers import read_gold
from numfill.corpora.records import BLANK, Headline
from numfill.filler import Filler
from numfill.grounding.checking import blank_each_number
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


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("run_dir", type=Path)
    parser.add_argument("gold", type=Path)
    parser.add_argument("--rows", type=int, help="a seeded sample of this many")
    options = parser.parse_args()

    rng, rows = random.Random(0), read_gold(options.gold)
    trials = []
    for row in rng.sample(rows, min(options.rows or len(rows), len(rows))):
        for kind, number in stated_numbers(row, rng).items():
            headline = row.masked_headline.replace(BLANK, number)
            blanked = [masked for *_, masked in blank_each_number(headline)]
            if row.masked_headline in blanked:  # Else the blank was only a part of a number.
                trials.append((kind, row.news, headline, blanked.index(row.masked_headline)))
    verdicts = Filler(options.run_dir).check_many((news, text) for _, news, text, _ in trials)
    flags: dict[str, list[bool]] = {"true": [], "invented": [], "swapped": []}
    for (kind, *_, place), own in zip(trials, verdicts, strict=True):
        flags[kind].append(not own[place].supported)
    print(json.dumps({kind: f"{sum(own)}/{len(own)}" for kind, own in flags.items()}))


if __name__ == "__main__":
    main()
