"""A run's folder in place of its recipe, `extends` and `show`."""

import shutil
from pathlib import Path

import pytest

from numfill.runs.recipe_files import load_recipe
from released.stored import restore
from support.files import RUN, SAMPLE, edit_json, headline, load, manifest, save


@pytest.mark.slow
def test_a_run_needs_no_overrides_again_and_keeps_each_submission(numfill, quick, monkeypatch):
    shutil.copy(SAMPLE / "train.json", "rows.json")
    numfill("run", *quick, "data.train=rows.json", "seed=3")
    first = (RUN / "submit/submission.csv").read_text()
    assert "stale" not in numfill("status", RUN).out

    run, home = Path(shutil.move(RUN, "moved")).resolve(), Path.cwd()
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    assert numfill("run", run).ran == []
    second = numfill("submit", run, f"data.test={save('late.json', [headline(0, ans=None)])}")
    assert ("train" in second.ran, "the ranker is taken from" in second.err) == (False, True)
    assert (run / "submissions/test.csv").read_text() == first
    assert (run / "submissions/late.csv").read_text() == (run / "submit/submission.csv").read_text()

    Path("bad.json").write_text("[{}]")
    numfill("submit", run, "data.test=bad.json", code=2)
    monkeypatch.chdir(home)
    assert load_recipe("moved").data.test == "elsewhere/late.json"
    numfill("submit", run, f"data.test={save('late.json', [headline(1), headline(2)])}")
    names = sorted(path.stem for path in run.glob("submissions/*.csv"))
    assert names == ["late", "late-2", "test"]


def test_a_copied_project_reads_its_own_files(numfill, monkeypatch):
    home = Path.cwd()
    Path("project").mkdir()
    monkeypatch.chdir("project")
    numfill("prepare", "demo", f"data.eval={save('eval.json', [headline(0), headline(1)])}")
    monkeypatch.chdir("runs")
    assert "write ./demo" in numfill("status", "demo").err
    assert numfill("prepare", "./demo").ran == []
    monkeypatch.chdir(shutil.copytree(home / "project", home / "copy"))
    save("eval.json", [headline(0)])
    assert ", 1 eval" in numfill("prepare", RUN).out


def test_a_released_run_says_what_it_lacks_and_loses_no_submission(numfill):
    run = restore("generative")
    first = (run / "submit/submission.csv").read_bytes()
    assert "has no stored recipe" in numfill("status", run, code=2).err
    assert numfill("runs", "--json").rows[0][0]["state"] == "done, no stored recipe"
    other = save("other.json", load("inputs/test.json")[:1])
    longer = ["infer.max_new_tokens=16", "infer.temperature=1"]  # Its stored replies were all cut.
    numfill("submit", "recipes/generative.yaml", f"data.test={other}", *longer)
    assert (run / "submissions/test.csv").read_bytes() == first
    assert numfill("submit", run).ran == []
    restore("grounded")
    printed = numfill("run", "recipes/grounded.yaml").out
    assert "accuracy: 0.833" in printed and "ranker alone" not in printed


def test_a_damaged_or_newer_stored_recipe(numfill):
    numfill("prepare", "demo")
    stored = RUN / "numfill-recipe.json"
    edit_json(stored, format=99)
    assert "newer numfill" in numfill("prepare", "demo", code=2).err
    assert load(stored)["format"] == 99
    stored.write_text("{")
    assert f"{stored}: damaged" in numfill("status", RUN, code=2).err
    assert "is not a run" in numfill("status", "runs", code=2).err


def test_extends_merges_key_by_key_and_show_prints_what_runs(numfill):
    Path("recipes").mkdir()
    Path("recipes/base.yaml").write_text("extends: paper-small\nrun_dir: b\ntrain.batch_size: 2\n")
    Path("recipes/mine.yaml").write_text("extends: base.yaml\ndata:\n  train: [é 1.csv]\n", "utf-8")
    recipe = load_recipe("recipes/mine.yaml", ["seed=4"])
    assert (recipe.run_dir, recipe.data.train, recipe.data.validation_rows) == (
        "runs/mine",
        ["é 1.csv"],
        200,
    )
    assert (recipe.train.batch_size, recipe.train.max_steps) == (2, 216)
    Path("shown.yaml").write_text(numfill("show", "recipes/mine.yaml", "seed=4").out)
    assert load_recipe("shown.yaml").model_dump() == recipe.model_dump()
    assert numfill("show", "shown.yaml").err == ""

    numfill("prepare", "demo", "seed=7")
    Path("next.yaml").write_text(f"extends: {RUN}\n")
    assert (load_recipe("next.yaml").seed, load_recipe("next.yaml").run_dir) == (7, "runs/next")


@pytest.mark.parametrize(
    ("parent", "message"),
    [
        ("a.yaml", "goes round in a circle"),
        ("dmeo", "a.yaml: `extends`: dmeo: no such recipe. Did you mean `demo`?"),
        ("[demo, cpu]", "takes one recipe"),
    ],
)
def test_a_bad_parent(numfill, parent, message):
    Path("a.yaml").write_text(f"extends: {parent}\n")
    assert message in numfill("show", "a.yaml", code=2).err


@pytest.mark.slow
def test_a_model_trained_on_other_rows_per_step_is_not_reused(numfill, quick):
    """The manifest is edited to say what two ranks would write. tests/cluster has real ones."""
    numfill("train", *quick)
    details = manifest("train")["details"]
    assert details["rows_per_step"] == 4
    edit_json(RUN / "train/manifest.json", details=details | {"ranks": 2, "rows_per_step": 8})

    def state(*settings):
        return numfill("status", *quick, *settings).out.split("\ntrain ")[1].splitlines()[0].strip()

    assert state() == "stale: it was trained on 8 rows a step, and these ranks give 4"
    assert state("train.deepspeed=zero2", "train.ranks=2").startswith("done")
    assert state("train.deepspeed=zero2").startswith("done")

    del details["rows_per_step"]  # The first release did not record it.
    edit_json(RUN / "train/manifest.json", details=details | {"ranks": 2}, format=1)
    assert state().startswith("done")
    assert numfill("train", *quick, "run_dir=runs/other").ran == ["train"]


def test_another_shortlist_size_refits_no_ranker_and_gives_a_fresh_runs_files(numfill):
    numfill("shortlist", "demo")
    for settings in (["shortlist.size=3"], ["shortlist.size=3", "data.test="]):
        assert "the ranker is taken from" in numfill("shortlist", "demo", *settings).err
        fresh = numfill("shortlist", "demo", *settings, f"run_dir=fresh-{len(settings)}/run")
        assert "taken from" not in fresh.err
        for field in ("outputs", "details"):
            assert (
                manifest("shortlist")[field]
                == manifest("shortlist", f"fresh-{len(settings)}/run")[field]
            )
    assert "taken from" not in numfill("shortlist", "demo", "shortlist.restyled_share=0").err
