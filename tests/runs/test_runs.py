"""Which stages run again after a change, which are skipped, and which files are never lost."""

import shutil
from pathlib import Path

import pytest

from numfill.runs.run_folder import RunFolder
from support.files import RUN, SAMPLE, edit_json, headline, manifest, save
from support.stages import stages_before, stages_of_a_run


@pytest.mark.slow
def test_a_second_run_skips_everything_even_after_moving(numfill, quick, tiny_chat):
    assert "to do" in numfill("status", *quick).out
    first = numfill("run", *quick)
    assert first.ran == stages_of_a_run()
    again = numfill("run", *quick)
    assert (again.ran, again.out) == ([], first.out)

    moved = [
        f"run_dir={shutil.move(RUN, 'moved')}",
        f"model.name={shutil.copytree(tiny_chat, 'model')}",
        f"data.train={shutil.copy(SAMPLE / 'train.json', '.')}",
    ]
    assert numfill("run", *quick, *moved).ran == []
    assert numfill("status", *quick, *moved).out.count(" done: ") == len(first.ran)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "first", "not_rerun"),
    [
        ("train.checkpoint_steps=1", None, stages_of_a_run()),
        ("infer.batch_size=2", None, stages_of_a_run()),
        ("submit.answers=numeric", "submit", stages_before("submit")),
        ("postprocess.mode=none", "infer", stages_before("infer")),
        ("postprocess.mode=grounded", "postprocess", stages_before("postprocess")),
        ("shortlist.size=3", "shortlist", ["prepare", "discover", "augment", "align", "train"]),
        ("infer.max_new_tokens=4", "infer", stages_before("infer")),
        ("prompt.system=system.txt", "train", stages_before("train")),
        ("augment.copies=2", "augment", ["prepare", "discover"]),
        ("data.test=test.json", "prepare", ["discover", "augment", "align", "train"]),
    ],
)
def test_a_change_reruns_only_what_depends_on_it(
    numfill, quick, tiny_chat, change, first, not_rerun
):
    Path("system.txt").write_text("Fill the blank.")
    save("test.json", [headline(0, ans=None)])
    finished = tiny_chat.with_name("finished-demo")
    if not finished.exists():
        numfill("run", *quick, f"run_dir={finished}")
    shutil.copytree(finished, RUN)
    stale = [
        line.split()[0]
        for line in numfill("status", *quick, change).out.splitlines()
        if "stale:" in line
    ]
    ran = numfill("run", *quick, change).ran
    assert ran[:1] == stale[:1] == ([first] if first else [])
    assert not set(ran) & set(not_rerun)


def test_an_edited_prompt_retrains_and_the_old_model_is_kept(numfill, quick):
    settings = [*quick, "prompt.system=system.txt"]
    Path("system.txt").write_text("Fill the blank.")
    numfill("train", *settings)
    weights = (RUN / "train/model/model.safetensors").read_bytes()
    Path("system.txt").write_text("Find the number.")
    assert numfill("train", *settings).ran == ["train"]
    assert (RUN / "set-aside/train-1/model/model.safetensors").read_bytes() == weights
    Path("system.txt").write_text("Fill the blank.")
    assert numfill("train", *settings).ran == []
    assert (RUN / "train/model/model.safetensors").read_bytes() == weights


@pytest.mark.slow
def test_a_sibling_run_has_its_stages_reused(numfill, quick):
    numfill("run", *quick)
    other = numfill("run", *quick, "run_dir=runs/other", "submit.answers=numeric")
    assert other.ran == ["evaluate", "submit"]  # The report names its own run.
    shutil.rmtree(RUN)
    assert numfill("run", *quick, "run_dir=runs/other", "infer.max_new_tokens=4").ran[0] == "infer"
    assert numfill("prepare", *quick, "reuse_siblings=false").ran == ["prepare"]


def test_a_lost_output_is_made_again_and_a_users_file_is_kept(numfill):
    numfill("prepare", "demo")
    (RUN / "prepare/train.jsonl").unlink()
    (RUN / "prepare/notes.txt").write_text("mine")
    assert numfill("prepare", "demo").ran == ["prepare"]
    assert (RUN / "set-aside/prepare-1/notes.txt").read_text() == "mine"
    numfill("prepare", "demo", "seed=1")
    assert [path.name for path in RUN.glob("set-aside/*")] == ["prepare-1"]


def test_a_folder_in_use_is_refused(numfill):
    with RunFolder(RUN).locked():
        assert "another numfill is running" in numfill("prepare", "demo", code=2).err
    assert numfill("prepare", "demo").ran == ["prepare"]


def test_a_newer_format_is_left_alone(numfill):
    numfill("prepare", "demo")
    edit_json(RUN / "prepare/manifest.json", format=99)
    assert "newer numfill" in numfill("prepare", "demo", code=2).err
    assert manifest("prepare")["format"] == 99
