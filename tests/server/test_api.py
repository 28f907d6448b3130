import os
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import uvicorn

from numfill.filler import Filler
from numfill.server.app import build_app
from numfill.server.gate import MAX_BODY_BYTES, MAX_WAITING
from support.files import SAMPLE, load, save
from support.server import Server, served
from support.stories import PARAGRAPHS, pdf_file, web_page, word_file

NEWS = " ".join(PARAGRAPHS)
ROW = {"news": NEWS, "headline": "Ferry Fire Hurts 41"}


def assert_equals_the_commands(server, numfill, *options, count):
    sample = load(SAMPLE / "eval.json")[:count]
    blanked = [{"news": r["news"], "headline": r["masked headline"]} for r in sample]
    finished = [r | {"headline": r["headline"].replace("____", "14")} for r in blanked]
    for path, rows, command in [
        ("/predict", blanked, ["predict"]),
        ("/check?fix=true", finished, ["check", "--per-row", "--fix"]),
    ]:
        rows = [row | {"id": f"r{index}"} for index, row in enumerate(rows)]
        expected = numfill(*command, save("rows.json", rows), *options).rows
        with ThreadPoolExecutor(20) as clients:
            replies = list(clients.map(server.ask, [path] * count, rows))
        assert replies == [(200, line) for line in expected]
        assert server.ask(path, rows[:3]) == (200, expected[:3])


def test_twenty_clients_get_the_commands_lines(server, numfill):
    assert_equals_the_commands(server, numfill, "--ranker-only", count=24)
    (line,) = numfill("check", save("a.json", [ROW]), "--per-row", "--ranker-only").rows
    assert server.ask("/check", ROW) == (200, line)
    assert server.ask("/check", []) == (200, [])


@pytest.mark.slow
def test_so_they_do_from_the_built_in_model(tmp_path, numfill, builtin_cache):
    with served(tmp_path) as server:
        assert_equals_the_commands(server, numfill, count=6)


def test_the_schema_has_the_fields_of_the_replies(server):
    models = server.ask("/openapi.json")[1]["components"]["schemas"]
    filled = server.ask("/predict", ROW | {"headline": "Fire Hurts ____"})[1]
    checked = server.ask("/check?fix=true", ROW)[1]
    for name, line in {
        "FilledRow": filled,
        "CheckedRow": checked,
        "NumberVerdict": checked["verdicts"][0],
    }.items():
        assert models[name]["properties"].keys() == line.keys()


JSON = {"Content-Type": "application/json"}


