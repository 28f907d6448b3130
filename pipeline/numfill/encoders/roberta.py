"""RoBERTa as an ONNX graph that reads one passage, and gives only what the reranker needs."""

from typing import Any

import numpy as np

from numfill.encoders.session import masked_inputs
from numfill.encoders.transformer import TransformerGraph

# The last layers are busy predicting the token, so states are taken this far up the stack.
_STATE_DEPTH = 5 / 6
_VOCABULARY = "roberta.embeddings.word_embeddings.weight"


class RobertaGraph(TransformerGraph):
    @staticmethod
    def calibration_inputs(ids: list[int]) -> dict[str, Any]:
        return masked_inputs(ids, 0, 0)

    def _outputs(self) -> dict[str, str]:
        """`session.Reading` describes them."""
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

        return {
            "log_probs": self._predict(node("Gather", states[-1], mask_index)),
            "states": states[round(self._config["num_hidden_layers"] * _STATE_DEPTH)],
            "from_mask": node("Concat", *from_mask, axis=0),
            "to_targets": node("Concat", *to_targets, axis=0),
        }

    def _embed(self, ids: str) -> str:
        node, name = self._graph.node, "roberta.embeddings"
        # RoBERTa's first position is the one after its padding id, and it has one token type.
        first = self._config["pad_token_id"] + 1
        positions = self._weights(f"{name}.position_embeddings.weight")[first:]
        positions = positions + self._weights(f"{name}.token_type_embeddings.weight")[0]
        positions_used = node("Slice", positions, [0], node("Shape", ids))
        summed = node("Add", self._words(ids, _VOCABULARY), positions_used)
        return self._layer_norm(summed, f"{name}.LayerNorm")

    def _attend(self, states: str, name: str) -> tuple[str, str]:
        """The new states, and the attention probabilities as heads x tokens x tokens."""
        node = self._graph.node
        width = self._config["hidden_size"] // self._config["num_attention_heads"]
        parts = [f"{name}.self.{part}" for part in ("query", "key", "value")]
        query, key, value = self._by_head(states, parts)
        attention = node("Softmax", node("FusedMatMul", query, key, transB=1, alpha=width**-0.5))
        weight, bias = self._weight_and_bias(f"{name}.output.dense")
        update = self._graph.linear(self._mixed(attention, value), weight, bias)
        return self._add_and_norm(states, update, f"{name}.output"), attention

    def _feed_forward(self, states: str, name: str) -> str:
        wide = self._graph.node("Gelu", self._smoothed_linear(states, f"{name}.intermediate.dense"))
        update = self._graph.linear_by_token(wide, *self._weight_and_bias(f"{name}.output.dense"))
        return self._add_and_norm(states, update, f"{name}.output")

    def _predict(self, mask_state: str) -> str:
        """The output layer runs on the mask alone, and shares the embeddings' weights."""
        node = self._graph.node
        hidden = node(
            "Gelu", node("Gemm", mask_state, *self._weight_and_bias("lm_head.dense"), transB=1)
        )
        hidden = self._layer_norm(hidden, "lm_head.layer_norm")
        weight, bias = self._weights(_VOCABULARY), self._weights("lm_head.bias")
        logits = self._graph.linear(hidden, weight, bias, self._peaks_of(hidden, "lm_head"))
        return node("LogSoftmax", logits)
