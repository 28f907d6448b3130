"""The `quick` and `cpu` recipes, on a tiny RoBERTa and the sample."""

import shutil
from pathlib import Path

import pytest

from numfill.encoders.session import Encoder
from numfill.errors import NumfillError
from numfill.reranking.reranker import Reranker
from support.files import RUN, SAMPLE, edit_json, headline, lines, load, manifest, save

DATA = [f"data.{split}={SAMPLE / split}.json" for split in ("train", "eval")]


@pytest.fixture
def frozen(tiny_masked):
    return ["quick", f"model.name={tiny_masked}", *DATA, f"run_dir={RUN}"]


def assert_predict_repeats_the_run(numfill, run):
    rows = numfill("predict", run, SAMPLE / "eval.json").rows
    for row, stored in zip(rows, lines(Path(run, "postprocess/eval.jsonl")), strict=True):
        assert (row["answer"], row["calculation"]) == (stored["answer"], stored["calculation"])
        assert row["confidence"] == pytest.approx(stored["confidence"], abs=0.02)


def test_quick_tunes_no_model_and_answers_again_when_moved(numfill, frozen):
    result = numfill("run", *frozen)
    assert result.ran == ["prepare", "shortlist", "rerank", "postprocess", "evaluate", "submit"]
    ranked, reranked = (lines(RUN / stage / "eval.jsonl") for stage in ("shortlist", "rerank"))
    for before, after, final in zip(
        ranked, reranked, lines(RUN / "postprocess/eval.jsonl"), strict=True
    ):
        assert (after == before) == (before["candidates"][0]["log_prob"] >= -0.0202)  # log 0.98
        assert final["before"] == before["candidates"][0]["answer"]
        assert final["answer"] == after["candidates"][0]["answer"]
    assert reranked != ranked
    assert_predict_repeats_the_run(numfill, shutil.move(RUN, "moved"))

    alone = numfill("predict", "moved", SAMPLE / "eval.json", "--ranker-only").rows
    assert [row["answer"] for row in alone] == [each["candidates"][0]["answer"] for each in ranked]


def test_with_enough_rows_it_learns_to_doubt_an_article(numfill, frozen, monkeypatch):
    monkeypatch.setattr("numfill.stages.rerank.FEWEST_ROWS_FOR_ANSWERABILITY", 20)
    numfill("run", *frozen, "rerank.threshold=1")
    chances = [row["answerable"] for row in lines(RUN / "rerank/eval.jsonl")]
    confidences = [row["confidence"] for row in lines(RUN / "postprocess/eval.jsonl")]
    assert len(set(chances)) > 20 and sum(chances) / len(chances) > 0.7
    assert all(map(float.__le__, confidences, chances)) and set(chances) & set(confidences)
    assert_predict_repeats_the_run(numfill, RUN)


def test_the_ranker_alone_never_looks_for_the_model(numfill):
    settings = ["quick", "model.name=./missing", *DATA, "rerank.enabled=false", f"run_dir={RUN}"]
    numfill("fetch", *settings)
    assert "switched off" in numfill("infer", *settings).out
    assert "rerank" not in numfill("run", *settings).ran
    metrics = load(RUN / "evaluate/metrics.json")
    assert metrics["correct"] == metrics["before_postprocess"]["correct"] > 12
    assert_predict_repeats_the_run(numfill, RUN)


def test_a_new_test_file_is_all_that_the_model_reads(numfill, frozen, monkeypatch):
    numfill("rerank", *frozen, "rerank.threshold=1")
    assert manifest("rerank")["details"]["eval"]["read"] == 1
    passages, read = [], Encoder.read
    monkeypatch.setattr(
        Encoder, "read", lambda self, *each: passages.append(each) or read(self, *each)
    )
    numfill(
        "rerank", *frozen, "rerank.threshold=1", f"data.test={save('test.json', [headline(0)])}"
    )
    assert len(passages) == 1


def test_a_damaged_cache_is_made_again(numfill, frozen):
    numfill("rerank", *frozen)
    before = lines(RUN / "rerank/eval.jsonl")
    shutil.rmtree(RUN / "rerank")
    for file in (RUN / "cache/rerank").iterdir():
        file.write_bytes(file.read_bytes()[:-100])
    assert numfill("rerank", *frozen).ran == ["rerank"]
    assert lines(RUN / "rerank/eval.jsonl") == before


def test_quick_needs_rows_to_fit_on(numfill, frozen):
    refused = numfill("run", *frozen, f"data.train={SAMPLE / 'eval.json'}", code=2)
    assert "every training row was dropped" in refused.err


def test_articles_without_numbers_are_reranked_too(numfill, frozen):
    rows = [
        headline(n, news=f"Farm {'x' * n} sold hay.", ans="2", calculation="") for n in range(9)
    ]
    files = [
        f"data.train={save('train.json', rows[1:])}",
        f"data.eval={save('eval.json', rows[:1])}",
    ]
    numfill("run", *frozen, *files, "rerank.threshold=1")
    assert lines(RUN / "postprocess/eval.jsonl")[0]["answer"] == "2"


@pytest.mark.slow
def test_cpu_blends_a_model_tuned_in_bfloat16_with_the_reranker(numfill, tiny_masked):
    models = [f"model.name={tiny_masked}", f"rerank.model={tiny_masked}", "model.dtype=bfloat16"]
    numfill("run", "cpu", *models, *DATA, f"run_dir={RUN}", "train.frozen_layers=1")
    chooser = load(RUN / "postprocess/chooser.json")
    assert chooser["mode"] == "grounded"
    assert len(chooser["blend"]) == 5
    assert_predict_repeats_the_run(numfill, RUN)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("rerank.model={chat}", "needs a RoBERTa model"),
        ("rerank.max_tokens=513", "holds 512 tokens"),
        ("train.enabled=true", "Set infer.enabled=true"),
        ("data.train=null", "needs data.train"),
        ("postprocess.mode=nearest", "auto or grounded"),
    ],
)
def test_what_cannot_work_is_refused_up_front(numfill, frozen, tiny_chat, setting, message):
    refused = numfill("run", *frozen, setting.format(chat=tiny_chat), code=2)
    assert message in refused.err
    assert refused.ran == []


def test_a_changed_model_or_later_features_are_refused(numfill, frozen, tiny_masked, monkeypatch):
    numfill("run", *frozen, f"model.name={shutil.copytree(tiny_masked, 'model')}")
    edit_json("model/config.json", layer_norm_eps=0.1)
    monkeypatch.setenv("NUMFILL_CACHE", "another-machine")
    assert "has changed since" in numfill("predict", RUN, SAMPLE / "eval.json", code=2).err
    edit_json(RUN / "rerank/reranker.json", features=99)
    with pytest.raises(NumfillError, match="newer numfill"):
        Reranker.load(RUN / "rerank")
