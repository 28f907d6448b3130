import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from numfill.corpora.records import Headline
from numfill.errors import NumfillError
from numfill.grounding.features.table import FEATURES
from numfill.grounding.ranker import Ranker, fit_ranker
from support.candidates import shortlist, table
from support.files import edit_json

# The answer is always the later number, and the plain score prefers the earlier one.
rng = random.Random(0)
NUMBERS = [rng.sample(range(10, 99), 2) for _ in range(320)]
ROWS = [(f"We saw {a} cats. We saw {b} cats.", "____ Cats") for a, b in NUMBERS]
ANSWERS = [str(b) for _, b in NUMBERS]


def rank(ranker, news, headline):
    return shortlist(Headline(0, news, headline), 100, ranker).candidates


@pytest.fixture(scope="module")
def ranker():
    tables = [table(*row) for row in ROWS[:300]]
    return fit_ranker(tables, ANSWERS[:300], 0)


@pytest.fixture
def stored(ranker):
    ranker.save(Path("ranker.json"))
    return Path("ranker.json")


def test_the_ranker_learns_what_the_plain_score_cannot_and_is_stored_whole(stored):
    ranker = Ranker.load(stored)
    assert [rank(ranker, *row)[0].answer for row in ROWS[300:]] == ANSWERS[300:]
    assert rank(Ranker(), *ROWS[300])[0].answer != ANSWERS[300]
    assert np.exp([c.log_prob for c in rank(ranker, *ROWS[0])]).sum() == pytest.approx(1, abs=1e-3)


def test_a_stored_ranker_gets_the_features_that_it_names_in_its_own_order(
    ranker, stored, monkeypatch
):
    before = rank(ranker, *ROWS[0])
    reordered = {"added": FEATURES["value"], **dict(reversed(FEATURES.items()))}
    monkeypatch.setattr("numfill.grounding.features.table.FEATURES", reordered)
    assert rank(Ranker.load(stored), *ROWS[0]) == before


def test_a_ranker_of_format_2_opens_with_its_features(ranker, stored):
    edit_json(stored, format=2, candidates_version=2, features=dict.fromkeys(FEATURES, 1))
    assert rank(Ranker.load(stored), *ROWS[0]) == rank(ranker, *ROWS[0])


def test_a_ranker_that_needs_a_later_numfill_is_refused(stored):
    edit_json(stored, features=["other"])
    with pytest.raises(NumfillError, match=r"ranker\.json: written by a newer numfill"):
        Ranker.load(stored)


ON_MACOS = """
import sys
from numfill.grounding import ranker
from numfill.grounding.features.table import FEATURES, candidate_table
from numfill.grounding.mentions import read_article
ranker._is_macos = lambda: True
table = candidate_table(read_article("A fire hurt 14."), "Fire Hurts ____", list(FEATURES))
(booster,) = ranker.fit_ranker([table] * 30, ["14"] * 30, 0).boosters
loaded = list(sys.modules)
print(loaded.index("torch") < loaded.index("lightgbm"), booster.params["num_threads"])
"""


@pytest.mark.slow
def test_on_macos_torch_is_loaded_first_and_lightgbm_starts_no_threads():
    assert subprocess.check_output([sys.executable, "-c", ON_MACOS], text=True) == "True 1\n"
