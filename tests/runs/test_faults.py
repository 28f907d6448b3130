"""Whatever stops a run, it says what to do and keeps what is finished."""

import os
import random
import signal
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from unittest.mock import Mock

import pytest
from safetensors import SafetensorError

from numfill import extras
from numfill.errors import is_full_disk
from numfill.runs import run_folder
from numfill.training import callbacks
from numfill.training.checkpoints import mark_complete
from support.files import RUN, lines, manifest
from support.killing import run_until
from support.requirements import need
from support.stages import stages_of_a_run


@pytest.mark.slow
def test_thirty_kills_change_no_file_and_redo_no_saved_work(quick):
    settings = [*quick, "reuse_siblings=false", "infer.batch_size=4"]
    settings += ["train.max_steps=6", "train.checkpoint_steps=1", "train.log_steps=1"]
    code, log = run_until(["run", *settings], "calm/run")
    assert code == 0, log
    counts = (line.split()[1:] for line in log.splitlines() if line.startswith("events "))
    events = {stage: int(count) for stage, count in counts}
    rng = random.Random(0)
    resumed = 0

    # Each stage is killed in its first, its second and its last third.
    for third in range(3):
        # The report names its run, so the folders have one name.
        folder, expected = f"killed-{third}/run", ""
        for stage in stages_of_a_run():
            fraction, delay = (third + rng.random()) / 3, rng.random() / 500
            code, log = run_until(["run", *settings], folder, stage, fraction, events, delay)
            assert code == -signal.SIGKILL, log
            assert expected in log
            seals = sorted(Path(folder).glob("unfinished/train-*/*/numfill-checkpoint.json"))
            saved = any(Path(folder).glob("unfinished/train-*/log.jsonl"))
            expected = f"resuming from {seals[-1].parent}" if seals and not saved else ""
            resumed += bool(expected)
        code, log = run_until(["run", *settings], folder)
        assert code == 0, log
        for stage in stages_of_a_run():
            assert manifest(stage, folder)["outputs"] == manifest(stage, "calm/run")["outputs"]
        for journal in Path("calm/run/cache").iterdir():
            assert lines(Path(folder, "cache", journal.name)) == lines(journal)
    assert resumed


def test_a_full_disk_while_checkpointing(numfill, quick, monkeypatch):
    need(Path("/dev/full").exists(), "needs /dev/full")
    command = ["train", *quick, "train.checkpoint_steps=1"]

    def seal_then_fill(checkpoint, layout):
        mark_complete(checkpoint, layout)
        checkpoint.with_name("checkpoint-2").mkdir()
        (checkpoint.with_name("checkpoint-2") / "optimizer.pt").symlink_to("/dev/full")

    with monkeypatch.context() as patch:
        patch.setattr(callbacks, "mark_complete", seal_then_fill)
        assert "the disk is full. Finished work is kept" in numfill(*command, code=1).err
    next(RUN.glob("unfinished/*/checkpoint-2/optimizer.pt")).unlink()
    again = numfill(*command)
    assert (again.ran, "checkpoint-1\n" in again.err) == (["train"], True)


def test_what_counts_as_a_full_disk():
    assert is_full_disk(SafetensorError("I/O error: No space left on device (os error 28)"))
    assert is_full_disk(OSError(122, "Disk quota exceeded"))
    assert not is_full_disk(OSError(13, "Permission denied"))


def test_an_unreachable_hub(serve, tmp_path):
    class HangsUp(BaseHTTPRequestHandler):
        def handle(self):
            pass

    hub = {"HF_ENDPOINT": serve(HangsUp), "HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path)}
    impatient = (
        "import time; time.sleep = lambda _: None; from numfill.cli.main import main; main()"
    )
    command = [sys.executable, "-c", impatient, "run", "demo"]
    done = subprocess.run(command, env=os.environ | hub, capture_output=True, text=True)
    assert done.returncode == 2, done.stderr
    assert "run `numfill fetch RECIPE` where the Hub can be reached" in done.stderr


@pytest.fixture
def hanging(serve):
    """A command that calls a server that never replies, and an event set when a request comes."""
    requested, test_ended = threading.Event(), threading.Event()

    class Hangs(BaseHTTPRequestHandler):
        def do_POST(self):
            requested.set()
            test_ended.wait()

    command = ["discover", "demo", "discover.classifier=endpoint", "discover.model=m"]
    yield [*command, f"discover.endpoint.base_url={serve(Hangs)}"], requested
    test_ended.set()


def test_an_endpoint_that_hangs(numfill, hanging):
    impatient = ["discover.endpoint.timeout_seconds=0.1", "discover.endpoint.retries=0"]
    error = numfill(*hanging[0], *impatient, code=2).err
    assert "timed out" in error
    assert "check the server" in error
    assert manifest("prepare")["rows_out"]


def test_ctrl_c_does_not_wait_for_a_hanging_endpoint(hanging):
    arguments, requested = hanging
    # If pytest runs as a background job, SIGINT is ignored, and the child would inherit that.
    script = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
    script += "from numfill.cli.main import main; main()"
    command = [sys.executable, "-c", script, *arguments, "discover.endpoint.timeout_seconds=9999"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert requested.wait(120)
            process.send_signal(signal.SIGINT)
            assert "the same command continues" in process.communicate(timeout=120)[1]
        finally:
            process.kill()
    assert process.returncode == 130


@pytest.mark.parametrize("setting", ["train.deepspeed=zero2", "infer.engine=vllm"])
def test_a_missing_extra_is_named_before_any_work(numfill, quick, setting, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda _: None)
    refused = numfill("run", *quick, setting, code=2)
    assert ("pip install '.[" in refused.err, refused.ran) == (True, [])


def test_weights_that_the_last_step_ruins_are_not_saved(numfill, quick):
    wild = ["train.max_steps=1", "train.warmup_share=0", "train.learning_rate=1e30"]
    error = numfill("train", *quick, *wild, "train.weight_decay=1e30", code=2).err
    assert "Lower train.learning_rate" in error
    assert not list(RUN.rglob("model"))
    assert manifest("align")["rows_out"]


def test_half_a_copy_of_a_siblings_model_is_never_taken_for_a_saved_one(
    numfill, quick, monkeypatch
):
    numfill("train", *quick, "run_dir=runs/other")
    numfill("align", *quick)
    with monkeypatch.context() as patch:
        patch.setattr(run_folder.os, "link", Mock(side_effect=KeyboardInterrupt))
        numfill("train", *quick, code=130)
    numfill("train", *quick, "reuse_siblings=false")
    assert manifest("train")["outputs"] == manifest("train", "runs/other")["outputs"]


def test_a_child_process_ends_with_its_parent():
    child = (
        "from numfill.process_setup import *; start_as_child(); print(flush=True); time.sleep(600)"
    )
    parent = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}])"
    with subprocess.Popen([sys.executable, "-c", parent], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.kill()
        assert process.communicate(timeout=60)[0] == b""  # The pipe closes as the child ends.
