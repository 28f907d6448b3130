"""What all of numfill's trainers change in transformers' Trainer."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, cast

import torch
import transformers
from torch.utils.data import DataLoader, Dataset
from transformers.integrations.deepspeed import is_deepspeed_zero3_enabled

from numfill.models.family import IGNORED, Batch
from numfill.training.trainers.loss import answer_loss
from numfill.training.trainers.loss_log import ReportEveryStep, mean_loss_if_due
from numfill.training.trainers.replying import count_right_replies
from numfill.training.trainers.sampler import EpochSampler
from numfill.training.validation_curve import ACCURACY


class _RowIndices(Dataset[int]):
    """Each item is its own index. A `range` would turn `DUMMY_ROW`, -1, into the last row."""

    def __init__(self, count: int) -> None:
        self._count = count

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: int) -> int:
        return index


class BaseTrainer(transformers.Trainer, ABC):
    """Takes rows in a reproducible order, and averages the loss over all the labels of a step.

    The dataset that Trainer sees is only the rows' indices. A subclass makes batches from those.
    """

    def __init__(
        self,
        model: Any,
        arguments: transformers.TrainingArguments,
        family: Any,
        rows: Sequence[Any],
    ) -> None:
        self._family = family
        self._rows = rows
        self.validation_rows: Sequence[Any] = ()
        self._row_indices = _RowIndices(len(rows))
        super().__init__(
            model=model,
            args=arguments,
            train_dataset=self._row_indices,
            compute_loss_func=answer_loss,
        )
        self.remove_callback(transformers.PrinterCallback)  # It prints to standard output.
        self.add_callback(ReportEveryStep())

    @abstractmethod
    def make_batch(self, indices: list[int]) -> Batch:
        """The batch for these rows. Each of its `labels` that is not `IGNORED` counts once."""

    def count_right(self) -> int:
        """How many of this rank's share of `validation_rows` the model gets right."""
        return count_right_replies(
            self.model,
            self._family,
            self.validation_rows,
            self.args,
            in_lockstep=is_deepspeed_zero3_enabled(),
        )

    def evaluate(self, *_args: Any, **_kwargs: Any) -> dict[str, float]:
        """Trainer calls this when a callback asks. It gives the task's accuracy, and not a loss."""
        cast(Any, self.model).eval()  # Each training step switches it back.
        right = self.accelerator.gather(torch.tensor([self.count_right()], device=self.args.device))
        metrics = {ACCURACY: int(right.sum()) / len(self.validation_rows)}
        self.log(dict(metrics))
        self.control = self.callback_handler.on_evaluate(
            self.args, self.state, self.control, metrics
        )
        return metrics

    def log(self, logs: dict[str, float], start_time: float | None = None) -> None:
        if "loss" in logs:
            mean = mean_loss_if_due(logs["loss"], self.state, self.control)
            if mean is None:
                return
            logs["loss"] = mean
        super().log(logs, start_time)

    def get_train_dataloader(self) -> DataLoader[int]:
        args = self.args
        rows_per_step = args.train_batch_size * args.gradient_accumulation_steps * args.world_size
        sampler = EpochSampler(
            row_count=len(self._rows),
            rows_per_step=rows_per_step,
            seed=args.seed,
            steps_done=lambda: self.state.global_step,
            pad_last_step=self.is_deepspeed_enabled,
        )
        loader = DataLoader(
            self._row_indices,
            batch_size=args.train_batch_size,
            sampler=sampler,
            collate_fn=self.make_batch,
            pin_memory=args.dataloader_pin_memory,
        )
        # accelerate deals the batches out to the ranks, and moves each to its rank's device.
        prepared: DataLoader[int] = self.accelerator.prepare(loader)
        return prepared

    def get_batch_samples(
        self, epoch_iterator: Any, num_batches: int, device: torch.device
    ) -> tuple[list[Batch], Any]:
        """One step's batches, and the number of labels in that step across all ranks.

        Trainer's count skips the first label of each row, which it expects the model to shift
        away. Our labels are already shifted, so they are counted again.
        """
        batches, _ = super().get_batch_samples(epoch_iterator, num_batches, device)
        if not batches:
            return batches, None
        on_this_rank = torch.stack([batch["labels"].ne(IGNORED).sum() for batch in batches]).sum()
        return batches, self.accelerator.gather(on_this_rank.to(device)).sum()

    def _issue_warnings_after_load(self, load_result: Any) -> None:
        """A checkpoint has a tied weight under one name. Trainer would call the others missing."""
        weights = cast(Any, self.model).state_dict(keep_vars=True)
        loaded = {id(weights[name]) for name in weights.keys() - load_result.missing_keys}
        missing = [name for name in load_result.missing_keys if id(weights[name]) not in loaded]
        super()._issue_warnings_after_load(load_result._replace(missing_keys=missing))

    def save_model(self, *args: Any, **kwargs: Any) -> None:
        """Trainer calls this for each checkpoint. DeepSpeed's files already hold the weights."""
        if not self.is_deepspeed_enabled:
            super().save_model(*args, **kwargs)
