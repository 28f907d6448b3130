"""The validation accuracy at each step at which it was measured. Loads no torch."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

# Its name in `log.jsonl`. Trackers show a name that starts like this under `eval/`.
ACCURACY = "eval_accuracy"


@dataclass(frozen=True)
class ValidationCurve:
    """It is read from Trainer's log, which a checkpoint holds, so a resumed run has all of it."""

    accuracies: dict[int, float]

    @classmethod
    def of(cls, log: Iterable[Mapping[str, Any]]) -> Self:
        return cls({entry["step"]: entry[ACCURACY] for entry in log if ACCURACY in entry})

    def best_step(self, up_to: float = float("inf")) -> int | None:
        """Of equally good steps, the first."""
        steps = [step for step in self.accuracies if step <= up_to]
        return max(steps, key=self.accuracies.__getitem__, default=None)

    def has_stalled(self, patience: int | None) -> bool:
        """Whether the last `patience` measurements all failed to beat the best."""
        best = self.best_step() or 0
        return patience is not None and sum(step > best for step in self.accuracies) >= patience
