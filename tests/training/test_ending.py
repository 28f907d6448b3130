"""From the last step to the finished stage, nothing may cost a step or hold a GPU."""

import os
import shlex
import signal
import subprocess
from pathlib import Path

import pytest

from numfill.slurm.jobs import make_job
from numfill.slurm.site import Site
from numfill.training import fine_tuning
from support.files import RUN, manifest, save
from support.learning import learning_settings
from support.loopback_slurm import wait_until


@pytest.mark.slow
@pytest.mark.parametrize("stopping", [["train.max_steps=5"], ["train.patience=1"]])
def test_a_kill_during_the_final_save_costs_no_step(numfill, tiny_t5, monkeypatch, stopping):
    command = ["train", *learning_settings(tiny_t5), *stopping]
    numfill(*command, "run_dir=unbroken")

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(fine_tuning, "save_results", interrupt)
        numfill(*command, code=130)
    log = numfill(*command).err
    assert ("resuming from" in log, ", loss " in log) == (True, False)
    assert manifest("train")["outputs"] == manifest("train", "unbroken")["outputs"]


def test_the_gpu_job_pauses_before_saving_and_leaves_the_hashing_to_the_next(
    numfill, quick, monkeypatch
):
    command = ["train", *quick, "discover.enabled=false", "train.max_steps=1"]
    Path("pause").touch()
    with monkeypatch.context() as patch:
        patch.setenv("NUMFILL_PAUSE_FILE", "pause")
        patch.setenv("NUMFILL_HAND_OVER", "1")
        numfill(*command, code=75)
        assert "The next job hashes" in numfill(*command).err
    assert not (RUN / "train").exists()
    assert list(RUN.glob("unfinished/train-*/checkpoint-1"))

    site = save("site.yaml", {"train": {"gpus": 1}})
    jobs = numfill("slurm", *command[1:], "--dry-run", "--until=train", "--site", site).out
    assert ("---- finish" in jobs, "--gres" in jobs) == (True, False)
    monkeypatch.setenv("NUMFILL_TAKE_OVER", "1")
    assert "have changed since" in numfill(*command, "train.max_steps=2", code=2).err
    assert numfill(*command, "model.device=cuda").ran == []
    assert manifest("train")["details"]["steps"] == 1
    assert {path.name for path in RUN.glob("train/*")} == {
        "model",
        "example.txt",
        "log.jsonl",
        "manifest.json",
    }


@pytest.mark.parametrize(
    ("stage", "is_warned", "requeues"),
    [
        ("exec sleep 60", True, True),  # It is still saving when the time is nearly up.
        ('touch "$NUMFILL_PAUSE_FILE-saving"; kill -9 $$', False, True),
        ("kill -9 $$", False, False),  # It would most likely run out of memory again.
        ('touch "$NUMFILL_PAUSE_FILE-saving"; exit 1', False, False),
    ],
)
def test_when_the_job_script_requeues(tmp_path, stage, is_warned, requeues):
    """The container prefix stands in for the stage. tests/cluster has Slurm do the requeueing."""
    site = Site(container=["sh", "-c", f"touch started; {stage}"], warning_seconds=2)
    site = site.model_copy(update={"setup": ['scontrol() { echo "$@" > requeued; exit 0; }']})
    script = make_job("train", [], site, tmp_path, size_name="train", resumable=True).script
    assert shlex.join(site.container) in script
    with subprocess.Popen(["bash", "-c", script], env=os.environ | {"SLURM_JOB_ID": "7"}) as job:
        if is_warned:
            wait_until(Path("started").exists, seconds=30)
            job.send_signal(signal.SIGUSR1)
    assert (Path("requeued").exists(), job.returncode == 0) == (requeues, requeues)
