"""Models without a chat template."""

import shutil

import pytest

from numfill.models.number_constraint import NumberConstraint
from support.files import RUN, headline, lines, save
from support.learning import learning_settings, rows_from
from support.models import BASE_MODEL, family_of

TURNS = [("system", "Fill it."), ("user", "A is"), ("assistant", "1\nAnswer: 2"), ("user", "B is")]


@pytest.mark.parametrize("name", [BASE_MODEL, "distilbert/distilgpt2"])
def test_the_turns_become_plain_text_that_the_reply_continues(name):
    family = family_of(name)
    prompt = family.prompt_ids([{"role": role, "content": text} for role, text in TURNS])
    target = family.target_ids("1,500")
    text = "Fill it.\n\nA is 1 Answer: 2\nB is 1,500\n"
    assert prompt + target == family.tokenizer(text)["input_ids"]
    constraint = NumberConstraint(family)
    assert all(token in constraint.allowed_after(target[:at]) for at, token in enumerate(target))


@pytest.mark.slow
@pytest.mark.parametrize("aligned", [True, False])
def test_a_base_model_learns_to_answer_and_to_stop(numfill, tiny_chat, aligned):
    model = shutil.copytree(tiny_chat, "base", ignore=shutil.ignore_patterns("chat_template.*"))
    settings = [f"align.enabled={aligned}", "train.eval_steps=", "data.drop_eval_overlap=false"]
    settings += [f"data.train={save('rice.json', rows_from('Leeds')[:1])}", "data.eval=rice.json"]
    numfill("infer", *learning_settings(model), *settings)
    expected = " 31" if aligned else " Copy(31) Answer: 31"
    assert lines(RUN / "infer/eval.jsonl")[0]["reply"] == expected


@pytest.mark.slow
def test_a_real_base_model_follows_its_examples(numfill):
    def sale(tons):
        return headline(tons, news=f"The farm sold {tons} tons.", ans=str(tons), calculation="")

    train, test = save("t.json", list(map(sale, (12, 340, 5)))), save("e.json", [sale(87)])
    settings = [
        f"model.name={BASE_MODEL}",
        f"data.train={train}",
        f"data.eval={test}",
        "data.test=",
    ]
    settings += ["train.enabled=false", "prompt.shots=3", "postprocess.mode=none"]
    numfill("evaluate", "demo", *settings)
    assert [row["reply"] for row in lines(RUN / "infer/eval.jsonl")] == [" 87"]
    assert numfill("predict", RUN, save("new.json", [sale(603)])).rows[0]["answer"] == "603"
    assert "holds training rows" in numfill("export", RUN, "out", code=2).err
