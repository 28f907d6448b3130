"""Find and check a DeepSpeed config. Loads no torch."""

import json
from typing import Any, Literal

from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.formats.decoding import read_text
from numfill.errors import NumfillError
from numfill.recipe import TrainSettings
from numfill.shipped import locate, shipped_root

# Trainer fills these in from its arguments when a config gives them as "auto".
_FILLED_IN_BY_TRAINER = (
    "gradient_clipping",
    "gradient_accumulation_steps",
    "train_batch_size",
    "train_micro_batch_size_per_gpu",
)
# The stage's fingerprint leaves the DeepSpeed config out, so a config may set nothing that
# changes the trained model.
_SET_BY_THE_RECIPE = ("optimizer", "scheduler", "fp16", "bf16", *_FILLED_IN_BY_TRAINER)


def deepspeed_config(settings: TrainSettings) -> dict[str, Any] | None:
    """The config that `train.deepspeed` names, ready for Trainer, or None without DeepSpeed."""
    if settings.deepspeed is None:
        return None
    shipped = {path.stem: path for path in (shipped_root() / "deepspeed_configs").glob("*.json")}
    path = shipped.get(settings.deepspeed) or locate(settings.deepspeed)
    if not path.is_file():
        raise NumfillError(
            f"train.deepspeed: {path} is neither a file nor one of {', '.join(sorted(shipped))}"
        )
    try:
        config: dict[str, Any] = json.loads(read_text(DataFile(path)))
        int(config["zero_optimization"]["stage"])
    except (ValueError, KeyError, TypeError, OverflowError) as error:
        raise NumfillError(f"{path}: not JSON with a zero_optimization.stage ({error})") from error
    for key in _SET_BY_THE_RECIPE:
        if config.get(key, "auto") not in ("auto", {"enabled": "auto"}):
            raise NumfillError(f'{path}: the recipe sets `{key}`. Remove it, or make it "auto".')
    return config | dict.fromkeys(_FILLED_IN_BY_TRAINER, "auto") | {"bf16": {"enabled": "auto"}}


def zero_stage(config: dict[str, Any] | None) -> int:
    return int(config["zero_optimization"]["stage"]) if config else 0


def uses_zero3(settings: TrainSettings) -> bool:
    """Under ZeRO-3, each rank holds only a slice of every weight."""
    return zero_stage(deepspeed_config(settings)) == 3


def offloads(config: dict[str, Any] | None, part: Literal["optimizer", "param"]) -> bool:
    """Whether the config moves the optimizer state, or the parameters, off the GPU."""
    if config is None:
        return False
    offload = config["zero_optimization"].get(f"offload_{part}") or {}
    return bool(offload.get("device", "none") != "none")
