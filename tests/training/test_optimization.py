"""The optimizer, the schedule, clipping and the seed of training."""

import pytest

from support.files import RUN, lines, manifest
from support.training import train

SETTINGS = {"batch_size": 2, "learning_rate": 0.01, "warmup_share": 0, "log_steps": 1}


@pytest.mark.slow
@pytest.mark.parametrize(
    "change",
    [{"optimizer": "adafactor"}, {"optimizer": "lion_8bit"}, {"max_grad_norm": 0}],
    ids=str,
)
def test_a_setting_changes_the_updates(tiny_chat, tmp_path, change):
    usual, changed = (
        [step["loss"] for step in train(tiny_chat, tmp_path / name, **SETTINGS, **settings)]
        for name, settings in {"usual": {}, "changed": change}.items()
    )
    assert changed[0] == usual[0]
    assert changed[-1] != pytest.approx(usual[-1], abs=1e-5)


def test_the_schedule(tiny_chat, tmp_path):
    steps = train(tiny_chat, tmp_path, **SETTINGS, scheduler="linear")
    assert [step["learning_rate"] for step in steps] == pytest.approx([0.01, 0.0075, 0.005, 0.0025])


@pytest.mark.slow
def test_each_key_retrains_and_the_seed_of_training_shares_the_data(numfill, quick):
    command = ["train", *quick, "discover.enabled=false", "train.log_steps=1"]
    numfill(*command)
    first = lines(RUN / "train/log.jsonl")
    assert {"optimizer", "scheduler", "max_grad_norm"}.isdisjoint(manifest("train")["settings"])
    assert numfill(*command, "train.seed=0", "train.scheduler=cosine").ran == []
    for change in ("seed=1", "optimizer=sgd", "scheduler=constant", "max_grad_norm=0.001"):
        assert numfill(*command, f"train.{change}").ran == ["train"]
        assert lines(RUN / "train/log.jsonl") != first


def test_an_optimizer_that_would_not_be_used_is_refused(numfill, quick):
    assert (
        "not one of adamw_torch_fused"
        in numfill("train", *quick, "train.optimizer=adam", code=2).err
    )
    offloaded = ["train.optimizer=sgd", "train.deepspeed=zero3_offload"]
    assert "cannot be offloaded" in numfill("train", *quick, *offloaded, code=2).err
