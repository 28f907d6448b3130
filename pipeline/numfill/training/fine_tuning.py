"""Fine-tuning from start to end. Under DeepSpeed, every rank runs this."""

import logging
from collections.abc import Sequence
from contextlib import closing, suppress

from numfill.errors import Paused
from numfill.models.devices import announce_device
from numfill.models.loading import load_family, quiet_transformers
from numfill.storage.json_files import write_json
from numfill.training.arguments import training_arguments
from numfill.training.best_weights import BestWeights
from numfill.training.callbacks import (
    CheckpointCallback,
    NoStepsLeft,
    ProgressCallback,
    ValidationCallback,
    is_over,
    pause_requested,
)
from numfill.training.checkpoints import checkpoint_layout, latest_complete_checkpoint
from numfill.training.job import ChoiceRow, QuestionRow, TrainingJob, TrainingRow
from numfill.training.saving import save_results
from numfill.training.trainable_model import load_trainable_model
from numfill.training.trainers.selection import make_trainer
from numfill.training.validation_curve import ValidationCurve

log = logging.getLogger(__name__)


@quiet_transformers()
def fine_tune(
    job: TrainingJob,
    rows: Sequence[TrainingRow] | Sequence[ChoiceRow],
    validation_rows: Sequence[QuestionRow] | Sequence[ChoiceRow] = (),
) -> None:
    """Train, from the latest checkpoint if there is one, then save the model and its loss log."""
    # The arguments come first: under ZeRO-3, they make transformers partition each new model.
    arguments = training_arguments(job)
    device = announce_device("train:", job.source.settings)
    family = load_family(job.source)
    layout = checkpoint_layout(job.settings, arguments.world_size)
    checkpoint = latest_complete_checkpoint(job.folder, layout)
    if checkpoint:
        log.info("train: resuming from %s", checkpoint)

    model = load_trainable_model(job, family)
    trainer = make_trainer(job, family, model, arguments, rows)
    trainer.add_callback(CheckpointCallback(job, layout))
    best_weights = BestWeights(job, model, is_writer=arguments.should_save)
    if job.settings.eval_steps:
        trainer.validation_rows = validation_rows
        trainer.add_callback(ValidationCallback(job, job.settings.eval_steps, best_weights))
    with closing(ProgressCallback()) as progress, suppress(NoStepsLeft):
        trainer.add_callback(progress)
        trainer.train(resume_from_checkpoint=str(checkpoint) if checkpoint else None)

    last_step, curve = trainer.state.global_step, ValidationCurve.of(trainer.state.log_history)
    # A job that resumed only to save the model goes on, or a short time limit could never end it.
    has_trained = checkpoint is None or checkpoint.name != f"checkpoint-{last_step}"
    if not is_over(job, trainer.state) or (has_trained and pause_requested(job, arguments)):
        raise Paused(f"train: paused after step {last_step}")
    if arguments.should_save:
        write_json(job.device_file, device)
        if job.saving_file:
            job.saving_file.touch()
    log.info("train: saving the model")
    if job.settings.keeps_best and (best_step := curve.best_step()) and best_step != last_step:
        best_weights.restore(best_step)
    save_results(job, trainer, family)
