"""Causal attention for one row, whose first keys and values may come from a cache."""

import math
from functools import lru_cache
from typing import Any

import torch
from torch import Tensor

from numfill.models.packing.private_ops import softmax_backward

# Chunked attention keeps every attention weight for the backward pass, which takes too much
# memory when a row has more pairs of a query and a key than this.
_MAX_CHUNKED_PAIRS = 512 * 512
_QUERIES_PER_CHUNK = 64


def attend(queries: Tensor, keys: Tensor, values: Tensor, dropout: float, scale: float) -> Tensor:
    """Attend from the row's last tokens to all of its tokens.

    Inputs are [1, heads, tokens, head size], and the output is [1, queries, heads, head size].
    There may be fewer heads of keys and values than of queries (grouped-query attention).
    """
    query_count, key_count = queries.shape[2], keys.shape[2]
    cached_count = key_count - query_count
    mostly_cached = cached_count >= query_count
    is_short = query_count * key_count <= _MAX_CHUNKED_PAIRS
    if is_cpu_float32(queries) and is_short and not dropout and not mostly_cached:
        output: Tensor = _ChunkedAttention.apply(
            queries.squeeze(0), keys.squeeze(0), values.squeeze(0), scale
        )
        return output[None]

    mask = None
    if mostly_cached:
        mask = keys.new_ones(query_count, key_count, dtype=torch.bool).tril(cached_count)
    elif cached_count:
        # `is_causal` is quicker than a mask, but it lines the first query up with the first key.
        # So dummy queries stand in for the cached tokens, and their outputs are cut off below.
        queries = torch.nn.functional.pad(queries, (0, 0, cached_count, 0))
    output = torch.nn.functional.scaled_dot_product_attention(
        queries, keys, values, mask, dropout, is_causal=mask is None, scale=scale, enable_gqa=True
    )
    return output.transpose(1, 2)[:, -query_count:]


def is_cpu_float32(tensor: Tensor) -> bool:
    """Under autocast, queries may still be float32, but the products made from them are not."""
    is_float32 = tensor.dtype == torch.float32 and not torch.is_autocast_enabled("cpu")
    return tensor.device.type == "cpu" and is_float32


class _ChunkedAttention(torch.autograd.Function):
    """Attention as plain matrix products, over one chunk of consecutive queries at a time.

    On a CPU this beats the fused kernel for two reasons. The query heads that use the same keys
    go through one product, and each chunk skips the keys that come after its last query.
    """

    @staticmethod
    def forward(ctx: Any, queries: Tensor, keys: Tensor, values: Tensor, scale: float) -> Tensor:
        query_heads, query_count, _ = queries.shape
        key_heads, key_count, _ = keys.shape
        group_size = query_heads // key_heads
        query_chunks = _split_into_chunks(queries.transpose(0, 1) * scale, key_heads)
        weight_chunks, output_chunks = [], []
        visible_keys = key_count - query_count
        for query_chunk in query_chunks:
            chunk_tokens = query_chunk.shape[1] // group_size
            visible_keys += chunk_tokens
            scores = query_chunk @ keys[:, :visible_keys].mT
            # Every query sees all the earlier chunks, so only this chunk's keys need a mask.
            scores[:, :, -chunk_tokens:] += _causal_mask(chunk_tokens, group_size)
            weights = torch.softmax(scores, 2, out=scores)
            weight_chunks.append(weights)
            output_chunks.append(weights @ values[:, :visible_keys])
        ctx.save_for_backward(keys, values, *query_chunks, *weight_chunks)
        ctx.scale, ctx.group_size = scale, group_size
        return _join_chunks(output_chunks, group_size)

    @staticmethod
    def backward(ctx: Any, output_grad: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        keys, values, *chunks = ctx.saved_tensors
        chunk_count = len(chunks) // 2
        query_chunks, weight_chunks = chunks[:chunk_count], chunks[chunk_count:]
        grad_chunks = _split_into_chunks(output_grad, key_heads=len(keys))
        key_grad, value_grad = keys.new_zeros(keys.shape), keys.new_zeros(keys.shape)
        query_grad_chunks = []
        for queries, weights, grad in zip(query_chunks, weight_chunks, grad_chunks, strict=True):
            visible_keys = weights.shape[2]
            value_grad[:, :visible_keys].baddbmm_(weights.mT, grad)
            score_grad = softmax_backward(grad @ values[:, :visible_keys].mT, weights, dim=2)
            key_grad[:, :visible_keys].baddbmm_(score_grad.mT, queries)
            query_grad_chunks.append(score_grad @ keys[:, :visible_keys])
        query_grad = _join_chunks(query_grad_chunks, ctx.group_size).mul_(ctx.scale)
        return query_grad.transpose(0, 1), key_grad, value_grad, None


def _split_into_chunks(tensor: Tensor, key_heads: int) -> list[Tensor]:
    """Split [tokens, query heads, head size] by tokens into chunks of nearly equal length.

    Each chunk is [key heads, its tokens * query heads per key head, head size].
    """
    grouped = torch.unflatten(tensor, 1, (key_heads, -1))
    chunks = grouped.tensor_split(math.ceil(len(tensor) / _QUERIES_PER_CHUNK))
    return [chunk.transpose(0, 1).flatten(1, 2) for chunk in chunks]


def _join_chunks(chunks: list[Tensor], group_size: int) -> Tensor:
    """The inverse of `_split_into_chunks`."""
    tokens_first = [torch.unflatten(chunk, 1, (-1, group_size)).transpose(0, 1) for chunk in chunks]
    return torch.cat(tokens_first).flatten(1, 2)


@lru_cache(maxsize=64)
def _causal_mask(tokens: int, group_size: int) -> Tensor:
    """Added to a chunk's scores, it hides later tokens. Every layer needs the same masks."""
    return torch.full((tokens, tokens), -torch.inf).triu(1).repeat_interleave(group_size, 0)
