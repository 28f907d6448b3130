"""DeBERTa's ONNX graph against transformers, and the real model in int8."""

import numpy as np
import pytest
import torch
import transformers

from numfill.encoders.entailment import Entailment
from numfill.encoders.quantizing import build_graph
from numfill.encoders.session import DEBERTA_TOKENS, Encoder
from support.models import source_of

SMALLER_MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"


def test_the_graph_computes_what_transformers_does_at_any_length(tmp_path):
    pinned = source_of(SMALLER_MODEL).pretrained_arguments()
    size = {"hidden_size": 32, "pooler_hidden_size": 32, "intermediate_size": 64}
    config = transformers.AutoConfig.from_pretrained(
        **pinned, **size, num_hidden_layers=2, num_attention_heads=4, initializer_range=0.3
    )
    torch.manual_seed(0)
    model = transformers.AutoModelForSequenceClassification.from_config(config, dtype=torch.float32)
    model.eval().save_pretrained(tmp_path)
    transformers.AutoTokenizer.from_pretrained(**pinned).save_pretrained(tmp_path)
    encoder = Encoder(build_graph(source_of(tmp_path), quantized=False))
    # Past 128 tokens, distances share buckets.
    for length in (3, 40, DEBERTA_TOKENS):
        ids = torch.randint(5, 9000, (1, length))
        with torch.no_grad():
            expected = model(ids).logits.log_softmax(1)
        (log_probs,) = encoder.outputs(["log_probs"], {"ids": ids[0].numpy()})
        np.testing.assert_allclose(log_probs, expected, atol=0.01)


@pytest.mark.usefixtures("builtin_cache")
def test_the_model_tells_its_three_labels_apart_in_int8_and_takes_any_text():
    model, premise = Entailment(), "Revenue at the bakery rose 12% last year."
    labels = {
        "Bakery Revenue Up 12%": "entailment",
        "The bakery is in Leeds.": "neutral",
        "Bakery Revenue Falls 12%": "contradiction",
    }
    for hypothesis, label in labels.items():
        assert getattr(model.scores(premise, hypothesis), label) > 0.9
    assert model.scores(premise + " It was warm." * 500, "Bakery Revenue Up 12%").entailment > 0.5
    assert model.scores("It rose. [SEP] It", "It fell.") == model.scores(
        "It rose. (SEP) It", "It fell."
    )
