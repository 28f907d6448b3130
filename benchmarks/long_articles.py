"""CPU time and memory for one article, from the usual length up to near the limit."""

import random
import time
import tracemalloc

from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.readers import read_headlines
from numfill.grounding.reading import read_article
from numfill.grounding.versions import FeatureSet
from numfill.shipped import locate
from numfill.text.shortening import shorten
from numfill.text.shuffling import shuffle_article

USUAL_CHARACTERS = 1500
TIMES_THE_USUAL = (1, 10, 100, 600)
HEADLINE = "Ferry Fire Hurts ____ People"


def work_on(article: str) -> None:
    """All that the pipeline does with an article before a model reads it."""
    read_article.cache_clear()
    shuffle_article(article, 1, random.Random(0), keep_dateline=True)
    shorten(article, HEADLINE, 100, lambda texts: [len(text.split()) for text in texts])
    FeatureSet.latest().table(article, HEADLINE)


def measure(article: str) -> str:
    started = time.process_time()
    work_on(article)
    seconds = time.process_time() - started
    tracemalloc.start()
    work_on(article)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{seconds:.2f} s, {peak / 1e6:.1f} MB"


def main() -> None:
    news = " ".join(
        row.news for row in read_headlines(DataFile(locate("numfill:data/sample/train.json")))
    )
    kinds = {"news": news, "news without full stops": news.replace(". ", " ")}
    work_on(news[:USUAL_CHARACTERS])
    for name, text in kinds.items():
        sizes = (USUAL_CHARACTERS * times for times in TIMES_THE_USUAL)
        cells = (f"{size:,}: {measure((text * (size // len(text) + 1))[:size])}" for size in sizes)
        print(name, *cells, sep=" | ")


if __name__ == "__main__":
    main()
