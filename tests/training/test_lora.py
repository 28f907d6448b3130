import gc
import shutil

import pytest
import torch
from safetensors.torch import load_file

from numfill.filler import Filler
from support.files import RUN, SAMPLE, lines, load
from support.training import train


def test_only_the_target_modules_change_and_dropout_counts(tiny_chat, tmp_path):
    lora = {"enabled": True, "target_modules": ["q_proj", "mlp.up_proj"]}
    settings = {"batch_size": 2, "learning_rate": 0.01, "dropout": False}
    plain = train(tiny_chat, tmp_path, **settings, lora=lora)
    before, after = (load_file(d / "model.safetensors") for d in (tiny_chat, tmp_path / "model"))
    changed = {name.split(".")[-2] for name in before if not torch.equal(before[name], after[name])}
    assert changed == {"q_proj", "up_proj"}
    dropped = train(tiny_chat, tmp_path / "dropout", **settings, lora=lora | {"dropout": 0.5})
    assert dropped[-1]["loss"] != plain[-1]["loss"]


def test_a_misspelt_target_is_refused_before_any_work(numfill, quick):
    lora = ["train.lora.enabled=true", "train.lora.target_modules=[q_proj, vproj]"]
    refused = numfill("run", *quick, *lora, code=2)
    assert "no layer `vproj` to adapt. It has: q_proj, k_proj, v_proj" in refused.err
    assert refused.ran == []


@pytest.mark.slow
def test_an_adapter_alone_answers_as_the_merged_model_and_exports(numfill, quick, tiny_model):
    base = shutil.copytree(tiny_model, "base")
    settings = [*quick, f"model.name={base}", "discover.enabled=false", "data.test="]
    settings += ["train.lora.enabled=true", "train.learning_rate=0.02"]
    numfill("evaluate", *settings, "run_dir=runs/merged")
    numfill("evaluate", *settings, "train.lora.merge=false")
    weights = [path.name for path in RUN.glob("train/model/*.safetensors")]
    assert weights == ["adapter_model.safetensors"]
    for alone, merged in zip(
        *(lines(f"{r}/infer/eval.jsonl") for r in (RUN, "runs/merged")), strict=True
    ):
        assert alone["reply"] == merged["reply"]
        assert alone["scores"] == pytest.approx(merged["scores"], abs=1e-4)

    answers = numfill("predict", RUN, SAMPLE / "eval.json").rows
    stored = lines(RUN / "postprocess/eval.jsonl")
    assert [row["confidence"] for row in answers] == pytest.approx(
        [row["confidence"] for row in stored], abs=1e-3
    )
    numfill("export", RUN, "exported")
    shutil.rmtree(base)
    assert numfill("predict", "exported", SAMPLE / "eval.json").rows == answers
    assert (
        load("exported/train/model/adapter_config.json")["base_model_name_or_path"] == "infer/model"
    )


@pytest.mark.slow
def test_qlora_trains_and_answers_on_4_bit_weights_and_merges_into_the_full_ones(
    numfill, quick, tiny_chat
):
    import bitsandbytes

    command = ["evaluate", *quick, "discover.enabled=false", "data.test=", "train.log_steps=1"]
    command += ["train.lora.enabled=true", "train.learning_rate=0.02", "postprocess.mode=none"]
    numfill("train", *command[1:], "run_dir=runs/full")
    numfill(*command, "train.lora.bits=4", "train.lora.merge=false")
    full, quantized = (lines(f"{run}/train/log.jsonl")[0]["loss"] for run in ("runs/full", RUN))
    assert full != quantized == pytest.approx(full, rel=0.2)

    numfill("export", RUN, "exported")
    with Filler("exported") as filler:
        filled = filler.fill_many(
            (row["news"], row["masked headline"]) for row in load(SAMPLE / "eval.json")
        )
        gc.collect()
        layers = [each for each in gc.get_objects() if type(each) is bitsandbytes.nn.Linear4bit]
    assert layers
    assert [each.answer for each in filled] == [
        row["answer"] for row in lines(RUN / "infer/eval.jsonl")
    ]

    numfill(
        *command, "train.lora.bits=4", "train.lora.target_modules=q_proj", "run_dir=runs/merged"
    )
    before, after = (
        load_file(f"{d}/model.safetensors") for d in (tiny_chat, "runs/merged/train/model")
    )
    assert {
        name.split(".")[-2] for name in before if not torch.equal(before[name], after[name])
    } == {"q_proj"}
