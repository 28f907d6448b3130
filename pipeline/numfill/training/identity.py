"""Which training settings decide the model, and so whether a trained one can be reused."""

from typing import Any

from numfill.recipe import Recipe, TrainSettings
from numfill.storage import formats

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
_VALIDATION_KEYS = {"eval_steps", "keep_best", "patience"}


def deciding_settings(train: TrainSettings) -> dict[str, Any]:
    """The part of the `train` stage's fingerprint that comes from the recipe's `train` section."""
    # The stage adds the seed, which is the recipe's unless `train.seed` is set.
    settings = train.model_dump(exclude=_NOT_FINGERPRINTED | _VALIDATION_KEYS | {"seed"})
    if train.eval_steps:
        settings |= train.model_dump(include=_VALIDATION_KEYS) | {"keep_best": train.keeps_best}
    return formats.fingerprinted("train", settings) | {
        "lora": formats.fingerprinted("train.lora", settings["lora"])
        if train.lora.enabled
        else None,
        "epochs": None if train.max_steps else train.epochs,
    }


def other_rows_per_step(recipe: Recipe, details: dict[str, Any], is_in_place: bool) -> str | None:
    """Say so if the model with these manifest `details` had another number of rows in a step."""
    train = recipe.train
    if not train.enabled:
        return None
    ranks = train.ranks if train.deepspeed else 1
    # A run keeps its model if the recipe leaves the ranks to the machine, as this may be another.
    if is_in_place and (ranks is None or details.get("suits_any_ranks")):
        return None
    if ranks is None:
        from numfill.training.distributed.launch import rank_count

        ranks = rank_count(train, recipe.model)
    trained_on, wanted = train.rows_per_step(details["ranks"]), train.rows_per_step(ranks)
    if trained_on == wanted:
        return None
    return f"it was trained on {trained_on} rows a step, and these ranks give {wanted}"
