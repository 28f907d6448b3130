"""How a run's accuracy changes when its rows are rewritten in other newsrooms' styles.

python benchmarks/styles.py RUN_DIR GOLD_FILE

Every row gets a new dateline and sentence case, which would make it easy to pass. So a row counts
as changed only if an amount, a percentage or a date in its text or headline is written otherwise.
Both forms of each row are answered through `Filler`.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from tabulate import tabulate

from numfill.corpora.readers import read_gold
from numfill.corpora.records import Headline
from numfill.filler import Filler
from numfill.text.dates import find_dateline
from numfill.text.styles.newsrooms import NEWSROOMS, Newsroom
from numfill.text.styles.rewriting import article_in_style, headline_in_style


def in_style(row: Headline, newsroom: Newsroom) -> Headline:
    headline = headline_in_style(row.masked_headline, row.news, newsroom)
    return replace(row, news=article_in_style(row.news, newsroom), masked_headline=headline)


def wording(row: Headline) -> tuple[str, str]:
    """The row without its dateline, place and letter case."""
    dateline = find_dateline(row.news)
    body = row.news[dateline.end if dateline else 0 :].strip().removeprefix("NEW DELHI: ")
    return body, row.masked_headline.lower()


def right_answers(filler: Filler, rows: list[Headline]) -> list[bool]:
    filled = filler.fill_many((row.news, row.masked_headline) for row in rows)
    return [each.answer == row.answer for each, row in zip(filled, rows, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("run_dir", type=Path)
    parser.add_argument("gold_file", type=Path)
    options = parser.parse_args()

    rows, table = read_gold(options.gold_file), []
    with Filler(options.run_dir) as filler:
        plain = right_answers(filler, rows)
        for name, newsroom in NEWSROOMS.items():
            styled = [in_style(row, newsroom) for row in rows]
            changed = [i for i, row in enumerate(rows) if wording(styled[i]) != wording(row)]
            right = dict(
                zip(changed, right_answers(filler, [styled[i] for i in changed]), strict=True)
            )
            scaled = [
                i
                for i in changed
                if any(f"_{letter}" in rows[i].masked_headline for letter in "MBT")
            ]
            for label, indices in {
                name: changed,
                "  of those, in millions or more": scaled,
            }.items():
                before, after = sum(plain[i] for i in indices), sum(right[i] for i in indices)
                count = len(indices) or 1
                change = f"{100 * (after - before) / count:+.1f}"
                table.append(
                    [label, len(indices), f"{before / count:.3f}", f"{after / count:.3f}", change]
                )
    print(
        tabulate(
            table,
            ["style", "rows changed", "as written", "rewritten", "points"],
            disable_numparse=True,
        )
    )


if __name__ == "__main__":
    main()
