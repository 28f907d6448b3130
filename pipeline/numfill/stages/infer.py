"""Have the model answer the validation, evaluation and test rows, each on its own."""

from collections import Counter
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from numfill.corpora.journal import Journal
from numfill.corpora.records import Headline, Reply
from numfill.corpora.storage import digest, record_writer
from numfill.llm.engine import Decoding, Engine, Generation
from numfill.llm.model_source import ModelSource, find_model
from numfill.llm.prompts import TaskPrompt
from numfill.progress import progress
from numfill.recipe import Recipe
from numfill.stages.contract import SPLITS, Outcome, Stage, Workspace
from numfill.text.replies import answer_in_reply

if TYPE_CHECKING:
    from numfill.llm.encoding import PromptEncoder

_MODEL = "train/model"
# Enough even for a tokenizer that takes one digit at a time.
_ROOM_FOR_A_NUMBER, _ROOM_FOR_WORKING = 16, 256
_TROUBLES = {
    "articles_shortened": "articles were shortened to fit prompt.max_tokens",
    "over_context_window": "headlines were too long for the model and got no reply",
    "replies_cut": "replies were cut at infer.max_new_tokens",
    "replies_without_answer": "replies held no answer",
}


def _decoding(recipe: Recipe) -> Decoding:
    settings, aligned = recipe.infer, recipe.align.enabled
    room = _ROOM_FOR_A_NUMBER if aligned else _ROOM_FOR_WORKING
    return Decoding(
        max_new_tokens=settings.max_new_tokens or room,
        number_only=settings.constrain and aligned,
        temperature=settings.temperature,
        seed=recipe.seed if settings.temperature else None,
    )


def _reads(recipe: Recipe) -> list[str]:
    return [f"prepare/{split}.jsonl" for split in SPLITS] + [_MODEL] * recipe.train.enabled


def _settings(recipe: Recipe) -> dict[str, Any]:
    prompt = TaskPrompt.load(recipe.prompt)
    return {
        "model": None if recipe.train.enabled else find_model(recipe.model).identity(),
        "dtype": recipe.model.dtype,
        "prompt": [prompt.system, prompt.headline, recipe.prompt.max_tokens],
        "decoding": asdict(_decoding(recipe)),
        "aligned": recipe.align.enabled,
    }


def _open_encoder(recipe: Recipe, source: ModelSource) -> "PromptEncoder":
    from numfill.llm.encoding import open_encoder

    return open_encoder(source, recipe.prompt, _decoding(recipe).max_new_tokens)


def _run(work: Workspace) -> Outcome:
    from numfill.llm.transformers_engine import TransformersEngine

    recipe, decoding = work.recipe, _decoding(work.recipe)
    if recipe.train.enabled:
        source = ModelSource(str(work.path(_MODEL)), None, recipe.model)
        model: object = [work.inputs[_MODEL], recipe.model.dtype]
    else:
        source = find_model(recipe.model)
        model = source.identity()
    encoder = _open_encoder(recipe, source)
    rows = {split: list(work.read(f"prepare/{split}.jsonl", Headline)) for split in SPLITS}
    prompts = {
        row: encoder.encode(row.news, row.masked_headline)
        for split in SPLITS
        for row in rows[split]
    }
    generations = _generate(
        TransformersEngine(source, encoder.family, recipe.infer.batch_size),
        [
            p.ids
            for p in prompts.values()
            if encoder.family.fits(len(p.ids), decoding.max_new_tokens)
        ],
        decoding,
        Journal(work.cache, "replies", [STAGE.version, model, asdict(decoding)]),
    )

    counts = Counter(dict.fromkeys(_TROUBLES, 0))
    for split in SPLITS:
        with record_writer(work.out / f"{split}.jsonl") as write:
            for row in rows[split]:
                generation = generations.get(digest(prompts[row].ids))
                reply = generation.text if generation else ""
                answer = answer_in_reply(reply, worked=not recipe.align.enabled)
                write(Reply(row.id, reply, answer))
                counts["articles_shortened"] += prompts[row].shortened
                counts["over_context_window"] += generation is None
                counts["replies_cut"] += bool(generation and generation.cut)
                counts["replies_without_answer"] += not answer
    total = sum(map(len, rows.values()))
    notes = [f"{count} {_TROUBLES[name]}" for name, count in counts.items() if count]
    return Outcome(total, total, details=dict(counts), notes=notes)


def _generate(
    engine: Engine, prompts: list[list[int]], decoding: Decoding, journal: Journal
) -> dict[str, Generation]:
    """Generations by their prompt's digest. Only those not yet in the journal are made."""
    distinct = {digest(ids): ids for ids in prompts}
    keys = [key for key in distinct if key not in journal.entries]
    with progress("infer", len(distinct), len(distinct) - len(keys)) as advance:
        for index, generation in engine.generate([distinct[key] for key in keys], decoding):
            journal.add(keys[index], asdict(generation))
            advance(1)
    return {key: Generation(**journal.entries[key]) for key in distinct}


STAGE = Stage(
    "infer",
    1,
    reads=_reads,
    settings=_settings,
    run=_run,
    check=lambda recipe: _open_encoder(recipe, find_model(recipe.model)),
)
