"""The small network that corrects each derivation's plain score."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import safetensors.numpy

from numfill.encoders.session import Array
from numfill.reranking.features import Features

# The fields of `Features` that a head projects.
INPUTS = ("derivations", "mentions", "mask")
Tensors = dict[str, Array]


@dataclass(frozen=True)
class Head:
    """One hidden layer beside a linear term, which is column 0 of each projection.

    For each of `INPUTS`, `tensors` holds `NAME.mean`, `NAME.scale` and `NAME.weight`. It also holds
    `bias` and `output`. `head_fitting.py` has the same sums in torch.
    """

    tensors: Tensors

    def scores(self, features: Features) -> Array:
        derivations, mentions, mask = (self._project(features, name) for name in INPUTS)
        hidden = derivations + features.pooling @ mentions + mask + self.tensors["bias"]
        correction: Array = hidden[:, 0] + hidden[:, 1:].clip(min=0) @ self.tensors["output"]
        return features.plain_scores + correction

    @classmethod
    def rounded(cls, tensors: Tensors) -> Self:
        """With its weights rounded as they are stored, so that saving it changes no score."""
        return cls(
            {name: _as_stored(name, each).astype(np.float32) for name, each in tensors.items()}
        )

    def _project(self, features: Features, name: str) -> Array:
        mean, scale, weight = (self.tensors[f"{name}.{key}"] for key in ("mean", "scale", "weight"))
        projected: Array = ((getattr(features, name) - mean) / scale) @ weight
        return projected


def heads_to_bytes(heads: Sequence[Head]) -> bytes:
    return safetensors.numpy.save(
        {
            f"{index}/{name}": _as_stored(name, tensor)
            for index, head in enumerate(heads)
            for name, tensor in head.tensors.items()
        }
    )


def heads_from_bytes(content: bytes) -> list[Head]:
    by_head: dict[int, Tensors] = {}
    for key, tensor in safetensors.numpy.load(content).items():
        index, name = key.split("/")
        by_head.setdefault(int(index), {})[name] = tensor.astype(np.float32)
    return [Head(by_head[index]) for index in sorted(by_head)]


def _as_stored(name: str, tensor: Array) -> Array:
    """The weights are nearly all of the size, and half precision is enough for them."""
    return np.ascontiguousarray(tensor, np.float16 if name.endswith(".weight") else np.float32)
