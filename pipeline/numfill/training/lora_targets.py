"""Which of a model's layers LoRA adapts."""

from collections.abc import Sequence
from typing import Any


def adaptable_layers(model: Any) -> dict[str, Any]:
    """Every linear layer but the output head, by name. The head may be tied to the embeddings."""
    import torch
    from transformers.pytorch_utils import Conv1D  # GPT-2's linear layer.

    return {
        name: module
        for name, module in model.named_modules()
        if isinstance(module, torch.nn.Linear | Conv1D)
        and module is not model.get_output_embeddings()
    }


def is_lora_target(name: str, targets: Sequence[str]) -> bool:
    """As in peft, a target is the end of a layer's dotted name. No targets mean every layer."""
    return not targets or any(f".{name}".endswith(f".{target}") for target in targets)
