"""What can be tested without vLLM. The tests that run it are in tests/cluster."""

import os

import pytest
import transformers

from numfill.inference.engines.vllm import tensor_parallel_sizes, vllm_environment


def test_default_variables_yield_to_the_users_and_are_removed_again(monkeypatch):
    monkeypatch.setenv("VLLM_WORKER_MULTIPROC_METHOD", "fork")
    monkeypatch.delenv("VLLM_NO_USAGE_STATS", raising=False)
    before = dict(os.environ)
    with pytest.raises(KeyboardInterrupt), vllm_environment():
        assert os.environ["VLLM_WORKER_MULTIPROC_METHOD"] == "fork"
        assert os.environ["VLLM_NO_USAGE_STATS"] == "1"
        assert os.environ["VLLM_USE_FLASHINFER_SAMPLER"] == "0"
        raise KeyboardInterrupt
    assert dict(os.environ) == before


def test_the_gpus_must_suit_the_heads_of_keys_too():
    config = transformers.Qwen2Config(num_attention_heads=28, num_key_value_heads=4)
    assert tensor_parallel_sizes(config) == [1, 2, 4, 28]
