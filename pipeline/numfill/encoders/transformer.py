"""The parts that RoBERTa and DeBERTa share, as pieces of an ONNX graph.

A graph is built from the weights, and not exported through torch. For a large model the exporter
and the stock quantizer take over a minute and 6 GB, and their int8 model is further from the
original.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from safetensors import safe_open

from numfill.encoders.graph import Graph, Weights


class TransformerGraph(ABC):
    """Without `peaks`, the graph has an output for each entry that `peaks` would need."""

    def __init__(
        self,
        weights_file: Path,
        config: dict[str, Any],
        peaks: Mapping[str, Weights] | None = None,
        *,
        quantized: bool = True,
    ) -> None:
        self._file: Any = safe_open(weights_file, "numpy")
        self._config = config
        self._peaks = peaks
        self._graph = Graph(quantized=quantized)
        # For each smoothed linear layer, the largest value in each channel of its input.
        self.peak_outputs: dict[str, str] = {}

    def serialize(self, metadata: dict[str, str]) -> bytes:
        return self._graph.serialize(self._outputs() | self.peak_outputs, metadata)

    @staticmethod
    @abstractmethod
    def calibration_inputs(ids: list[int]) -> dict[str, Any]:
        """The graph's inputs for any one text."""

    @abstractmethod
    def _outputs(self) -> dict[str, str]:
        """Add every node, and name the values that a caller may ask for."""

    def _words(self, ids: str, name: str) -> str:
        # Half precision saves 100 MB or more, and costs nothing that int8 would not.
        words = self._graph.node("Gather", self._file.get_tensor(name).astype(np.float16), ids)
        return self._graph.node("Cast", words, to=onnx.TensorProto.FLOAT)

    def _by_head(self, states: str, names: list[str]) -> list[str]:
        """The query, key and value, each as heads x tokens x width. One product gives all three."""
        node, heads = self._graph.node, self._config["num_attention_heads"]
        weights, biases = zip(*map(self._weight_and_bias, names), strict=True)
        weight, bias = np.vstack(weights), np.hstack(biases)
        projected = self._graph.linear(states, weight, bias, self._peaks_of(states, names[0]))
        by_head = node("Reshape", projected, [-1, 3, heads, self._config["hidden_size"] // heads])
        by_head = node("Transpose", by_head, perm=[1, 2, 0, 3])
        return [node("Gather", by_head, part) for part in range(3)]

    def _mixed(self, attention: str, value: str) -> str:
        node = self._graph.node
        mixed = node("Transpose", node("MatMul", attention, value), perm=[1, 0, 2])
        return node("Reshape", mixed, [-1, self._config["hidden_size"]])

    def _smoothed_linear(self, states: str, name: str) -> str:
        peaks = self._peaks_of(states, name)
        return self._graph.linear(states, *self._weight_and_bias(name), peaks)

    def _peaks_of(self, states: str, name: str) -> Weights | None:
        if self._peaks is not None:
            return self._peaks[name]
        node = self._graph.node
        self.peak_outputs[name] = node("ReduceMax", node("Abs", states), [0], keepdims=0)
        return None

    def _add_and_norm(self, states: str, update: str, name: str) -> str:
        return self._layer_norm(self._graph.node("Add", states, update), f"{name}.LayerNorm")

    def _layer_norm(self, states: Any, name: str) -> str:
        scale, bias = self._weight_and_bias(name)
        epsilon = self._config["layer_norm_eps"]
        return self._graph.node("LayerNormalization", states, scale, bias, epsilon=epsilon)

    def _weight_and_bias(self, name: str) -> tuple[Weights, Weights]:
        return self._weights(f"{name}.weight"), self._weights(f"{name}.bias")

    def _weights(self, name: str) -> Weights:
        return np.asarray(self._file.get_tensor(name), dtype=np.float32)
