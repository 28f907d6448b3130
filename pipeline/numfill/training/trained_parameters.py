"""Read and write the parameters that training changes, wherever their slices are."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch

from numfill.training.distributed.deepspeed_config import uses_zero3
from numfill.training.job import TrainingJob


class TrainedParameters:
    """Every rank must call each method, since under ZeRO-3 each holds a slice of every tensor."""

    def __init__(self, job: TrainingJob, model: Any) -> None:
        self._is_partitioned = uses_zero3(job.settings)
        self._parameters = {
            name: parameter
            for name, parameter in model.named_parameters()
            if parameter.requires_grad
        }

    def tensors(self) -> Iterator[tuple[str, torch.Tensor]]:
        """A copy of each, made as it is asked for."""
        for name, parameter in self._parameters.items():
            with self._whole(parameter):
                tensor = parameter.detach().to("cpu", copy=True)
            yield name, tensor

    def overwrite(self, read: Callable[[str], torch.Tensor] | None) -> None:
        """Rank 0 gives `read`, as it saves the model. Under ZeRO-3 it hands out the slices."""
        for name, parameter in self._parameters.items():
            with self._whole(parameter):
                if read:
                    parameter.data.copy_(read(name))

    def _whole(self, parameter: torch.Tensor) -> AbstractContextManager[Any]:
        if not self._is_partitioned:
            return nullcontext()
        from numfill.training.distributed.zero3 import gathered_for_editing

        return gathered_for_editing([parameter])
