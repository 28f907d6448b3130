import pytest
import torch
from safetensors.torch import load_file

from numfill.inference.engine import Decoding
from numfill.inference.engines.masked import MaskedEngine
from numfill.models.encoding import open_encoder
from numfill.models.loading import load_model
from numfill.recipe import PromptSettings
from support.files import RUN, SAMPLE, headline, lines, manifest, save
from support.models import MASKED_MODEL, source_of

MASKED_PROMPT = PromptSettings(system=None, headline="numfill:prompts/gap.txt", max_tokens=64)


@pytest.fixture
def cpu(tiny_masked):
    """Arguments for the `cpu` recipe on a tiny masked model and the sample."""
    data = [f"data.{split}={SAMPLE / split}.json" for split in ("train", "eval")]
    model = [f"model.name={tiny_masked}", "model.dtype=float32", "train.frozen_layers=1"]
    return ["cpu", *model, *data, f"run_dir={RUN}", "rerank.enabled=false"]


def test_a_real_model_fills_the_blank_in_place_as_a_plain_pass_would():
    source = source_of(MASKED_MODEL)
    encoder = open_encoder(source, MASKED_PROMPT)
    family, news = encoder.family, "The blaze hurt 14 people and burnt 30 homes. <mask> ____"
    prompts = [encoder.encode(news, text).ids for text in ("____ Hurt", "Blaze Burns ____ Homes")]
    assert [ids.count(family.tokenizer.mask_token_id) for ids in prompts] == [1, 1]
    decoding = Decoding(1, number_only=True, temperature=0, seed=None, scored=True)
    options = [["14", "30"]] * 2
    generated = dict(MaskedEngine(source, family, 2).generate(prompts, decoding, options))
    assert (generated[0].text, generated[1].text) == ("14", "30")
    logits = load_model(source, family, torch.float32)(torch.tensor(prompts[:1])).logits
    plain = logits[0, 1].log_softmax(0)[family.first_token_ids("30")].logsumexp(0).item()
    assert generated[0].scores[1] == pytest.approx(plain, abs=1e-3)


@pytest.mark.slow
def test_training_learns_to_choose_and_leaves_frozen_layers_alone(numfill, cpu, tiny_masked):
    settings = ["train.epochs=30", "train.learning_rate=0.02", "train.hardest_share=0.5"]
    result = numfill("run", *cpu, *settings, "train.log_steps=4")
    assert not {"discover", "augment", "align"} & set(result.ran)
    trained = manifest("train")
    assert trained["dropped"]["beyond_hardest_share"] == trained["rows_in"] // 2
    losses = [step["loss"] for step in lines(RUN / "train/log.jsonl")]
    assert sum(losses[-4:]) < sum(losses[:4]) * 0.7, losses  # One step's loss depends on its rows.
    before, after = (load_file(d / "model.safetensors") for d in (tiny_masked, RUN / "train/model"))
    moved = {name for name in before if not torch.equal(before[name], after[name])}
    assert any("layer.1." in name for name in moved)
    assert not any("layer.0." in name or "embeddings" in name for name in moved)

    test = f"data.test={save('test.json', [headline(0)])}"
    assert "train" not in numfill("run", *cpu, *settings, test).ran


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (["train.objective=generate", "train.hardest_share=1"], "needs train.objective=choose"),
        (["train.frozen_layers=2"], "below the model's 2 layers"),
        (["infer.engine=vllm"], "runs only chat or base models"),
        (["infer.temperature=1"], "cannot sample"),
        (["prompt.max_tokens=513"], "holds 512 tokens"),
    ],
)
def test_what_a_masked_model_cannot_do_is_refused_up_front(numfill, cpu, settings, message):
    refused = numfill("run", *cpu, *settings, code=2)
    assert message in refused.err
    assert refused.ran == []
