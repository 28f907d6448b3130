"""Downloads, against a loopback stand-in for GitHub and the Hub."""

import hashlib
import io
import json
import os
import subprocess
import sys
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import unquote, urlsplit

import pyarrow
import pyarrow.parquet
import pytest
from huggingface_hub import constants as hub_constants

from numfill.corpora import public
from numfill.corpora.downloads import download
from support.files import SAMPLE, headline, lines, load
from support.hub import hub_environment

GSM8K = "740312add88f781978c0658806c59bc2815b9866"
METAMATH = "aa4f34d3d2d3231299b5b03d9b3e5a20da45aa18"
FOLD = "/ArrowHuang/NumHG/8af1da4f92bfc62bc7edf937f6546d2633d383c7/Dataset/fold-"
SEMEVAL = "/clulab/numeval-2024/a8d7cc4160b32c7a8ddb9f75959d246e86ea00fd/data"
PAIRS = "ed1c0822c0deed90a44f9ee8fc20541c118902d7"
STRESS = [f"QNLI-Stress Test/QNLI-Stress Test_{part}" for part in ("train", "dev", "test")]
SHARD = "main/train-00000-of-00001.parquet"
CARD = {
    "configs": [{"config_name": "main", "data_files": [{"split": "train", "path": "main/train-*"}]}]
}


def pages():
    """What the stand-in serves, by path. The `/api` pages are those that `datasets` asks for."""
    shard = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(lines(SAMPLE / "gsm8k.jsonl")), shard)
    repo = {"README.md": f"---\n{json.dumps(CARD)}\n---\n".encode(), SHARD: shard.getvalue()}
    api = "/api/datasets/openai/gsm8k"
    info = {"id": "openai/gsm8k", "sha": GSM8K, "siblings": [{"rfilename": name} for name in repo]}
    entries = [{"type": "file", "path": n, "size": len(c), "oid": GSM8K} for n, c in repo.items()]
    folder = {"type": "directory", "path": "main", "oid": GSM8K}
    return {
        **{
            f"{FOLD}{fold}/{p}.csv": f"text,cloze,cloze_gt\n{p},____,1\n".encode()
            for fold in "1234"
            for p in ("train", "val", "test")
        },
        f"{SEMEVAL}/Train_Numerical_Reasoning.json": (SAMPLE / "train.json").read_bytes(),
        f"{SEMEVAL}/Dev_Numerical_Reasoning.json": json.dumps([headline(0)]).encode(),
        **{f"/datasets/openai/gsm8k/resolve/{GSM8K}/{name}": body for name, body in repo.items()},
        f"/datasets/meta-math/MetaMathQA/resolve/{METAMATH}/MetaMathQA-395K.json": (
            SAMPLE / "metamathqa.json"
        ).read_bytes(),
        **{
            f"/datasets/NLPFin/Quantitative101/resolve/{PAIRS}/QNLI/{name}.json": json.dumps(
                [{"statement1": name, "statement2": "B", "answer": "Entailment"}]
            ).encode()
            for name in ("AWPNLI", "NewsNLI", "RTE_Quant", *STRESS)
        },
        f"{api}/revision/{GSM8K}": json.dumps(info).encode(),
        f"{api}/tree/{GSM8K}": json.dumps([entries[0], folder]).encode(),
        f"{api}/tree/{GSM8K}/main": json.dumps(entries[1:]).encode(),
    }


REAL_CHECKSUMS = public.CHECKSUMS
# These are what `git hash-object` and `sha256sum` print for the stand-in's files.
STAND_IN_CHECKSUMS = {
    "numhg/fold-1/train.csv": "git-blob:8ebd3369e087039d5f8a77516a762bd79a710988",
    "numhg/fold-1/val.csv": "sha256:d170435f6326acbbecfa021204aa004455efa13a43ce175f41d379d403a590f4",  # noqa: E501
}


def downloads(mirror):
    return [path for method, path in mirror.requests if method == "GET"]


def saved_files():
    return sorted(path for path in Path("data").rglob("*") if path.is_file())


@pytest.fixture
def mirror(serve, monkeypatch, tmp_path):
    state = SimpleNamespace(pages=pages(), requests=[], missing_bytes=0)

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            path = unquote(urlsplit(self.path).path)
            state.requests.append((self.command, path))
            body = state.pages.get(path, b"")
            self.send_response(200 if body else 404)
            if not body:
                self.send_header("X-Error-Code", "EntryNotFound")
            self.send_header("Content-Length", str(len(body) + state.missing_bytes))
            self.send_header("ETag", hashlib.sha256(body).hexdigest())
            self.send_header("X-Repo-Commit", GSM8K)
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

    # With telemetry on, the Hub client also calls the endpoint that it saw when it was imported.
    monkeypatch.setattr(hub_constants, "HF_HUB_DISABLE_TELEMETRY", True)
    monkeypatch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")
    monkeypatch.setattr(hub_constants, "HF_HUB_CACHE", str(tmp_path / "hub-cache"))
    monkeypatch.setattr(public, "CHECKSUMS", dict(STAND_IN_CHECKSUMS))
    address = serve(Handler)
    monkeypatch.setenv("HF_ENDPOINT", address)
    monkeypatch.setenv("NUMFILL_GITHUB_RAW", address)
    return state


def test_fetch_gets_readable_files_at_the_pinned_revisions_once(numfill, mirror):
    paths = numfill("fetch").out.split()
    counts = [len(numfill("read", path).rows) for path in paths]
    assert counts == [1] * 6 + [len(load(SAMPLE / "train.json")), 1, 12, 12] + [1] * 6
    assert saved_files() == sorted(map(Path, paths))
    assert len(downloads(mirror)) == 16
    mirror.requests.clear()
    assert numfill("fetch").out.split() == paths
    assert mirror.requests == []


