"""`make test-gpu` cannot run in CI, so its script runs here at a tiny size."""

import os
import subprocess
import sys

import pytest

from support.files import ROOT, load


@pytest.mark.slow
def test_every_family_trains_resumes_and_infers_in_bfloat16_without_a_network():
    script = [sys.executable, ROOT / "benchmarks/gpu_checks.py", "--tiny"]
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": "empty"}
    done = subprocess.run(script, env=offline, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    report = load("gpu-checks.json")
    passed = {name for name, check in report["checks"].items() if check["status"] == "passed"}
    assert passed >= {"packed_equals_padded", "chat", "encoder_decoder", "masked", "training_speed"}
    assert "qlora" in passed
    assert all(check["reason"] for name, check in report["checks"].items() if name not in passed)
    assert report["dtype"] == "bfloat16"
