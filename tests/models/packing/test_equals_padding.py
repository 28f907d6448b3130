"""Packed training and inference give the results of their padded counterparts."""

import pytest
import torch
import transformers

from numfill.inference.engine import Decoding
from numfill.inference.engines import packed as packed_engine
from numfill.inference.engines.packed import PackedEngine
from numfill.inference.engines.padded import PaddedEngine
from numfill.models.packing.segments import can_pack
from numfill.training.fine_tuning import fine_tune
from numfill.training.job import TrainingRow
from numfill.training.trainers import packed as packed_trainer
from support.files import lines
from support.models import engine_of, family_of, source_of
from support.training import job_for

ANSWERS = ["1", "1,234,567", "22", "9/11", "0.125"]


def prompts_for(family):
    """What follows the shared prefix is shorter than it in some prompts, and longer in others."""
    texts = [f"{size} cows. " * size for size in (1, 30, 2, 12, 1)]
    return [family.prompt_ids([{"role": "user", "content": text}]) for text in texts]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("settings", "trainer"),
    [
        ({}, "CpuPackedTrainer"),
        ({"batch_size": 1, "accumulation": 5}, "CpuPackedTrainer"),
        ({"frozen_layers": 1}, "CpuPackedTrainer"),
        ({"lora": {"enabled": True}}, "CpuPackedTrainer"),
        ({"activation_checkpointing": True}, "PackedTrainer"),
    ],
)
def test_packing_gives_the_padded_loss_and_gradients(
    decoder, settings, trainer, tmp_path, monkeypatch
):
    family, seen = family_of(decoder), []
    rows = list(map(TrainingRow, prompts_for(family), map(family.target_ids, ANSWERS)))
    train = transformers.Trainer.train

    def train_and_record(self, *arguments, **options):
        def record_instead_of_clipping(*_):
            weights = self.model.named_parameters()
            gradients = {name: w.grad.clone() for name, w in weights if w.grad is not None}
            seen.append((type(self).__name__, gradients))
            return torch.tensor(1.0)

        self.accelerator.clip_grad_norm_ = record_instead_of_clipping
        return train(self, *arguments, **options)

    def first_loss(folder, packing):
        fine_tune(job_for(decoder, folder, packing, **settings), rows)
        return lines(folder / "log.jsonl")[0]["loss"]

    monkeypatch.setattr(transformers.Trainer, "train", train_and_record)
    monkeypatch.setattr(packed_trainer, "_TOKENS_PER_PASS", 90)
    packed_loss = first_loss(tmp_path / "packed", packing=True)
    padded_loss = first_loss(tmp_path / "padded", packing=False)
    assert packed_loss == pytest.approx(padded_loss, rel=1e-5)
    (fast, packed), (plain, padded) = seen
    assert (fast, plain) == (trainer, "CpuPaddedTrainer")
    torch.testing.assert_close(packed, padded, rtol=1e-3, atol=1e-5)
    assert "packed" not in (tmp_path / "packed/model/config.json").read_text()


@pytest.mark.parametrize(
    "decoding",
    [Decoding(6, False, 0, None), Decoding(6, True, 0, None, True), Decoding(9, True, 3, 1, True)],
)
def test_packing_gives_the_padded_replies_and_scores(decoder, decoding, monkeypatch):
    monkeypatch.setattr(packed_engine, "_TOKENS_PER_PASS", 90)
    family = family_of(decoder)
    prompts = prompts_for(family)
    options = [ANSWERS[:count] for count in range(5)] if decoding.scored else ()
    fast = engine_of(decoder, family, batch_size=3)
    plain = PaddedEngine(source_of(decoder), family, 3)
    assert isinstance(fast, PackedEngine)
    expected = dict(plain.generate(prompts, decoding, options))
    for index, packed in fast.generate(prompts, decoding, options):
        padded = expected.pop(index)
        assert (packed.text, packed.cut) == (padded.text, padded.cut)
        assert [packed.log_prob, *packed.scores] == pytest.approx(
            [padded.log_prob, *padded.scores], abs=1e-3
        )
    assert not expected
    odds = [list(engine.log_odds(prompts, [40, 41], [40, 50])) for engine in (fast, plain)]
    assert odds[0] == pytest.approx(odds[1], abs=1e-4)


@pytest.mark.parametrize(
    "change",
    [
        {"sliding_window": 8},
        {"model_type": "gemma2"},
        {"rope_parameters": {"rope_type": "dynamic"}},
    ],
)
def test_models_that_packing_would_change_stay_padded(tiny_chat, change):
    family = family_of(tiny_chat)
    assert can_pack(family)
    vars(family.config).update(change)
    assert not can_pack(family)
