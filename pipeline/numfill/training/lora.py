"""LoRA through peft: add the adapters, and at the end merge them or save them alone."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import peft
import torch
from peft.tuners.lora import LoraLayer

from numfill.recipe import LoraSettings


def add_adapters(model: Any, settings: LoraSettings, seed: int) -> Any:
    torch.manual_seed(seed)  # The adapters start at random, before Trainer has set its seed.
    config = peft.LoraConfig(
        r=settings.rank,
        lora_alpha=settings.alpha,
        lora_dropout=settings.dropout,
        target_modules=settings.target_modules or "all-linear",
    )
    return peft.get_peft_model(model, config)


def save_adapters(
    model: Any, folder: Path, weights: dict[str, torch.Tensor], commit: str | None
) -> None:
    """`weights` are the trained parameters, by name. `commit` is the base model's on the Hub."""
    config = model.peft_config["default"]
    # peft keeps these as a set, whose order would differ from one process to the next.
    config.target_modules = sorted(config.target_modules)
    config.revision = commit
    model.save_pretrained(folder, state_dict=weights, save_embedding_layers=False)
    (folder / "README.md").unlink(missing_ok=True)  # It is peft's blank form for a model card.


def merge_adapters(
    model: Any, gather: Callable[[list[Any]], AbstractContextManager[Any]] = nullcontext
) -> Any:
    """Add the adapters into the weights, and return the model without them.

    Where parameters are partitioned across ranks, `gather` assembles one layer's at a time.
    """
    for layer in model.modules():
        if isinstance(layer, LoraLayer) and isinstance(layer, torch.nn.Module):
            with gather(list(layer.parameters())):
                layer.merge()
    return model.unload()
