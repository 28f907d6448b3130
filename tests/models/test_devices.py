"""No GPU is at hand, so what torch reports of one is injected."""

import pytest
import torch

from numfill.models import devices
from numfill.models.devices import device_of
from numfill.recipe import ModelSettings
from numfill.training.distributed.worker import device_index
from support.files import RUN, SAMPLE, manifest


@pytest.fixture(autouse=True)
def no_gpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)


def test_auto_takes_cuda_then_mps_and_cpu_stays_cpu(monkeypatch):
    auto, cpu = (ModelSettings(name="m", device=device) for device in ("auto", "cpu"))
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    assert (device_of(auto), device_of(cpu)) == ("mps", "cpu")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert (device_of(auto), device_of(cpu)) == ("cuda", "cpu")
    assert not devices.computes_in_bfloat16(cpu)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("setting", "gpus", "message"),
    [
        ("model.device=cuda", "0", "model.device=cuda, but torch"),
        ("model.device=mps", "0", "no Apple GPU"),
        ("model.device=auto", "8", "this job was given GPUs, but torch"),
    ],
)
def test_a_gpu_that_cannot_be_used_stops_the_run_at_once(
    numfill, quick, monkeypatch, setting, gpus, message
):
    monkeypatch.setenv("SLURM_GPUS_ON_NODE", gpus)
    refused = numfill("run", *quick, setting, code=2)
    assert (message in refused.err, refused.ran) == (True, [])
    numfill("prepare", *quick, setting)
    assert message not in numfill("slurm", *quick, setting, "--dry-run").err


@pytest.mark.slow
def test_the_device_is_shown_and_recorded_and_reruns_nothing(numfill, quick, monkeypatch, tmp_path):
    monkeypatch.setattr(devices, "_NVIDIA_DRIVER", tmp_path)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    log = numfill("run", *quick, "model.dtype=bfloat16", "infer.batch_size=3").err
    assert "warning: this machine has NVIDIA's driver, but torch" in log
    assert "train: on cpu, in bfloat16" in log
    for stage in ("discover", "train", "infer"):
        details = manifest(stage)["details"]
        assert (details["device"], details["dtype"]) == ("cpu", "bfloat16")
    assert numfill("run", RUN, "model.device=cuda").ran == []
    assert len(numfill("predict", RUN, SAMPLE / "test.json").rows) == 12


def test_a_rank_finds_its_gpu_under_either_binding():
    assert [device_index({"LOCAL_RANK": "5"}, visible) for visible in (8, 1, 0)] == [5, 0, 5]
