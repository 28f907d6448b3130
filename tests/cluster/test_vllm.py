import multiprocessing
import socket
import subprocess
import sys
import time
from pathlib import Path

import openai
import pytest

from numfill.inference.engine import Decoding
from numfill.inference.engines.vllm import VllmEngine
from numfill.recipe import VllmSettings
from support.files import SAMPLE, headline, lines, load, manifest, save
from support.models import BASE_MODEL, CHAT_MODEL, family_of, source_of

pytestmark = pytest.mark.usefixtures("with_vllm")


def numfill_process(*arguments):
    """Run the command in a separate process, so that its threads and memory end with it."""
    command = [sys.executable, "-m", "numfill", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture(scope="module")
def tuned(shared, tmp_path_factory):
    """Arguments for a briefly fine-tuned real model on 16 dev rows, and transformers' run."""
    folder = tmp_path_factory.mktemp("vllm")
    rows = load(shared / "numhg/Dev_Numerical_Reasoning.json")[:16]
    settings = ["demo", f"model.name={CHAT_MODEL}", "prompt.max_tokens=128", "data.test=null"]
    settings += ["shortlist.size=3"]
    settings += [f"data.eval={save(folder / 'dev.json', rows)}", "data.validation_rows=0"]
    training = ["train.max_steps=6", "discover.enabled=false", f"run_dir={folder / 'run'}"]
    numfill_process("infer", *settings, *training, "infer.engine=transformers")
    model = folder / "run/train/model"
    return [*settings, "train.enabled=false", f"model.name={model}"], folder / "run"


@pytest.fixture(scope="module")
def server(tuned):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    log = tuned[1].parent / "server.log"
    command = [sys.executable, "-m", "vllm.entrypoints.openai.api_server", "--enforce-eager"]
    command += ["--host=127.0.0.1", f"--port={port}", "--dtype=float32", "--max-model-len=1024"]
    command += [f"--model={tuned[1] / 'train/model'}", "--served-model-name=tuned"]
    url = f"http://127.0.0.1:{port}/v1"
    with log.open("w") as out, subprocess.Popen(command, stdout=out, stderr=out) as process:
        try:
            for _ in range(600):
                assert process.poll() is None, log.read_text()
                try:
                    openai.OpenAI(base_url=url, api_key="none", max_retries=0).models.list()
                    break
                except openai.APIConnectionError:
                    time.sleep(0.5)
            yield url
        finally:
            process.terminate()


def replies(run):
    return [row["reply"] for row in lines(Path(run) / "infer/eval.jsonl")]


def test_vllm_gives_the_greedy_answers_of_transformers(tuned):
    settings, reference = tuned
    printed = numfill_process("infer", *settings, "infer.engine=vllm", "run_dir=run").stdout
    assert printed.splitlines()[-1].endswith("16 rows in, 16 out")
    assert "INFO" not in printed
    assert replies("run") == replies(reference)
    assert len(set(replies("run"))) > 5
    for ours, theirs in zip(
        *(lines(f"{r}/infer/eval.jsonl") for r in ("run", reference)), strict=True
    ):
        assert len(ours["scores"]) == 3
        assert ours["scores"] == pytest.approx(theirs["scores"], abs=1e-2)
        assert ours["log_prob"] == pytest.approx(theirs["log_prob"], abs=1e-2)
    assert manifest("infer", "run")["details"]["replies_cut"] == 0


def test_vllm_is_told_to_stop_at_the_trained_end_token(tiny_chat, monkeypatch):
    family, sent = family_of(tiny_chat), []
    family.end_id = 77
    monkeypatch.setattr(VllmEngine, "_outputs", lambda _, __, params: sent.extend(params) or [])
    engine = VllmEngine(source_of(tiny_chat), family, VllmSettings(), 99)
    list(engine.generate([[5]], Decoding(4, False, 0, None)))
    assert (77 in sent[0].all_stop_token_ids, sent[0].max_tokens) == (True, 4)


def test_closing_stops_vllms_engine_process(tuned):
    """`close` reaches into vLLM's internals, so this fails if they move."""
    model = tuned[1] / "train/model"
    engine = VllmEngine(source_of(model), family_of(model), VllmSettings(), 64)
    before = set(multiprocessing.active_children())
    list(engine.generate([[5]], Decoding(2, False, 0, None)))
    started = set(multiprocessing.active_children()) - before
    assert started
    engine.close()
    engine.close()
    for process in started:
        process.join(timeout=60)
        assert not process.is_alive()


def test_vllm_classifies_problems_as_transformers_does(monkeypatch):
    monkeypatch.setenv("VLLM_ENABLE_V1_MULTIPROCESSING", "0")  # Starts in a third of the time.
    verdicts = []
    for engine in ("transformers", "vllm"):
        numfill_process("discover", "demo", f"discover.engine={engine}", f"run_dir={engine}")
        verdicts.append([row["label"] for row in lines(f"{engine}/discover/verdicts.jsonl")])
    assert verdicts[0] == verdicts[1]
    assert {"application", "calculation"} <= set(verdicts[1])


def test_the_endpoint_engine_gives_the_same_answers(numfill, tuned, server):
    settings, reference = tuned
    endpoint = ["infer.engine=endpoint", f"infer.endpoint.base_url={server}"]
    numfill("infer", *settings, *endpoint, "infer.served_model=tuned", "run_dir=run")
    assert replies("run") == replies(reference)
    wrong = numfill("infer", *settings, *endpoint, "infer.served_model=other", code=2)
    assert "does not exist" in wrong.err


def test_discovery_runs_against_the_server(numfill, server):
    numfill(
        "discover",
        "demo",
        f"discover.sources={SAMPLE / 'gsm8k.jsonl'}",
        "discover.classifier=endpoint",
        "discover.model=tuned",
        f"discover.endpoint.base_url={server}",
    )
    found = manifest("discover")["details"]["sources"]["gsm8k.jsonl"]
    assert found["classed"] > 0
    assert found["classed"] + found["unlabelled"] == 6


def test_the_chat_engine_asks_what_transformers_is_asked(numfill, tuned, server):
    rows = save("few.json", load(tuned[1].parent / "dev.json")[:3])
    short = save("short.json", [headline(number) for number in range(3)])
    settings = [*tuned[0], f"data.train={short}", "prompt.shots=2", "postprocess.mode=grounded"]
    settings += [f"data.eval={save('eval.json', [headline(7)])}", f"data.test={rows}"]
    settings += ["infer.max_new_tokens=6"]
    numfill("infer", *settings, "infer.constrain=false", "run_dir=local")
    chat = ["infer.engine=chat", f"infer.endpoint.base_url={server}", "infer.served_model=tuned"]
    numfill("run", *settings, *chat, "run_dir=chat")
    assert replies("chat") == replies("local")
    assert replies("chat")[0].isdecimal()
    counts = manifest("infer", "chat")["details"]
    assert counts["prompt_tokens"] > 4 * 200 > counts["completion_tokens"] > 4
    assert lines("chat/postprocess/eval.jsonl")[0]["calculation"]

    long = save("long.json", [headline(0, news="It sold 31.1 tons. " * 400)])
    numfill("infer", "chat", f"data.test={long}", "prompt.max_tokens=9000")
    assert manifest("infer", "chat")["details"]["prompts_refused"] == 1


def test_vllm_runs_a_base_model_with_an_adapter_as_transformers_does(numfill, monkeypatch):
    monkeypatch.setenv("VLLM_ENABLE_V1_MULTIPROCESSING", "0")
    settings = ["demo", f"model.name={BASE_MODEL}", "discover.enabled=false", "data.test="]
    settings += [f"data.eval={save('eval.json', load(SAMPLE / 'eval.json')[:4])}"]
    settings += ["data.validation_rows=0", "shortlist.size=3", "prompt.max_tokens=96"]
    settings += ["train.lora.enabled=true", "train.lora.merge=false", "train.lora.rank=4"]
    settings += ["train.max_steps=4", "train.learning_rate=0.002"]
    numfill("infer", *settings, "infer.engine=transformers", "run_dir=runs/reference")
    numfill_process("infer", *settings, "infer.engine=vllm", "run_dir=runs/vllm")
    ours, theirs = (lines(f"runs/{name}/infer/eval.jsonl") for name in ("vllm", "reference"))
    assert [row["reply"] for row in ours] == [row["reply"] for row in theirs]
    for row, reference in zip(ours, theirs, strict=True):
        assert row["scores"] == pytest.approx(reference["scores"], abs=0.05)
