"""DeBERTa-v3 as an ONNX graph that classifies one pair of texts."""

from functools import cached_property
from typing import Any

import numpy as np

from numfill.encoders.graph import Weights
from numfill.encoders.session import DEBERTA_TOKENS
from numfill.encoders.transformer import TransformerGraph


class DebertaGraph(TransformerGraph):
    @staticmethod
    def calibration_inputs(ids: list[int]) -> dict[str, Any]:
        return {"ids": np.array(ids, dtype=np.int64)}

    def _outputs(self) -> dict[str, str]:
        node, layers = self._graph.node, self._config["num_hidden_layers"]
        ids = self._graph.input("ids", np.int64, ["tokens"])
        words = self._words(ids, "deberta.embeddings.word_embeddings.weight")
        states = self._layer_norm(words, "deberta.embeddings.LayerNorm")
        for index in range(layers):
            layer = f"deberta.encoder.layer.{index}"
            states = self._attend(states, node("Shape", ids), f"{layer}.attention")
            if index == layers - 1:  # The classifier reads only the first token.
                states = node("Gather", states, [0])
            states = self._feed_forward(states, layer)
        pooled = node("Gemm", states, *self._weight_and_bias("pooler.dense"), transB=1)
        logits = node("Gemm", node("Gelu", pooled), *self._weight_and_bias("classifier"), transB=1)
        return {"log_probs": node("LogSoftmax", logits)}

    def _attend(self, states: str, length: str, name: str) -> str:
        """A score sums three products: query by key, query by distance, and key by distance."""
        node = self._graph.node
        parts = [f"{name}.self.{part}_proj" for part in ("query", "key", "value")]
        query, key, value = self._by_head(states, parts)
        # The model's distance is the query's position less the key's, in both products.
        by_query = self._by_distance(query, self._of_distances(parts[1])[:, :, ::-1], length)
        by_key = self._by_distance(key, self._of_distances(parts[0]), length)
        scores = node("Add", node("FusedMatMul", query, key, transB=1), by_query)
        scores = node("Add", scores, node("Transpose", by_key, perm=[0, 2, 1]))
        width = self._config["hidden_size"] // self._config["num_attention_heads"]
        attention = node("Softmax", node("Mul", scores, np.float32((3 * width) ** -0.5)))
        update = self._smoothed_linear(self._mixed(attention, value), f"{name}.output.dense")
        return self._add_and_norm(states, update, f"{name}.output")

    def _by_distance(self, vectors: str, table: Weights, length: str) -> str:
        """For tokens i and j, the product of i's vector with the table's column for j - i."""
        node, heads = self._graph.node, self._config["num_attention_heads"]
        ends = (node(operator, [DEBERTA_TOKENS], length) for operator in ("Sub", "Add"))
        products = node("MatMul", vectors, node("Slice", table, *ends, [2]))
        # Read with rows that are one shorter, each row starts one column further to the left.
        flat = node("Slice", node("Reshape", products, [heads, -1]), length, [2**31], [1])
        shifted = node("Reshape", flat, node("Concat", [heads], length, [-1], axis=0))
        return node("Slice", shifted, [0], length, [2])

    def _of_distances(self, projection: str) -> Weights:
        """As heads x width x distances. It needs no input, so it is worked out here."""
        weight, bias = self._weight_and_bias(projection)
        projected = (self._distances @ weight.T + bias).T
        return projected.reshape(self._config["num_attention_heads"], -1, len(self._distances))

    @cached_property
    def _distances(self) -> Weights:
        """The embedding of each distance, from the least to the most. Far ones share buckets."""
        span, longest = self._config["position_buckets"], self._config["max_position_embeddings"]
        distances, near = np.arange(-DEBERTA_TOKENS, DEBERTA_TOKENS + 1), span // 2
        logarithm = np.log(np.maximum(abs(distances), near) / near) / np.log((longest - 1) / near)
        far = np.sign(distances) * (np.ceil(logarithm * (near - 1)) + near)
        buckets = np.where(abs(distances) <= near, distances, far).astype(int) + span
        rows = self._weights("deberta.encoder.rel_embeddings.weight")[buckets.clip(0, 2 * span - 1)]
        scale, bias = self._weight_and_bias("deberta.encoder.LayerNorm")
        spread = np.sqrt(rows.var(axis=1, keepdims=True) + self._config["layer_norm_eps"])
        normalized: Weights = (rows - rows.mean(axis=1, keepdims=True)) / spread * scale + bias
        return normalized

    def _feed_forward(self, states: str, name: str) -> str:
        """Here some channels and some tokens are both far larger than the rest."""
        wide = self._graph.node("Gelu", self._smoothed_linear(states, f"{name}.intermediate.dense"))
        dense = f"{name}.output.dense"
        weight, bias = self._weight_and_bias(dense)
        update = self._graph.linear_by_token(wide, weight, bias, self._peaks_of(wide, dense))
        return self._add_and_norm(states, update, f"{name}.output")
