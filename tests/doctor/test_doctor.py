from pathlib import Path

import pytest
import transformers

from numfill.models.shrinking import save_tiny_model
from numfill.training import fine_tuning
from support.models import family_of


def test_the_machine_is_described_and_nothing_is_written(numfill, tiny_chat):
    labelled = {line[:14].strip(): line[15:] for line in numfill("doctor").out.splitlines()}
    assert {"cpu", "gpu", "memory", "disk", "extras"} <= labelled.keys()
    assert "SmolLM2-135M-Instruct" in labelled["cached models"]
    assert not Path("runs").exists()


@pytest.mark.slow
def test_a_trial_needs_no_data_or_weights_and_leaves_nothing(numfill, monkeypatch):
    settings = ["paper-small", "model.name=google/flan-t5-small", "data.train=absent.csv"]
    printed = numfill("doctor", *settings, "train.lora.enabled=true", "train.eval_steps=50").out
    assert "resumed, and saved the model: one process, on " in printed
    assert "answered 14 rows: transformers" in printed
    assert [path for path in Path("runs").rglob("*") if path.is_file()] == []

    def fail(*_):
        raise OSError("the file system is read-only")

    monkeypatch.setattr(fine_tuning, "save_results", fail)
    failed = numfill("doctor", *settings, code=2)
    assert ("saved a checkpoint" in failed.out, "saved the model" in failed.out) == (True, False)


@pytest.mark.parametrize("architecture", ["qwen2", "qwen3", "mistral", "gemma2", "gpt_neox"])
def test_a_full_size_config_shrinks_to_a_model_that_runs(tiny_chat, tmp_path, architecture):
    family = family_of(tiny_chat)
    family.config = transformers.AutoConfig.for_model(architecture, vocab_size=99)
    save_tiny_model(family, tmp_path)
    model = transformers.AutoModelForCausalLM.from_pretrained(tmp_path)
    assert (model.config.model_type, model.num_parameters() < 1e7) == (architecture, True)
    assert model(**family.prompt_batch([[5, 6, 7]])).logits.shape == (1, 3, 99)
