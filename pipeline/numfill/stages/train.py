"""Fine-tune every parameter of the model on the aligned examples."""

import logging
from array import array
from collections import Counter
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from numfill.corpora.records import Example
from numfill.corpora.storage import atomic_write, read_records
from numfill.errors import NumfillError
from numfill.llm.checkpoints import remove_checkpoints
from numfill.llm.model_source import find_model
from numfill.llm.prompts import TaskPrompt
from numfill.llm.training_job import TrainingJob, TrainingRow
from numfill.recipe import Recipe
from numfill.stages.contract import Outcome, Stage, Workspace

if TYPE_CHECKING:
    from numfill.llm.encoding import PromptEncoder

log = logging.getLogger(__name__)

_EXAMPLES = "align/examples.jsonl"
# How and where training runs. Changing these does not retrain.
_LOGISTICS = {
    "checkpoint_steps",
    "log_steps",
    "report_to",
    "activation_checkpointing",
    "deepspeed",
    "ranks",
}


def _settings(recipe: Recipe) -> dict[str, Any]:
    if not recipe.train.enabled:
        return {"enabled": False}
    prompt = asdict(TaskPrompt.load(recipe.prompt))
    if not recipe.maths_sources:
        del prompt["problem"]
    return recipe.train.model_dump(exclude=_LOGISTICS) | {
        "model": find_model(recipe.model).identity(),
        "prompt": prompt | {"max_tokens": recipe.prompt.max_tokens},
        "lora": recipe.train.lora.model_dump() if recipe.train.lora.enabled else None,
        "epochs": None if recipe.train.max_steps else recipe.train.epochs,
        "seed": recipe.seed,
    }


def _check(recipe: Recipe) -> None:
    if recipe.train.enabled:
        from numfill.llm.encoding import open_encoder
        from numfill.llm.training_checks import check_training

        source = find_model(recipe.model)
        check_training(source, open_encoder(source, recipe.prompt).family, recipe.train)


def _run(work: Workspace) -> Outcome:
    recipe = work.recipe
    if not recipe.train.enabled:
        return Outcome(notes=["switched off: model.name is used as it is"])
    from numfill.llm.encoding import open_encoder
    from numfill.llm.launching import rank_count, train_on_ranks
    from numfill.llm.training import fine_tune

    source = find_model(recipe.model)
    encoder = open_encoder(source, recipe.prompt)
    rows, outcome = _encode(work, encoder)
    shown = _show(rows[0], encoder)
    log.info("train: the first example, as the model sees it\n%s", shown)
    with atomic_write(work.out / "example.txt") as out:
        out.write(shown + "\n")
    job = TrainingJob(
        source, recipe.train, recipe.seed, work.out, work.run_dir.name, work.launcher.pause_file
    )
    # The log is written last, so with it there, a stopped run had only tidying left to do.
    if (work.out / "log.jsonl").exists():
        log.info("train: the model was already saved")
    elif recipe.train.deepspeed:
        train_on_ranks(job, rows, work.launcher)
    else:
        fine_tune(job, rows)
    remove_checkpoints(work.out)
    last: dict[str, Any] = list(read_records(work.out / "log.jsonl", dict))[-1]
    ranks = rank_count(job, work.launcher)
    outcome.details |= {"ranks": ranks, "steps": last["step"], "last_loss": last["loss"]}
    return outcome


def _encode(work: Workspace, encoder: "PromptEncoder") -> tuple[list[TrainingRow], Outcome]:
    rows: list[TrainingRow] = []
    dropped: Counter[str] = Counter()
    shortened = 0
    for example in work.read(_EXAMPLES, Example):
        prompt = encoder.encode(example.text, example.headline)
        target = encoder.family.target_ids(example.target)
        if len(prompt.ids) > encoder.max_tokens:
            dropped["over_prompt_max_tokens"] += 1
        elif not encoder.family.fits(len(prompt.ids), len(target)):
            dropped["over_context_window"] += 1
        else:
            rows.append(TrainingRow(array("i", prompt.ids), array("i", target)))
            shortened += prompt.shortened
    total = len(rows) + dropped.total()
    if not rows:
        raise NumfillError(
            f"train: nothing is left to train on ({total} examples, dropped: {dict(dropped)}). "
            "Raise prompt.max_tokens, or see align/dropped.jsonl."
        )
    details = {
        "articles_shortened": shortened,
        "tokens": sum(len(row.prompt) + len(row.target) for row in rows),
        "supervised_tokens": sum(len(row.target) for row in rows),
    }
    notes = [f"{shortened} articles were shortened to fit prompt.max_tokens"] if shortened else []
    return rows, Outcome(total, len(rows), dropped, details, notes)


def _show(row: TrainingRow, encoder: "PromptEncoder") -> str:
    family = encoder.family
    supervised = [family.decode([token], controls=True) for token in row.target]
    return f"{family.decode(list(row.prompt), controls=True)}\nsupervised tokens: {supervised}"


STAGE = Stage(
    "train",
    1,
    reads=lambda recipe: [_EXAMPLES] if recipe.train.enabled else [],
    settings=_settings,
    run=_run,
    check=_check,
    precious=True,
)
