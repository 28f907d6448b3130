"""Validation during training: the curve, the best weights and early stopping."""

import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from numfill.training import callbacks
from numfill.training.checkpoints import mark_complete
from numfill.training.validation_curve import ValidationCurve
from support.files import RUN, SAMPLE, lines, load, manifest, save
from support.learning import learning_settings, rows_from


def curve_of(run=RUN):
    return ValidationCurve.of(lines(Path(run, "train/log.jsonl"))).accuracies


def test_patience_counts_measurements_since_the_first_best():
    curve = ValidationCurve({10: 0.2, 20: 0.5, 30: 0.4, 40: 0.5})
    assert (curve.best_step(), curve.best_step(up_to=15), curve.best_step(up_to=5)) == (
        20,
        10,
        None,
    )
    assert [curve.has_stalled(patience) for patience in (2, 3, None)] == [True, False, False]


@pytest.mark.slow
def test_it_stops_early_and_saves_the_best_steps_weights(numfill, tiny_model, monkeypatch):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    def keep_a_copy(checkpoint, layout):
        shutil.copyfile(checkpoint / "model.safetensors", f"{checkpoint.name}.safetensors")
        mark_complete(checkpoint, layout)

    monkeypatch.setattr(callbacks, "mark_complete", keep_a_copy)
    watched = ["train.patience=3", "train.checkpoint_steps=10", "train.report_to=tensorboard"]
    log = numfill("evaluate", *learning_settings(tiny_model), *watched).err

    curve, details = curve_of(), manifest("train")["details"]
    best = details["kept_step"]
    assert curve[10] < curve[best] == max(curve.values())
    assert details["steps"] == best + 30 < 120
    assert f"step {best}, validation accuracy {curve[best]:.3f}" in log
    assert "train.patience ran out" in log
    saved, at_best = map(
        load_file, (RUN / "train/model/model.safetensors", f"checkpoint-{best}.safetensors")
    )
    assert all(torch.equal(saved[name], at_best[name]) for name in saved)
    validation = load(RUN / "evaluate/metrics.json")["validation"]
    assert validation["parts"]["model"]["accuracy"] == curve[best]
    assert not list(RUN.glob("train/best-*"))
    (events,) = RUN.glob("train/runs/*/events*")
    tracked = EventAccumulator(str(events)).Reload().Scalars("eval/accuracy")
    assert {event.step: event.value for event in tracked} == pytest.approx(curve)


@pytest.mark.slow
def test_watching_changes_no_weight(numfill, tiny_model):
    settings = [*learning_settings(tiny_model), "train.max_steps=5"]
    numfill("train", *settings, "train.eval_steps=2", "align.enabled=false")
    numfill("train", *settings, "train.eval_steps=", "align.enabled=false", "run_dir=plain")
    assert list(curve_of()) == [2, 4, 5]
    watched, plain = (manifest("train", run)["outputs"] for run in (RUN, "plain"))
    assert watched["model/model.safetensors"] == plain["model/model.safetensors"]


@pytest.mark.slow
def test_a_run_that_is_stopped_at_every_checkpoint_ends_as_an_unbroken_one(
    numfill, tiny_t5, monkeypatch
):
    """Checkpoints fall between the measurements, so some of those are made twice."""
    command = [
        "train",
        *learning_settings(tiny_t5),
        "train.patience=3",
        "train.checkpoint_steps=15",
    ]
    numfill(*command, "run_dir=unbroken")
    stops = list(range(30, manifest("train", "unbroken")["details"]["steps"], 15))

    def stop_before_marking(checkpoint, layout):
        if stops and checkpoint.name == f"checkpoint-{stops[0]}":
            stops.pop(0)
            raise KeyboardInterrupt
        mark_complete(checkpoint, layout)

    monkeypatch.setattr(callbacks, "mark_complete", stop_before_marking)
    while stops:
        numfill(*command, code=130)
    assert "resuming from" in numfill(*command).err
    assert manifest("train")["outputs"] == manifest("train", "unbroken")["outputs"]


def test_a_masked_model_is_scored_with_its_ranker(numfill, tiny_masked):
    data = [f"data.{split}={SAMPLE / split}.json" for split in ("train", "eval")]
    settings = ["cpu", f"model.name={tiny_masked}", *data, f"run_dir={RUN}", "model.dtype=float32"]
    settings += ["train.frozen_layers=1", "train.max_steps=2", "train.eval_steps=1"]
    numfill("train", *settings, "train.keep_best=true")
    rows, ranker = manifest("train")["details"]["validation_rows"], manifest("shortlist")["details"]
    assert rows == manifest("prepare")["details"]["rows"]["validation"]
    assert all(0 < each <= ranker["validation"]["shortlisted"] for each in curve_of().values())


def test_a_validation_file_is_kept_out_of_training_and_out_of_the_evaluation(numfill):
    train = save("train.json", [*rows_from("Leeds"), *rows_from("York"), *rows_from("Hull")])
    settings = [
        "demo",
        f"data.train={train}",
        f"data.validation={save('v.json', rows_from('York'))}",
    ]
    printed = numfill("prepare", *settings, "data.test=").out
    assert manifest("prepare")["dropped"] == {"article_in_validation": 3}
    assert "6 train, 3 validation" in printed
    assert ("0 test" in printed, "warning" in printed) == (False, False)
    assert "none is left" in numfill("prepare", *settings, "data.eval=v.json", code=2).err
    save("v.json", [rows_from("York")[0] | {"ans": "many"}])
    assert "v.json, " in numfill("prepare", *settings, code=2).err
