"""How many GPUs inference needs. docs/cluster.md gives the formula."""

from dataclasses import dataclass
from typing import Any, Self

from numfill.inference.engines.vllm import tensor_parallel_sizes
from numfill.inference.predictor import EXTRA_TOKENS_FOR_A_LONG_HEADLINE
from numfill.inference.settings import InferenceSettings
from numfill.recipe import Recipe
from numfill.training.memory import GPU_OVERHEAD_BYTES, MemoryModel


@dataclass(frozen=True)
class InferenceMemory:
    """All sizes are in bytes."""

    weights: int
    # The numbers of GPUs that vLLM can spread the model over.
    usable_counts: list[int]
    key_heads: int
    cache_per_token: int
    # vLLM refuses to start unless its cache holds one row of this length.
    longest_row_tokens: int
    gpu_memory_share: float

    @classmethod
    def of(cls, recipe: Recipe, model_config: Any, training: MemoryModel) -> Self:
        config = model_config.get_text_config()
        heads = config.num_attention_heads
        key_heads = getattr(config, "num_key_value_heads", None) or heads
        head_size = getattr(config, "head_dim", None) or config.hidden_size // heads
        prompt_tokens = recipe.prompt.max_tokens * (1 + recipe.prompt.shots)
        reply_tokens = InferenceSettings.of(recipe).decoding.max_new_tokens
        is_quantized = recipe.train.inference_bits is not None
        return cls(
            training.loaded_weights if is_quantized else training.weights,
            [1] if is_quantized else tensor_parallel_sizes(model_config),
            key_heads,
            2 * config.num_hidden_layers * key_heads * head_size * training.width,
            prompt_tokens + EXTRA_TOKENS_FOR_A_LONG_HEADLINE + reply_tokens,
            recipe.vllm.gpu_memory_share,
        )

    def per_gpu(self, gpus: int) -> float:
        # With more GPUs than heads of keys, each still holds one whole head.
        cache = self.cache_per_token * self.longest_row_tokens / min(gpus, self.key_heads)
        return self.weights / gpus + cache + GPU_OVERHEAD_BYTES

    def fits(self, gpus: int, gpu_bytes: float) -> bool:
        return self.per_gpu(gpus) <= gpu_bytes * self.gpu_memory_share

    def fewest_gpus(self, gpu_bytes: float) -> int | None:
        return next((count for count in self.usable_counts if self.fits(count, gpu_bytes)), None)
