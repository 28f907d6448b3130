"""Runs that the release finished open, answer no worse, and are stale only if wrong."""

import json
import shutil
from dataclasses import asdict

import pytest

from numfill.filler import Filler
from numfill.runs.manifest import fingerprint_of, hash_outputs
from numfill.storage import formats
from released.stored import (
    FORMAT1,
    answers,
    assert_predicts_as_released,
    assert_ranks_as_well,
    assert_same,
    contents,
    restore,
)
from support.files import edit_json, lines, load, save

ANSWERING = {"infer", "postprocess", "evaluate", "submit"}
every_run = pytest.mark.parametrize("name", ["grounded", "generative", "untrained"])


@pytest.fixture
def status(numfill, monkeypatch):
    """Runs `numfill status` with no Slurm on the PATH, so that it never asks a real cluster."""

    def call(recipe):
        with monkeypatch.context() as patch:
            patch.setenv("PATH", "")
            return numfill("status", recipe).out.splitlines()

    return call


def done_stages(status_lines):
    return {line.split()[0] for line in status_lines if line.split()[1] == "done:"}


def stored_stages(run):
    return {manifest.parent.name for manifest in run.glob("*/manifest.json")}


@every_run
def test_a_moved_run_predicts_and_checks(numfill, name, builtin_cache):
    run = restore(name, to="moved")
    before = contents(run)
    assert_predicts_as_released(numfill, run, name)
    verdicts = numfill("check", run, "inputs/finished.json").rows
    released = answers(name)["check"]
    assert [each["number"] for each in verdicts] == [each["number"] for each in released]
    assert [each["number"] for each in verdicts[:6] if not each["supported"]] == [
        "Nineteen",
        "61",
        "48.7",
    ]
    assert contents(run) == before


def test_filler_opens_a_stored_run():
    filler, rows = Filler(restore("grounded")), load("inputs/blanked.json")
    assert_ranks_as_well([asdict(filler.fill(row["news"], row["masked headline"])) for row in rows])


def test_every_stage_that_was_right_is_up_to_date(numfill, status):
    run = restore("grounded")
    before = contents(run)
    assert done_stages(status("recipes/grounded.yaml")) == stored_stages(run)
    assert numfill("run", "recipes/grounded.yaml").ran == []
    assert before.items() <= contents(run).items()


@pytest.mark.parametrize("name", ["generative", "untrained"])
def test_answers_that_were_read_from_cut_replies_are_stale(status, name):
    run, printed = restore(name), status(f"recipes/{name}.yaml")
    assert done_stages(printed) == stored_stages(run) - ANSWERING
    assert "infer        stale: an earlier numfill got it wrong" in printed


def test_a_cut_reply_loses_its_answer_and_the_others_stay(numfill):
    run, released = restore("untrained"), lines(FORMAT1 / "runs/untrained/infer/eval.jsonl")
    assert numfill("run", "recipes/untrained.yaml").ran[0] == "infer"
    replies = lines(run / "infer/eval.jsonl")
    assert [row["reply"] for row in replies] == [row["reply"] for row in released]
    assert [row["answer"] for row in replies] == [
        row["answer"] if len(row["reply"]) < 3 else "" for row in released
    ]


@pytest.mark.parametrize(
    ("stage", "file"), [("prepare", "eval"), ("discover", "verdicts"), ("align", "examples")]
)
def test_a_stage_that_misread_its_input_runs_again_and_the_model_is_kept(numfill, stage, file):
    """The stored result is made to differ from the right one, as a misread sheet made it."""
    folder = restore("generative") / stage
    path = folder / f"{file}.jsonl"
    rows = lines(path)
    row = next(each for each in rows if each.get("dropped") is None)
    row |= {"dropped": "answer_not_a_number"} if stage == "discover" else {[*row][1]: "Misread"}
    path.write_text("".join(json.dumps(each) + "\n" for each in rows))
    edit_json(
        folder / "manifest.json",
        outputs={name: asdict(each) for name, each in hash_outputs(folder).items()},
    )
    assert numfill("train", "recipes/generative.yaml").ran == [stage]


