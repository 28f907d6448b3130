"""How a run's accuracy changes when its rows are rewritten in other newsrooms' styles.

python benchmarks/styles.py RUN_DIR GOLD_FILE

Every row gets a new dateline and sentence case, and counting those alone would hide a loss. So a
row counts as changed only if an amount, a percentage or a date in its text is written otherwise.
The last line of the table is for every row, with just its headline put in lower case.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from tabulate import tabulate

from numfill.corpora.readers import read_gold
from numfill.corpora.records import BLANK, Headline, RowId
from numfill.filler import Filler
from numfill.text.dates import after_dateline
from numfill.text.styles.newsrooms import NEWSROOMS, Newsroom
from numfill.text.styles.rewriting import article_in_style, headline_in_style

COLUMNS = ["style", "rows", "as written", "rewritten", "points"]
LARGE_BLANKS = [BLANK + letter for letter in "MBT"]


def changed_rows(rows: list[Headline], newsroom: Newsroom) -> list[Headline]:
    changed = []
    for row in rows:
        headline = headline_in_style(row.masked_headline, row.news, newsroom)
        news = article_in_style(row.news, newsroom)
        same_text = news.endswith(after_dateline(row.news).strip())
        if not same_text or headline.lower() != row.masked_headline.lower():
            changed.append(replace(row, news=news, masked_headline=headline))
    return changed


def is_right(filler: Filler, rows: list[Headline]) -> dict[RowId, bool]:
    filled = filler.fill_many((row.news, row.masked_headline) for row in rows)
    return {row.id: each.answer == row.answer for row, each in zip(rows, filled, strict=True)}


def compared(name: str, plain: dict[RowId, bool], rewritten: dict[RowId, bool]) -> list[str]:
    count = len(rewritten) or 1
    before = sum(plain[row_id] for row_id in rewritten) / count
    after = sum(rewritten.values()) / count
    points = f"{100 * (after - before):+.1f}"
    return [name, str(len(rewritten)), f"{before:.3f}", f"{after:.3f}", points]


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("run_dir", type=Path)
    parser.add_argument("gold_file", type=Path)
    options = parser.parse_args()

    rows, table = read_gold(options.gold_file), []
    large = {row.id for row in rows if any(blank in row.masked_headline for blank in LARGE_BLANKS)}
    with Filler(options.run_dir) as filler:
        plain = is_right(filler, rows)
        for name, newsroom in NEWSROOMS.items():
            right = is_right(filler, changed_rows(rows, newsroom))
            of_large = {row_id: right[row_id] for row_id in large & right.keys()}
            table.append(compared(name, plain, right))
            table.append(compared(f"{name}, in millions or more", plain, of_large))
        lower = [replace(row, masked_headline=row.masked_headline.lower()) for row in rows]
        table.append(compared("lower case", plain, is_right(filler, lower)))
    print(tabulate(table, COLUMNS, disable_numparse=True))


if __name__ == "__main__":
    main()
