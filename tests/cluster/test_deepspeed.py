import subprocess
import sys
from pathlib import Path

import pytest
import torch
import transformers
from safetensors.torch import load_file

from support.files import ROOT, RUN, lines, load, manifest
from support.learning import learning_settings

pytestmark = pytest.mark.usefixtures("with_deepspeed")


def losses(run):
    return [step["loss"] for step in lines(Path(run) / "train/log.jsonl")]


def logits(folder):
    model = transformers.AutoModelForCausalLM.from_pretrained(folder)
    return model(torch.arange(20, 40)[None]).logits


@pytest.mark.parametrize(
    ("config", "extra"),
    [
        ("zero2", ["train.optimizer=sgd", "train.scheduler=linear", "train.max_grad_norm=20"]),
        ("zero3", ["train.activation_checkpointing=true"]),
        ("zero3_offload", []),
        ("zero3", ["model.packing=false"]),
        ("zero3", ["train.activation_checkpointing=true", "train.lora.enabled=true"]),
    ],
    ids=["zero2", "zero3", "offload", "zero3-padded", "zero3-lora"],
)
def test_two_ranks_pause_resume_and_match_one_process(
    numfill, quick, tiny_chat, monkeypatch, config, extra
):
    command = ["train", *quick, *extra, "discover.enabled=false", "reuse_siblings=false"]
    command += ["train.max_steps=5", "train.log_steps=1", "train.learning_rate=0.003"]
    command += ["train.warmup_share=0", "train.weight_decay=0.1"]
    command += ["data.max_train_rows=5"]  # Each epoch's last step leaves one rank without rows.
    numfill(*command, "train.batch_size=8", "run_dir=single")

    command += [f"train.deepspeed={config}", "train.batch_size=2", "train.accumulation=2"]
    pause = Path("pause").resolve()
    monkeypatch.setenv("NUMFILL_PAUSE_FILE", str(pause))
    pause.touch()
    numfill(*command, "train.ranks=2", code=75)
    assert list(RUN.glob("unfinished/train-*/checkpoint-1"))
    pause.unlink()
    assert "written by 2 ranks" in numfill(*command, "train.ranks=3", code=2).err
    assert "resuming from" in numfill(*command, "train.ranks=2").err

    assert manifest("train")["details"]["rows_per_step"] == 8
    assert "8 rows a step" in numfill("status", *command[1:], "train.ranks=3").out
    assert losses(RUN) == pytest.approx(losses("single"), abs=1e-4)
    trained = logits(RUN / "train/model")
    assert torch.allclose(trained, logits("single/train/model"), atol=1e-3)
    assert not torch.allclose(trained, logits(tiny_chat), atol=1e-2)
    assert not list(RUN.glob("**/checkpoint-*"))


@pytest.mark.parametrize(
    ("config", "extra"),
    [
        ("zero2", []),
        ("zero3", []),
        ("zero3", ["train.lora.enabled=true", "train.lora.merge=false"]),
    ],
    ids=["zero2", "zero3", "zero3-adapter"],
)
def test_two_ranks_validate_stop_early_and_keep_the_best_as_one_process_does(
    numfill, tiny_chat, config, extra
):
    """Three validation rows in batches of one leave a rank without a row for the last batch."""
    command = ["train", *learning_settings(tiny_chat), *extra, "train.learning_rate=0.03"]
    command += ["train.eval_steps=6", "train.patience=2", "train.max_steps=60"]
    numfill(*command, "train.batch_size=2", "run_dir=single")
    numfill(*command, "train.batch_size=1", f"train.deepspeed={config}", "train.ranks=2")

    ours, single = (lines(Path(run, "train/log.jsonl")) for run in (RUN, "single"))
    assert [each.get("eval_accuracy") for each in ours] == [
        each.get("eval_accuracy") for each in single
    ]
    details = manifest("train")["details"]
    assert details["kept_step"] + 12 == details["steps"] < 60
    saved, expected = (
        load_file(next(Path(run, "train/model").glob("*.safetensors"))) for run in (RUN, "single")
    )
    assert saved.keys() == expected.keys()
    assert all(torch.allclose(saved[name], expected[name], atol=0.01) for name in saved)


def test_zero3_trains_resumes_and_saves_in_bfloat16():
    """This is `make test-gpu`'s check of it, which would otherwise never run in CI."""
    script = [sys.executable, ROOT / "benchmarks/gpu_checks.py", "--tiny", "--only", "zero3"]
    done = subprocess.run(script, capture_output=True, text=True)
    assert load("gpu-checks.json")["checks"]["zero3"]["status"] == "passed", (
        done.stdout + done.stderr
    )
