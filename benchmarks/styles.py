"""How a run's accuracy changes when its evaluation rows are rewritten in other newsrooms' styles.

python benchmarks/styles.py RUN_DIR

Every row gets a new dateline and sentence case, and counting those alone would hide a loss. So a
row counts as changed only if an amount, a percentage or a date in its text is written otherwise.
The last line is for every row, with just its headline put in lower case.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from numfill.corpora.records import BLANK, Headline, Prediction, RowId
from numfill.filler import Filler
from numfill.storage.json_files import read_records
from numfill.text.dates import after_dateline
from numfill.text.styles.newsrooms import NEWSROOMS, Newsroom
from numfill.text.styles.rewriting import article_in_style, headline_in_style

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


def report(name: str, plain: dict[RowId, bool], rewritten: dict[RowId, bool]) -> None:
    count = len(rewritten) or 1
    before = sum(plain[row_id] for row_id in rewritten) / count
    after = sum(rewritten.values()) / count
    change = f"{before:.3f} as written, {after:.3f} rewritten, {100 * (after - before):+.1f} points"
    print(f"{name}: {len(rewritten)} rows, {change}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("run_dir", type=Path)
    run_dir = parser.parse_args().run_dir

    rows = list(read_records(run_dir / "prepare/eval.jsonl", Headline))
    predictions = read_records(run_dir / "postprocess/eval.jsonl", Prediction)
    plain = {row.id: each.answer == row.answer for row, each in zip(rows, predictions, strict=True)}
    large = {row.id for row in rows if any(blank in row.masked_headline for blank in LARGE_BLANKS)}
    with Filler(run_dir) as filler:
        for name, newsroom in NEWSROOMS.items():
            right = is_right(filler, changed_rows(rows, newsroom))
            report(name, plain, right)
            of_large = {row_id: right[row_id] for row_id in large & right.keys()}
            report(f"{name}, blank in millions or more", plain, of_large)
        lower = [replace(row, masked_headline=row.masked_headline.lower()) for row in rows]
        report("lower case", plain, is_right(filler, lower))


if __name__ == "__main__":
    main()
