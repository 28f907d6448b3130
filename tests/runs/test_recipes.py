import re
from pathlib import Path

import pytest

from numfill.errors import NumfillError
from numfill.recipe import TrainSettings
from numfill.runs.recipe_files import load_recipe
from numfill.runs.validating import recipe_keys
from numfill.training.distributed.deepspeed_config import deepspeed_config
from support.files import ROOT


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("train.epoch=2", "unknown key `train.epoch`. Did you mean `train.epochs`?"),
        ("trian.epochs=2", "Did you mean `train.epochs`?"),
        ("learning_rate=1", "Did you mean `train.learning_rate`?"),
        ("train.lr=1", "the command line: unknown key `train.lr`. Did you mean `train.learning_r"),
        ("train.patience=2", "demo with your overrides: `train`: train.keep_best and train.pat"),
        ("prompt.shots=2", "Set train.enabled=false"),
        ("train.epochs=-1", "`train.epochs`: Input should be greater than 0"),
        ("augment=false", "such as `augment.enabled`"),
        ("postprocess.mode=near", "'nearest' or 'grounded'"),
        ("train.hardest_share=0.5", "needs train.objective=choose"),
        ("train.lora.bits=4", "needs train.lora.enabled=true"),
        ("train.scheduler=cosin", "'cosine'"),
        ("seed", "write key=value"),
        ("data.train=[a", "not valid YAML"),
        ("data.train=null", "data.train is empty"),
        ("discover.classifier=endpoint", "needs discover.model"),
        ("data.train=absent.json", "absent.json: no such file"),
        ("model.name=./absent", "not a model folder"),
    ],
)
def test_bad_settings_are_refused_before_any_work(numfill, quick, override, message):
    assert message in numfill("run", *quick, override, code=2).err
    assert not Path("runs").exists()


def test_a_misspelt_recipe_name(numfill):
    assert "Did you mean `paper-small`?" in numfill("run", "paper_small", code=2).err


def test_overrides():
    recipe = load_recipe(
        "demo",
        [
            "train.learning_rate=5e-6",
            "data.train=[a.json, b c.json]",
            "run_dir=x #1: y",
            "data.test=",
        ],
    )
    assert recipe.train.learning_rate == 5e-6
    assert recipe.data.train == ["a.json", "b c.json"]
    assert (recipe.run_dir, recipe.data.test, recipe.train.batch_size) == ("x #1: y", None, 4)


def test_a_recipe_file_that_a_user_wrote(numfill):
    text = "model.name: m\ndata:\n  train: a.json\n  eval: b.json\naugment:\n"
    Path("mine.yaml").write_text(text)
    recipe = load_recipe("mine.yaml")
    assert (recipe.run_dir, recipe.model.name, recipe.data.train) == ("runs/mine", "m", ["a.json"])
    Path("mine.yaml").write_text(text + "seed: x\n")
    errors = numfill("show", "mine.yaml", "train.epochs=x", code=2).err.splitlines()
    assert [line.split(": `")[0] for line in errors] == ["numfill: mine.yaml", "the command line"]
    Path("mine.yaml").write_text(text + "data:\n  test: c.json\n")
    assert (
        "line 6: not valid YAML: `data` is given twice" in numfill("run", "mine.yaml", code=2).err
    )


def test_a_recipe_copied_from_a_web_page():
    text = "model.name: m\ndata:\n  train:\n    - a.json\n  eval: b.json\n"
    Path("mine.yaml").write_text(text.replace(" ", "\xa0"), encoding="utf-8")
    data = load_recipe("mine.yaml").data
    assert (data.train, data.eval) == (["a.json"], "b.json")


@pytest.mark.parametrize("stage", ["Infinity", "null", '"n/a"'])
def test_a_deepspeed_config_needs_a_stage(stage):
    Path("zero.json").write_text(f'{{"zero_optimization": {{"stage": {stage}}}}}')
    with pytest.raises(NumfillError, match=r"zero\.json: not JSON with a zero_optimization"):
        deepspeed_config(TrainSettings(deepspeed="zero.json"))


def test_the_docs_list_exactly_the_keys():
    page = (ROOT / "docs" / "recipes.md").read_text(encoding="utf-8")
    cells = re.findall(r"^\| (`[^|]*)\|", page.split("## Keys")[1], re.M)
    listed = re.findall(r"`([a-z_.]+)`", " ".join(cells))
    assert set(listed) == {"extends", *recipe_keys()}


def test_epochs_that_an_inherited_step_limit_would_override_are_refused(numfill):
    assert (
        "Add train.max_steps=null" in numfill("show", "paper-small", "train.epochs=2", code=2).err
    )
    assert "epochs: 2" in numfill("show", "paper-small", "train.epochs=2", "train.max_steps=").out
