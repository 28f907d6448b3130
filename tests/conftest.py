import gc
import json
import shutil
import sys
import threading
from dataclasses import dataclass
from functools import lru_cache
from http.server import ThreadingHTTPServer
from pathlib import Path

import pytest
from hypothesis import settings

from numfill.cli.main import main
from numfill.encoders.session import Encoder
from numfill.process_setup import switch_off_telemetry
from support.files import ROOT, SAMPLE
from support.models import CHAT_MODEL, MASKED_MODEL, T5_MODEL, shrink
from support.requirements import need

switch_off_telemetry()
settings.register_profile("quick", derandomize=True, max_examples=100, deadline=None, database=None)
settings.load_profile("quick")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """`make test` does not download the built-in model."""
    for item in items:
        if "builtin_cache" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def private_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMFILL_CACHE", str(tmp_path / "numfill-cache"))
    # This is no address, so a test that leaves out a public file cannot reach GitHub for it.
    monkeypatch.setenv("NUMFILL_GITHUB_RAW", "unset")
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module", autouse=True)
def quick_collections():
    """numfill collects garbage after each model, which would scan all that is imported."""
    gc.collect()
    gc.freeze()


_load_once = lru_cache(maxsize=2)(Encoder)


@pytest.fixture
def builtin_cache(monkeypatch):
    """The built-in encoders are quantized once in a checkout, and loaded once in a process."""
    monkeypatch.setenv("NUMFILL_CACHE", str(ROOT / ".pytest_cache/numfill"))
    monkeypatch.setattr(
        "numfill.encoders.quantizing.Encoder",
        lambda model: _load_once(model) if isinstance(model, Path) else Encoder(model),
    )


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared" / "data"
    need(folder.is_dir(), f"needs the data in {folder}")
    return folder


@pytest.fixture(scope="module")
def browser():
    from support.browser import open_browser  # The cluster tests' environment has no selenium.

    with open_browser() as chrome:
        yield chrome


@pytest.fixture(scope="session")
def tiny_chat(tmp_path_factory):
    return shrink(CHAT_MODEL, tmp_path_factory.mktemp("tiny-chat"))


@pytest.fixture(scope="session")
def tiny_t5(tmp_path_factory):
    return shrink(T5_MODEL, tmp_path_factory.mktemp("tiny-t5"))


@pytest.fixture(scope="session")
def tiny_masked(tmp_path_factory):
    return shrink(MASKED_MODEL, tmp_path_factory.mktemp("tiny-masked"))


@pytest.fixture(params=["tiny_chat", "tiny_t5"])
def tiny_model(request):
    return request.getfixturevalue(request.param)


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def ran(self):
        return [line.split(":")[0] for line in self.err.splitlines() if line.endswith(": running")]


@pytest.fixture
def numfill(capfd, monkeypatch):
    """Runs the command in this process, and checks its exit code."""

    def call(*arguments, code=0):
        monkeypatch.setattr(sys, "argv", ["numfill", *map(str, arguments)])
        capfd.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        result = Result(stop.value.code, *capfd.readouterr())
        assert result.code == code, result.err
        return result

    return call


@pytest.fixture
def quick(tiny_chat):
    """Arguments for the demo on a tiny model, into runs/demo."""
    return ["demo", f"model.name={tiny_chat}", "train.max_steps=3", "infer.max_new_tokens=3"]


@pytest.fixture
def serve():
    """Starts a loopback server with a handler class, and gives its address."""
    servers = []

    def start(handler):
        handler.log_message = lambda *_: None
        server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        servers.append(server)
        return f"http://127.0.0.1:{server.server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture(scope="session")
def qwen_72b_without_weights(shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("qwen-72b")
    for file in ("72b/config.json", "tiny/qwen.tiktoken"):
        shutil.copyfile(shared / "qwen1" / file, folder / Path(file).name)
    return folder


@pytest.fixture
def paper(qwen_72b_without_weights, monkeypatch):
    """Arguments for the paper recipe on the sample. The tokenizer is built once."""
    monkeypatch.setenv("NUMFILL_CACHE", str(qwen_72b_without_weights / "cache"))
    data = [f"data.{split}={SAMPLE / split}.json" for split in ("train", "eval", "test")]
    maths = f"discover.sources={SAMPLE / 'gsm8k.jsonl'}"
    return ["paper", f"model.name={qwen_72b_without_weights}", *data, maths]
