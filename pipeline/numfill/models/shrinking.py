"""Make a tiny, random model that has a real one's architecture and tokenizer."""

from pathlib import Path
from typing import Any

import torch

from numfill.models.family import Family
from numfill.models.loading import quiet_transformers

# Eight heads can be spread over 1, 2, 4 or 8 GPUs, and vLLM's kernels all take heads of 64.
HEADS, _HEAD_SIZE, _LAYERS = 8, 64, 2
_WIDTH = HEADS * _HEAD_SIZE
# Architectures name their sizes differently. Those that a config has are set.
_SIZES = {
    **dict.fromkeys(("num_hidden_layers", "num_decoder_layers", "decoder_layers"), _LAYERS),
    **dict.fromkeys(("num_attention_heads", "decoder_attention_heads"), HEADS),
    **dict.fromkeys(("head_dim", "d_kv"), _HEAD_SIZE),
    **dict.fromkeys(("hidden_size", "intermediate_size", "moe_intermediate_size", "d_ff"), _WIDTH),
}


def save_tiny_model(family: Family, folder: Path) -> None:
    """It needs none of the real model's weights."""
    config = type(family.config).from_dict(family.config.to_dict())
    _shrink(config.get_text_config() if hasattr(config, "text_config") else config)
    with torch.random.fork_rng(devices=[]), quiet_transformers():
        torch.manual_seed(0)
        family.model_class.from_config(config, dtype=torch.float32).save_pretrained(folder)
    family.tokenizer.save_pretrained(folder)


def _shrink(config: Any) -> None:
    if key_heads := getattr(config, "num_key_value_heads", None):
        # Grouped-query attention takes other kernels, so a model that has it keeps it.
        config.num_key_value_heads = HEADS if key_heads == config.num_attention_heads else 2
    if layer_types := getattr(config, "layer_types", None):
        kinds = list(dict.fromkeys(layer_types))
        config.layer_types = [kinds[0], kinds[-1]]
    for name, size in _SIZES.items():
        # A size that is a read-only property follows from the others.
        is_derived = isinstance(getattr(type(config), name, None), property)
        if getattr(config, name, None) is not None and not is_derived:
            setattr(config, name, size)
