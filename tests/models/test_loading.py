import logging

import pytest
import torch
import transformers

from numfill.models.devices import computes_in_bfloat16
from numfill.models.loading import load_model, load_weights
from support.models import T5_MODEL, family_of, source_of


def test_t5s_gelu_is_replaced_by_torchs_equal_one(tiny_t5):
    """The activation's class is internal to transformers, so this fails if T5 stops using it."""
    source, family = source_of(tiny_t5), family_of(tiny_t5)
    as_saved = load_weights(source, family.model_class, torch.float32)
    fused = load_model(source, family, torch.float32)
    assert any(isinstance(module, torch.nn.GELU) for module in fused.modules())
    batch = family.training_batch([[40, 41, 42]], [[50, 51]])
    torch.testing.assert_close(fused(**batch).logits, as_saved(**batch).logits)


@pytest.mark.skipif(torch.cuda.is_available(), reason="a GPU decides the precision")
@pytest.mark.parametrize("has_instructions", [True, False])
def test_only_fastest_follows_the_processor(tiny_t5, monkeypatch, has_instructions):
    capabilities = {"avx512_bf16": has_instructions}
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: capabilities, raising=False)
    assert computes_in_bfloat16(source_of(tiny_t5, dtype="fastest").settings) == has_instructions
    assert not computes_in_bfloat16(source_of(tiny_t5, dtype="auto").settings)


def test_progress_bars_are_hidden_only_while_numfill_loads(tiny_chat, capfd):
    load_model(source_of(tiny_chat), family_of(tiny_chat), torch.float32)
    assert "Loading weights" not in capfd.readouterr().err
    transformers.AutoModelForCausalLM.from_pretrained(tiny_chat)
    assert "Loading weights" in capfd.readouterr().err


def test_flan_t5_loads_without_a_warning_about_tied_weights(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("transformers"), "propagate", True)
    load_model(source_of(T5_MODEL), family_of(T5_MODEL), torch.float32)
    assert "tied weights" not in caplog.text
    transformers.AutoModelForSeq2SeqLM.from_pretrained(T5_MODEL)
    assert "tied weights" in caplog.text
