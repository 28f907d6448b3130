"""A new stage is one file and one line. This adds one to a copy of the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from numfill.runs.recipe_files import load_recipe
from numfill.stages.pipeline import STAGES, inputs_of, stage_of
from support.files import ROOT, RUN, load, save

TALLY = '''\
"""Count the evaluation rows."""

from numfill.corpora.records import Headline
from numfill.stages.contract import Outcome, Stage, Workspace
from numfill.storage.json_files import write_json


def _run(work: Workspace) -> Outcome:
    count = len(list(work.read("prepare/eval.jsonl", Headline)))
    write_json(work.out / "count.json", count)
    return Outcome(rows_in=count, rows_out=1)


STAGE = Stage(
    name="tally",
    summary="Count the evaluation rows.",
    version=1,
    reads=lambda _: ["prepare/eval.jsonl"],
    settings=lambda recipe: {"copies": recipe.augment.copies},
    run=_run,
    final=True,
    resumable=True,
)
'''


@pytest.fixture
def checkout(tmp_path):
    folder = tmp_path / "checkout"
    shutil.copytree(ROOT / "pipeline", folder / "pipeline")
    for name in ("Makefile", "recipes", "prompts", "slurm", "data"):
        (folder / name).symlink_to(ROOT / name)
    stages = folder / "pipeline/numfill/stages"
    (stages / "tally.py").write_text(TALLY)
    listing = (stages / "pipeline.py").read_text()
    (stages / "pipeline.py").write_text(listing.replace('"submit",\n', '"submit",\n    "tally",\n'))
    return folder


def test_a_new_stage_gets_a_command_a_cache_a_status_a_job_and_a_make_target(checkout):
    def call(*command):
        environment = os.environ | {"PYTHONPATH": str(checkout / "pipeline")}
        result = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stdout + result.stderr

    def numfill(*arguments):
        return call(sys.executable, "-m", "numfill", *arguments)

    assert "tally        Count the evaluation rows." in numfill("--help")
    assert "numfill tally " in call("make", "-C", checkout, "-n", "tally", "INSTALLED=")
    assert "tally        to do" in numfill("status", "demo")

    site = save("site.yaml", {"data": {"cpus": 3}})
    scripts = numfill("slurm", "demo", "--until", "tally", "--site", site, "--dry-run")
    job = scripts.partition("# ---- prepare+tally ----")[2]
    for expected in ("--cpus-per-task=3", "--requeue", "--stages=prepare,tally"):
        assert expected in job

    assert "tally: running" in numfill("tally", "demo")
    assert load(RUN / "tally/count.json") == len(load(Path(ROOT, "data/sample/eval.json")))
    assert "tally: up to date" in numfill("tally", "demo")
    assert "tally        stale: copies changed" in numfill("status", "demo", "augment.copies=2")


@pytest.mark.parametrize("recipe_file", sorted(ROOT.glob("recipes/*.yaml")), ids=lambda p: p.stem)
def test_each_stage_is_named_after_its_file_and_reads_only_earlier_stages(recipe_file):
    recipe = load_recipe(str(recipe_file))
    earlier = set()
    for name, stage in STAGES.items():
        assert stage.name == name
        assert set(map(stage_of, inputs_of(stage, recipe))) <= earlier, name
        earlier.add(name)
