"""Fine-tuning from start to end. Under DeepSpeed, every rank runs this."""

import logging
from collections.abc import Sequence
from contextlib import closing

from numfill.errors import Paused
from numfill.models.loading import load_family, quiet_transformers
from numfill.training.arguments import training_arguments
from numfill.training.best_weights import BestWeights
from numfill.training.callbacks import CheckpointCallback, ProgressCallback, ValidationCallback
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
    with closing(ProgressCallback()) as progress:
        trainer.add_callback(progress)
        trainer.train(resume_from_checkpoint=str(checkpoint) if checkpoint else None)

    last_step, curve = trainer.state.global_step, ValidationCurve.of(trainer.state.log_history)
    if last_step < trainer.state.max_steps and not curve.has_stalled(job.settings.patience):
        raise Paused(f"train: paused after step {last_step}")
    if job.settings.keeps_best and (best_step := curve.best_step()) and best_step != last_step:
        best_weights.restore(best_step)
    save_results(job, trainer, family.tokenizer)
