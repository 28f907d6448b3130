import errno
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from huggingface_hub import ModelCard

from numfill.filler import Filler
from numfill.runs import exporting
from numfill.runs.recipe_files import load_recipe
from released.stored import assert_predicts_as_released, assert_ranks_as_well, restore
from support.files import RUN, SAMPLE, edit_json, files_in, load, save
from support.hub import hub_environment
from support.models import T5_MODEL, source_of

EVAL = SAMPLE / "eval.json"


@pytest.mark.slow
def test_an_export_answers_as_its_run_with_no_data_and_no_path(numfill, quick, tiny_masked):
    frozen = Path(shutil.copytree(tiny_masked, "frozen")).resolve()
    numfill("run", *quick, "rerank.enabled=true", f"rerank.model={frozen}")
    expected, metrics = numfill("predict", RUN, EVAL).rows, load(RUN / "evaluate/metrics.json")
    numfill("export", RUN, "models/mine")
    assert "already exists" in numfill("export", RUN, "models/mine", code=2).err
    for folder in ("runs", frozen, os.environ["NUMFILL_CACHE"]):
        shutil.rmtree(folder)
    export = shutil.move("models/mine", "moved")

    assert numfill("predict", export, EVAL).rows == expected
    (verdict,) = Filler(export, ranker_only=True).check("A fire hurt 14 people.", "Fire Hurts 41")
    assert not verdict.supported
    everything = b"".join(files_in(export).values())
    for row in load(SAMPLE / "train.json"):
        assert row["news"][30:70].encode() not in everything
        assert row["masked headline"].encode() not in everything
    assert str(Path.cwd().parent).encode() not in everything

    card = ModelCard.load(Path(export, "README.md"))
    assert card.data.library_name == "numfill"
    for fact in (
        f"{metrics['correct']} of {metrics['total']}",
        "ranker alone",
        "train.json",
        "Huang",
    ):
        assert fact in card.text
    assert "max_steps: 3" in numfill("show", export).out

    Path(export, "README.md").write_text("My own words.")
    Path(export, "shortlist/ranker.json").write_text("{}")
    assert "ranker.json: missing or altered" in numfill("predict", export, EVAL, code=2).err


@pytest.mark.parametrize("name", ["grounded", "generative", "untrained"])
def test_a_released_run_exports(numfill, name):
    numfill("export", restore(name), "export")
    shutil.rmtree("models")
    assert_predicts_as_released(numfill, "export", name)
    assert "stored no recipe" in Path("export/README.md").read_text(encoding="utf-8")


def test_a_full_disk_or_stale_figures_leave_no_export(numfill, monkeypatch):
    run = restore("generative")

    def fill_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(exporting, "render_model_card", fill_disk)
    assert "the disk is full" in numfill("export", run, "out/export", code=1).err
    assert list(Path("out").iterdir()) == []
    numfill(
        "prepare",
        "recipes/generative.yaml",
        "data.train=inputs/eval.json",
        "data.drop_eval_overlap=false",
    )
    assert f"numfill evaluate {run}" in numfill("export", run, "out/export", code=2).err


def test_an_export_cannot_name_a_chat_api(numfill):
    numfill("export", restore("untrained"), "export")
    edit_json("export/infer/asking.json", chat_model="theirs")
    edit_json("export/numfill-export.json", files={})
    assert "may not ask" in numfill("predict", "export", "inputs/blanked.json", code=2).err


@pytest.mark.slow
def test_an_export_opens_by_its_hub_id(numfill, serve):
    """The Hub takes no uploads from a test, so a loopback server answers in its place."""
    numfill("export", restore("grounded"), "export")
    hub = hub_environment(serve, "me/mine", "export")

    def predict(name):
        command = [sys.executable, "-m", "numfill", "predict", name, "inputs/blanked.json"]
        return subprocess.run(command, env=os.environ | hub, capture_output=True, text=True)

    done = predict("me/mine")
    assert done.returncode == 0, done.stderr
    assert_ranks_as_well(list(map(json.loads, done.stdout.splitlines())))
    assert "supplied no numfill export" in predict("me/other").stderr


def test_a_run_that_cannot_be_locked_for_lack_of_rights_is_exported(numfill, monkeypatch):
    """The fault is injected, as the tests may run as root, who may write anywhere."""
    run, open_file = restore("grounded"), os.open

    def read_only(path, flags, *arguments, **options):
        if Path(path).resolve().is_relative_to(run.resolve()) and flags & (os.O_RDWR | os.O_WRONLY):
            raise OSError(errno.EROFS, "Read-only file system")
        return open_file(path, flags, *arguments, **options)

    monkeypatch.setattr(os, "open", read_only)
    numfill("export", run, "export")
    assert Path("export/numfill-export.json").is_file() and not (run / ".lock").exists()


@pytest.mark.slow
def test_an_export_pins_its_hub_models_and_follows_a_new_submission(numfill):
    rows = save("rows.json", load(EVAL)[:2])
    settings = ["demo", f"model.name={T5_MODEL}", "train.enabled=false", "data.validation_rows=2"]
    numfill("run", *settings, f"data.eval={rows}", f"data.test={rows}")
    numfill("submit", RUN, f"data.test={save('new.json', load(EVAL)[2:3])}")
    numfill("export", RUN, "export")
    commit = source_of(T5_MODEL).commit
    assert load_recipe("export").model.revision == commit
    assert load("export/infer/asking.json")["model"]["revision"] == commit
    numfill("postprocess", RUN, "data.eval=new.json")
    assert "has not been scored" in numfill("export", RUN, "other", code=2).err


def test_a_second_hub_model_is_pinned_in_its_name():
    recipe = load_recipe("demo", ["rerank.model=a/b@main", f"discover.model={T5_MODEL}"]).resolved()
    identity = source_of(T5_MODEL).identity()
    settings = {
        "rerank": {"model": {"content": "a/b@1"}},
        "discover": {"classifier": {"model": identity}},
    }
    exporting._pin_models(recipe, {stage: {"settings": each} for stage, each in settings.items()})
    assert recipe["rerank"]["model"] == "a/b@1"
    assert source_of(recipe["discover"]["model"]).identity() == identity
    assert recipe["discover"]["model"] == identity["content"]
