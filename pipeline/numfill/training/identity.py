"""Which training settings decide the model, and so whether a trained one can be reused."""

from typing import Any

from numfill.recipe import Recipe, Section, TrainSettings

# These say how and where training runs, so changing them does not retrain. The ranks do change the
# rows in a step, but their count is not always known beforehand. See `other_rows_per_step`.
_NOT_FINGERPRINTED = {
    "checkpoint_steps",
    "log_steps",
    "report_to",
    "activation_checkpointing",
    "deepspeed",
    "ranks",
}
# The first release had none of these. They count only when used, so its runs stay up to date.
_VALIDATION_KEYS = {"eval_steps", "keep_best", "patience"}
_LATER_KEYS = {"optimizer", "scheduler", "max_grad_norm"}
_LATER_LORA_KEYS = {"target_modules", "dropout", "merge", "bits"}


def deciding_settings(train: TrainSettings) -> dict[str, Any]:
    """The part of the `train` stage's fingerprint that comes from the recipe's `train` section."""
    # The stage adds the seed, which is the recipe's unless `train.seed` is set.
    left_out = _NOT_FINGERPRINTED | _VALIDATION_KEYS | _at_default(train, _LATER_KEYS) | {"seed"}
    settings = train.model_dump(exclude=left_out)
    if train.eval_steps:
        settings |= train.model_dump(include=_VALIDATION_KEYS) | {"keep_best": train.keeps_best}
    lora = train.lora.model_dump(exclude=_at_default(train.lora, _LATER_LORA_KEYS))
    return settings | {
        "lora": lora if train.lora.enabled else None,
        "epochs": None if train.max_steps else train.epochs,
    }


def _at_default(settings: Section, keys: set[str]) -> set[str]:
    return {key for key in keys if getattr(settings, key) == getattr(type(settings)(), key)}


def other_rows_per_step(recipe: Recipe, details: dict[str, Any], is_in_place: bool) -> str | None:
    """Say so if the model with these manifest `details` had another number of rows in a step."""
    train = recipe.train
    if not train.enabled:
        return None
    ranks = train.ranks if train.deepspeed else 1
    # A run keeps its model if the first release trained it, which promised that ranks do not
    # count. It also does if the recipe leaves the ranks to the machine, as this may be another.
    if is_in_place and ("rows_per_step" not in details or ranks is None):
        return None
    if ranks is None:
        from numfill.training.distributed.launch import rank_count

        ranks = rank_count(train, recipe.model)
    trained_on, wanted = train.rows_per_step(details["ranks"]), train.rows_per_step(ranks)
    if trained_on == wanted:
        return None
    return f"it was trained on {trained_on} rows a step, and these ranks give {wanted}"
