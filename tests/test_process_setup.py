"""No test here lets a library that has telemetry load while that is on."""

import json
import os
import subprocess
import sys

import pytest

from numfill.process_setup import switch_off_telemetry

OFF = {
    "ORT_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_UPDATE_DOWNLOAD_COUNTS": "0",
    "DISABLE_SAFETENSORS_CONVERSION": "1",
}
# It prints the environment and exits, just before the first such library would load.
WATCH = """
import json, os, sys
def watch(event, arguments):
    if event == "import" and arguments[0] in ("onnxruntime", "huggingface_hub", "datasets"):
        print(json.dumps(dict(os.environ)), flush=True)
        os._exit(0)
sys.addaudithook(watch)
news, headline = "A fire hurt 14 people. Repairs cost $48,700, and the tow $9,000.", "$____K Bill"
"""


@pytest.mark.parametrize(
    "program",
    [
        "from numfill.filler import Filler; Filler().fill(news, headline)",
        "from numfill.cli.main import main; sys.argv[1:] = ['fetch', 'demo']; main()",
        "from numfill.encoders.session import Encoder; Encoder(b'')",
    ],
    ids=["Filler", "command", "encoder"],
)
def test_telemetry_is_off_before_any_library_that_has_it_loads(program):
    environment = {name: value for name, value in os.environ.items() if name not in OFF}
    printed = subprocess.check_output([sys.executable, "-c", WATCH + program], env=environment)
    assert {name: json.loads(printed).get(name) for name in OFF} == OFF


def test_a_users_own_setting_stays(monkeypatch):
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "0")
    switch_off_telemetry()
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "0"
