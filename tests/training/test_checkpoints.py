import logging
from pathlib import Path
from statistics import fmean

import pytest

from numfill.errors import NumfillError
from numfill.training import callbacks
from numfill.training.checkpoints import latest_complete_checkpoint, mark_complete
from support.files import RUN, lines, manifest


@pytest.fixture
def interrupted(numfill, tiny_t5, monkeypatch):
    """A run stopped after step 6 of 8, in its second epoch.

    It trains T5, whose dropout makes a resumed run depend on the saved random state too.
    """
    command = ["train", "demo", f"model.name={tiny_t5}", "discover.enabled=false"]
    command += [
        "data.max_train_rows=7",
        "train.max_steps=8",
        "train.checkpoint_steps=2",
        "train.log_steps=1",
        "reuse_siblings=false",
    ]

    def mark_then_stop(checkpoint, layout):
        mark_complete(checkpoint, layout)
        if checkpoint.name == "checkpoint-6":
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(callbacks, "mark_complete", mark_then_stop)
        assert "the same command continues" in numfill(*command, code=130).err
    (folder,) = RUN.glob("unfinished/train-*")
    assert sorted(p.name for p in folder.glob("check*")) == ["checkpoint-4", "checkpoint-6"]
    return command, folder


@pytest.mark.slow
@pytest.mark.parametrize(
    ("damage", "resumes_from"),
    [
        (lambda last: None, "checkpoint-6"),
        (lambda last: (last / "numfill-checkpoint.json").unlink(), "checkpoint-4"),
        (lambda last: (last / "model.safetensors").write_text("cut"), "checkpoint-4"),
    ],
)
def test_resuming_gives_an_unbroken_runs_model(numfill, interrupted, damage, resumes_from):
    command, folder = interrupted
    damage(folder / "checkpoint-6")
    log = numfill(*command).err
    assert f"resuming from {folder / resumes_from}" in log
    assert "step 4," not in log
    assert "step 7," in log
    numfill(*command, "run_dir=unbroken")
    assert manifest("train")["outputs"] == manifest("train", "unbroken")["outputs"]


@pytest.mark.slow
def test_resuming_does_not_call_tied_weights_missing(numfill, interrupted, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("transformers"), "propagate", True)
    assert "resuming from" in numfill(*interrupted[0]).err
    assert "missing keys" not in caplog.text


@pytest.mark.slow
def test_the_log_is_the_same_when_a_stop_falls_between_two_of_its_lines(
    numfill, quick, monkeypatch
):
    command = ["train", *quick, "discover.enabled=false", "reuse_siblings=false"]
    command += ["train.max_steps=5", "train.log_steps=4", "train.batch_size=2"]
    Path("pause").touch()
    with monkeypatch.context() as patch:
        patch.setenv("NUMFILL_PAUSE_FILE", "pause")
        for step in (1, 2, 3):
            assert f"paused after step {step}" in numfill(*command, code=75).err
    numfill(*command)
    numfill(*command, "run_dir=unbroken")
    assert (RUN / "train/log.jsonl").read_bytes() == Path("unbroken/train/log.jsonl").read_bytes()

    numfill(*command, "run_dir=every-step", "train.log_steps=1")
    each, logged = ([s["loss"] for s in lines(f"{r}/train/log.jsonl")] for r in ("every-step", RUN))
    assert logged == pytest.approx([each[0], fmean(each[1:4]), each[4]])


def test_a_checkpoint_that_cannot_be_continued_is_refused(numfill, interrupted):
    command, folder = interrupted
    with pytest.raises(NumfillError, match="written by one process, and this run has 2"):
        latest_complete_checkpoint(folder, "2 ranks of ZeRO-3")
    (folder / "checkpoint-6" / "optimizer.pt").unlink()
    assert "optimizer state is gone" in numfill(*command, code=2).err


def test_changed_settings_never_resume_from_the_old_checkpoint(numfill, interrupted):
    command, folder = interrupted
    assert "resuming" not in numfill(*command, "train.learning_rate=0.01").err
    assert (folder / "checkpoint-6").is_dir()
