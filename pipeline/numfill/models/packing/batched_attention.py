"""Causal attention for all the rows of a pack in one call, by padding them for that call alone.

On a GPU, a call for each row would be many small kernels, and cuDNN builds a new graph for each
length that it has not seen. The rest of the model still computes on no padding.
"""

import math
from functools import lru_cache

import torch
from torch import Tensor

# Rows are padded to a multiple of this, so that a whole run has only a few dozen shapes.
_LENGTH_STEP = 64


def attend_to_own_rows(
    queries: Tensor,
    keys: Tensor,
    values: Tensor,
    lengths: tuple[int, ...],
    dropout: float,
    scale: float,
) -> Tensor:
    """Inputs are [1, heads, tokens, head size], and the output is [1, tokens, heads, head size].

    The padding comes after each row, where causal attention ignores it without a mask.
    """
    to_padded, to_packed = _indices(lengths, queries.device)

    def padded(tensor: Tensor) -> Tensor:
        tokens_first = tensor[0].transpose(0, 1).index_select(0, to_padded)
        return torch.unflatten(tokens_first, 0, (len(lengths), -1)).transpose(1, 2)

    output = torch.nn.functional.scaled_dot_product_attention(
        padded(queries),
        padded(keys),
        padded(values),
        dropout_p=dropout,
        is_causal=True,
        scale=scale,
        enable_gqa=True,
    )
    return output.transpose(1, 2).flatten(0, 1).index_select(0, to_packed)[None]


@lru_cache(maxsize=1)
def _indices(lengths: tuple[int, ...], device: torch.device) -> tuple[Tensor, Tensor]:
    """Each padded position's token, and each token's padded position. Every layer needs the same.

    Padding repeats its row's last token.
    """
    counts = torch.tensor(lengths)[:, None]
    positions = torch.arange(math.ceil(max(lengths) / _LENGTH_STEP) * _LENGTH_STEP)
    to_padded = counts.cumsum(0) - counts + positions.minimum(counts - 1)
    to_packed = (positions < counts).flatten().nonzero().flatten()
    return to_padded.flatten().to(device), to_packed.to(device)
