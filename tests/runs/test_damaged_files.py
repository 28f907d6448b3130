"""A stored file that has been edited is named, or is made again. It never gives a traceback."""

import pytest

from released.stored import restore
from support.files import RUN, edit_json, load, save

RECIPE = "recipes/grounded.yaml"


@pytest.mark.parametrize("stage", ["shortlist", "postprocess"])
@pytest.mark.parametrize(
    "edit",
    [{"outputs": []}, {"settings": {}}, {"inputs": {}}, {"outputs": {"a": 1}}, {"dropped": "x"}],
    ids=str,
)
def test_a_manifest(numfill, stage, edit):
    run = restore("grounded")
    edit_json(run / stage / "manifest.json", **edit)
    error = numfill("predict", run, "inputs/blanked.json", code=2).err
    assert f"{stage}/manifest.json: damaged (" in error
    assert f"{stage:<12} stale: its manifest.json is damaged" in numfill("status", RECIPE).out


def test_a_stage_whose_manifest_is_damaged_is_set_aside_and_runs_again(numfill, quick):
    numfill("prepare", *quick)
    edit_json(RUN / "prepare/manifest.json", settings={})
    again = numfill("prepare", *quick)
    assert (again.ran, "manifest.json is damaged" in again.err) == (["prepare"], True)
    assert (RUN / "set-aside/prepare-1/train.jsonl").is_file()


def test_the_details_that_a_model_card_needs(numfill):
    run = restore("grounded")
    edit_json(run / "prepare/manifest.json", details={})
    assert "manifest.json: damaged (`rows`" in numfill("export", run, "export", code=2).err


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("slurm/jobs.json", {"format": 1, "jobs": [7]}),
        ("slurm/jobs.json", []),
        ("numfill-recipe.json", {"locations": []}),
        ("numfill-recipe.json", {"recipe": {"model": []}}),
    ],
)
def test_a_runs_other_files(numfill, quick, name, content):
    numfill("prepare", *quick)
    (RUN / "slurm").mkdir()
    save(RUN / name, load(RUN / name) | content if (RUN / name).exists() else content)
    assert name in numfill("status", RUN, code=2).err
