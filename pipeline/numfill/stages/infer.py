"""Have the model answer each validation, evaluation and test row, and score its shortlist."""

from contextlib import closing
from dataclasses import asdict, replace
from itertools import islice
from typing import TYPE_CHECKING, Any

from numfill.corpora.records import BLANK, Example, Headline, Reply
from numfill.errors import NumfillError
from numfill.inference.selection import is_remote
from numfill.inference.settings import InferenceSettings
from numfill.models.source import ModelSource, find_model, stored_model
from numfill.quantities.numerals import is_answer
from numfill.recipe import Recipe
from numfill.stages.contract import SPLITS, Outcome, Stage, Workspace, row_files
from numfill.storage import formats
from numfill.storage.json_files import read_records, write_records
from numfill.text.replies import answer_in_reply, worked_reply

if TYPE_CHECKING:
    from numfill.inference.chat_predictor import ChatPredictor
    from numfill.inference.predictor import Predictor

_TRAINED_MODEL = "train/model"
_TRAINING_ROWS = "prepare/train.jsonl"
_NOTES = {
    "articles_shortened": "articles were shortened to fit prompt.max_tokens",
    "over_context_window": "headlines were too long for the model and got no reply",
    "replies_cut": "replies were cut at infer.max_new_tokens, and so give no answer",
    "replies_without_answer": "replies held no answer",
    "prompts_refused": "prompts were too long for the server, or were filtered, and got no reply",
    "prompt_tokens": "tokens were sent, by the server's count",
    "completion_tokens": "tokens came back",
    "replies_without_usage": "replies came with no count of their tokens",
}
# Raise this when a model would reply otherwise. The cache holds a reply's text and not the number
# read from it, so it outlasts a version of the stage that only reads replies better.
_REPLIES_VERSION = 1


def _engine_identity(recipe: Recipe) -> str:
    """A server may run any model, so its model's name is part of what decides a reply."""
    infer = recipe.infer
    served = infer.endpoint.identify(recipe.chat_model or infer.served_model)
    return f"{infer.engine} {served}" if is_remote(infer.engine) else infer.engine


def _reads(recipe: Recipe) -> list[str]:
    if not recipe.infer.enabled:
        return []
    files = row_files(recipe) + ([_TRAINED_MODEL] if recipe.train.enabled else [])
    return files + ([_TRAINING_ROWS] if recipe.prompt.shots else [])


def _settings(recipe: Recipe) -> dict[str, Any]:
    if not recipe.infer.enabled:
        return {"enabled": False}
    # A trained model is among the stage's inputs, and is fingerprinted there.
    loads_model_name = not (recipe.train.enabled or recipe.chat_model)
    settings = asdict(InferenceSettings.of(recipe)) | {
        "model": find_model(recipe.model).identity() if loads_model_name else None,
        "dtype": None if recipe.chat_model else recipe.model.dtype,
        "engine": _engine_identity(recipe),
        "shots": recipe.prompt.shots,
    }
    settings["has_set_limit"] = not settings.pop("thinking_tokens") and bool(recipe.chat_model)
    return formats.fingerprinted("infer", settings)


def _open_predictor(
    recipe: Recipe, source: ModelSource | None, settings: InferenceSettings
) -> "Predictor | ChatPredictor":
    """`source` is None for a model behind a chat API."""
    if source is None:
        from numfill.inference.chat_predictor import ChatPredictor

        return ChatPredictor(recipe.chat_model or "", settings, recipe.infer.endpoint)
    from numfill.inference.predictor import Predictor

    return Predictor(source, settings, recipe.infer, recipe.vllm)


def _base_model(recipe: Recipe) -> ModelSource:
    return replace(find_model(recipe.model), bits=recipe.train.inference_bits)


def _check(recipe: Recipe) -> None:
    """The trained model does not exist yet, but it will have the base model's abilities.

    Nor do the examples, so the shortest possible ones stand in for them.
    """
    if recipe.infer.enabled:
        settings = InferenceSettings.of(recipe, [Example("", BLANK, "0")] * recipe.prompt.shots)
        source = None if recipe.chat_model else _base_model(recipe)
        _open_predictor(recipe, source, settings).close()


def _shots(work: Workspace) -> list[Example]:
    """The first training row of each of the first articles. `prepare` has shuffled them by seed."""
    wanted, aligned = work.recipe.prompt.shots, work.recipe.align.enabled
    shots: dict[str, Example] = {}
    for row in read_records(work.path(_TRAINING_ROWS), Headline) if wanted else ():
        if row.answer and is_answer(row.answer) and len(shots) < wanted:
            target = row.answer if aligned else worked_reply(row.calculation or "", row.answer)
            shots.setdefault(row.article_key(), Example(row.news, row.masked_headline, target))
    if len(shots) < wanted:
        raise NumfillError(f"prompt.shots={wanted}, but training has only {len(shots)} articles")
    return list(shots.values())