@pytest.mark.parametrize(
    ("path", "body", "headers", "status", "cause"),
    [
        ("/check", {"news": NEWS}, {}, 422, "`headline`: Field required"),
        (
            "/check",
            [ROW, ROW | {"news": 5}],
            {},
            422,
            "row 1: `news`: Input should be a valid string",
        ),
        ("/check", ROW | {"dat": "2014"}, {}, 422, "`dat`: Extra inputs"),
        ("/check", ROW | {"date": "soon"}, {}, 422, "soon"),
        ("/check", ROW | {"news": "A \ud83d fire."}, {}, 422, "Unicode"),
        ("/check", [ROW, ROW | {"news": " "}], {}, 422, "row 1: the article is empty"),
        ("/check", [ROW] * 257, {}, 422, "at most 256"),
        ("/check?threshold=2", ROW, {}, 422, "`threshold`"),
        ("/predict", ROW, {}, 422, "blank"),
        ("/check", "{", JSON, 400, "not JSON"),
        ("/check", "[" * 100_000, JSON, 400, "body"),
        ("/check", "{}", {}, 415, "Content-Type"),
        ("/check", "", JSON | {"Content-Length": str(MAX_BODY_BYTES + 1)}, 413, "10,000,000"),
        ("/check", ROW, {"Host": "example.org"}, 403, "Host"),
        ("/", None, {"Host": "localhost.example.org"}, 403, "Host"),
        ("/check", ROW, {"Origin": "http://127.0.0.1:1"}, 403, "Origin"),
        ("/check", ROW, {"Origin": "null"}, 403, "Origin"),
        ("/read?name=ferry.pdf", b"%PDF-1.4 ferry", {}, 422, "cannot be read as a PDF"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_request_is_told_why_and_is_not_logged(server, path, body, headers, status, cause):
    got, reply = server.ask(path, body, **headers)
    assert got == status and cause in reply["detail"]
    assert "ferry" not in server.log.read_text().lower()


def test_a_body_in_chunks_is_held_to_the_limit_too(server):
    assert server.ask("/check", iter([b" " * MAX_BODY_BYTES, b"{}"]), **JSON)[0] == 413


def test_a_file_gives_its_story_as_plain_text(server):
    for name, content in {
        "a.docx": word_file(),
        "a.pdf": pdf_file(),
        "a.htm": web_page().encode(),
    }.items():
        _, story = server.ask(f"/read?name={name}", content)
        assert " ".join(story["news"].split()).removeprefix("Oct 7, 2014 ") == NEWS


def test_another_address_needs_a_token(numfill, monkeypatch):
    monkeypatch.delenv("NUMFILL_TOKEN", raising=False)
    assert "NUMFILL_TOKEN" in numfill("serve", "--ranker-only", "--host=0.0.0.0", code=2).err


def test_a_port_that_is_taken_is_named(numfill, server):
    error = numfill("serve", "--ranker-only", "--port", server.port, code=2).err
    assert f"port {server.port}: Address already in use" in error


def test_it_ends_if_its_model_cannot_be_loaded(tmp_path):
    offline = os.environ | {"HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    command = [sys.executable, "-m", "numfill", "serve", "--port=0"]
    done = subprocess.run(command, env=offline, capture_output=True, text=True)
    assert done.returncode == 2 and "--ranker-only" in done.stderr


@pytest.fixture
def guarded(tmp_path):
    """As for an outside address, though it listens on loopback. A test may inject a fault."""
    filler, ready = Filler(ranker_only=True), threading.Event()
    app = build_app(filler, ready, is_on_loopback=False, token="secret")
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield Server(listener.getsockname()[1], tmp_path), filler, ready
        server.should_exit = True
        thread.join()


TOKEN = {"Authorization": "Bearer secret"}


def test_the_token_guards_the_model_and_health_tells_of_loading(guarded):
    server, _, ready = guarded
    assert server.ask("/health") == (503, {"status": "loading"})
    ready.set()
    assert server.ask("/health", Host="desk.example.org") == (200, {"status": "ready"})
    for wrong in ({}, {"Authorization": "Bearer sécret"}, {"Authorization": "secret"}):
        assert server.ask("/check", ROW, **wrong)[0] == 401
    assert server.ask("/check", ROW, **TOKEN)[0] == 200
    page = server.ask("/")[1]
    assert 'name="token"' in page and "secret" not in page


def test_a_full_queue_refuses_at_once_and_then_drains(guarded, monkeypatch):
    server, filler, _ = guarded
    go_on, check_many = threading.Event(), filler.check_many
    monkeypatch.setattr(filler, "check_many", lambda *a, **k: go_on.wait() and check_many(*a, **k))
    with ThreadPoolExecutor(MAX_WAITING + 3) as clients:
        asked = [clients.submit(server.ask, "/check", ROW, **TOKEN) for _ in range(MAX_WAITING + 3)]
        deadline = time.monotonic() + 60
        while sum(each.done() for each in asked) < 3 and time.monotonic() < deadline:
            time.sleep(0.01)
        go_on.set()
    assert sorted(each.result()[0] for each in asked) == [200] * MAX_WAITING + [429] * 3
    assert server.ask("/check", ROW, **TOKEN)[0] == 200


def test_a_fault_is_logged_without_its_message(guarded, monkeypatch, caplog):
    server, filler, _ = guarded
    monkeypatch.setattr(filler, "check_many", lambda pairs, threshold: {}[next(pairs)])
    monkeypatch.setattr("numfill.server.gate.log.handlers", [caplog.handler])
    assert server.ask("/check", ROW, **TOKEN)[0] == 500
    server.ask("/health")  # The fault is logged after its reply, and before the next request.
    assert "KeyError" in caplog.text and "ferry" not in caplog.text.lower()
