import random
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from numfill.corpora.records import Headline
from numfill.errors import NumfillError
from numfill.grounding import versions
from numfill.grounding.chooser import Chooser
from numfill.grounding.features.table import FEATURES
from numfill.grounding.ranker import Ranker, fit_ranker
from numfill.grounding.versions import FeatureSet
from support.files import edit_json

# The answer is always the later number, and the plain score prefers the earlier one.
rng = random.Random(0)
NUMBERS = [rng.sample(range(10, 99), 2) for _ in range(320)]
ROWS = [(f"We saw {a} cats. We saw {b} cats.", "____ Cats") for a, b in NUMBERS]
ANSWERS = [str(b) for _, b in NUMBERS]


def rank(ranker, news, headline):
    return ranker.shortlist(Headline(0, news, headline), size=100).candidates


@pytest.fixture(scope="module")
def ranker():
    feature_set = FeatureSet.latest()
    tables = [feature_set.table(*row) for row in ROWS[:300]]
    return fit_ranker(feature_set, tables, ANSWERS[:300], 0)


@pytest.fixture
def stored(ranker):
    ranker.save(Path("ranker.json"))
    return Path("ranker.json")


def test_the_ranker_learns_what_the_plain_score_cannot_and_is_stored_whole(stored):
    ranker = Ranker.load(stored)
    assert [rank(ranker, *row)[0].answer for row in ROWS[300:]] == ANSWERS[300:]
    assert rank(Ranker(), *ROWS[300])[0].answer != ANSWERS[300]
    assert np.exp([c.log_prob for c in rank(ranker, *ROWS[0])]).sum() == pytest.approx(1, abs=1e-3)


def test_a_stored_ranker_keeps_its_features_when_they_change(ranker, stored, monkeypatch):
    before = rank(ranker, *ROWS[0])
    for (name, version), feature in list(FEATURES.items()):
        changed = replace(feature, compute=lambda row: np.zeros(len(row.derivations)))
        monkeypatch.setitem(FEATURES, (name, version + 1), changed)
    monkeypatch.setitem(FEATURES, ("added", 1), FEATURES["value", 1])

    assert rank(Ranker.load(stored), *ROWS[0]) == before
    newest = FeatureSet.latest().table(*ROWS[0]).features
    assert newest.shape[1] == len(ranker.feature_set.features) + 1
    assert not newest[:, :-1].any()


def test_a_stored_ranker_keeps_its_candidates_when_they_change(ranker, stored, monkeypatch):
    newer = versions.CANDIDATES_VERSION + 1
    Path("newer_candidates.py").write_text(
        "from numfill.grounding import deriving\n"
        "read_row = lambda _, headline: deriving.read_row('It had 777 cats.', headline)"
    )
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.setitem(versions._MODULES, newer, "newer_candidates")
    monkeypatch.setattr(versions, "CANDIDATES_VERSION", newer)

    assert FeatureSet.latest().table(*ROWS[0]).candidates[0].answer == "777"
    assert rank(Ranker.load(stored), *ROWS[300])[0].answer == ANSWERS[300]


@pytest.mark.parametrize(
    "needs", [{"candidates_version": 99}, {"features": {"value": 99}}, {"features": {"other": 1}}]
)
def test_a_ranker_that_needs_a_later_numfill_is_refused(stored, needs):
    edit_json(stored, **needs)
    with pytest.raises(NumfillError, match=r"ranker\.json: written by a newer numfill"):
        Ranker.load(stored)


def test_a_chooser_that_needs_a_later_numfill_is_refused():
    Chooser("grounded", candidates_version=99).save(Path("chooser.json"))
    with pytest.raises(NumfillError, match="newer numfill"):
        Chooser.load(Path("chooser.json"))


ON_MACOS = """
import sys
from numfill.grounding import ranker
from numfill.grounding.versions import FeatureSet
ranker._is_macos = lambda: True
table = FeatureSet.latest().table("A fire hurt 14 people in 3 towns.", "Fire Hurts ____")
(booster,) = ranker.fit_ranker(FeatureSet.latest(), [table] * 30, ["14"] * 30, 0).boosters
loaded = list(sys.modules)
print(loaded.index("torch") < loaded.index("lightgbm"), booster.params["num_threads"])
"""


def test_on_macos_torch_is_loaded_first_and_lightgbm_starts_no_threads():
    assert subprocess.check_output([sys.executable, "-c", ON_MACOS], text=True) == "True 1\n"
