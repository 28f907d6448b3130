"""Estimates of the memory and disk that training needs. docs/cluster.md gives the formulas."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from numfill.recipe import TrainSettings
from numfill.training.distributed.deepspeed_config import (
    deepspeed_config,
    offloads,
    uses_zero3,
    zero_stage,
)
from numfill.training.lora_targets import adaptable_layers, is_lora_target

# Each trained parameter has a weight, a gradient, two Adam moments and, in bfloat16, a float32
# copy. That comes to 16 bytes in either precision.
_STATE_BYTES_PER_PARAMETER = 16
_CHECKPOINT_BYTES_PER_PARAMETER = 12  # The weight and both moments are saved in float32.
_BYTES_PER_4_BIT_WEIGHT = 0.516  # Half a byte, and a share of its block's scale.
_WEIGHTS_FILE_BYTES = 4 << 30
_BYTES_PER_LOGIT = 12  # The logit, its log-probability and its gradient are float32.
GPU_OVERHEAD_BYTES = 3e9  # This covers CUDA, NCCL and DeepSpeed's communication buffers.
_HOST_OVERHEAD_BYTES = 6e9  # This covers one rank's Python, CUDA's libraries and its rows.
_USABLE_GPU_FRACTION = 0.9  # Fragmentation takes the rest.
_MAX_GPUS = 4096


@dataclass(frozen=True)
class ModelShape:
    """Parameter counts, and the sizes that decide how much memory activations take."""

    parameters: int
    largest_module_parameters: int  # This is one layer or the output head, whichever has more.
    linear_parameters: int  # These are the ones that `train.lora.bits` quantizes.
    lora_parameters_per_rank: int  # "Rank" here is LoRA's, not a process.
    layers: int
    hidden: int
    intermediate: int
    vocabulary: int

    @classmethod
    def of(cls, model: Any, lora_targets: Sequence[str] = ()) -> "ModelShape":
        """Measure a model, which may be on the meta device and hold no weights."""
        import torch

        def count_parameters(module: Any) -> int:
            return sum(parameter.numel() for parameter in module.parameters())

        config = model.config.get_text_config()
        head = model.get_output_embeddings()
        first_layers = [
            module[0]
            for module in model.modules()
            if isinstance(module, torch.nn.ModuleList) and len(module)
        ]
        linears = [
            module
            for module in model.modules()
            if isinstance(module, torch.nn.Linear) and module is not head
        ]
        return cls(
            parameters=count_parameters(model),
            largest_module_parameters=max(map(count_parameters, [head, *first_layers])),
            linear_parameters=sum(
                layer.weight.numel() for layer in adaptable_layers(model).values()
            ),
            lora_parameters_per_rank=sum(
                sum(layer.weight.shape)
                for name, layer in adaptable_layers(model).items()
                if is_lora_target(name, lora_targets)
            ),
            layers=config.num_hidden_layers,
            hidden=config.hidden_size,
            intermediate=max(
                (linear.out_features for linear in linears), default=4 * config.hidden_size
            ),
            vocabulary=config.vocab_size,
        )


@dataclass(frozen=True)
class MemoryModel:
    """What a model needs under some training settings. All sizes are in bytes."""

    shape: ModelShape
    settings: TrainSettings
    width: int  # A weight or an activation takes this many bytes: 2 in bfloat16, 4 in float32.
    row_tokens: int
    answer_tokens: int

    @property
    def trained(self) -> int:
        """The number of parameters that training changes."""
        lora = self.settings.lora
        if lora.enabled:
            return self.shape.lora_parameters_per_rank * lora.rank
        return self.shape.parameters

    @property
    def weights(self) -> int:
        return self.shape.parameters * self.width

    @property
    def loaded_weights(self) -> int:
        """The weights as training holds them, which may be quantized."""
        quantized = self.shape.linear_parameters if self.settings.lora.bits else 0
        return self.weights - round(quantized * (self.width - _BYTES_PER_4_BIT_WEIGHT))

    @property
    def state(self) -> int:
        """Weights, gradients and optimizer state together, before any partitioning."""
        frozen_weights = self.loaded_weights if self.settings.lora.enabled else 0
        return self.trained * _STATE_BYTES_PER_PARAMETER + frozen_weights

    @property
    def disk(self) -> int:
        """Two checkpoints, a third being written, the best weights, and the final model."""
        checkpoint = self.trained * _CHECKPOINT_BYTES_PER_PARAMETER
        if self.settings.deepspeed:
            checkpoint += self.weights  # DeepSpeed also saves its working copy of the weights.
        saved_in_float32 = not (self.settings.deepspeed or self.settings.lora.enabled)
        final_model = self.shape.parameters * 4 if saved_in_float32 else self.weights
        if self.settings.saves_adapter:
            final_model = self.trained * 4
        # The best weights as of each of the two checkpoints, the best so far, and a new best.
        best_weights = 4 * self.trained * (self.width if self.settings.deepspeed else 4)
        return 3 * checkpoint + final_model + (best_weights if self.settings.keeps_best else 0)

    @property
    def activations(self) -> int:
        shape, settings = self.shape, self.settings
        values_per_layer = 10 * shape.hidden + 4 * shape.intermediate
        if settings.activation_checkpointing:
            # Only each layer's input is kept. One layer at a time is recomputed, with gradients.
            values_per_token = shape.layers * shape.hidden + 2 * values_per_layer
        else:
            values_per_token = shape.layers * values_per_layer
        logits = self.answer_tokens * shape.vocabulary * _BYTES_PER_LOGIT
        # Without DeepSpeed or LoRA the weights stay in float32. Autocast then keeps a bfloat16 copy
        # of them, and many activations in both precisions.
        autocasts = self.width == 2 and not (settings.deepspeed or settings.lora.enabled)
        width, copy = (4, self.weights) if autocasts else (self.width, 0)
        return settings.batch_size * (self.row_tokens * values_per_token * width + logits) + copy

    def per_gpu(self, gpus: int) -> float:
        on_gpu, _ = self._state_of_one_rank(gpus)
        return on_gpu + self.activations + GPU_OVERHEAD_BYTES

    def per_host(self, gpus: int, gpus_per_host: int) -> float:
        ranks = min(gpus, gpus_per_host)
        return self.tensors_per_host(gpus, gpus_per_host) + ranks * _HOST_OVERHEAD_BYTES

    def tensors_per_host(self, gpus: int, gpus_per_host: int) -> float:
        """The most that a host's ranks hold at once, as they resume or as they save."""
        ranks, settings = min(gpus, gpus_per_host), self.settings
        _, offloaded = self._state_of_one_rank(gpus)
        resuming = ranks * self.while_resuming(gpus)
        if uses_zero3(settings):
            # Each rank writes its checkpoint a tensor at a time, which takes less than resuming.
            # The first rank gathers the model a file at a time, and safetensors copies that.
            saving = 2 * min(self.weights, _WEIGHTS_FILE_BYTES)
        else:
            saving = 0 if settings.saves_adapter else self.weights
        return ranks * offloaded + max(resuming, saving)

    def while_resuming(self, gpus: int) -> float:
        """A rank reads its whole share of a checkpoint into host memory, before any of it moves."""
        settings = self.settings
        shares = gpus if zero_stage(deepspeed_config(settings)) else 1
        # Under ZeRO-3 or in 4 bits, weights are read a tensor at a time. Otherwise, all at once.
        weights = 0 if uses_zero3(settings) or settings.lora.bits else self.weights
        return self.trained * _CHECKPOINT_BYTES_PER_PARAMETER / shares + weights

    def fits(self, gpus: int, gpu_bytes: float) -> bool:
        return self.per_gpu(gpus) <= gpu_bytes * _USABLE_GPU_FRACTION

    def fewest_gpus(self, gpu_bytes: float) -> int | None:
        """The fewest GPUs that can train the model, or None if no number is enough."""
        most = _MAX_GPUS if self.settings.deepspeed else 1
        counts = range(1, most + 1)
        # More GPUs never need more memory each, so a binary search finds the first that fits.
        index = bisect_left(counts, True, key=lambda gpus: self.fits(gpus, gpu_bytes))
        return counts[index] if index < len(counts) else None

    def _state_of_one_rank(self, gpus: int) -> tuple[float, float]:
        """The bytes on the rank's GPU, and the bytes that it offloads to its host.

        ZeRO-1 partitions the optimizer state, ZeRO-2 also the gradients, ZeRO-3 also the weights.
        """
        config = deepspeed_config(self.settings)
        stage = zero_stage(config)
        weights = self.loaded_weights / (gpus if stage == 3 else 1)
        unpartitioned_gradients = self.trained * self.width if stage < 2 else 0
        # From ZeRO-2 on, this includes the gradients, which are partitioned and offloaded with it.
        optimizer = (self.state - self.loaded_weights - unpartitioned_gradients) / (
            gpus if stage else 1
        )
        # ZeRO-3 assembles the modules that it is computing with, and those that it prefetches.
        # A 4-bit layer is expanded for each product.
        whole_modules = 4 if stage == 3 else 1 if self.settings.lora.bits else 0
        gathered = whole_modules * self.shape.largest_module_parameters * self.width
        on_host = 0.0
        if offloads(config, "param"):
            on_host += weights
        if offloads(config, "optimizer"):
            on_host += optimizer
        return weights + unpartitioned_gradients + optimizer + gathered - on_host, on_host
