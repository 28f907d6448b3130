from unittest.mock import Mock

import pytest
import torch

from numfill.models.packing.batched_attention import attend_to_own_rows
from numfill.models.packing.causal_attention import attend
from numfill.models.packing.segments import Segment, _attend_within_segments


@pytest.mark.parametrize(("past", "length"), [(0, 1), (0, 150), (40, 131), (300, 5), (50, 600)])
def test_attention_equals_a_plain_masked_one(past, length):
    torch.manual_seed(0)
    queries = torch.randn(1, 6, length, 8, requires_grad=True)
    keys, values = (torch.randn(1, 2, past + length, 8, requires_grad=True) for _ in range(2))
    mask = torch.ones(length, past + length, dtype=torch.bool).tril(past)
    plain = torch.nn.functional.scaled_dot_product_attention(
        queries, keys, values, mask, scale=0.3, enable_gqa=True
    ).transpose(1, 2)
    fast = attend(queries, keys, values, dropout=0, scale=0.3)
    torch.testing.assert_close(fast, plain)

    inputs, output_grad = (queries, keys, values), torch.randn_like(plain)
    fast_grads = torch.autograd.grad(fast, inputs, output_grad)
    plain_grads = torch.autograd.grad(plain, inputs, output_grad)
    torch.testing.assert_close(fast_grads, plain_grads)


def test_a_pack_attends_in_one_call_of_few_shapes_as_its_rows_do_apart(monkeypatch):
    torch.manual_seed(0)
    lengths = (70, 1, 33)
    queries = torch.randn(1, 6, sum(lengths), 8, requires_grad=True)
    keys, values = (torch.randn(1, 2, sum(lengths), 8, requires_grad=True) for _ in range(2))
    inputs = queries, keys, values
    rows = zip(*(tensor.split(lengths, dim=2) for tensor in inputs), strict=True)
    apart = torch.cat([attend(*row, dropout=0, scale=0.3) for row in rows], dim=1)
    together = attend_to_own_rows(*inputs, lengths, dropout=0, scale=0.3)
    torch.testing.assert_close(together, apart)
    output_grad = torch.randn_like(apart)
    gradients = (torch.autograd.grad(output, inputs, output_grad) for output in (together, apart))
    torch.testing.assert_close(*gradients)

    # Autocast takes the path that a GPU takes.
    spy = Mock(wraps=torch.nn.functional.scaled_dot_product_attention)
    monkeypatch.setattr(torch.nn.functional, "scaled_dot_product_attention", spy)
    with torch.autocast("cpu", torch.bfloat16):
        segments = [Segment([0] * length) for length in lengths]
        _attend_within_segments(None, *inputs, None, segments=segments, scaling=0.3)
    assert [call.args[0].shape for call in spy.call_args_list] == [(3, 6, 128, 8)]
