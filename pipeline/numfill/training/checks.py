"""Refuse training settings that would fail, before any work is done or any job is queued."""

from numfill.errors import NumfillError
from numfill.extras import require_extra
from numfill.models.family import Family
from numfill.models.loading import empty_model
from numfill.models.native import conversion_folder
from numfill.models.source import ModelSource
from numfill.models.weight_files import tensor_files
from numfill.recipe import TrainSettings
from numfill.training.arguments import resolve_trackers
from numfill.training.distributed.deepspeed_config import deepspeed_config, offloads, uses_zero3
from numfill.training.lora_targets import adaptable_layers, is_lora_target

# Those of transformers' optimizers that need no further settings, and no change to a training step.
_OPTIMIZERS = ("adamw_torch_fused", "adamw_torch", "adafactor", "adagrad", "rmsprop", "sgd")
_BITSANDBYTES_OPTIMIZERS = (
    *("adamw_8bit", "adamw_bnb_8bit", "paged_adamw_8bit", "paged_adamw_32bit"),
    *("lion_8bit", "lion_32bit", "paged_lion_8bit", "paged_lion_32bit"),
)


def check_training(source: ModelSource, family: Family, settings: TrainSettings) -> None:
    resolve_trackers(settings.report_to)  # This raises if one of them is not installed.
    _check_optimizer(settings)
    if settings.lora.bits:
        require_extra("bitsandbytes", "train.lora.bits")
    if settings.objective != family.objective:
        raise NumfillError(
            f"{source.location}: this kind of model needs train.objective={family.objective}"
        )
    layers = family.config.get_text_config().num_hidden_layers
    if (settings.frozen_layers or 0) >= layers:
        raise NumfillError(f"train.frozen_layers must be below the model's {layers} layers")
    if settings.lora.enabled and settings.lora.target_modules:
        _check_lora_targets(family, settings.lora.target_modules)
    if settings.deepspeed:
        require_extra("deepspeed", "train.deepspeed")
    if uses_zero3(settings):
        if not family.supports_zero3:
            raise NumfillError(f"{source.location}: ZeRO-3 is for chat models here. Use zero2.")
        # A model that numfill converts needs no check, since the conversion names its tensors.
        if conversion_folder(source) is None:
            _check_weights_match_parameters(source, family)


def _check_optimizer(settings: TrainSettings) -> None:
    name = settings.optimizer
    if name not in _OPTIMIZERS + _BITSANDBYTES_OPTIMIZERS:
        known = ", ".join(_OPTIMIZERS + _BITSANDBYTES_OPTIMIZERS)
        raise NumfillError(f"train.optimizer: {name} is not one of {known}")
    if name in _BITSANDBYTES_OPTIMIZERS:
        require_extra("bitsandbytes", f"train.optimizer={name}")
    # accelerate would put DeepSpeed's Adam in its place, without a word.
    if offloads(deepspeed_config(settings), "optimizer") and not name.startswith("adamw_torch"):
        raise NumfillError(f"train.optimizer={name} cannot be offloaded. Only AdamW can.")


def _check_lora_targets(family: Family, targets: list[str]) -> None:
    """peft would pass over a misspelt name in silence, so long as another one matched."""
    model = empty_model(family)
    adaptable = list(adaptable_layers(model))
    for target in targets:
        if not any(is_lora_target(name, [target]) for name in adaptable):
            names = ", ".join(dict.fromkeys(name.rpartition(".")[2] for name in adaptable))
            raise NumfillError(
                f"train.lora.target_modules: the model has no layer `{target}` to adapt. "
                f"It has: {names}."
            )


def _check_weights_match_parameters(source: ModelSource, family: Family) -> None:
    """Under ZeRO-3, numfill loads and saves parameters by name, and nothing else."""
    model = empty_model(family)
    stored = set(tensor_files(source.download()))
    parameters = {name for name, _ in model.named_parameters()}
    missing_parameters = parameters - stored
    stored_non_parameters = (stored & set(model.state_dict())) - parameters
    if mismatched := missing_parameters | stored_non_parameters:
        raise NumfillError(
            f"{source.location}: ZeRO-3 cannot load this model, as `{min(mismatched)}` is not "
            "stored as a plain parameter. Use zero2."
        )
