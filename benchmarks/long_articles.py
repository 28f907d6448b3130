"""CPU time and memory as a text grows, for filling one blank and for checking a summary.

The summary grows with its article, so its time would rise with the square if each of its numbers
cost a reading of the article. No language model runs, as that reads an excerpt of fixed length.
"""

import random
import time
import tracemalloc
from functools import partial

from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.readers import read_headlines
from numfill.corpora.records import BLANK
from numfill.filler import Filler
from numfill.shipped import locate
from numfill.text.shortening import shorten
from numfill.text.shuffling import shuffle_article

USUAL_CHARACTERS, USUAL_NUMBERS = 1500, 3
HEADLINE = "Ferry Fire Hurts ____ People"


def fill(filler: Filler, article: str) -> None:
    """All that the pipeline does with an article before a language model reads it."""
    shuffle_article(article, 1, random.Random(0), keep_dateline=True)
    shorten(article, HEADLINE, 100, lambda texts: [len(text.split()) for text in texts])
    filler.fill(article, HEADLINE)


def measure(work) -> str:
    started = time.process_time()
    work()
    seconds = time.process_time() - started
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{seconds:.2f} s, {peak / 1e6:.1f} MB"


def main() -> None:
    rows = read_headlines(DataFile(locate("numfill:data/sample/train.json")))
    news, filler = " ".join(row.news for row in rows), Filler(ranker_only=True)
    claims = [f"{row.masked_headline.replace(BLANK, row.answer)}." for row in rows]

    def article(text: str, times: int) -> str:
        size = USUAL_CHARACTERS * times
        return (text * (size // len(text) + 1))[:size]

    filler.check(article(news, 1), claims[0])
    for name, text in {"fill": news, "fill, no full stops": news.replace(". ", " ")}.items():
        works = {n: partial(fill, filler, article(text, n)) for n in (1, 10, 100, 600)}
        print(name, *(f"x{n}: {measure(work)}" for n, work in works.items()), sep=" | ")
    summaries = {n: " ".join((claims * 9)[: USUAL_NUMBERS * n]) for n in (1, 10, 25)}
    works = {n: partial(filler.check, article(news, n), each) for n, each in summaries.items()}
    print("check", *(f"x{n}: {measure(work)}" for n, work in works.items()), sep=" | ")


if __name__ == "__main__":
    main()
