"""Translate the recipe's training settings into transformers' `TrainingArguments`."""

from collections.abc import Sequence

import torch
import transformers
from transformers.integrations.integration_utils import get_available_reporting_integrations

from numfill.errors import NumfillError
from numfill.models.devices import computes_in_bfloat16, device_of
from numfill.training.distributed.deepspeed_config import deepspeed_config
from numfill.training.job import TrainingJob


def training_arguments(job: TrainingJob) -> transformers.TrainingArguments:
    settings = job.settings
    deepspeed, device = deepspeed_config(settings), device_of(job.source.settings)
    return _OneDevicePerProcess(
        output_dir=str(job.folder),
        run_name=job.run_name,
        seed=job.seed,
        num_train_epochs=settings.epochs,
        max_steps=settings.max_steps or -1,
        per_device_train_batch_size=settings.batch_size,
        gradient_accumulation_steps=settings.accumulation,
        learning_rate=settings.learning_rate,
        lr_scheduler_type=settings.scheduler,
        warmup_steps=settings.warmup_share,  # Trainer reads a value below 1 as a fraction.
        weight_decay=settings.weight_decay,
        optim=settings.optimizer,
        max_grad_norm=settings.max_grad_norm,
        bf16=computes_in_bfloat16(job.source.settings),
        # `use_cpu` switches DeepSpeed off, so ranks leave it unset even when they have no GPU.
        use_cpu=device == "cpu" and not deepspeed,
        deepspeed=deepspeed,
        # A rank has already set accelerate's state up, in distributed/worker.py.
        accelerator_config={"use_configured_state": bool(deepspeed)},
        save_steps=settings.checkpoint_steps,
        logging_steps=settings.log_steps,
        report_to=resolve_trackers(settings.report_to),
        disable_tqdm=True,
        remove_unused_columns=False,
        dataloader_pin_memory=device == "cuda",
    )


def resolve_trackers(names: Sequence[str]) -> list[str]:
    """The installed experiment trackers that `train.report_to` asks for."""
    available: list[str] = get_available_reporting_integrations()
    if unknown := [name for name in names if name not in [*available, "all", "none"]]:
        raise NumfillError(
            f"train.report_to: {unknown[0]} is misspelt or not installed. "
            f"Installed trackers: {', '.join(available) or 'none'}."
        )
    return [name for name in available if name in names or "all" in names]


class _OneDevicePerProcess(transformers.TrainingArguments):
    """Stops Trainer from using every visible GPU, which would multiply the batch size."""

    @property
    def n_gpu(self) -> int:
        return min(int(super().n_gpu), 1)

    def _validate_args(self) -> None:
        """Trainer takes bfloat16 without a GPU only under `use_cpu`, which a rank cannot set."""
        use_cpu = self.use_cpu
        self.use_cpu = use_cpu or bool(self.deepspeed and not torch.cuda.is_available())
        super()._validate_args()  # type: ignore[no-untyped-call]
        self.use_cpu = use_cpu
