import shutil
import subprocess
import sys

import pytest
import torch
import transformers
from safetensors.torch import load_file

from numfill.errors import NumfillError
from numfill.models.loading import load_model
from numfill.training import trainable_model
from support.files import RUN, edit_json, headline, lines, manifest, save
from support.models import T5_MODEL, family_of, source_of
from support.training import rows_for, train


@pytest.mark.slow
def test_accumulation_equals_a_big_batch_and_transformers_loss(tiny_model, tmp_path):
    family = family_of(tiny_model)
    model = load_model(source_of(tiny_model), family, torch.float32)
    rows = rows_for(family)
    tokens, loss = sum(len(row.target) for row in rows), 0
    for row in rows:
        ids, labels = row.prompt, row.target
        if not model.config.is_encoder_decoder:
            ids, labels = row.prompt + row.target, [-100] * len(row.prompt) + row.target
        row_loss = model(input_ids=torch.tensor([ids]), labels=torch.tensor([labels])).loss
        loss += row_loss * len(row.target) / tokens
    loss.backward()
    norm = torch.nn.utils.get_total_norm([p.grad for p in model.parameters()])

    for size in (8, 1):
        settings = {"batch_size": size, "accumulation": 8 // size, "dropout": False}
        (step,) = train(tiny_model, tmp_path / str(size), **settings)
        assert step["loss"] == pytest.approx(loss.item(), rel=1e-4)
        assert step["grad_norm"] == pytest.approx(norm.item(), rel=1e-4)


def test_every_weight_moves_under_a_cosine_rate(tiny_chat, tmp_path):
    steps = train(
        tiny_chat, tmp_path, batch_size=2, learning_rate=0.01, warmup_share=0, log_steps=1
    )
    rates = [step["learning_rate"] for step in steps]
    assert rates == pytest.approx([0.01, 0.008536, 0.005, 0.001464], abs=1e-6)
    before, after = (load_file(d / "model.safetensors") for d in (tiny_chat, tmp_path / "model"))
    assert not any(torch.equal(before[name], after[name]) for name in before)


@pytest.mark.slow
def test_a_fresh_process_loads_the_trained_logits(tmp_path, monkeypatch):
    """This takes the real Flan-T5, whose output head must not come back tied to its embeddings."""
    loaded = []

    def load_and_keep(*arguments):
        loaded.append(load_model(*arguments))
        return loaded[0]

    monkeypatch.setattr(trainable_model, "load_model", load_and_keep)
    train(T5_MODEL, tmp_path, learning_rate=1e-3, warmup_share=0)
    call = "m(torch.tensor([[5, 6, 1]]), decoder_input_ids=torch.tensor([[0]])).logits[0, 0, :50]"
    script = (
        "import torch, transformers;"
        f"m = transformers.AutoModelForSeq2SeqLM.from_pretrained('model'); print(*{call}.tolist())"
    )
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    trained = eval(call, {"m": loaded[0].eval(), "torch": torch}).tolist()
    assert list(map(float, printed.split())) == pytest.approx(trained, abs=1e-4)
    assert not list(tmp_path.glob("model/*.bin"))


def test_an_inconsistent_generation_config_does_not_stop_saving(tiny_chat, tmp_path):
    model = shutil.copytree(tiny_chat, tmp_path / "odd")
    edit_json(model / "generation_config.json", do_sample=False, temperature=0.6, top_p=0.9)
    train(model, tmp_path)
    saved = transformers.GenerationConfig.from_pretrained(tmp_path / "model")
    assert saved.temperature is None
    assert saved.eos_token_id == family_of(model).stop_ids


def test_a_loss_that_is_not_finite_stops_training(tiny_chat, tmp_path):
    with pytest.raises(NumfillError, match="no longer a number"):
        train(tiny_chat, tmp_path, batch_size=1, learning_rate=1e30, weight_decay=1)


def test_cuts_and_drops_are_counted_and_an_example_is_shown(numfill, quick):
    rows = [
        headline(0, news="It sold 31.1 tons. " * 99),
        headline(1, **{"masked headline": "Big " * 200 + "____"}),
    ]
    settings = ["prompt.max_tokens=100", "discover.enabled=false", "augment.enabled=false"]
    result = numfill("train", *quick, f"data.train={save('t.json', rows)}", *settings)
    assert "supervised tokens: ['3', '1', '<|im_end|>']" in result.err
    assert manifest("train")["dropped"] == {"over_prompt_max_tokens": 1}
    assert manifest("train")["details"]["articles_shortened"] == 1


def test_trackers_are_passed_through(numfill, quick):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    refused = numfill("train", *quick, "train.report_to=tensorbored", code=2)
    assert "Installed trackers: tensorboard" in refused.err
    assert refused.ran == []
    numfill("train", *quick, "train.report_to=tensorboard")
    (events,) = RUN.glob("train/runs/*/events*")
    tracked = [
        event.value for event in EventAccumulator(str(events)).Reload().Scalars("train/loss")
    ]
    assert tracked == pytest.approx([step["loss"] for step in lines(RUN / "train/log.jsonl")])


def test_activation_checkpointing_changes_no_loss(tiny_model, tmp_path):
    settings = {"batch_size": 4, "log_steps": 1, "learning_rate": 0.01, "dropout": False}
    plain = train(tiny_model, tmp_path / "a", **settings)
    recomputed = train(tiny_model, tmp_path / "b", **settings, activation_checkpointing=True)
    for name in ("loss", "grad_norm"):
        assert [s[name] for s in recomputed] == pytest.approx([s[name] for s in plain], rel=1e-5)


def test_lora_gives_a_plain_model_with_low_rank_changes(tiny_model, tmp_path):
    lora = {"enabled": True, "rank": 2}
    train(tiny_model, tmp_path, batch_size=2, learning_rate=0.01, lora=lora)
    before, after = (load_file(d / "model.safetensors") for d in (tiny_model, tmp_path / "model"))
    assert set(before) == set(after)
    changes = {n: after[n] - before[n] for n in before if not torch.equal(before[n], after[n])}
    assert not [name for name in changes if "embed" in name or "norm" in name]
    assert {int(torch.linalg.matrix_rank(c, atol=1e-5)) for c in changes.values()} == {2}
