"""Fit a head. Only this part of reranking needs torch."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence

from numfill.reranking.features import Features
from numfill.reranking.head import INPUTS, Head, Tensors

_HIDDEN_UNITS = 64
_EPOCHS = 14
_BATCH_ROWS = 64
_DROPOUT = 0.3
_WARMUP_SHARE = 0.1
# The model's states have thousands of columns and the derivations fewer than a hundred, so the
# states' weights learn more slowly and decay faster.
_SETTINGS_FOR_FEW = {"lr": 2e-3, "weight_decay": 0.3}
_SETTINGS_FOR_MANY = {"lr": 2e-4, "weight_decay": 9.0}
_SMALLEST_SCALE = 0.1


class Example(NamedTuple):
    features: Features
    # For each derivation, whether it gives the right answer. At least one must.
    is_right: list[bool]


def fit_head(examples: Sequence[Example], seed: int) -> Head:
    """The loss is -log P(any right derivation), since the data does not say which mention."""
    generator = torch.Generator().manual_seed(seed)
    network = _Network(_statistics(examples), generator)
    optimizer = torch.optim.AdamW(network.parameter_groups())
    steps = _EPOCHS * math.ceil(len(examples) / _BATCH_ROWS)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (steps * _WARMUP_SHARE), 1 - step / steps)
    )
    for _ in range(_EPOCHS):
        for indices in torch.randperm(len(examples), generator=generator).split(_BATCH_ROWS):  # type: ignore[no-untyped-call]
            batch = [examples[index] for index in indices.tolist()]
            scores = network.scores([example.features for example in batch])
            is_right = pad_sequence([torch.tensor(each.is_right) for each in batch], True)
            of_right = scores.masked_fill(~is_right, -math.inf)
            loss = (scores.logsumexp(1) - of_right.logsumexp(1)).mean()
            optimizer.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            optimizer.step()
            schedule.step()
    return Head.rounded({name: each.detach().numpy() for name, each in network.tensors.items()})


def _statistics(examples: Sequence[Example]) -> Tensors:
    """The mean and the spread of each input column. A rare column is not blown up."""
    statistics = {}
    for name in INPUTS:
        values = np.vstack([getattr(example.features, name) for example in examples])
        if not len(values):  # No article had a number.
            values = np.zeros((1, values.shape[1]))
        statistics[f"{name}.mean"] = values.mean(axis=0, dtype=np.float32)
        statistics[f"{name}.scale"] = values.std(axis=0, dtype=np.float32).clip(min=_SMALLEST_SCALE)
    return statistics


class _Network:
    """`Head`, with gradients and dropout. It starts by giving the plain scores."""

    def __init__(self, statistics: Tensors, generator: torch.Generator) -> None:
        self._generator = generator
        self.tensors = {name: torch.tensor(values) for name, values in statistics.items()}
        for name in INPUTS:
            width = len(statistics[f"{name}.mean"])
            spread = (0.5 if name == "derivations" else 0.17) / math.sqrt(width)
            weight = torch.randn(width, 1 + _HIDDEN_UNITS, generator=generator) * spread
            weight[:, 0] = 0
            self.tensors[f"{name}.weight"] = weight.requires_grad_()
        self.tensors["bias"] = torch.zeros(1 + _HIDDEN_UNITS, requires_grad=True)
        self.tensors["output"] = torch.zeros(_HIDDEN_UNITS, requires_grad=True)

    def parameter_groups(self) -> list[dict[str, object]]:
        few = [self.tensors[name] for name in ("derivations.weight", "bias", "output")]
        many = [self.tensors[name] for name in ("mentions.weight", "mask.weight")]
        return [{"params": few, **_SETTINGS_FOR_FEW}, {"params": many, **_SETTINGS_FOR_MANY}]

    def scores(self, rows: Sequence[Features]) -> torch.Tensor:
        """rows x derivations, padded with minus infinity."""
        derivations, mentions, masks = (self._project(rows, name) for name in INPUTS)
        sizes = [len(row.plain_scores) for row in rows]
        pooling = torch.block_diag(*(torch.tensor(row.pooling) for row in rows))  # type: ignore[no-untyped-call]
        masks = masks.repeat_interleave(torch.tensor(sizes), dim=0)
        hidden = derivations + pooling @ mentions + masks + self.tensors["bias"]
        correction = hidden[:, 0] + self._dropout(hidden[:, 1:].relu()) @ self.tensors["output"]
        scores = correction + torch.tensor(np.concatenate([row.plain_scores for row in rows]))
        return pad_sequence(list(scores.split(sizes)), batch_first=True, padding_value=-math.inf)

    def _project(self, rows: Sequence[Features], name: str) -> torch.Tensor:
        values = torch.from_numpy(np.vstack([getattr(row, name) for row in rows])).float()
        values = (values - self.tensors[f"{name}.mean"]) / self.tensors[f"{name}.scale"]
        values = self._dropout(values) if name == "mask" else values
        return values @ self.tensors[f"{name}.weight"]

    def _dropout(self, values: torch.Tensor) -> torch.Tensor:
        is_kept = torch.rand(values.shape, generator=self._generator) >= _DROPOUT
        return values * is_kept / (1 - _DROPOUT)
