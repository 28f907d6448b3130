"""RoBERTa as an ONNX graph that reads one passage, and gives only what the reranker needs.

It is built from the weights, and not exported through torch. For roberta-large the exporter and
the stock quantizer take over a minute and 6 GB, and their int8 model is further from the original.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from safetensors import safe_open

from numfill.encoders.graph import Graph, Weights

# The last layers are busy predicting the token, so states are taken this far up the stack.
_STATE_DEPTH = 5 / 6


class RobertaGraph:
    """`peaks` holds the `peaks` output of a graph that was built without them."""

    def __init__(
        self,
        weights_file: Path,
        config: dict[str, Any],
        peaks: Sequence[Weights] | None = None,
        *,
        quantized: bool = True,
    ) -> None:
        self._file: Any = safe_open(weights_file, "numpy")
        self._config = config
        self._peaks = peaks
        self._graph = Graph(quantized=quantized)
        # The input of each linear layer that follows a layer norm.
        self._normalized: list[str] = []

    def serialize(self, metadata: dict[str, str]) -> bytes:
        """See `encoder.Reading` for the outputs."""
        graph, node = self._graph, self._graph.node
        ids = graph.input("ids", np.int64, ["tokens"])
        mask_index = graph.input("mask_index", np.int64, [1])
        targets = graph.input("targets", np.float32, ["tokens", 2])

        states, from_mask, to_targets = [self._embed(ids)], [], []
        for index in range(self._config["num_hidden_layers"]):
            layer = f"roberta.encoder.layer.{index}"
            attended, attention = self._attend(states[-1], f"{layer}.attention")
            states.append(self._feed_forward(attended, layer))
            from_mask.append(node("Gather", attention, mask_index, axis=1))
            to_targets.append(node("MatMul", attention, targets))

        outputs = {
            "log_probs": self._predict(node("Gather", states[-1], mask_index)),
            "states": states[round(self._config["num_hidden_layers"] * _STATE_DEPTH)],
            "from_mask": node("Concat", *from_mask, axis=0),
            "to_targets": node("Concat", *to_targets, axis=0),
        }
        if self._peaks is None:
            peaks = [node("ReduceMax", node("Abs", each), [0]) for each in self._normalized]
            outputs["peaks"] = node("Concat", *peaks, axis=0)
        return graph.serialize(outputs, metadata)

    def _embed(self, ids: str) -> str:
        node, name = self._graph.node, "roberta.embeddings"
        # Half precision saves 100 MB, and costs nothing that int8 would not.
        words = node("Gather", self._vocabulary().astype(np.float16), ids)
        # RoBERTa's first position is the one after its padding id, and it has one token type.
        first = self._config["pad_token_id"] + 1
        positions = self._weights(f"{name}.position_embeddings.weight")[first:]
        positions = positions + self._weights(f"{name}.token_type_embeddings.weight")[0]
        words = node("Cast", words, to=onnx.TensorProto.FLOAT)
        summed = node("Add", words, node("Slice", positions, [0], node("Shape", ids)))
        return self._layer_norm(summed, f"{name}.LayerNorm")

    def _attend(self, states: str, name: str) -> tuple[str, str]:
        """The new states, and the attention probabilities as heads x tokens x tokens."""
        node = self._graph.node
        width, heads = self._config["hidden_size"], self._config["num_attention_heads"]
        parts = [self._weight_and_bias(f"{name}.self.{part}") for part in ("query", "key", "value")]
        weights, biases = zip(*parts, strict=True)
        projected = self._smoothed_linear(states, np.vstack(weights), np.hstack(biases))
        by_head = node("Reshape", projected, [-1, 3, heads, width // heads])
        by_head = node("Transpose", by_head, perm=[1, 2, 0, 3])
        query, key, value = (node("Gather", by_head, part) for part in range(3))
        scores = node("FusedMatMul", query, key, transB=1, alpha=(width // heads) ** -0.5)
        attention = node("Softmax", scores)
        mixed = node("Transpose", node("MatMul", attention, value), perm=[1, 0, 2])
        mixed = node("Reshape", mixed, [-1, width])
        update = self._graph.linear(mixed, *self._weight_and_bias(f"{name}.output.dense"))
        return self._add_and_norm(states, update, f"{name}.output"), attention

    def _feed_forward(self, states: str, name: str) -> str:
        wide = self._smoothed_linear(states, *self._weight_and_bias(f"{name}.intermediate.dense"))
        wide = self._graph.node("Gelu", wide)
        update = self._graph.linear_by_token(wide, *self._weight_and_bias(f"{name}.output.dense"))
        return self._add_and_norm(states, update, f"{name}.output")

    def _predict(self, mask_state: str) -> str:
        """The output layer runs on the mask alone, and shares the embeddings' weights."""
        node = self._graph.node
        hidden = node(
            "Gelu", node("Gemm", mask_state, *self._weight_and_bias("lm_head.dense"), transB=1)
        )
        hidden = self._layer_norm(hidden, "lm_head.layer_norm")
        logits = self._smoothed_linear(hidden, self._vocabulary(), self._weights("lm_head.bias"))
        return node("LogSoftmax", logits)

    def _smoothed_linear(self, states: str, weight: Weights, bias: Weights) -> str:
        peaks = None if self._peaks is None else self._peaks[len(self._normalized)]
        self._normalized.append(states)
        return self._graph.linear(states, weight, bias, peaks)

    def _add_and_norm(self, states: str, update: str, name: str) -> str:
        return self._layer_norm(self._graph.node("Add", states, update), f"{name}.LayerNorm")

    def _layer_norm(self, states: str, name: str) -> str:
        scale, bias = self._weight_and_bias(name)
        epsilon = self._config["layer_norm_eps"]
        return self._graph.node("LayerNormalization", states, scale, bias, epsilon=epsilon)

    def _vocabulary(self) -> Weights:
        return self._weights("roberta.embeddings.word_embeddings.weight")

    def _weight_and_bias(self, name: str) -> tuple[Weights, Weights]:
        return self._weights(f"{name}.weight"), self._weights(f"{name}.bias")

    def _weights(self, name: str) -> Weights:
        return np.asarray(self._file.get_tensor(name), dtype=np.float32)
