"""A stored model is opened whatever its format."""

from pathlib import Path

import pytest

from numfill.corpora.records import Pair
from numfill.runs.qnli_runs import load_model
from support.files import edit_json
from support.pairs import stress_files, stress_pairs

FOLDER = Path("runs/qnli/train")
MODEL = FOLDER / "model.json"


@pytest.fixture(params=["quantity", "ffnn"])
def trained(request, numfill, tiny_nli):
    settings = [f"model.architecture={request.param}", f"model.name={tiny_nli}", "network.epochs=1"]
    numfill("qnli", "train", *stress_files(), *settings)


@pytest.mark.parametrize("older", [{"format": 1}, {"format": 2, "features": 1}])
def test_a_model_of_an_earlier_format_decides_alike(trained, older):
    pairs = [Pair(0, **row) for row in stress_pairs(4, seed=5)]
    decisions = list(load_model(FOLDER).decide(pairs))
    edit_json(MODEL, **older)
    assert list(load_model(FOLDER).decide(pairs)) == decisions
