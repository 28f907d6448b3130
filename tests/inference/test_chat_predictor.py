"""`infer.engine=chat` and its faults. tests/cluster runs it against a real vLLM server."""

from pathlib import Path

import pytest

from numfill.text.replies import answer_in_chat_reply
from support.chat_server import question, refusal, reply, start_chat_server
from support.files import RUN, SAMPLE, headline, lines, load, manifest, save

KEY = "sk-test-0123456789"
USAGE = {"prompt_tokens": 100, "completion_tokens": 7}


@pytest.fixture
def api(serve, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    state = start_chat_server(serve, lambda _: reply("It is **31**.", usage=USAGE))
    rows = save("eval.json", [headline(number) for number in range(4)])
    state.settings = ["demo", "model.name=no/such-model", "train.enabled=false", "data.test="]
    state.settings += [f"data.eval={rows}", "data.validation_rows=0", "postprocess.mode=none"]
    state.settings += ["infer.engine=chat", f"infer.endpoint.base_url={state.url}"]
    state.settings += ["infer.endpoint.concurrency=1"]
    return state


def test_few_shot_replies_are_counted_grounded_and_given_for_new_rows(numfill, api):
    result = numfill("run", *api.settings, "prompt.shots=2", "postprocess.mode=grounded")
    first, *_, last = api.bodies
    roles = [turn["role"] for turn in first["messages"]]
    assert roles == ["system", "user", "assistant", "user", "assistant", "user"]
    assert first["messages"][:-1] == last["messages"][:-1]
    shown, answer = (turn["content"] for turn in first["messages"][1:3])
    (source,) = (row for row in load(SAMPLE / "train.json") if row["masked headline"] in shown)
    assert answer == str(source["ans"])
    assert (first["model"], first["temperature"]) == ("no/such-model", 0)
    assert "400 tokens were sent" in result.err
    assert manifest("infer")["details"]["completion_tokens"] == 28
    grounded = lines(RUN / "postprocess/eval.jsonl")[0]
    assert (grounded["before"], "(31.1" in grounded["calculation"]) == ("31", True)

    numfill("predict", RUN, save("new.json", [headline(9)]))
    assert "Farm 9" in question(api.bodies[-1])
    assert api.bodies[-1]["messages"][:-1] == first["messages"][:-1]
    numfill("infer", RUN, "seed=1")
    assert api.bodies[-1]["messages"][:-1] != first["messages"][:-1]


def test_a_spent_quota_keeps_the_replies_and_no_secret_is_stored(numfill, api):
    spent = refusal(429, f"No quota for {KEY}", code="insufficient_quota")
    api.fault = lambda body: spent if "Farm 2" in question(body) else None
    address = api.url.replace("//", "//me:hunter2@")
    stopped = numfill("run", *api.settings, f"infer.endpoint.base_url={address}", code=2)
    assert (len(api.bodies), KEY in stopped.err) == (3, False)
    api.fault = lambda _: None
    resumed = numfill("run", RUN).err
    assert ("2 replies are cached" in resumed, "did not store the password" in resumed) == (
        True,
        True,
    )
    assert (len(api.bodies), manifest("infer")["details"]["prompt_tokens"]) == (5, 400)
    stored = b"".join(path.read_bytes() for path in Path("runs").rglob("*") if path.is_file())
    assert (KEY.encode() in stored, b"hunter2" in stored) == (False, False)
    assert "behind a chat API" in numfill("export", RUN, "out", code=2).err
    assert not list(Path().glob("*out*"))


def test_one_rows_trouble_is_counted_and_a_bad_setting_stops_the_run(numfill, api):
    faults = {
        "Farm 0": refusal(400, "over the maximum context length"),
        "Farm 1": refusal(400, "no", code="content_filter"),
        "Farm 2": reply(None),
    }

    def fault(body):
        if rejected := {"max_tokens", "temperature"} & set(body):
            return refusal(400, f"Unsupported parameter: {min(rejected)}")
        return next((each for name, each in faults.items() if name in question(body)), None)

    api.fault = fault
    assert "takes no temperature" in numfill("infer", *api.settings).err
    assert [row["answer"] for row in lines(RUN / "infer/eval.jsonl")] == ["", "", "", "31"]
    details = manifest("infer")["details"]
    assert (details["prompts_refused"], details["replies_without_usage"]) == (2, 1)
    assert api.bodies[-1]["max_completion_tokens"] == 64
    api.fault = lambda _: faults["Farm 0"]
    assert "was too long" in numfill("infer", *api.settings, "infer.served_model=b", code=2).err
    api.fault = lambda _: refusal(400, "System role not supported")
    assert "System role" in numfill("infer", *api.settings, "infer.served_model=b", code=2).err


def cut(text, reason="length"):
    status, body = reply(text)
    body["choices"][0]["finish_reason"] = reason
    return status, body


@pytest.mark.parametrize("reason", ["length", "MAX_TOKENS", "content_filter"])
def test_a_cut_reply_is_no_answer(numfill, api, reason):
    api.fault = lambda body: cut("3", reason) if "Farm 1" in question(body) else None
    assert "1 replies were cut" in numfill("infer", *api.settings).err
    assert [row["answer"] for row in lines(RUN / "infer/eval.jsonl")] == ["31", "", "31", "31"]


@pytest.mark.slow
@pytest.mark.parametrize("response", [cut("3"), reply(" "), reply("<think>It is 31.</think>")])
def test_a_model_that_never_answers_stops_the_run_early(numfill, api, response):
    rows = save("many.json", [headline(number) for number in range(30)])
    command = ["run", *api.settings, f"data.eval={rows}", "postprocess.mode=grounded"]
    api.fault = lambda _: response
    stopped = numfill(*command, code=2)
    assert (len(api.bodies), "infer.max_new_tokens" in stopped.err, stopped.out) == (20, True, "")
    api.fault = lambda _: None
    assert "model alone 1.000" in numfill(*command).out


def test_a_model_that_thinks_first_is_given_room_unless_the_user_set_a_limit(numfill, api):
    def fault(body):
        return cut(None) if body["max_tokens"] < 1000 and "Farm 0" not in question(body) else None

    api.fault = fault
    assert "3 replies were cut" in numfill("infer", *api.settings, "infer.max_new_tokens=64").err
    api.bodies.clear()
    assert numfill("infer", *api.settings).ran == ["infer"]
    assert [body["max_tokens"] for body in api.bodies] == [64, 4096, 4096, 4096]
    assert {row["answer"] for row in lines(RUN / "infer/eval.jsonl")} == {"31"}


def test_extra_body_is_sent_and_other_values_are_other_replies(numfill, api):
    key = "infer.endpoint.extra_body"
    numfill("infer", *api.settings)
    extra = [f"{key}.reasoning_effort=low", f"{key}.chat_template_kwargs.enable_thinking=false"]
    numfill("postprocess", *api.settings, *extra, f"{key}.top_k=5")
    numfill("predict", RUN, save("new.json", [headline(9)]))
    sent = {
        "reasoning_effort": "low",
        "chat_template_kwargs": {"enable_thinking": False},
        "top_k": 5,
    }
    assert [sent.items() <= body.items() for body in api.bodies] == [False] * 4 + [True] * 5
    assert "may not set `n`" in numfill("infer", RUN, f"{key}.n=3", code=2).err


def test_samples_vote_and_their_agreement_is_the_confidence(numfill, api):
    texts = iter(["7", "31", "31", "31", "31", "31", "8", "31", "31", "31", "none", "31"])
    api.fault = lambda _: reply(next(texts))
    command = ["postprocess", *api.settings, "infer.samples=3"]
    assert "Set infer.temperature" in numfill(*command, code=2).err
    numfill(*command, "infer.temperature=0.7")
    assert len({body["seed"] for body in api.bodies}) == 12
    votes = [
        (row["answer"], round(3 * row["vote_share"])) for row in lines(RUN / "infer/eval.jsonl")
    ]
    assert votes == [("31", 2), ("31", 3), ("31", 1), ("31", 3)]
    two, three, one, _ = (row["confidence"] for row in lines(RUN / "postprocess/eval.jsonl"))
    assert one < 0.5 < two < three < 1


def test_errors_in_geminis_form_are_understood(numfill, api):
    def fault(body):
        if "seed" in body:
            message = 'Invalid JSON payload received. Unknown name "seed": Cannot find field.'
        elif "Farm 0" in question(body):
            message = "The input token count (9) exceeds the maximum number of tokens allowed (8)."
        else:
            return None
        return 400, [{"error": {"code": 400, "message": message, "status": "INVALID_ARGUMENT"}}]

    api.fault = fault
    assert "takes no seed" in numfill("infer", *api.settings, "infer.temperature=1").err
    assert [row["answer"] for row in lines(RUN / "infer/eval.jsonl")] == ["", "31", "31", "31"]


def test_a_long_article_is_shortened_and_a_missing_key_is_refused_at_once(
    numfill, api, monkeypatch
):
    rows = save("long.json", [headline(0, news="It rained. " * 900 + "It sold 31.1 tons.")])
    numfill("infer", *api.settings, f"data.eval={rows}", "prompt.max_tokens=100")
    assert "31.1 tons" in question(api.bodies[0])
    assert len(question(api.bodies[0])) < 400
    monkeypatch.delenv("OPENAI_API_KEY")
    refused = numfill("run", *api.settings, "infer.endpoint.base_url=", code=2)
    assert ("set the key in $OPENAI_API_KEY" in refused.err, refused.ran) == (True, [])


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("120", "120"),
        ("**1,500**", "1,500"),
        ("2 Storms Cut Power to 120K Homes", "120"),
        ('The headline is "2 storms cut power to **120**K homes".', "120"),
        ("Of 120,000 homes, so the number is **120**.", "120"),
        ("<think>It says 120,000, and 3 counties.</think>\n120", "120"),
        ("<think>It says 120,000", ""),
        ("120,000 / 1,000\n**Answer:** 120", "120"),
        ("2 Storms Cut Power to ____K Homes\n120", "120"),
        ("In the 2018 storm, the missing number is 120", "120"),
        ("**Step 1**: divide by 1,000, to get **120K**", "120"),
        ("The answer is:\n\n120\n\nOthers cut power to 3K homes.", "120"),
        ("120. The number is in the article.", "120"),
        ("I cannot tell.", ""),
    ],
)
def test_the_number_in_a_chatty_reply(text, answer):
    around_blank = ["2 Storms Cut Power to ", "K Homes"]
    assert answer_in_chat_reply(text, around_blank, worked=False) == answer
