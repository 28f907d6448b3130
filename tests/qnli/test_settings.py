"""The QNLI presets, and the documentation of the keys."""

import re

from numfill.qnli.settings import QnliRecipe
from numfill.runs.recipe_files import load_qnli_recipe
from numfill.runs.validating import recipe_keys
from support.files import ROOT


def test_the_presets():
    assert load_qnli_recipe(["quick"], "r").model_dump() == QnliRecipe(run_dir="r").model_dump()
    study = load_qnli_recipe(["study", "seed=3"], "r")
    assert (study.seed, study.network.optimizer, study.network.patience) == (3, "sgd", None)


def test_the_docs_list_exactly_the_keys():
    page = (ROOT / "docs" / "qnli.md").read_text(encoding="utf-8").split("## Keys")[1]
    cells = re.findall(r"^\| (`[^|]*)\|", page, re.M)
    assert set(re.findall(r"`([a-z_.]+)`", " ".join(cells))) == set(recipe_keys(QnliRecipe))
