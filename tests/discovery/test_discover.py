"""The endpoint is a loopback server that can be told to fail."""

import threading
import time
from pathlib import Path

import pytest

from numfill.discovery.prompt import DiscoverPrompt
from numfill.shipped import locate
from support.chat_server import question, refusal, reply, start_chat_server
from support.files import RUN, lines, manifest, save
from support.models import CHAT_MODEL

KEY = "sk-test-0123456789"
PROMPT = "numfill:prompts/discover.yaml"
PROBLEMS = [
    {"type": "GSM_SV", "query": "Ann buys x pears.", "response": "The answer is: 1"},
    {"type": "GSM_FOBAR", "query": "Ann  buys x pears.", "response": "The answer is: 1"},
    {"type": "MATH_FOBAR", "query": "Bo buys x figs.", "response": r"The answer is: \sqrt{5}"},
    {"type": "MATH_SV", "query": "Solve 2X = 6.", "response": "The answer is: 3"},
    {"type": "GSM_AnsAug", "query": "Cy buys 4 plums.", "response": "The answer is: 4"},
]


@pytest.fixture
def endpoint(serve, monkeypatch):
    words = DiscoverPrompt.load(PROMPT).reply_words

    def classify(body):
        label = "application" if "buys" in question(body) else "calculation"
        return reply(f"{words[label].title()}.")

    state = start_chat_server(serve, classify)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    state.command = [
        "discover",
        "demo",
        f"discover.sources={save('meta.json', PROBLEMS)}",
        "discover.classifier=endpoint",
        "discover.model=served",
        "discover.max_problems=null",
        "discover.endpoint.concurrency=1",
        f"discover.endpoint.base_url={state.url}",
    ]
    return state


def kept():
    return [row["id"] for row in lines(RUN / "discover/problems.jsonl")]


def test_each_distinct_problem_is_classified_once(numfill, endpoint):
    numfill(*endpoint.command)
    assert (kept(), len(endpoint.bodies), endpoint.keys) == ([0, 1], 3, {f"Bearer {KEY}"})
    found = manifest("discover")
    assert found["dropped"] == {
        "answer_not_a_number": 1,
        "calculation": 1,
        "no_unknown_variable": 1,
    }
    summary = found["details"]["sources"]["meta.json"]
    assert (summary["application_share_of_classed"], summary["application_share_of_all"]) == (
        0.75,
        0.6,
    )

    numfill(*endpoint.command, "discover.keep=calculation")
    assert (kept(), len(endpoint.bodies)) == ([3], 3)
    numfill(*endpoint.command, "discover.variable_only=false")
    assert (kept(), len(endpoint.bodies)) == ([0, 1, 4], 4)
    numfill(*endpoint.command, "discover.keep=all")
    assert kept() == [0, 1, 3]


def test_the_cap_limits_what_is_classified(numfill, endpoint):
    numfill(*endpoint.command, "discover.max_problems=1")
    assert len(endpoint.bodies) == 1
    assert manifest("discover")["dropped"]["over_max_problems"] >= 2


@pytest.mark.parametrize(
    "response",
    [
        reply(None),
        reply("I cannot say."),
        (200, {"choices": []}),
        refusal(400, "max_tokens is too large for this model's context length"),
    ],
)
def test_a_reply_without_a_label_is_recorded_as_unlabelled(numfill, endpoint, response):
    endpoint.fault = lambda body: response if "Solve" in question(body) else None
    numfill(*endpoint.command, "discover.keep=calculation")
    assert (kept(), len(endpoint.bodies)) == ([], 3)
    assert lines(RUN / "discover/verdicts.jsonl")[3]["label"] == "unlabelled"


def test_an_endpoint_that_never_labels_is_given_up_on(numfill, endpoint):
    endpoint.fault = lambda body: reply(None)
    assert "none of the 3 problems got a label" in numfill(*endpoint.command, code=2).err
    save("meta.json", [{"question": f"Q{n}", "answer": "#### 1"} for n in range(200)])
    assert "in a row had no label" in numfill(*endpoint.command, code=2).err
    assert len(endpoint.bodies) < 100


