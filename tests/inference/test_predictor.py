import os
import sys
import weakref
from contextlib import closing
from pathlib import Path
from unittest.mock import Mock

import pytest
import torch
import transformers

from numfill.corpora.records import Headline
from numfill.inference import in_process
from numfill.inference.engines.packed import PackedEngine
from numfill.inference.predictor import Predictor
from numfill.inference.settings import InferenceSettings
from numfill.runs.opening import open_finished_run
from numfill.runs.recipe_files import load_recipe
from support.files import RUN, headline, lines, manifest, save
from support.models import source_of

ROWS = [(Headline(0, "The farm sold 31 tons.", "Farm Sells ____ Tons"), [])]


def predictor_for(model):
    recipe = load_recipe("demo", ["infer.max_new_tokens=2"])
    return Predictor(source_of(model), InferenceSettings.of(recipe), recipe.infer, recipe.vllm)


def test_every_row_gets_an_output_and_troubles_are_counted(numfill, quick):
    rows = [
        headline(0, news="It sold 8 tons. " * 5000),
        headline(77, **{"masked headline": "Big " * 9000 + "____"}),
        headline(2),
    ]
    data = ["data.eval=null", f"data.test={save('test.json', rows)}"]
    numfill("submit", *quick, *data, "train.enabled=false", "data.train=", "infer.max_new_tokens=2")
    assert [bool(row["reply"]) for row in lines(RUN / "infer/test.jsonl")] == [True, False, True]
    details = manifest("infer")["details"]
    assert (details["articles_shortened"], details["over_context_window"]) == (2, 1)
    assert (RUN / "submit/submission.csv").read_text().splitlines()[2] == "1,77"
    assert manifest("submit")["details"]["fallbacks"] == 1


def test_a_reply_that_reaches_the_token_limit_is_no_answer(numfill, quick):
    command = ["infer", *quick, "train.enabled=false", "data.train=", "data.test="]
    numfill(*command)
    unanswered = [row["reply"] for row in lines(RUN / "infer/eval.jsonl") if not row["answer"]]
    assert 0 < len(unanswered) == manifest("infer")["details"]["replies_cut"] < 24
    assert any(reply[-1].isdigit() for reply in unanswered)
    stopped = numfill(*command, "infer.max_new_tokens=1", code=2)
    assert "of 20 replies, 20 were cut" in stopped.err


def test_an_interrupted_run_answers_only_the_rest(numfill, quick, monkeypatch):
    command = ["infer", *quick, "train.enabled=false", "infer.batch_size=4", "data.train="]
    generate, requested = PackedEngine.generate, []

    def interrupt_the_third_batch(engine, prompts, *arguments):
        requested.append(len(prompts))
        for count, result in enumerate(generate(engine, prompts, *arguments)):
            if len(requested) == 1 and count == 9:
                raise KeyboardInterrupt
            yield result

    monkeypatch.setattr(PackedEngine, "generate", interrupt_the_third_batch)
    numfill(*command, code=130)
    numfill(*command)
    assert requested == [36, 36 - 8]
    numfill(*command, "run_dir=unbroken")
    assert manifest("infer")["outputs"] == manifest("infer", "unbroken")["outputs"]


def test_closing_frees_the_weights_and_may_be_repeated(tiny_model, monkeypatch):
    load, models = in_process.load_for_inference, []

    def load_and_watch(*arguments):
        model = load(*arguments)
        models.append(weakref.ref(model))
        return model

    monkeypatch.setattr(in_process, "load_for_inference", load_and_watch)
    predictor = predictor_for(tiny_model)
    predictor.close()
    assert models == []
    replies = predictor.answer(ROWS)
    (model,) = models
    assert model() is not None
    predictor.close()
    assert model() is None
    predictor.close()
    assert predictor.answer(ROWS) == replies


def test_answering_leaves_the_process_as_it_was(tiny_model):
    def process_state():
        return {
            "progress bars": transformers.logging.is_progress_bar_enabled(),
            "verbosity": transformers.logging.get_verbosity(),
            "environment": dict(os.environ),
            "threads": torch.get_num_threads(),
            "gradients": torch.is_grad_enabled(),
            "random state": torch.get_rng_state().tolist(),
            "stdout": sys.stdout,
        }

    before = process_state()
    with closing(predictor_for(tiny_model)) as predictor:
        predictor.answer(ROWS)
    assert process_state() == before


def test_a_finished_run_is_asked_with_its_own_engine_settings(numfill, quick, monkeypatch):
    settings = ["train.enabled=false", "postprocess.mode=none", "vllm.gpu_memory_share=0.5"]
    numfill("postprocess", *quick, *settings, "infer.batch_size=3", "model.device=cpu")
    made = Mock()
    monkeypatch.setattr("numfill.inference.predictor.Predictor", made)
    open_finished_run(Path("runs/demo"))
    source, _, infer, vllm = made.call_args.args
    assert (infer.engine, infer.batch_size, vllm.gpu_memory_share) == ("auto", 3, 0.5)
    assert source.settings.device == "cpu"


@pytest.mark.slow
@pytest.mark.parametrize("packing", [True, False])
def test_a_local_models_samples_vote_and_the_first_is_kept_in_the_cache(numfill, quick, packing):
    rows = save("rows.json", [headline(number) for number in range(6)])
    command = ["postprocess", *quick, "train.enabled=false", f"model.packing={packing}"]
    command += [
        f"data.eval={rows}",
        "data.test=",
        "data.validation_rows=0",
        "infer.temperature=0.3",
    ]
    numfill(*command)
    single = lines(RUN / "infer/eval.jsonl")
    assert "6 replies are cached" in numfill(*command, "infer.samples=5").err
    voted = lines(RUN / "infer/eval.jsonl")
    assert [row["scores"] for row in voted] == [row["scores"] for row in single]
    assert [row["answer"] for row in voted] != [row["answer"] for row in single]
    assert {row["vote_share"] for row in voted} & {0.2, 0.4, 0.6, 0.8}
    stored = [row["confidence"] for row in lines(RUN / "postprocess/eval.jsonl")]
    asked = [row["confidence"] for row in numfill("predict", RUN, rows).rows]
    assert asked == pytest.approx(stored, abs=1e-3)
