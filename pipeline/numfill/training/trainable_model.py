"""Load a model and prepare it for training: precision, dropout, frozen layers and LoRA."""

from dataclasses import replace
from typing import Any

import torch

from numfill.models.devices import computes_in_bfloat16
from numfill.models.family import Family
from numfill.models.loading import load_model
from numfill.models.native import native_source
from numfill.training.distributed.deepspeed_config import uses_zero3
from numfill.training.job import TrainingJob


def load_trainable_model(job: TrainingJob, family: Family) -> Any:
    settings = job.settings
    model = _load(job, family)
    if not settings.dropout:
        _disable_dropout(model)
    if settings.frozen_layers is not None:
        _freeze_first_layers(model, settings.frozen_layers)
    if settings.activation_checkpointing:
        # ZeRO-3 empties parameters between passes, which only the reentrant form tolerates.
        _enable_activation_checkpointing(model, reentrant=uses_zero3(settings))
    if settings.lora.enabled:
        from numfill.training.lora import add_adapters

        model = add_adapters(model, settings.lora, job.seed)
    return model


def _load(job: TrainingJob, family: Family) -> Any:
    # Small updates round to nothing in bfloat16, so trained weights need a float32 copy.
    # DeepSpeed keeps such a copy itself, and LoRA trains only its float32 adapters.
    has_float32_copy = job.settings.deepspeed or job.settings.lora.enabled
    in_bfloat16 = computes_in_bfloat16(job.source.settings) and has_float32_copy
    dtype = torch.bfloat16 if in_bfloat16 else torch.float32
    if not uses_zero3(job.settings):
        return load_model(replace(job.source, bits=job.settings.lora.bits), family, dtype)
    from numfill.training.distributed.zero3 import load_partitioned

    return load_partitioned(native_source(job.source, weights=True).download(), family, dtype)


def _disable_dropout(model: torch.nn.Module) -> None:
    for module in model.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0
        # Some layers keep their dropout rate as a plain number, not as a module.
        for name in ("dropout", "attention_dropout", "activation_dropout"):
            if isinstance(getattr(module, name, None), float):
                setattr(module, name, 0.0)


def _freeze_first_layers(model: torch.nn.Module, count: int) -> None:
    """Freeze the embeddings too, so that the backward pass can stop at the first trained layer.

    In an encoder-decoder model, the layers counted are the encoder's.
    """
    layers = next(module for module in model.modules() if isinstance(module, torch.nn.ModuleList))
    first_trained = next(layers[count].parameters())
    for parameter in model.parameters():
        if parameter is first_trained:
            break
        parameter.requires_grad_(False)


def _enable_activation_checkpointing(model: Any, *, reentrant: bool) -> None:
    # The method was renamed within the range of transformers versions that numfill supports.
    if hasattr(model, "activation_checkpointing_enable"):
        model.activation_checkpointing_enable({"use_reentrant": reentrant})
    else:
        model.gradient_checkpointing_enable({"use_reentrant": reentrant})
    # With frozen embeddings, no gradient would otherwise flow through the recomputed layers.
    model.enable_input_require_grads()
