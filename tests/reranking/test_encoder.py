"""The ONNX graph against transformers, and the cache of its int8 form."""

import shutil

import numpy as np
import pytest
import torch
import transformers

from numfill.corpora.records import Headline
from numfill.encoders.quantizing import build_graph, quantized_encoder
from numfill.encoders.session import Encoder
from numfill.errors import NumfillError
from numfill.storage.cache import cache_dir
from support.candidates import shortlist as shortlist_for
from support.models import MASKED_MODEL, source_of

ROW = Headline(
    0, "The blaze hurt 14 people and burnt 30 homes on Friday.", "Blaze Burns ____ Homes"
)


def inputs_of(passage):
    return passage.ids, passage.mask_index, passage.headline_length


@pytest.fixture(scope="module")
def passage(writer):
    return writer.passage(ROW, shortlist_for(ROW, 8))


@pytest.fixture(scope="module")
def expected(passage):
    model = transformers.AutoModelForMaskedLM.from_pretrained(
        MASKED_MODEL, attn_implementation="eager"
    )
    with torch.no_grad():
        return model(torch.tensor([passage.ids]), output_attentions=True, output_hidden_states=True)


@pytest.mark.slow
def test_the_graph_computes_what_transformers_does(passage, expected):
    reading = Encoder(build_graph(source_of(MASKED_MODEL), quantized=False)).read(
        *inputs_of(passage)
    )
    mask, attention = passage.mask_index, torch.cat(expected.attentions, dim=1)[0]
    to_headline = attention[:, :, 1 : passage.headline_length - 1].sum(2)
    np.testing.assert_allclose(
        reading.log_probs, expected.logits[0, mask].log_softmax(0), atol=0.02
    )
    np.testing.assert_allclose(reading.states, expected.hidden_states[10][0], atol=0.02)
    np.testing.assert_allclose(reading.from_mask, attention[:, mask], atol=0.005)
    np.testing.assert_allclose(reading.to_mask, attention[:, :, mask], atol=0.005)
    np.testing.assert_allclose(reading.to_headline, to_headline, atol=0.005)


def test_int8_stays_close_to_the_original(passage, expected):
    reading = Encoder(build_graph(source_of(MASKED_MODEL), quantized=True)).read(
        *inputs_of(passage)
    )
    original = expected.logits[0, passage.mask_index].log_softmax(0).numpy()
    assert reading.log_probs.argmax() == original.argmax()
    assert np.exp(original) @ (original - reading.log_probs) < 0.05  # The KL divergence.


def test_the_cached_form_needs_no_original_and_a_killed_draft_is_cleared(tiny_masked, passage):
    source = source_of(shutil.copytree(tiny_masked, "model"))
    identity, draft = source.identity(), cache_dir() / "int8" / ".half.draft"
    draft.parent.mkdir(parents=True)
    draft.write_text("left by a kill")
    first = quantized_encoder(identity, lambda: source).read(*inputs_of(passage))
    assert not draft.exists()
    shutil.rmtree("model")
    again = quantized_encoder(identity, lambda: source).read(*inputs_of(passage))
    np.testing.assert_array_equal(first.log_probs, again.log_probs)

    (cached,) = draft.parent.glob("*.onnx")
    cached.write_bytes(cached.read_bytes()[:1000])
    with pytest.raises(NumfillError, match=rf"(?s){cached.name}: cannot be loaded.*Delete it"):
        quantized_encoder(identity, lambda: source)


def test_weights_without_an_output_layer_are_refused(tiny_masked):
    shutil.copytree(tiny_masked, "bare")
    transformers.AutoModel.from_pretrained(tiny_masked).save_pretrained("bare")
    with pytest.raises(NumfillError, match="not a masked model's weights"):
        build_graph(source_of("bare"), quantized=True)