def test_a_run_without_a_recipe_that_read_a_workbook_is_not_listed_as_done(numfill):
    path = restore("grounded") / "prepare/manifest.json"
    stored = load(path)
    stored["settings"]["eval"][0][0] = "desk.xlsx"
    key = (stored[name] for name in ("stage", "version", "settings", "inputs"))
    save(path, stored | {"fingerprint": fingerprint_of(*key)})
    ((listed,),) = numfill("runs", "--json").rows
    assert (listed["state"].startswith("prepare stale"), listed["accuracy"]) == (True, None)


def test_answering_again_gives_the_same_replies_scores_and_submission(numfill):
    name = "grounded"
    run, released = restore(name), FORMAT1 / "runs" / name
    stages = ["infer", "postprocess", "evaluate", "submit"]
    for folder in ["cache", *stages]:
        shutil.rmtree(run / folder)
    assert numfill("run", f"recipes/{name}.yaml").ran == stages
    for file in ("infer/eval.jsonl", "postprocess/eval.jsonl"):
        assert_same(lines(run / file), lines(released / file), file)
    metrics = load(released / "evaluate/metrics.json")
    del metrics["format"]
    assert_same(load(run / "evaluate/metrics.json"), metrics)
    submission = "submit/submission.csv"
    assert (run / submission).read_bytes() == (released / submission).read_bytes()


def test_new_stages_build_on_the_stored_ones(numfill):
    run = restore("grounded")
    shutil.rmtree(run / "postprocess")
    assert numfill("run", "recipes/grounded.yaml").ran[0] == "postprocess"
    assert_ranks_as_well(numfill("predict", run, "inputs/blanked.json").rows)


def test_a_new_run_reads_its_data_anew_but_takes_its_model_from_a_stored_sibling(numfill):
    run = restore("generative")
    ran = numfill("train", "recipes/generative.yaml", "run_dir=runs/new").ran
    assert ran == ["prepare", "discover", "align"]
    assert stored_stages(run.with_name("new")) == stored_stages(run) - ANSWERING


def ranker_format(run):
    return load(run / "shortlist/ranker.json")["format"]


def test_a_stored_run_keeps_its_ranker_and_a_new_run_beside_it_gets_todays(numfill):
    run = restore("grounded")
    shutil.rmtree(run / "postprocess")
    assert "made by an earlier numfill" in numfill("run", "recipes/grounded.yaml").err
    assert ranker_format(run) == 1
    ran = numfill("shortlist", "recipes/grounded.yaml", "run_dir=runs/new").ran
    assert ran == ["prepare", "shortlist"]
    assert ranker_format(run.with_name("new")) == formats.RANKER.version


def test_other_rows_to_answer_keep_the_ranker_and_the_model_that_was_trained_on_its_lists(numfill):
    run = restore("grounded")
    before = contents(run / "train")
    other = save("other.json", load("inputs/test.json")[:2])
    ran = numfill("run", "recipes/grounded.yaml", f"data.test={other}").ran
    assert ran == ["prepare", "shortlist", "infer", "postprocess", "evaluate", "submit"]
    assert (ranker_format(run), contents(run / "train")) == (1, before)


@pytest.mark.parametrize("overrides", [[], ["shortlist.restyled_share=0.5"]])
def test_a_stored_ranker_is_renewed_on_request(numfill, overrides):
    run = restore("grounded")
    if not overrides:
        shutil.rmtree(run / "shortlist")
    assert numfill("shortlist", "recipes/grounded.yaml", *overrides).ran == ["shortlist"]
    assert ranker_format(run) == formats.RANKER.version


def test_compare_gives_the_same_result(numfill):
    printed = numfill("compare", restore("generative"), restore("grounded"), "--json").out
    assert_same(json.loads(printed), answers("grounded")["compare"])


def test_the_recipe_frozen_for_slurm_still_names_its_run_and_jobs(status):
    run = restore("generative")
    (frozen,) = run.glob("slurm/recipe-*.yaml")
    printed = status(frozen)
    assert done_stages(printed) == stored_stages(run) - ANSWERING
    assert [line for line in printed if line.startswith("job ")] == [
        f"job {job['id']} {job['name']}: unknown here, log {job['log']}"
        for job in load(run / "slurm/jobs.json")["jobs"]
    ]


def test_a_run_without_a_model_notices_that_the_one_it_names_has_changed(numfill):
    run = restore("untrained")
    shutil.copyfile("models/masked/tokenizer_config.json", "models/chat/tokenizer_config.json")
    assert "has changed" in numfill("predict", run, "inputs/blanked.json", code=2).err
