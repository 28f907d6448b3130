"""Have the model answer each validation, evaluation and test row, and score its shortlist."""

from contextlib import closing
from dataclasses import asdict
from itertools import islice
from typing import TYPE_CHECKING, Any

from numfill.corpora.journal import Journal
from numfill.corpora.storage import write_records, write_versioned
from numfill.llm.asking import Asking
from numfill.llm.model_source import ModelSource, find_model, stored_model
from numfill.recipe import Recipe
from numfill.stages.contract import SPLITS, Outcome, Stage, Workspace, row_files

if TYPE_CHECKING:
    from numfill.llm.answering import Answerer

_MODEL = "train/model"
_TROUBLES = {
    "articles_shortened": "articles were shortened to fit prompt.max_tokens",
    "over_context_window": "headlines were too long for the model and got no reply",
    "replies_cut": "replies were cut at infer.max_new_tokens",
    "replies_without_answer": "replies held no answer",
}


def _engine_name(recipe: Recipe) -> str:
    settings = recipe.infer
    return f"endpoint {settings.served_model}" if settings.engine == "endpoint" else settings.engine


def _settings(recipe: Recipe) -> dict[str, Any]:
    return asdict(Asking.of(recipe)) | {
        "model": None if recipe.train.enabled else find_model(recipe.model).identity(),
        "dtype": recipe.model.dtype,
        "engine": _engine_name(recipe),
    }


def _open(recipe: Recipe, source: ModelSource) -> "Answerer":
    from numfill.llm.answering import Answerer

    return Answerer(source, Asking.of(recipe), recipe.infer, recipe.vllm)


def _run(work: Workspace) -> Outcome:
    recipe, asking = work.recipe, Asking.of(work.recipe)
    if recipe.train.enabled:
        source = ModelSource(str(work.path(_MODEL)), None, recipe.model)
        model: object = [work.inputs[_MODEL], recipe.model.dtype]
        stored: dict[str, Any] = {"name": _MODEL, "dtype": recipe.model.dtype}
    else:
        source = find_model(recipe.model)
        model, stored = source.identity(), stored_model(source)
    rows = {split: work.rows_with_candidates(split) for split in SPLITS}
    maker = [STAGE.version, model, _engine_name(recipe), asdict(asking.decoding)]
    with closing(_open(recipe, source)) as answerer:
        replies, troubles = answerer.answer(
            [row for split in SPLITS for row in rows[split]], Journal(work.cache, "replies", maker)
        )
    remaining = iter(replies)
    for split in SPLITS:
        write_records(work.out / f"{split}.jsonl", islice(remaining, len(rows[split])))
    write_versioned(work.out / "asking.json", 1, {"model": stored, "asking": asdict(asking)})
    notes = [f"{count} {_TROUBLES[name]}" for name, count in troubles.items() if count]
    return Outcome(len(replies), len(replies), details=dict(troubles), notes=notes)


STAGE = Stage(
    "infer",
    1,
    reads=lambda recipe: row_files(recipe) + [_MODEL] * recipe.train.enabled,
    settings=_settings,
    run=_run,
    check=lambda recipe: _open(recipe, find_model(recipe.model)),
)
