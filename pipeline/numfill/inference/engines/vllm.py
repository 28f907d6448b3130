"""The engine that runs a chat model in vLLM's offline `LLM` class."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, Self

import torch

from numfill.errors import NumfillError
from numfill.extras import is_installed, require_extra
from numfill.host import SharedContext
from numfill.inference.engine import Decoding, EngineSetup, Generation, Options
from numfill.models.devices import computes_in_bfloat16
from numfill.models.family import Family
from numfill.models.loading import free_memory
from numfill.models.native import native_source
from numfill.models.source import ModelSource
from numfill.models.token_ids import Prompts, common_prefix_length
from numfill.quantities.numerals import REPLY_PATTERN
from numfill.recipe import VllmSettings
from numfill.storage.json_files import read_json

# vLLM returns nothing until a call ends, so this bounds the work that an interruption loses.
_PROMPTS_PER_CALL = 1024
# Few enough for their prompts to stay in the prefix cache until they are scored.
_ROWS_SCORED_AT_ONCE = 64
# One for each answer in the longest shortlist, and one for the reply.
_MAX_LOG_PROBS = 21
_DEFAULT_ENVIRONMENT = {
    # A forked worker cannot use CUDA once this process has asked about it.
    "VLLM_WORKER_MULTIPROC_METHOD": "spawn",
    # Standard output is kept for results.
    "VLLM_LOGGING_STREAM": "ext://sys.stderr",
    "VLLM_NO_USAGE_STATS": "1",
    # FlashInfer's sampler is compiled at start-up, which needs nvcc. We use no top-k or top-p.
    "VLLM_USE_FLASHINFER_SAMPLER": "0",
    # Without this, vLLM finds its address by pointing a socket at a public one.
    "VLLM_HOST_IP": "127.0.0.1",
}


@contextmanager
def _add_default_environment() -> Iterator[None]:
    """Set the variables that the user has not set, and remove them again afterwards."""
    added = {name: value for name, value in _DEFAULT_ENVIRONMENT.items() if name not in os.environ}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            os.environ.pop(name, None)


# vLLM reads its environment both as it is imported and as it runs, so each use is wrapped in this.
vllm_environment = SharedContext(_add_default_environment)


class VllmEngine:
    def __init__(
        self, source: ModelSource, family: Family, settings: VllmSettings, max_length: int
    ) -> None:
        self._source = source
        self._family = family
        self._settings = settings
        # vLLM refuses to start unless its cache holds this many tokens, so ask only for those used.
        self._max_length = min(max_length, family.window or max_length)
        self._llm: Any = None

    @classmethod
    def open(cls, setup: EngineSetup) -> Self:
        require_extra("vllm", "the vllm engine")
        if setup.source.bits:
            raise NumfillError("vLLM cannot load 4-bit weights. Set infer.engine=transformers.")
        device = setup.source.settings.device
        if device == "mps" or (device == "cpu" and torch.cuda.is_available()):
            raise NumfillError(f"vLLM cannot be put on model.device={device}. Use transformers.")
        sizes = tensor_parallel_sizes(setup.family.config)
        if (setup.vllm.tensor_parallel or 1) not in sizes:
            raise NumfillError(
                "vllm.tensor_parallel must divide the model's attention heads, and suit its heads "
                f"of keys. It may be {', '.join(map(str, sizes))}."
            )
        return cls(setup.source, setup.family, setup.vllm, setup.max_length)

    def generate(
        self, prompts: Prompts, decoding: Decoding, options: Options = ()
    ) -> Iterator[tuple[int, Generation]]:
        size = _ROWS_SCORED_AT_ONCE if decoding.scored else _PROMPTS_PER_CALL
        for start in range(0, len(prompts), size):
            batch = prompts[start : start + size]
            batch_options = options[start : start + size] or [()] * len(batch)
            yield from enumerate(self._generate_batch(batch, decoding, batch_options), start)

    def log_odds(
        self, prompts: Prompts, first: Sequence[int], second: Sequence[int]
    ) -> Iterator[float]:
        shared = common_prefix_length([first, second])
        first_token, second_token = first[shared], second[shared]
        rows = [[*prompt, *first[:shared]] for prompt in prompts]
        params = _next_token_params([first_token, second_token])
        for output in self._outputs(rows, [params] * len(rows)):
            log_probs = output.logprobs[0]
            yield log_probs[first_token].logprob - log_probs[second_token].logprob

    def close(self) -> None:
        """vLLM takes nearly all of each GPU's memory, which training may need next."""
        if self._llm is None:
            return
        # `LLM` has no public method that stops its workers, and dropping it leaves them running
        # until it happens to be collected. This is the only use of vLLM's internals.
        with vllm_environment():
            self._llm.llm_engine.engine_core.shutdown()
        self._llm = None
        free_memory()

    def _generate_batch(
        self, prompts: Prompts, decoding: Decoding, options: Options
    ) -> list[Generation]:
        params = [self._reply_params(prompt, decoding) for prompt in prompts]
        outputs = list(self._outputs(prompts, params))
        generations = list(map(self._generation, outputs))
        if not decoding.scored:
            return generations
        # The reply is scored afresh beside the options, because the log probabilities that vLLM
        # gives while it generates under a constraint are renormalised.
        targets = [
            [list(output.token_ids), *map(self._family.target_ids, answers)]
            for output, answers in zip(outputs, options, strict=True)
        ]
        scores = self._log_probs(prompts, targets)
        return [
            replace(generation, log_prob=row_scores[0], scores=row_scores[1:])
            for generation, row_scores in zip(generations, scores, strict=True)
        ]

    def _reply_params(self, prompt: Sequence[int], decoding: Decoding) -> Any:
        params = _import_vllm().sampling_params
        constraint = None
        if decoding.number_only:
            constraint = params.StructuredOutputsParams(regex=REPLY_PATTERN)
        return params.SamplingParams(
            max_tokens=decoding.max_new_tokens,
            temperature=decoding.temperature,
            seed=decoding.row_seed(prompt),
            stop_token_ids=self._family.stop_ids,
            structured_outputs=constraint,
        )

    def _generation(self, output: Any) -> Generation:
        reply = [token for token in output.token_ids if token not in self._family.stop_ids]
        return Generation(self._family.decode(reply), cut=output.finish_reason == "length")

    def _log_probs(self, prompts: Prompts, targets: Sequence[Prompts]) -> list[list[float]]:
        """For each prompt, the log probability of each of its targets.

        Each distinct prefix of a prompt's targets is one request, for the tokens that can follow
        it. `prompt_logprobs` would be simpler, but it bypasses the prefix cache, and so would read
        the article again for every target.
        """
        next_tokens: dict[tuple[int, tuple[int, ...]], set[int]] = defaultdict(set)
        for row, row_targets in enumerate(targets):
            for target in row_targets:
                for position, token in enumerate(target):
                    next_tokens[row, tuple(target[:position])].add(token)
        outputs = self._outputs(
            [[*prompts[row], *prefix] for row, prefix in next_tokens],
            [_next_token_params(sorted(tokens)) for tokens in next_tokens.values()],
        )
        after = dict(zip(next_tokens, (output.logprobs[0] for output in outputs), strict=True))

        def log_prob(row: int, target: Sequence[int]) -> float:
            steps = enumerate(target)
            return float(sum(after[row, tuple(target[:i])][token].logprob for i, token in steps))

        return [
            [log_prob(row, target) for target in row_targets]
            for row, row_targets in enumerate(targets)
        ]

    def _outputs(self, prompts: Prompts, params: list[Any]) -> Iterator[Any]:
        for start in range(0, len(prompts), _PROMPTS_PER_CALL):
            batch = slice(start, start + _PROMPTS_PER_CALL)
            requests = [{"prompt_token_ids": list(prompt)} for prompt in prompts[batch]]
            with vllm_environment():
                if self._llm is None:
                    self._llm = self._start_llm()
                results = self._llm.generate(
                    requests, params[batch], use_tqdm=False, lora_request=self._lora_request()
                )
            for result in results:
                yield result.outputs[0]

    def _lora_request(self) -> Any:
        if not self._source.adapter:
            return None
        from vllm.lora.request import LoRARequest

        return LoRARequest("trained", 1, self._source.adapter)

    def _start_llm(self) -> Any:
        free_memory()
        source = native_source(self._source, weights=True)
        return _import_vllm().LLM(
            model=source.location,
            revision=source.commit,
            tokenizer_revision=source.commit,
            load_format="auto" if source.settings.allow_pickle else "safetensors",
            dtype="bfloat16" if computes_in_bfloat16(source.settings) else "float32",
            tensor_parallel_size=tensor_parallel_size(self._settings, self._family),
            gpu_memory_utilization=self._settings.gpu_memory_share,
            max_logprobs=_MAX_LOG_PROBS,
            max_model_len=self._max_length,
            enable_prefix_caching=True,
            enforce_eager=not torch.cuda.is_available(),
            generation_config="vllm",  # The checkpoint's could turn on sampling or penalties.
            **_lora_arguments(source.adapter),
        )


