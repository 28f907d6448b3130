"""Trainers that pack a chat model's rows. They give the padded trainer's loss and gradients."""

from collections.abc import Sequence
from typing import Any

import torch
import transformers

from numfill.models.allocator import keep_freed_memory
from numfill.models.family import IGNORED, Batch, Family
from numfill.models.packing.lean_layers import use_lean_layers
from numfill.models.packing.segments import (
    KVCache,
    Segment,
    group_by_token_budget,
    packed_inputs,
    packed_logits,
    shared_prefix_length,
    use_packed_attention,
)
from numfill.training.job import TrainingRow
from numfill.training.trainers.base import BaseTrainer
from numfill.training.trainers.loss import answer_loss
from numfill.training.trainers.sampler import DUMMY_ROW

# This many keep a CPU's matrix products at full speed. More would only cost memory.
_TOKENS_PER_PASS = 704


class PackedTrainer(BaseTrainer):
    """Runs each batch in one pass, with its rows end to end."""

    _rows: Sequence[TrainingRow]

    def __init__(
        self,
        model: Any,
        arguments: transformers.TrainingArguments,
        family: Family,
        rows: Sequence[TrainingRow],
    ) -> None:
        self._padded_attention = model.config._attn_implementation
        use_packed_attention(model)
        super().__init__(model, arguments, family, rows)

    def count_right(self) -> int:
        """transformers' `generate` writes the replies, and it takes padded batches."""
        model: Any = self.model
        model.set_attn_implementation(self._padded_attention)
        right = super().count_right()
        use_packed_attention(model)
        return right

    def make_batch(self, indices: list[int]) -> Batch:
        """`labels` holds all the rows' targets, end to end, as the logits will be."""
        labels: list[int] = []
        for index in indices:
            target = self._rows[index].target
            labels.extend([IGNORED] * len(target) if index == DUMMY_ROW else target)
        return {"row_indices": torch.tensor(indices), "labels": torch.tensor([labels])}

    def compute_loss(
        self,
        model: Any,
        inputs: Batch,
        return_outputs: bool = False,
        num_items_in_batch: Any = None,
    ) -> Any:
        segments = [_segment(row, 0, {}) for row in self._rows_of(inputs)]
        outputs = model(**packed_inputs(segments, inputs["labels"].device))
        # The loss is already divided by the labels of all ranks, and DeepSpeed will average the
        # ranks' gradients. Multiplying by the number of ranks undoes that second division.
        return answer_loss(outputs, inputs["labels"], num_items_in_batch) * self.args.world_size

    def _rows_of(self, batch: Batch) -> list[TrainingRow]:
        return [self._rows[index] for index in batch["row_indices"].tolist()]


class CpuPackedTrainer(PackedTrainer):
    """Runs the prefix that a batch's prompts share once, then the rest of its rows a few at a time.

    It is for one process in float32: it runs its backward passes itself and adds straight into the
    gradients, which DeepSpeed and mixed precision would not see.
    """

    def __init__(
        self,
        model: Any,
        arguments: transformers.TrainingArguments,
        family: Family,
        rows: Sequence[TrainingRow],
    ) -> None:
        keep_freed_memory()
        use_lean_layers(model)
        super().__init__(model, arguments, family, rows)
        # Gradients allocated afresh in each step would land among the activations, and fragment
        # the heap. These are allocated once, and reused.
        self._gradient_buffers = {
            parameter: torch.zeros_like(parameter)
            for parameter in model.parameters()
            if parameter.requires_grad
        }

    def training_step(self, model: Any, inputs: Batch, num_items_in_batch: Any = None) -> Any:
        model.train()
        self._attach_gradient_buffers()
        rows = self._rows_of(inputs)

        prefix_length = shared_prefix_length([row.prompt for row in rows])
        prefix_cache: KVCache = {}
        if prefix_length:
            prefix = Segment(rows[0].prompt[:prefix_length], logit_count=0, new_cache=prefix_cache)
            packed_logits(model, [prefix])

        # The rows attend to a detached copy of the prefix's cache, so their backward passes stop
        # at the copy and add up there. The prefix then needs only one backward pass for them all.
        detached_cache = _detach(prefix_cache)
        segments = [_segment(row, prefix_length, detached_cache) for row in rows]
        loss = _forward_and_backward(model, segments, inputs["labels"], num_items_in_batch)
        _backward_through_prefix(prefix_cache, detached_cache)
        return loss

    def _attach_gradient_buffers(self) -> None:
        """Trainer sets gradients to None after each update, but lean layers add to them."""
        for parameter, buffer in self._gradient_buffers.items():
            if parameter.grad is None:
                parameter.grad = buffer.zero_()


def _segment(row: TrainingRow, prefix_length: int, prefix_cache: KVCache) -> Segment:
    """The row after its prefix. The target's last token is only predicted, so it is no input."""
    ids = [*row.prompt[prefix_length:], *row.target[:-1]]
    return Segment(ids, prefix_cache, logit_count=len(row.target))


def _forward_and_backward(
    model: Any, segments: Sequence[Segment], labels: torch.Tensor, labels_in_step: Any
) -> torch.Tensor:
    """Each group's backward pass frees its activations before the next group runs."""
    total_loss = torch.zeros(())
    start = 0
    for group in group_by_token_budget(segments, _TOKENS_PER_PASS):
        logits = packed_logits(model, group)
        end = start + len(logits)
        loss = answer_loss({"logits": logits[None]}, labels[:, start:end], labels_in_step)
        torch.autograd.backward(loss)
        total_loss += loss.detach()
        start = end
    return total_loss


def _detach(cache: KVCache) -> KVCache:
    def detached(tensor: torch.Tensor) -> torch.Tensor:
        return tensor.detach().requires_grad_(tensor.requires_grad)

    return {layer: (detached(keys), detached(values)) for layer, (keys, values) in cache.items()}


def _backward_through_prefix(cache: KVCache, detached_cache: KVCache) -> None:
    tensors, gradients = [], []
    for layer in cache:
        for tensor, detached in zip(cache[layer], detached_cache[layer], strict=True):
            if detached.grad is not None:  # A frozen layer's keys and values have no gradient.
                tensors.append(tensor)
                gradients.append(detached.grad)
    torch.autograd.backward(tensors, gradients)
