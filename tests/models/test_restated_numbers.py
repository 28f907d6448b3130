"""A masked model reads each likely number in the headline's terms."""

import pytest

from numfill.corpora.records import Candidate
from numfill.models.encoding import open_encoder
from numfill.models.source import find_model
from numfill.recipe import ModelSettings, PromptSettings

FILLER = "and so on " * 60
NEWS = f"Raid. {FILLER}they took Rs 2 crore {FILLER}from a quarter of a million {FILLER}on May 4."


def candidate(words, restated, log_prob):
    start = NEWS.index(words)
    return Candidate("0", None, [(start, start + len(words))], "copy", log_prob, restated)


@pytest.fixture
def prompt(tiny_masked):
    settings = PromptSettings(system=None, headline="numfill:prompts/gap.txt", max_tokens=70)
    encoder = open_encoder(find_model(ModelSettings(name=str(tiny_masked))), settings)
    return lambda *candidates: encoder.family.decode(encoder.encode(NEWS, "____", candidates).ids)


def test_the_excerpt_still_finds_each_number_after_the_words_have_changed(prompt):
    text = prompt(
        candidate("a quarter of a million", "250,000", -0.5),
        candidate("2 crore", "20 million", -1),
        candidate("4", None, -1),
    )
    assert "took Rs 20 million and" in text
    assert "from 250,000 and" in text
    assert "on May 4." in text


def test_the_likeliest_candidate_decides_and_an_unlikely_one_changes_nothing(prompt):
    assert "on May 4." in prompt(candidate("4", None, -0.1), candidate("May 4", "5/4", -3))
    assert "on 5/4." in prompt(candidate("May 4", "5/4", -0.1), candidate("4", None, -3))
    assert "on May 4." in prompt(candidate("May 4", "5/4", -9))
