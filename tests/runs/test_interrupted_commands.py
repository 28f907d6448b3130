"""A first download, a sweep and an export each survive a kill and a full disk."""

import hashlib
import signal
from pathlib import Path

import pytest

from released.stored import restore
from support.files import SAMPLE, files_in, manifest
from support.hub import hub_environment
from support.killing import run_with_fault

FAULTS = ("kill", "full disk")


def strike(arguments, fault, *where, **options):
    code, log = run_with_fault(arguments, fault, *where, **options)
    assert code == (-signal.SIGKILL if fault == "kill" else 1), log
    assert fault == "kill" or log.endswith("again. ([Errno 28] No space left on device)\n"), log
    return log


@pytest.mark.slow
def test_the_first_download_of_the_rerankers_model(numfill, tiny_masked, serve, monkeypatch):
    """The built-in model gets its own by the same code. This one is small enough to serve."""
    data = [f"data.{split}={SAMPLE / split}.json" for split in ("train", "eval")]
    numfill("rerank", "quick", *data, f"model.name={tiny_masked}", "run_dir=runs/calm")
    for name, value in hub_environment(serve, "me/tiny", tiny_masked).items():
        monkeypatch.setenv(name, value)
    command = ["rerank", "quick", *data, "model.name=me/tiny"]
    # The Hub's client opens a file that is named for the weights' digest, and then renames it.
    weights = hashlib.sha256((tiny_masked / "model.safetensors").read_bytes()).hexdigest()
    strike(command, "full disk", rf"{weights}.*\.incomplete", 0, fresh=True)
    strike(command, "kill", rf"{weights}.*\.incomplete", 1, fresh=True)
    for fault in FAULTS:
        strike(command, fault, r"int8.*draft", 1, fresh=True)
    code, log = run_with_fault(command, None, "", fresh=True)
    assert code == 0, log
    ours, calm = (manifest("rerank", run)["outputs"] for run in ("runs/quick", "runs/calm"))
    assert (ours["eval.jsonl"], list(Path().rglob("*.draft"))) == (calm["eval.jsonl"], [])


@pytest.mark.slow
def test_a_sweep(numfill, quick):
    command = ["sweep", *quick, "discover.enabled=false", "postprocess.mode=nearest"]
    command += ["train.checkpoint_steps=2", "--vary", "train.learning_rate=[0.01, 0.02]"]
    calm = numfill(*command, "run_dir=calm").out
    for where in (r"0\.01/numfill-recipe|0\.01/\.numfill", r"0\.02/unfinished/align", r"/\.table"):
        for fault in FAULTS:
            log = strike(command, fault, where, 1)
    assert ": running" not in log
    again = numfill(*command)
    assert (again.out, again.ran) == (calm.replace("calm/", "runs/demo/"), [])


@pytest.mark.slow
def test_an_export(numfill):
    run = restore("generative")
    numfill("export", run, "calm/export")
    before = files_in(run)
    for fault in reversed(FAULTS):
        for where in (("model.safetensors", 0), (r"export\.unfinished$", 0)):
            strike(["export", run, "out/export"], fault, *where)
            assert not Path("out/export").exists()
    numfill("export", run, "out/export")
    assert (files_in("out"), files_in(run)) == (files_in("calm"), before)