def _model(work: Workspace) -> tuple[ModelSource | None, object, dict[str, Any]]:
    """The model to ask, what identifies it in the cache, and what finds it again for `predict`."""
    recipe = work.recipe
    stored: dict[str, Any] = {"model": None, "chat_model": recipe.chat_model, "adapter_base": None}
    if recipe.chat_model:
        return None, None, stored
    if recipe.train.enabled and not recipe.train.saves_adapter:
        source = ModelSource(str(work.path(_TRAINED_MODEL)), None, recipe.model)
        stored["model"] = recipe.model.model_dump(include={"dtype", "packing"})
        stored["model"]["name"] = _TRAINED_MODEL
        return source, [work.inputs[_TRAINED_MODEL], recipe.model.dtype], stored
    source = _base_model(recipe)
    stored |= {"model": stored_model(source), "base_bits": source.bits}
    if not recipe.train.enabled:
        return source, source.identity(), stored
    stored["adapter_base"] = source.identity()
    identity = [work.inputs[_TRAINED_MODEL], source.identity()]
    return replace(source, adapter=str(work.path(_TRAINED_MODEL))), identity, stored


def _announce(recipe: Recipe, engine: str) -> dict[str, str]:
    """Log where the model runs, and return the same for the manifest."""
    if is_remote(recipe.infer.engine):
        return {"engine": engine}
    from numfill.models.devices import announce_device

    return {"engine": engine} | announce_device(f"infer: {engine}", recipe.model)


def _must_answer(work: Workspace) -> bool:
    """An ablation's baseline may never learn to end its working, and then its true score is 0."""
    recipe = work.recipe
    is_baseline = recipe.train.enabled and not recipe.align.enabled and not recipe.shortlists
    return not (work.cluster.is_trial or (is_baseline and recipe.data.eval))


def _misread_a_reply(work: Workspace) -> bool:
    """Whether a cut reply was given an answer, no reply had one, or one is now read otherwise."""
    if not work.recipe.infer.enabled:
        return False
    replies = [
        each for split in SPLITS for each in read_records(work.out / f"{split}.jsonl", Reply)
    ]
    counts = formats.MANIFEST.read(work.out / "manifest.json")["details"]
    if counts.get("replies_cut") or not any(each.answer for each in replies):
        return True
    worked = not work.recipe.align.enabled
    return not work.recipe.chat_model and any(
        each.answer != answer_in_reply(each.reply, worked=worked) for each in replies
    )


def _run(work: Workspace) -> Outcome:
    recipe = work.recipe
    if not recipe.infer.enabled:
        return Outcome(notes=["switched off: the shortlists answer"])
    settings = InferenceSettings.of(recipe, _shots(work))
    source, model_identity, stored = _model(work)

    rows = {split: work.rows_with_candidates(split) for split in SPLITS}
    all_rows = [row for split in SPLITS for row in rows[split]]
    cache_key = [
        _REPLIES_VERSION,
        model_identity,
        _engine_identity(recipe),
        asdict(settings.decoding),
    ]
    with closing(_open_predictor(recipe, source, settings)) as predictor:
        where = _announce(recipe, predictor.engine_name)
        journal = predictor.open_journal(work.cache, cache_key)
        replies, counts = predictor.answer(all_rows, journal, must_answer=_must_answer(work))
    notes = [f"{counts[name]:,} {text}" for name, text in _NOTES.items() if counts[name]]

    remaining = iter(replies)
    for split in SPLITS:
        write_records(work.out / f"{split}.jsonl", islice(remaining, len(rows[split])))
    # `numfill predict` reads this file to prompt the same model in the same manner.
    formats.INFERENCE.write(work.out / "asking.json", stored | {"inference": asdict(settings)})
    return Outcome(len(replies), len(replies), details=dict(counts) | where, notes=notes)


STAGE = Stage(
    name="infer",
    summary="Answer the validation, evaluation and test rows.",
    version=3,
    kept_versions=(1, 2),
    was_wrong=_misread_a_reply,
    reads=_reads,
    settings=_settings,
    run=_run,
    check=_check,
    resumable=True,
    job_size=lambda recipe: (
        "infer" if recipe.infer.enabled and not is_remote(recipe.infer.engine) else "data"
    ),
)
