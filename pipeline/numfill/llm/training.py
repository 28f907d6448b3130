"""Full-parameter fine-tuning on transformers' Trainer, with the loss on the answer alone."""

import logging
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers
from transformers.integrations.integration_utils import get_available_reporting_integrations

from numfill.errors import NumfillError
from numfill.llm.checkpoints import last_whole_checkpoint, remove_checkpoints, seal
from numfill.llm.families import IGNORED, Batch, Family
from numfill.llm.loading import computes_in_bfloat16, load_model
from numfill.llm.model_source import ModelSource
from numfill.progress import progress
from numfill.recipe import TrainSettings

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class TrainingRow:
    prompt: Sequence[int]
    target: Sequence[int]


@dataclass(frozen=True)
class TrainingJob:
    """Checkpoints and trackers' files go to `folder`."""

    source: ModelSource
    family: Family
    settings: TrainSettings
    seed: int
    folder: Path
    run_name: str


def check_trackers(names: Sequence[str]) -> None:
    available = get_available_reporting_integrations()
    if unknown := [name for name in names if name not in [*available, "all", "none"]]:
        raise NumfillError(
            f"train.report_to: {unknown[0]} is misspelt or not installed. "
            f"Installed trackers: {', '.join(available) or 'none'}."
        )


def fine_tune(job: TrainingJob, rows: list[TrainingRow], destination: Path) -> list[dict[str, Any]]:
    """Train, resuming if possible, and save the model. Gives the logged losses and rates."""
    arguments = _arguments(job)
    checkpoint = last_whole_checkpoint(job.folder, arguments.world_size)
    if checkpoint:
        log.info("train: resuming from %s", checkpoint)
    # The weights stay float32 under bfloat16 compute, or small updates would round to nothing.
    model = load_model(job.source, job.family, torch.float32)
    if not job.settings.dropout:
        _switch_dropout_off(model)
    with ExitStack() as open_bars:
        trainer = _AnswerTrainer(
            model=model,
            args=arguments,
            train_dataset=rows,
            data_collator=lambda batch: job.family.training_batch(
                [row.prompt for row in batch], [row.target for row in batch]
            ),
            compute_loss_func=_answer_loss,
            callbacks=[_Bookkeeping(open_bars)],
        )
        trainer.remove_callback(transformers.PrinterCallback)
        trainer.train(resume_from_checkpoint=str(checkpoint) if checkpoint else None)
    trainer.save_model(str(destination))
    job.family.tokenizer.save_pretrained(destination)
    (destination / "training_args.bin").unlink(missing_ok=True)  # A pickle that nothing needs.
    remove_checkpoints(job.folder)
    return [entry for entry in trainer.state.log_history if "loss" in entry]


def _arguments(job: TrainingJob) -> transformers.TrainingArguments:
    settings = job.settings
    trackers = get_available_reporting_integrations() if "all" in settings.report_to else None
    return transformers.TrainingArguments(
        output_dir=str(job.folder),
        run_name=job.run_name,
        seed=job.seed,
        num_train_epochs=settings.epochs,
        max_steps=settings.max_steps or -1,
        per_device_train_batch_size=settings.batch_size,
        gradient_accumulation_steps=settings.accumulation,
        learning_rate=settings.learning_rate,
        lr_scheduler_type="cosine",
        warmup_steps=settings.warmup_share,  # Below 1, this is a share of all steps.
        weight_decay=settings.weight_decay,
        optim="adamw_torch_fused",
        bf16=computes_in_bfloat16(job.source),
        use_cpu=not torch.cuda.is_available(),
        save_steps=settings.checkpoint_steps,
        logging_steps=settings.log_steps,
        logging_first_step=True,
        report_to=trackers or [name for name in settings.report_to if name not in ("all", "none")],
        disable_tqdm=True,
        remove_unused_columns=False,
    )


def _answer_loss(outputs: Any, labels: torch.Tensor, num_items_in_batch: Any) -> torch.Tensor:
    """Divided by the answer tokens of the whole step, so accumulation equals a big batch."""
    logits = outputs["logits"][:, -labels.shape[1] :].float()
    total = torch.nn.functional.cross_entropy(
        logits.flatten(0, 1), labels.flatten(), ignore_index=IGNORED, reduction="sum"
    )
    if not torch.isfinite(total):
        raise NumfillError(
            "the training loss is no longer a number. Lower train.learning_rate, or set "
            "model.dtype=float32."
        )
    loss: torch.Tensor = total / num_items_in_batch
    return loss


def _switch_dropout_off(model: torch.nn.Module) -> None:
    for module in model.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0
        for name in ("dropout", "attention_dropout", "activation_dropout"):
            if isinstance(getattr(module, name, None), float):
                setattr(module, name, 0.0)


class _AnswerTrainer(transformers.Trainer):
    def get_batch_samples(
        self, epoch_iterator: Any, num_batches: int, device: torch.device
    ) -> tuple[list[Batch], Any]:
        """Trainer's own count skips each row's first label, but ours are already shifted."""
        batches, _ = super().get_batch_samples(epoch_iterator, num_batches, device)
        if not batches:
            return batches, None
        here = torch.stack([batch["labels"].ne(IGNORED).sum() for batch in batches]).sum()
        return batches, self.accelerator.gather(here.to(device)).sum()


class _Bookkeeping(transformers.TrainerCallback):
    """Shows progress, and seals each checkpoint."""

    def __init__(self, open_bars: ExitStack) -> None:
        self._open_bars = open_bars
        self._advance: Callable[[int], None]

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        bar = progress("train", state.max_steps, state.global_step)
        self._advance = self._open_bars.enter_context(bar)

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._advance(1)
        if state.global_step >= state.max_steps:
            control.should_log = True
            control.should_save = False  # The model itself is saved next.

    def on_log(self, args: Any, state: Any, control: Any, **details: Any) -> None:
        if "loss" in details["logs"]:
            log.info("train: step %d, loss %.3f", state.global_step, details["logs"]["loss"])

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        seal(Path(args.output_dir) / f"checkpoint-{state.global_step}", args.world_size)
