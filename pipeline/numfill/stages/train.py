"""Fine-tune the model: to write the aligned answers, or to choose among the shortlists."""

import logging
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from numfill.corpora.records import Example
from numfill.errors import NumfillError
from numfill.models.prompts import TaskPrompt
from numfill.models.source import ModelSource, find_model
from numfill.recipe import Recipe
from numfill.stages.contract import TRAINING_FILES, Outcome, Stage, Workspace
from numfill.storage.atomic import atomic_write
from numfill.storage.json_files import read_records
from numfill.training.checkpoints import remove_checkpoints
from numfill.training.job import TrainingJob

if TYPE_CHECKING:
    from numfill.training.dataset import EncodedDataset

log = logging.getLogger(__name__)

_EXAMPLES = "align/examples.jsonl"
# These say how and where training runs, not what it learns, so changing them does not retrain.
_NOT_FINGERPRINTED = {
    "checkpoint_steps",
    "log_steps",
    "report_to",
    "activation_checkpointing",
    "deepspeed",
    "ranks",
}


def _reads(recipe: Recipe) -> list[str]:
    if recipe.trains_to_choose:
        return list(TRAINING_FILES)
    return [_EXAMPLES] if recipe.train.enabled else []


def _settings(recipe: Recipe) -> dict[str, Any]:
    if not recipe.train.enabled:
        return {"enabled": False}
    # Settings that have no effect on this recipe are left out, so changing them does not retrain.
    prompt = asdict(TaskPrompt.load(recipe.prompt))
    if not recipe.maths_sources:
        del prompt["problem"]
    return recipe.train.model_dump(exclude=_NOT_FINGERPRINTED) | {
        "model": find_model(recipe.model).identity(),
        "prompt": prompt | {"max_tokens": recipe.prompt.max_tokens},
        "lora": recipe.train.lora.model_dump() if recipe.train.lora.enabled else None,
        "epochs": None if recipe.train.max_steps else recipe.train.epochs,
        "seed": recipe.seed,
    }


def _check(recipe: Recipe) -> None:
    if recipe.train.enabled:
        from numfill.models.encoding import open_encoder
        from numfill.training.checks import check_training

        source = find_model(recipe.model)
        check_training(source, open_encoder(source, recipe.prompt).family, recipe.train)


def _run(work: Workspace) -> Outcome:
    recipe = work.recipe
    if not recipe.train.enabled:
        return Outcome(notes=["switched off: model.name is used as it is"])
    from numfill.training.distributed.launch import rank_count, train_on_ranks
    from numfill.training.fine_tuning import fine_tune

    job = TrainingJob(
        source=find_model(recipe.model),
        settings=recipe.train,
        seed=recipe.seed,
        folder=work.out,
        run_name=work.run_dir.name,
        pause_file=work.cluster.pause_file,
    )
    dataset = _encode(work, job.source)
    if not dataset.rows:
        raise NumfillError(
            f"train: nothing is left to train on (dropped: {dict(dataset.dropped)}). "
            "Raise prompt.max_tokens, or see align/dropped.jsonl."
        )
    log.info("train: the first example, as the model sees it\n%s", dataset.preview)
    with atomic_write(work.out / "example.txt") as out:
        out.write(dataset.preview + "\n")

    if job.is_finished():  # An earlier attempt was stopped between saving and tidying up.
        log.info("train: the model was already saved")
    elif recipe.train.deepspeed:
        train_on_ranks(job, dataset.rows, work.cluster)
    else:
        fine_tune(job, dataset.rows)
    remove_checkpoints(work.out)
    return _outcome(job, dataset, rank_count(job.settings, work.cluster.ranks))


def _encode(work: Workspace, source: ModelSource) -> "EncodedDataset":
    from numfill.models.encoding import open_encoder
    from numfill.training.dataset import encode_choices, encode_examples

    encoder = open_encoder(source, work.recipe.prompt)
    if not work.recipe.trains_to_choose:
        return encode_examples(work.read(_EXAMPLES, Example), encoder)
    shortlisted = work.rows_with_candidates("train")
    return encode_choices(shortlisted, work.recipe.train.hardest_share, encoder)


def _outcome(job: TrainingJob, dataset: "EncodedDataset", ranks: int) -> Outcome:
    last_logged: dict[str, Any] = list(read_records(job.log_file, dict))[-1]
    details = {
        "articles_shortened": dataset.shortened,
        "tokens": dataset.tokens,
        "supervised_tokens": dataset.supervised_tokens,
        "ranks": ranks,
        "steps": last_logged["step"],
        "last_loss": last_logged["loss"],
    }
    notes = []
    if dataset.shortened:
        notes.append(f"{dataset.shortened} articles were shortened to fit prompt.max_tokens")
    rows_out = len(dataset.rows)
    rows_in = rows_out + dataset.dropped.total()
    return Outcome(rows_in, rows_out, dataset.dropped, details, notes)


STAGE = Stage(
    name="train",
    summary="Fine-tune the model.",
    version=1,
    reads=_reads,
    settings=_settings,
    run=_run,
    check=_check,
    precious=True,
    resumable=True,
    job_size=lambda recipe: "train" if recipe.train.enabled else "data",
)
