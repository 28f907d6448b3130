"""Real models, and tiny ones with their architecture and tokenizer."""

from numfill.inference.engine import EngineSetup
from numfill.inference.selection import select_engine
from numfill.models.source import find_model
from numfill.recipe import InferStageSettings, ModelSettings, VllmSettings

CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
BASE_MODEL = "HuggingFaceTB/SmolLM2-135M"
T5_MODEL = "google/flan-t5-small"
MASKED_MODEL = "FacebookAI/roberta-base"

_SMALL = {
    CHAT_MODEL: {
        "hidden_size": 16,
        "intermediate_size": 32,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "num_key_value_heads": 1,
        "head_dim": 8,
        "initializer_range": 0.3,
    },
    MASKED_MODEL: {
        "hidden_size": 16,
        "intermediate_size": 32,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "initializer_range": 0.3,
    },
    T5_MODEL: {
        "d_model": 16,
        "d_ff": 32,
        "d_kv": 8,
        "num_layers": 1,
        "num_decoder_layers": 1,
        "num_heads": 2,
    },
}


def source_of(name, **settings):
    return find_model(ModelSettings(name=str(name), **settings))


def family_of(name):
    from numfill.models.loading import load_family

    return load_family(source_of(name))


def engine_of(name, family, batch_size=16, **settings):
    """The engine that `infer.engine=transformers` selects for this model and these settings."""
    source, infer = source_of(name, **settings), InferStageSettings(batch_size=batch_size)
    spec = select_engine("transformers", source, family, set())
    return spec.open(EngineSetup(source, family, 1024, infer, VllmSettings()))


def _favour_stopping(model, family):
    """A random model seldom ends its reply, and a cut reply is no answer.

    Numbers and the end token get a direction in common, so that one often follows the other.
    """
    vocabulary = family.tokenizer.get_vocab()
    numbers = [index for token, index in vocabulary.items() if token[-1].isdigit()]
    embeddings = model.get_input_embeddings().weight.data
    embeddings[numbers, 0] = size = 14 * embeddings.std()
    model.get_output_embeddings().weight.data[family.target_ids("0")[-1], 0] = 4 * size


def shrink(name, folder):
    """Save a tiny, seeded model that has the real one's architecture and tokenizer."""
    import torch
    import transformers

    family = family_of(name)
    torch.manual_seed(0)
    # By its name alone, transformers would look `main` up again, and may move the cache's commit.
    pinned = source_of(name).pretrained_arguments()
    config = transformers.AutoConfig.from_pretrained(**pinned, **_SMALL[name])
    model = family.model_class.from_config(config, dtype=torch.float32)
    if name != MASKED_MODEL:
        _favour_stopping(model, family)
    model.save_pretrained(folder)
    family.tokenizer.save_pretrained(folder)
    return folder
