"""Run several rows through a chat model in one pass, laid end to end with no padding.

In these models, tokens meet only in attention. So if attention stays within each row, every row
gets the results that it would get alone. A row, or part of one, is a `Segment`, and may continue
from cached keys and values. That is how a prefix common to many prompts is computed only once.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import torch
import transformers

from numfill.models.family import Batch, Family
from numfill.models.packing.batched_attention import attend_to_own_rows
from numfill.models.packing.causal_attention import attend, is_cpu_float32
from numfill.models.token_ids import Prompts, common_prefix_length

# For each layer's index, the keys and values so far, both [1, KV heads, tokens, head size].
KVCache = dict[int, tuple[torch.Tensor, torch.Tensor]]

_ATTENTION_NAME = "numfill_packed"
_PACKABLE_MODEL_TYPES = ("llama", "mistral", "qwen2", "qwen3")
# Other kinds of RoPE rescale by the highest position in a pass, so rows would affect each other.
_PACKABLE_ROPE_TYPES = ("default", "linear", "llama3", "yarn")


@dataclass(frozen=True)
class Segment:
    """Consecutive tokens of one row."""

    ids: Sequence[int]
    # The keys and values of the row's earlier tokens. A pass never changes them.
    past: KVCache = field(default_factory=dict)
    # Logits are computed only for this many of the last tokens.
    logit_count: int = 1
    # Pass an empty dict to have it filled with the keys and values of `past` and `ids` together.
    new_cache: KVCache | None = None

    @property
    def past_length(self) -> int:
        if not self.past:
            return 0
        first_layer_keys, _ = self.past[0]
        return first_layer_keys.shape[2]


def can_pack(family: Family) -> bool:
    """Whether packing gives this model the same results as padding does."""
    config = family.config
    return (
        family.supports_packing
        and config.model_type in _PACKABLE_MODEL_TYPES
        and not getattr(config, "sliding_window", None)
        and config.rope_parameters.get("rope_type", "default") in _PACKABLE_ROPE_TYPES
    )


def use_packed_attention(model: Any) -> None:
    """Switch the model's attention over. Afterwards the model takes only `packed_inputs`."""
    transformers.AttentionInterface.register(_ATTENTION_NAME, _attend_within_segments)
    model.set_attn_implementation(_ATTENTION_NAME)


def packed_inputs(segments: Sequence[Segment], device: torch.device) -> Batch:
    """The model's arguments for a batch of one long row, made of all the segments."""
    ids: list[int] = []
    positions: list[int] = []
    logit_indices: list[int] = []
    for segment in segments:
        ids.extend(segment.ids)
        positions.extend(range(segment.past_length, segment.past_length + len(segment.ids)))
        logit_indices.extend(range(len(ids) - segment.logit_count, len(ids)))
    return {
        "input_ids": torch.tensor([ids], dtype=torch.long, device=device),
        "position_ids": torch.tensor([positions], dtype=torch.long, device=device),
        "logits_to_keep": torch.tensor(logit_indices, dtype=torch.long, device=device),
        "use_cache": False,
        "segments": segments,  # transformers passes unknown arguments on to the attention function.
    }


def packed_logits(model: Any, segments: Sequence[Segment]) -> torch.Tensor:
    """Run one pass, and return logits as [the segments' total `logit_count`, vocabulary].

    The last feed-forward block skips the other tokens, whose outputs nothing reads. Do not use
    this with activation checkpointing, which would recompute that block without the shortcut.
    """
    inputs = packed_inputs(segments, model.device)
    last_mlp = model.get_decoder().layers[-1].mlp
    with _computing_only_at(last_mlp, inputs["logits_to_keep"]):
        logits: torch.Tensor = model(**inputs).logits[0]
    return logits


def shared_prefix_length(prompts: Prompts) -> int:
    """How many leading tokens can be computed once for all the prompts.

    A prompt's last token is never among them, because each prompt needs its logits.
    """
    if len(prompts) < 2:
        return 0
    return common_prefix_length([prompt[:-1] for prompt in prompts])


def group_by_token_budget(segments: Sequence[Segment], budget: int) -> Iterator[list[Segment]]:
    """Group the segments, in order, into passes of at most `budget` tokens, not counting `past`.

    A segment that exceeds the budget gets a pass alone.
    """
    group: list[Segment] = []
    group_tokens = 0
    for segment in segments:
        if group and group_tokens + len(segment.ids) > budget:
            yield group
            group, group_tokens = [], 0
        group.append(segment)
        group_tokens += len(segment.ids)
    if group:
        yield group


@contextmanager
def _computing_only_at(module: torch.nn.Module, indices: torch.Tensor) -> Iterator[None]:
    """Within the block, the module computes only the tokens at `indices`, and gives 0 elsewhere."""
    full_shape = torch.Size()

    def select_tokens(_module: Any, inputs: tuple[torch.Tensor]) -> torch.Tensor:
        nonlocal full_shape
        full_shape = inputs[0].shape
        return inputs[0][:, indices]

    def restore_shape(_module: Any, _inputs: Any, output: torch.Tensor) -> torch.Tensor:
        return output.new_zeros(full_shape).index_copy(1, indices, output)

    with (
        module.register_forward_pre_hook(select_tokens),
        module.register_forward_hook(restore_shape),
    ):
        yield


def _attend_within_segments(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    _mask: None,
    *,
    segments: Sequence[Segment],
    scaling: float,
    dropout: float = 0.0,
    **_: Any,
) -> tuple[torch.Tensor, None]:
    """The attention function that transformers calls in every layer.

    It gets no mask, as `attend` is causal by itself. As transformers expects, tokens lie along
    dimension 2 of the inputs, but along dimension 1 of the output.
    """
    lengths = [len(segment.ids) for segment in segments]
    has_cache = any(segment.past_length or segment.new_cache is not None for segment in segments)
    if not has_cache and not is_cpu_float32(query):
        return attend_to_own_rows(query, key, value, tuple(lengths), dropout, scaling), None
    split_tensors = (torch.split(tensor, lengths, dim=2) for tensor in (query, key, value))
    outputs = []
    for segment, queries, keys, values in zip(segments, *split_tensors, strict=True):
        if segment.past_length:
            past_keys, past_values = segment.past[module.layer_idx]
            keys = torch.cat([past_keys, keys], dim=2)
            values = torch.cat([past_values, values], dim=2)
        if segment.new_cache is not None:
            segment.new_cache[module.layer_idx] = keys, values
        outputs.append(attend(queries, keys, values, dropout, scaling))
    # `cat` would copy even a single tensor.
    output = outputs[0] if len(outputs) == 1 else torch.cat(outputs, dim=1)
    return output, None  # The None stands for the attention weights, which nothing asks for.
