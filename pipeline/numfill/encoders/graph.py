"""Write an ONNX graph node by node, with linear layers in int8."""

from collections.abc import Mapping
from itertools import count
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, NDArray

Weights = NDArray[np.float32]
# The name of a value in the graph, or a constant to add to it.
Operand = str | ArrayLike

_RUNTIME_DOMAIN = "com.microsoft"
# These belong to ONNX Runtime, and not to the standard.
_RUNTIME_OPERATORS = ("DynamicQuantizeMatMul", "FusedMatMul")
# Weights use 7 bits. With 8, processors without VNNI overflow in their 16-bit partial sums.
_LARGEST_WEIGHT = 63
_SMALLEST_SCALE = 1e-8


class Graph:
    """With `quantized` off, its linear layers stay in float32, to measure the int8 ones against."""

    def __init__(self, *, quantized: bool) -> None:
        self._quantized = quantized
        self._names = (f"value_{index}" for index in count())
        self._model = onnx.helper.make_model(
            onnx.GraphProto(name="encoder"),
            opset_imports=[
                onnx.helper.make_opsetid("", 20),
                onnx.helper.make_opsetid(_RUNTIME_DOMAIN, 1),
            ],
            ir_version=9,
        )

    def input(self, name: str, dtype: type[np.generic], shape: list[str | int]) -> str:
        element_type = onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._model.graph.input.append(
            onnx.helper.make_tensor_value_info(name, element_type, shape)
        )
        return name

    def node(self, operator: str, *operands: Operand, **attributes: Any) -> str:
        output = next(self._names)
        domain = _RUNTIME_DOMAIN if operator in _RUNTIME_OPERATORS else ""
        inputs = [each if isinstance(each, str) else self._constant(each) for each in operands]
        self._model.graph.node.append(
            onnx.helper.make_node(operator, inputs, [output], domain=domain, **attributes)
        )
        return output

    def linear(
        self, states: str, weight: Weights, bias: Weights, peaks: Weights | None = None
    ) -> str:
        """`states @ weight.T + bias`. It quantizes `states` as it runs, with one scale for all.

        A few channels are far larger than the rest, which that one scale would round to nothing.
        Given `peaks`, the largest value in each channel, half of their range is moved into the
        weights, as in SmoothQuant (arXiv:2211.10438).
        """
        if not self._quantized:
            return self.node("Add", self.node("MatMul", states, weight.T), bias)
        states, weight = self._smoothed(states, weight, peaks)
        scales = np.abs(weight).max(axis=1).clip(min=_SMALLEST_SCALE) / _LARGEST_WEIGHT
        rounded = np.rint(weight / scales[:, None]).astype(np.int8)
        no_zero_point = ""
        return self.node("DynamicQuantizeMatMul", states, rounded.T, scales, no_zero_point, bias)

    def linear_by_token(
        self, states: str, weight: Weights, bias: Weights, peaks: Weights | None = None
    ) -> str:
        """As `linear`, for states in which a few tokens are far larger than the rest."""
        states, weight = self._smoothed(states, weight, peaks)
        token_peaks = self.node("ReduceMax", self.node("Abs", states), [1])
        token_peaks = self.node("Max", token_peaks, np.float32(_SMALLEST_SCALE))
        scaled = self.linear(self.node("Div", states, token_peaks), weight, np.zeros_like(bias))
        return self.node("Add", self.node("Mul", scaled, token_peaks), bias)

    def serialize(self, outputs: Mapping[str, str], metadata: dict[str, str]) -> bytes:
        """`outputs` gives each output's public name, and the value that it stands for."""
        for name, value in outputs.items():
            self._model.graph.node.append(onnx.helper.make_node("Identity", [value], [name]))
            self._model.graph.output.append(
                onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None)
            )
        onnx.helper.set_model_props(self._model, metadata)
        return bytes(self._model.SerializeToString())

    def _smoothed(self, states: str, weight: Weights, peaks: Weights | None) -> tuple[str, Weights]:
        if peaks is None:
            return states, weight
        weight_peaks = np.abs(weight).max(axis=0).clip(min=_SMALLEST_SCALE)
        smoothing = np.sqrt(peaks.clip(min=0.01) / weight_peaks)
        return self.node("Mul", states, 1 / smoothing), weight * smoothing

    def _constant(self, value: ArrayLike) -> str:
        name = next(self._names)
        array = np.asarray(value)
        # ONNX wants shapes and axes in int64, whatever the platform makes of a Python integer.
        array = array.astype(np.int64) if array.dtype == np.int32 else array
        self._model.graph.initializer.append(onnx.numpy_helper.from_array(array, name))
        return name
