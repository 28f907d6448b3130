"""Have the model answer each validation, evaluation and test row, and score its shortlist."""

from contextlib import closing
from dataclasses import asdict
from itertools import islice
from typing import TYPE_CHECKING, Any

from numfill.inference.selection import is_remote
from numfill.inference.settings import InferenceSettings
from numfill.models.source import ModelSource, find_model, stored_model
from numfill.recipe import Recipe
from numfill.stages.contract import SPLITS, Outcome, Stage, Workspace, row_files
from numfill.storage import formats
from numfill.storage.journal import Journal
from numfill.storage.json_files import write_records

if TYPE_CHECKING:
    from numfill.inference.predictor import Predictor

_TRAINED_MODEL = "train/model"
_WARNINGS = {
    "articles_shortened": "articles were shortened to fit prompt.max_tokens",
    "over_context_window": "headlines were too long for the model and got no reply",
    "replies_cut": "replies were cut at infer.max_new_tokens",
    "replies_without_answer": "replies held no answer",
}


def _engine_identity(recipe: Recipe) -> str:
    """A server may run any model, so its model's name is part of what decides a reply."""
    infer = recipe.infer
    return f"{infer.engine} {infer.served_model}" if is_remote(infer.engine) else infer.engine


def _reads(recipe: Recipe) -> list[str]:
    if not recipe.infer.enabled:
        return []
    return row_files(recipe) + ([_TRAINED_MODEL] if recipe.train.enabled else [])


def _settings(recipe: Recipe) -> dict[str, Any]:
    if not recipe.infer.enabled:
        return {"enabled": False}
    return asdict(InferenceSettings.of(recipe)) | {
        # A trained model is among the stage's inputs, and is fingerprinted there.
        "model": None if recipe.train.enabled else find_model(recipe.model).identity(),
        "dtype": recipe.model.dtype,
        "engine": _engine_identity(recipe),
    }


def _open_predictor(recipe: Recipe, source: ModelSource) -> "Predictor":
    from numfill.inference.predictor import Predictor

    return Predictor(source, InferenceSettings.of(recipe), recipe.infer, recipe.vllm)


def _check(recipe: Recipe) -> None:
    """The trained model does not exist yet, but it will have the base model's abilities."""
    if recipe.infer.enabled:
        _open_predictor(recipe, find_model(recipe.model)).close()


def _run(work: Workspace) -> Outcome:
    recipe = work.recipe
    if not recipe.infer.enabled:
        return Outcome(notes=["switched off: the shortlists answer"])
    settings = InferenceSettings.of(recipe)
    if recipe.train.enabled:
        source = ModelSource(str(work.path(_TRAINED_MODEL)), None, recipe.model)
        model_identity: object = [work.inputs[_TRAINED_MODEL], recipe.model.dtype]
        model_settings = recipe.model.model_dump(include={"dtype", "packing"})
        model_settings["name"] = _TRAINED_MODEL
    else:
        source = find_model(recipe.model)
        model_identity = source.identity()
        model_settings = stored_model(source)

    rows = {split: work.rows_with_candidates(split) for split in SPLITS}
    all_rows = [row for split in SPLITS for row in rows[split]]
    cache_key = [STAGE.version, model_identity, _engine_identity(recipe), asdict(settings.decoding)]
    with closing(_open_predictor(recipe, source)) as predictor:
        journal = Journal(work.cache, formats.REPLIES, cache_key)
        replies, warnings = predictor.answer(all_rows, journal)

    remaining = iter(replies)
    for split in SPLITS:
        write_records(work.out / f"{split}.jsonl", islice(remaining, len(rows[split])))
    # `numfill predict` reads this file to prompt the same model in the same manner.
    formats.INFERENCE.write(
        work.out / "asking.json", {"model": model_settings, "inference": asdict(settings)}
    )
    notes = [f"{count} {_WARNINGS[name]}" for name, count in warnings.items() if count]
    return Outcome(len(replies), len(replies), details=dict(warnings), notes=notes)


STAGE = Stage(
    name="infer",
    summary="Answer the validation, evaluation and test rows.",
    version=1,
    reads=_reads,
    settings=_settings,
    run=_run,
    check=_check,
    resumable=True,
    job_size=lambda recipe: (
        "infer" if recipe.infer.enabled and not is_remote(recipe.infer.engine) else "data"
    ),
)