def test_files_that_are_already_there_are_neither_checked_nor_replaced(numfill, mirror):
    for file in public.public_files():
        file.path.parent.mkdir(parents=True, exist_ok=True)
        file.path.write_text("saved by hand")
    numfill("fetch")
    assert mirror.requests == []
    assert {path.read_text() for path in saved_files()} == {"saved by hand"}


def test_downloads_get_the_permissions_of_any_new_file(numfill, mirror):
    numfill("fetch")
    Path("new").touch()
    assert {path.stat().st_mode for path in saved_files()} == {Path("new").stat().st_mode}


@pytest.mark.parametrize("name", ["numhg/fold-1/train.csv", "numhg/fold-1/val.csv"])
def test_a_file_with_the_wrong_checksum_is_not_kept(numfill, mirror, name):
    public.CHECKSUMS[name] = REAL_CHECKSUMS[name]
    error = numfill("fetch", code=2).err
    assert f"should be {REAL_CHECKSUMS[name].partition(':')[2]}" in error
    assert f"save that file as data/{name}" in error
    assert not list(Path("data").rglob(Path(name).name))


def test_the_published_files_match_their_checksums(mirror, shared):
    public.CHECKSUMS.update(REAL_CHECKSUMS)
    files = [file for file in public.public_files() if "sha256" in (file.checksum or "")]
    assert files
    for file in files:
        (page,) = (path for path in mirror.pages if path.endswith(file.path_in_repo))
        mirror.pages[page] = (shared / file.saved_as).read_bytes()
        download(file)
        assert file.path.read_bytes() == mirror.pages[page]


def test_a_login_page_is_not_saved_as_a_hub_file(numfill, mirror, serve, monkeypatch):
    class LoginPage(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(b"<html>Please log in</html>")

    monkeypatch.setenv("HF_ENDPOINT", serve(LoginPage))
    assert "save that file as data/maths/gsm8k_train.parquet" in numfill("fetch", code=2).err
    assert not list(Path("data/maths").iterdir())


@pytest.mark.slow
def test_a_run_fetches_the_public_files_that_it_needs_and_no_others(numfill, mirror, tiny_t5):
    settings = ["paper-small", f"model.name={tiny_t5}", "train.max_steps=2"]
    assert "submission.csv" in numfill("run", *settings).out
    assert len(saved_files()) == 6
    mirror.requests.clear()
    numfill("fetch", *settings)
    assert mirror.requests == []


def test_a_run_refuses_a_download_with_the_wrong_checksum(numfill, mirror):
    public.CHECKSUMS.update(REAL_CHECKSUMS)
    assert "checksum is" in numfill("prepare", "quick", code=2).err
    assert saved_files() == []


def test_the_paper_recipe_lacks_only_the_test_file_and_says_where_to_get_it(numfill, mirror):
    error = numfill("prepare", "paper", code=2).err
    assert "Test_Numerical_Reasoning.json: no such file" in error
    assert "placed by hand, from https://" in error


def test_fetch_supplies_all_that_qnli_needs(numfill, mirror):
    settings = ["model.architecture=ffnn", "network.epochs=1"]
    assert "`numfill fetch` downloads it" in numfill("qnli", "train", *settings, code=2).err
    assert len(numfill("fetch", "qnli", *settings).out.splitlines()) == len(downloads(mirror)) == 6
    assert "model: runs/qnli" in numfill("qnli", "train", *settings).out


def test_a_broken_download_leaves_nothing(numfill, mirror):
    mirror.missing_bytes = 10
    assert "could not download" in numfill("fetch", code=2).err
    mirror.pages.clear()
    assert "404" in numfill("fetch", code=2).err
    assert saved_files() == []


def test_a_hub_id_is_read_through_datasets_and_kept(numfill, mirror, tmp_path):
    # The counter would send a request to the real Hub's storage.
    environment = os.environ | {"HF_HOME": str(tmp_path / "hf"), "HF_UPDATE_DOWNLOAD_COUNTS": "0"}
    command = [sys.executable, "-m", "numfill", "read", "openai/gsm8k"]
    first = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert first.stdout == numfill("read", SAMPLE / "gsm8k.jsonl").out, (
        first.stderr,
        mirror.requests,
    )
    mirror.pages.clear()
    assert numfill("read", "openai/gsm8k").out == first.stdout


def test_fetching_a_recipe_gives_its_models_weights(numfill):
    assert (Path(numfill("fetch", "demo").out.splitlines()[0]) / "model.safetensors").is_file()


@pytest.mark.slow
def test_fetching_fails_if_the_hub_leaves_the_weights_out(tiny_t5, serve):
    environment = os.environ | hub_environment(serve, "me/tiny", tiny_t5, lists_files=False)
    command = [sys.executable, "-m", "numfill", "fetch", "demo", "model.name=me/tiny"]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == 2
    assert "me/tiny: its weights were not downloaded" in result.stderr


@pytest.mark.parametrize("size", [None, 100], ids=["missing", "cut"])
def test_fetching_fails_if_a_shard_is_not_whole(numfill, tiny_t5, size):
    import transformers

    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(tiny_t5)
    model.save_pretrained("sharded", max_shard_size="1MB")
    numfill("fetch", "demo", "model.name=sharded")
    shard = max(Path("sharded").glob("*.safetensors"))
    os.truncate(shard, size) if size else shard.unlink()
    assert shard.name in numfill("fetch", "demo", "model.name=sharded", code=2).err


def test_offline_mode_is_named_as_the_reason(numfill, mirror, monkeypatch):
    monkeypatch.setattr(hub_constants, "HF_HUB_OFFLINE", True)
    assert "HF_HUB_OFFLINE" in numfill("fetch", code=2).err
