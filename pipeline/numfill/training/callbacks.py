"""What numfill does between Trainer's steps: checkpoint, pause, validate and show progress."""

import logging
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import torch
import transformers

from numfill.progress import progress
from numfill.training.best_weights import BestWeights
from numfill.training.checkpoints import checkpoint_steps, mark_complete
from numfill.training.job import TrainingJob
from numfill.training.validation_curve import ACCURACY, ValidationCurve

log = logging.getLogger(__name__)


class NoStepsLeft(Exception):
    """The loaded checkpoint is of the last step. Trainer would take one more regardless."""


def is_over(job: TrainingJob, state: Any) -> bool:
    """Whether training has reached its last step, or has stopped early."""
    has_stalled = ValidationCurve.of(state.log_history).has_stalled(job.settings.patience)
    return state.global_step >= state.max_steps or has_stalled


def pause_requested(job: TrainingJob, args: Any) -> bool:
    if job.pause_file is None:
        return False
    # Nodes may see the file at different times, but all must stop at the same step.
    # So they all stop as soon as any one of them sees it.
    sightings = torch.tensor(int(job.pause_file.exists()), device=args.device)
    if args.world_size > 1:
        torch.distributed.all_reduce(sightings)
    return bool(sightings)


class CheckpointCallback(transformers.TrainerCallback):
    """Marks each checkpoint complete once it is written, and stops at one when asked to pause."""

    def __init__(self, job: TrainingJob, layout: str) -> None:
        self._job = job
        self._layout = layout

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        # A resumed state has the saving and logging intervals of the run that wrote it.
        # This replaces them with the current recipe's.
        state.compute_steps(args, state.max_steps)
        if is_over(self._job, state):
            raise NoStepsLeft

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if state.global_step >= state.max_steps:
            # Saving the final model can take long, and a kill during it must lose no step.
            control.should_save = True
        elif pause_requested(self._job, args):
            control.should_save = True
            control.should_training_stop = True

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        args.distributed_state.wait_for_everyone()  # Each rank writes files into the checkpoint.
        if state.is_world_process_zero:
            mark_complete(self._job.folder / f"checkpoint-{state.global_step}", self._layout)


class ValidationCallback(transformers.TrainerCallback):
    """Has the validation rows answered, keeps the best step's weights, and stops a stalled run."""

    def __init__(self, job: TrainingJob, eval_steps: int, best_weights: BestWeights) -> None:
        self._job = job
        self._eval_steps = eval_steps
        self._best_weights = best_weights

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if state.global_step % self._eval_steps == 0 or state.global_step >= state.max_steps:
            control.should_evaluate = True

    def on_evaluate(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        curve, step = ValidationCurve.of(state.log_history), state.global_step
        if self._job.settings.keeps_best:
            if curve.best_step() == step:
                self._best_weights.save(step)
            # A run that resumes from a checkpoint needs what was best at that time.
            resumable = [step, *checkpoint_steps(self._job.folder)]
            self._best_weights.keep_only({curve.best_step(up_to) or 0 for up_to in resumable})
        if curve.has_stalled(self._job.settings.patience):
            control.should_training_stop = control.should_save = True


class ProgressCallback(transformers.TrainerCallback):
    """Shows a progress bar and logs the loss. Close it, even after an error, to remove the bar."""

    def __init__(self) -> None:
        self._open_bar = ExitStack()
        self._advance: Callable[[int], None] = lambda _: None

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if state.is_world_process_zero:
            bar = progress("train", state.max_steps, state.global_step)
            self._advance = self._open_bar.enter_context(bar)

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._advance(1)

    def on_log(self, args: Any, state: Any, control: Any, **details: Any) -> None:
        for name, label in (("loss", "loss"), (ACCURACY, "validation accuracy")):
            if name in details["logs"]:
                log.info("train: step %d, %s %.3f", state.global_step, label, details["logs"][name])

    def close(self) -> None:
        self._open_bar.close()
