"""Fine-tune the model: to write the aligned answers, or to choose among the shortlists."""

import logging
import shutil
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numfill.corpora.records import Example, Headline
from numfill.errors import NumfillError
from numfill.models.prompts import TaskPrompt
from numfill.models.source import find_model
from numfill.recipe import Recipe
from numfill.stages.contract import TRAINING_FILES, Outcome, Stage, Workspace
from numfill.storage import formats
from numfill.storage.atomic import atomic_write
from numfill.storage.json_files import read_records
from numfill.training.checkpoints import remove_checkpoints
from numfill.training.identity import deciding_settings, other_rows_per_step
from numfill.training.job import DEVICE_FILE, HANDOVER_FOLDER, TrainingJob
from numfill.training.validation_curve import ValidationCurve

if TYPE_CHECKING:
    from numfill.models.encoding import PromptEncoder
    from numfill.training.dataset import EncodedDataset

log = logging.getLogger(__name__)

_EXAMPLES = "align/examples.jsonl"
_VALIDATION_ROWS, _VALIDATION_SHORTLISTS = "prepare/validation.jsonl", "shortlist/validation.jsonl"


def _reads(recipe: Recipe) -> list[str]:
    if not recipe.train.enabled:
        return []
    if recipe.trains_to_choose:
        training, validation = list(TRAINING_FILES), [_VALIDATION_ROWS, _VALIDATION_SHORTLISTS]
    else:
        training, validation = [_EXAMPLES], [_VALIDATION_ROWS]
    return training + validation if recipe.train.eval_steps else training


def _settings(recipe: Recipe) -> dict[str, Any]:
    if not recipe.train.enabled:
        return {"enabled": False}
    # Settings that have no effect on this recipe are left out, so changing them does not retrain.
    prompt = asdict(TaskPrompt.load(recipe.prompt))
    if not recipe.maths_sources:
        del prompt["problem"]
    return deciding_settings(recipe.train) | {
        "model": find_model(recipe.model).identity(),
        "prompt": prompt | {"max_tokens": recipe.prompt.max_tokens},
        "seed": recipe.training_seed,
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
    from numfill.models.encoding import open_encoder
    from numfill.training.distributed.launch import rank_count, train_on_ranks
    from numfill.training.fine_tuning import fine_tune

    job = TrainingJob(
        source=find_model(recipe.model),
        settings=recipe.train,
        seed=recipe.training_seed,
        folder=work.out,
        run_name=work.run_dir.name,
        pause_file=work.cluster.pause_file,
    )
    encoder = open_encoder(job.source, recipe.prompt)
    validation_rows = _encode_validation(work, encoder) if recipe.train.eval_steps else []
    dataset = _encode(work, encoder)
    if not dataset.rows:
        raise NumfillError(
            f"train: nothing is left to train on (dropped: {dict(dataset.dropped)}). "
            "Raise prompt.max_tokens, or see align/dropped.jsonl."
        )
    log.info("train: the first example, as the model sees it\n%s", dataset.preview)
    with atomic_write(work.out / "example.txt") as out:
        out.write(dataset.preview + "\n")

    if job.is_finished():  # An earlier attempt was stopped just after saving.
        log.info("train: the model was already saved")
    elif recipe.train.deepspeed:
        train_on_ranks(job, dataset.rows, validation_rows, work.cluster)
    else:
        fine_tune(job, dataset.rows, validation_rows)
    outcome = _outcome(job, dataset, rank_count(job.settings, recipe.model))
    if validation_rows:
        _add_validation(outcome, job, len(validation_rows))
    return outcome


def _encode(work: Workspace, encoder: "PromptEncoder") -> "EncodedDataset":
    from numfill.training.dataset import encode_choices, encode_examples

    if not work.recipe.trains_to_choose:
        return encode_examples(work.read(_EXAMPLES, Example), encoder)
    shortlisted = work.rows_with_candidates("train")
    return encode_choices(shortlisted, work.recipe.train.hardest_share, encoder)


def _encode_validation(work: Workspace, encoder: "PromptEncoder") -> list[Any]:
    from numfill.training.dataset import encode_validation_choices, encode_validation_questions

    rows: list[Any]
    if work.recipe.trains_to_choose:
        rows = encode_validation_choices(work.rows_with_candidates("validation"), encoder)
    else:
        headlines, worked = work.read(_VALIDATION_ROWS, Headline), not work.recipe.align.enabled
        rows = encode_validation_questions(headlines, encoder, worked=worked)
    if not rows:
        raise NumfillError(
            "train.eval_steps: there is no validation row that the model can hold. Give "
            "data.validation or more training rows, or lower prompt.max_tokens."
        )
    return rows


def _add_validation(outcome: Outcome, job: TrainingJob, row_count: int) -> None:
    curve, last_step = (
        ValidationCurve.of(read_records(job.log_file, dict)),
        outcome.details["steps"],
    )
    best_step = curve.best_step() or last_step
    kept_step = best_step if job.settings.keeps_best else last_step
    outcome.details |= {
        "validation_rows": row_count,
        "best_step": best_step,
        "kept_step": kept_step,
    }
    if curve.has_stalled(job.settings.patience):
        outcome.notes.append(f"stopped at step {last_step}, as train.patience ran out")
    outcome.notes.append(
        f"the best accuracy on {row_count} validation rows was {curve.accuracies[best_step]:.3f}, "
        f"at step {best_step}. The saved model is that of step {kept_step}"
    )


def _outcome(job: TrainingJob, dataset: "EncodedDataset", ranks: int) -> Outcome:
    last_logged: dict[str, Any] = list(read_records(job.log_file, dict))[-1]
    details = {
        "articles_shortened": dataset.shortened,
        "tokens": dataset.tokens,
        "supervised_tokens": dataset.supervised_tokens,
        "ranks": ranks,
        "rows_per_step": job.settings.rows_per_step(ranks),
        "steps": last_logged["step"],
        "last_loss": last_logged["loss"],
    }
    details |= formats.device_details(job.device_file)
    notes = []
    if dataset.shortened:
        notes.append(f"{dataset.shortened} articles were shortened to fit prompt.max_tokens")
    rows_out = len(dataset.rows)
    rows_in = rows_out + dataset.dropped.total()
    return Outcome(rows_in, rows_out, dataset.dropped, details, notes)


def _tidy(folder: Path) -> None:
    remove_checkpoints(folder)
    shutil.rmtree(folder / HANDOVER_FOLDER, ignore_errors=True)
    (folder / DEVICE_FILE).unlink(missing_ok=True)


STAGE = Stage(
    name="train",
    summary="Fine-tune the model.",
    version=1,
    reads=_reads,
    settings=_settings,
    run=_run,
    check=_check,
    objection=other_rows_per_step,
    tidy=_tidy,
    precious=True,
    resumable=True,
    job_size=lambda recipe: "train" if recipe.train.enabled else "data",
)