def test_passing_faults_are_retried_up_to_the_limit(numfill, endpoint):
    faults = [refusal(429, "slow down", code="rate_limit_exceeded"), refusal(503, "busy")]
    endpoint.fault = lambda body: faults.pop() if faults else None
    numfill(*endpoint.command)
    assert (kept(), len(endpoint.bodies)) == ([0, 1], 5)

    endpoint.fault = lambda body: refusal(500, "down")
    numfill(*endpoint.command, "discover.model=other", "discover.endpoint.retries=2", code=2)
    assert len(endpoint.bodies) == 8


def test_a_spent_quota_stops_at_once_and_the_rerun_resumes(numfill, endpoint):
    spent = refusal(429, f"No quota for {KEY}", code="insufficient_quota")
    endpoint.fault = lambda body: spent if len(endpoint.bodies) == 2 else None
    error = numfill(*endpoint.command, code=2).err
    assert "No quota for [key]" in error
    assert len(endpoint.bodies) == 2

    (journal,) = (RUN / "cache").iterdir()
    journal.write_text(journal.read_text() + '["cut sh')
    numfill(*endpoint.command)
    assert (kept(), len(endpoint.bodies), len(lines(journal))) == ([0, 1], 4, 3)
    assert not any(KEY in path.read_text() for path in RUN.rglob("*.json*"))


def test_rejected_options_are_adapted(numfill, endpoint):
    def strict(body):
        for name in ("max_tokens", "temperature"):
            if name in body:
                return refusal(400, f"Unsupported parameter: '{name}'", param=name)

    endpoint.fault = strict
    numfill(*endpoint.command)
    assert (kept(), len(endpoint.bodies)) == ([0, 1], 5)
    assert endpoint.bodies[-1]["max_completion_tokens"] == 16


def test_concurrency_is_reached_and_bounded(numfill, endpoint):
    save("meta.json", [{"question": f"Q{n}", "answer": "#### 1"} for n in range(12)])
    together, active, peaks = threading.Barrier(3, timeout=30), [], []

    def hold(body):
        active.append(body)
        peaks.append(len(active))
        together.wait()
        time.sleep(0.02)
        active.remove(body)

    endpoint.fault = hold
    numfill(*endpoint.command, "discover.endpoint.concurrency=3")
    assert max(peaks) == 3


def test_a_changed_prompt_labels_afresh(numfill, endpoint):
    numfill(*endpoint.command)
    Path("mine.yaml").write_text(locate(PROMPT).read_text().replace("goods", "wares"))
    numfill(*endpoint.command, "discover.prompt=mine.yaml")
    assert len(endpoint.bodies) == 6


@pytest.mark.slow
def test_a_real_local_model_tells_plain_cases_apart(numfill):
    questions = [
        "Maria drives her two children to school, 6 miles away, every morning. How far is that?",
        "Find the roots of the polynomial $x^3 - 6x^2 + 11x - 6$.",
    ]
    source = save("m.json", [{"question": text, "answer": "#### 1"} for text in questions])
    numfill("discover", "demo", f"discover.sources={source}", f"model.name={CHAT_MODEL}")
    labels = [row["label"] for row in lines(RUN / "discover/verdicts.jsonl")]
    assert labels == ["application", "calculation"]


def test_earlier_misses_do_not_block_a_resumed_run(numfill, endpoint):
    save("meta.json", [{"question": f"Q{n} {n % 2}!", "answer": "#### 1"} for n in range(130)])

    def half_refused(body):
        if len(endpoint.bodies) == 120:
            return refusal(401, "bad key")
        return reply(None) if "1!" in question(body) else None

    endpoint.fault = half_refused
    numfill(*endpoint.command, code=2)
    numfill(*endpoint.command, "discover.endpoint.max_tokens=99")
    assert manifest("discover")["dropped"] == {"calculation": 65, "unlabelled": 65}
    assert len(endpoint.bodies) == 120 + 11 + 59
