"""Keep the weights of the step with the best validation accuracy, and put them back at the end.

They are saved apart from the checkpoints, which are three times as large and are soon deleted.
"""

import shutil
from collections.abc import Collection
from pathlib import Path
from typing import Any

from numfill.models.weight_files import read_tensor, tensor_files, write_weights
from numfill.training.checkpoints import BEST_PREFIX
from numfill.training.job import TrainingJob
from numfill.training.trained_parameters import TrainedParameters


class BestWeights:
    """Every rank must call each method. Only the one that `is_writer` touches the files."""

    def __init__(self, job: TrainingJob, model: Any, *, is_writer: bool) -> None:
        self._folder = job.folder
        self._is_writer = is_writer
        self._parameters = TrainedParameters(job, model)

    def save(self, step: int) -> None:
        if self._is_writer:
            shutil.rmtree(self._folder_of(step), ignore_errors=True)  # A kill may have left a part.
            write_weights(self._folder_of(step), self._parameters.tensors())
        else:
            for _ in self._parameters.tensors():
                pass  # Under ZeRO-3, this is what sends the rank's slices to the writer.

    def keep_only(self, steps: Collection[int]) -> None:
        if self._is_writer:
            kept = set(map(self._folder_of, steps))
            for folder in set(self._folder.glob(f"{BEST_PREFIX}*")) - kept:
                shutil.rmtree(folder)

    def restore(self, step: int) -> None:
        if self._is_writer:
            files = tensor_files(self._folder_of(step))
            self._parameters.overwrite(lambda name: read_tensor(files[name], name))
        else:
            self._parameters.overwrite(None)

    def _folder_of(self, step: int) -> Path:
        return self._folder / f"{BEST_PREFIX}{step}"
