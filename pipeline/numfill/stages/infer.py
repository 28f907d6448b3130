"""Have the model answer the validation, evaluation and test rows, each on its own."""

from collections import Counter
from contextlib import closing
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
_ROOM_FOR_A_LONG_HEADLINE = 256
_TROUBLES = {
    "articles_shortened": "articles were shortened to fit prompt.max_tokens",
    "over_context_window": "headlines were too long for the model and got no reply",
    "replies_cut": "replies were cut at infer.max_new_tokens",
    "replies_without_answer": "replies held no answer",
}


def decoding_of(recipe: Recipe) -> Decoding:
    settings, aligned = recipe.infer, recipe.align.enabled
    room = _ROOM_FOR_A_NUMBER if aligned else _ROOM_FOR_WORKING
    return Decoding(
        max_new_tokens=settings.max_new_tokens or room,
        number_only=settings.constrain and aligned,
        temperature=settings.temperature,
        seed=recipe.seed if settings.temperature else None,
    )


def _engine_name(recipe: Recipe) -> str:
    settings = recipe.infer
    return f"endpoint {settings.served_model}" if settings.engine == "endpoint" else settings.engine


def _reads(recipe: Recipe) -> list[str]:
    return [f"prepare/{split}.jsonl" for split in SPLITS] + [_MODEL] * recipe.train.enabled


def _settings(recipe: Recipe) -> dict[str, Any]:
    prompt = TaskPrompt.load(recipe.prompt)
    return {
        "model": None if recipe.train.enabled else find_model(recipe.model).identity(),
        "dtype": recipe.model.dtype,
        "prompt": [prompt.system, prompt.headline, recipe.prompt.max_tokens],
        "decoding": asdict(decoding_of(recipe)),
        "engine": _engine_name(recipe),
        "aligned": recipe.align.enabled,
    }


def _open(recipe: Recipe, source: ModelSource) -> tuple["PromptEncoder", Engine, int]:
    """The encoder, the engine, and the most tokens of a prompt that will be answered."""
    from numfill.llm.encoding import open_encoder
    from numfill.llm.engine_choice import open_engine

    reply_tokens = decoding_of(recipe).max_new_tokens
    encoder = open_encoder(source, recipe.prompt, reply_tokens)
    longest = recipe.prompt.max_tokens + _ROOM_FOR_A_LONG_HEADLINE
    return encoder, open_engine(recipe, source, encoder.family, longest + reply_tokens), longest


def _run(work: Workspace) -> Outcome:
    recipe, decoding = work.recipe, decoding_of(work.recipe)
    if recipe.train.enabled:
        source = ModelSource(str(work.path(_MODEL)), None, recipe.model)
        model: object = [work.inputs[_MODEL], recipe.model.dtype]
    else:
        source = find_model(recipe.model)
        model = source.identity()
    encoder, engine, longest = _open(recipe, source)
    rows = {
        split: [
            (row.id, encoder.encode(row.news, row.masked_headline))
            for row in work.read(f"prepare/{split}.jsonl", Headline)
        ]
        for split in SPLITS
    }
    answerable = [
        ids
        for ids in (prompt.ids for split in SPLITS for _, prompt in rows[split])
        if len(ids) <= longest and encoder.family.fits(len(ids), decoding.max_new_tokens)
    ]
    maker = [STAGE.version, model, _engine_name(recipe), asdict(decoding)]
    with closing(engine):
        generations = _generate(engine, answerable, decoding, Journal(work.cache, "replies", maker))

    counts = Counter(dict.fromkeys(_TROUBLES, 0))
    for split in SPLITS:
        with record_writer(work.out / f"{split}.jsonl") as write:
            for row_id, prompt in rows[split]:
                generation = generations.get(digest(prompt.ids))
                reply = generation.text if generation else ""
                answer = answer_in_reply(reply, worked=not recipe.align.enabled)
                write(Reply(row_id, reply, answer))
                counts["articles_shortened"] += prompt.shortened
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
    check=lambda recipe: _open(recipe, find_model(recipe.model)),
)
