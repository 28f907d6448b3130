"""Train a masked model to choose among a shortlist's candidates, together with the ranker."""

from collections.abc import Sequence
from typing import Any, cast

import torch

from numfill.models.allocator import keep_freed_memory
from numfill.models.families.masked import MaskedFamily
from numfill.models.family import Batch
from numfill.training.job import ChoiceRow
from numfill.training.trainers.base import BaseTrainer
from numfill.training.trainers.loss import average_over_step

# These weights are about the best blend for a model that has not been fine-tuned yet.
_RANKER_WEIGHT = 0.8
_MODEL_WEIGHT = 0.4


class ChoiceTrainer(BaseTrainer):
    """The loss is on a blend of both scores, so the model learns only what the ranker misses."""

    _family: MaskedFamily
    _rows: Sequence[ChoiceRow]

    def train(self, *args: Any, **kwargs: Any) -> Any:
        if self.args.use_cpu:
            keep_freed_memory()
            if self.args.bf16:
                # On a CPU, fused attention's backward pass is slow in bfloat16.
                cast(Any, self.model).set_attn_implementation("eager")
        return super().train(*args, **kwargs)

    def make_batch(self, indices: list[int]) -> Batch:
        """A row's one label is its index, by which `compute_loss` finds its candidates."""
        prompts = [self._rows[index].prompt for index in indices]
        return self._family.prompt_batch(prompts) | {"labels": torch.tensor(indices)}

    def compute_loss(
        self,
        model: Any,
        inputs: Batch,
        return_outputs: bool = False,
        num_items_in_batch: Any = None,
    ) -> Any:
        summed_loss = torch.zeros((), device=model.device)
        mask_log_probs = self._family.mask_log_probs(model, inputs)
        for index, token_log_probs in zip(inputs["labels"].tolist(), mask_log_probs, strict=True):
            row = self._rows[index]
            summed_loss = summed_loss - _blended_log_probs(row, token_log_probs)[row.answer_index]
        return average_over_step(summed_loss, num_items_in_batch)

    def count_right(self) -> int:
        """The blend is what this model is trained for, so it is the blend that is scored."""
        rows, size, right = self.validation_rows, self.args.per_device_train_batch_size, 0
        for batch in (rows[start : start + size] for start in range(0, len(rows), size)):
            inputs = self._family.prompt_batch([row.prompt for row in batch])
            with torch.no_grad():
                mask_log_probs = self._family.mask_log_probs(self.model, inputs)
            for row, token_log_probs in zip(batch, mask_log_probs, strict=True):
                right += int(_blended_log_probs(row, token_log_probs).argmax()) == row.answer_index
        return right


def _blended_log_probs(row: ChoiceRow, token_log_probs: torch.Tensor) -> torch.Tensor:
    """One for each of the row's candidates, given the model's log-probabilities at the mask."""
    # A candidate's probability is the sum of those of the tokens that it can begin with.
    model_log_probs = torch.stack(
        [token_log_probs[list(ids)].logsumexp(0) for ids in row.first_token_ids]
    )
    ranker_log_probs = model_log_probs.new_tensor(row.ranker_log_probs)
    blended = _MODEL_WEIGHT * model_log_probs + _RANKER_WEIGHT * ranker_log_probs
    return blended.log_softmax(0)