def _lora_arguments(adapter: str | None) -> dict[str, Any]:
    if not adapter:
        return {}
    rank = read_json(Path(adapter, "adapter_config.json"))["r"]
    # vLLM takes only certain limits: the powers of two from 8 to 512 are among them.
    return {"enable_lora": True, "max_lora_rank": max(8, 1 << (rank - 1).bit_length())}


def runs_on_gpu(family: Family) -> bool:
    """Whether there is a GPU, and vLLM is installed and knows this model's architecture."""
    if not (torch.cuda.is_available() and is_installed("vllm")):
        return False
    with vllm_environment():
        supported = _import_vllm().ModelRegistry.get_supported_archs()
    return any(name in supported for name in family.config.architectures or [])


def tensor_parallel_size(settings: VllmSettings, family: Family) -> int:
    """Unless it is set, use as many of the visible GPUs as the model can be spread over."""
    usable = [
        size for size in tensor_parallel_sizes(family.config) if size <= torch.cuda.device_count()
    ]
    if settings.tensor_parallel and 0 < torch.cuda.device_count() < settings.tensor_parallel:
        raise NumfillError(
            f"vllm.tensor_parallel={settings.tensor_parallel}, but "
            f"{torch.cuda.device_count()} GPUs are visible"
        )
    return settings.tensor_parallel or max(usable, default=1)


def tensor_parallel_sizes(model_config: Any) -> list[int]:
    """Each GPU takes an equal share of the heads, and of the keys' heads unless it has just one."""
    config = model_config.get_text_config()
    heads = config.num_attention_heads
    key_heads = getattr(config, "num_key_value_heads", None) or heads
    divisors = (size for size in range(1, heads + 1) if heads % size == 0)
    return [size for size in divisors if key_heads % size == 0 or size % key_heads == 0]


def _next_token_params(tokens: list[int]) -> Any:
    """Sampling parameters that ask for the log probability of each of these as the next token."""
    return _import_vllm().sampling_params.SamplingParams(
        max_tokens=1, temperature=0, logprobs=len(tokens), logprob_token_ids=tokens
    )


@cache
def _import_vllm() -> Any:
    with vllm_environment():
        import vllm.sampling_params

    return vllm
