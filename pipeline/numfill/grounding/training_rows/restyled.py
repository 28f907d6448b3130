"""Rewrite a training row as another newsroom would have written it."""

import random
from dataclasses import replace

from numfill.corpora.records import Headline
from numfill.grounding.features.table import candidate_table
from numfill.grounding.mentions import read_article
from numfill.grounding.proposals import MISMATCHED_KINDS
from numfill.storage.digests import digest
from numfill.text.dates import find_dateline
from numfill.text.sentences import split_sentences
from numfill.text.styles.newsrooms import NEWSROOMS
from numfill.text.styles.prose import in_prose
from numfill.text.styles.rewriting import article_in_style, headline_in_style, in_sentence_case

# Among the rows that are restyled. Prose has the most kinds of number to show.
_PROSE_SHARE = 0.4
_BRIEF_SHARE = 0.35
_LOWER_CASE_SHARE = 0.15
_MAX_SENTENCES_IN_BRIEF = 3
# These kinds of candidate often hit a small answer although the text no longer gives it.
_BY_CHANCE = ("guess", "difference", "product", "part", "growth", "multiple", *MISMATCHED_KINDS)


def restyled(row: Headline, probability: float, seed: int) -> Headline:
    """With this probability, give the row another style. Its answer stays as it is."""
    rng = random.Random(digest(seed, "style", row.news, row.masked_headline))
    if rng.random() >= probability:
        return row
    news, headline = row.news, row.masked_headline
    if rng.random() < _PROSE_SHARE:
        dateline = find_dateline(news)
        body_start = dateline.end if dateline else 0
        headline = rng.choice([headline, in_sentence_case(headline, news)])
        news = news[:body_start] + in_prose(news[body_start:], rng)
    else:
        newsroom = rng.choice(list(NEWSROOMS.values()))
        headline = headline_in_style(headline, news, newsroom)
        news = article_in_style(news, newsroom)
    if rng.random() < _LOWER_CASE_SHARE:
        headline = headline.lower()

    changed = replace(row, news=news, masked_headline=headline)
    tries = [as_a_brief(changed, rng), changed] if rng.random() < _BRIEF_SHARE else [changed]
    # A row whose answer the rewriting has hidden would teach the wrong thing.
    return next((each for each in tries if _gives_its_answer(each)), row)


def as_a_brief(row: Headline, rng: random.Random) -> Headline:
    """The article's first sentences, perhaps undated. NumHG has no text as short as users' is."""
    dateline = find_dateline(row.news)
    body_start = dateline.end if dateline else 0
    sentences = split_sentences(row.news[body_start:])
    brief = " ".join(sentences[: rng.randint(1, _MAX_SENTENCES_IN_BRIEF)])
    opening = rng.choice(["", row.news[:body_start]])
    return replace(row, news=f"{opening}\n{brief}".strip() or row.news)


def _gives_its_answer(row: Headline) -> bool:
    candidates = candidate_table(read_article(row.news), row.masked_headline).candidates
    return any(
        candidate.answer == row.answer and candidate.kind not in _BY_CHANCE
        for candidate in candidates
    )
