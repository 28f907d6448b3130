"""What to train, in a form that can be handed to other processes. Loads no torch."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from numfill.models.source import ModelSource
from numfill.recipe import TrainSettings

DEVICE_FILE, HANDOVER_FOLDER = "device.json", "job"


@dataclass(frozen=True, slots=True)
class TrainingRow:
    """The token ids of a prompt, and of the reply that the model should write after it."""

    prompt: Sequence[int]
    target: Sequence[int]


@dataclass(frozen=True, slots=True)
class ChoiceRow:
    """The token ids of a prompt, and the candidates for its blank.

    Each candidate has an entry in `first_token_ids` (the tokens that it can begin with) and one in
    `ranker_log_probs`. `answer_index` says which candidate is the answer. It is None for a
    validation row whose answer is not among them.
    """

    prompt: Sequence[int]
    first_token_ids: Sequence[Sequence[int]]
    ranker_log_probs: Sequence[float]
    answer_index: int | None


@dataclass(frozen=True, slots=True)
class QuestionRow:
    """A validation row for a model that writes its reply. If `worked`, its working comes first."""

    prompt: Sequence[int]
    answer: str
    worked: bool


@dataclass(frozen=True)
class TrainingJob:
    """Everything that training needs but the rows.

    Checkpoints and results go into `folder`. As soon as `pause_file` exists, training saves a
    checkpoint and stops.
    """

    source: ModelSource
    settings: TrainSettings
    seed: int
    folder: Path
    run_name: str
    pause_file: Path | None = None

    @property
    def model_folder(self) -> Path:
        return self.folder / "model"

    @property
    def log_file(self) -> Path:
        return self.folder / "log.jsonl"

    @property
    def device_file(self) -> Path:
        """The ranks say here what they ran on, since the process that starts them may not know."""
        return self.folder / DEVICE_FILE

    @property
    def saving_file(self) -> Path | None:
        """It appears after the last step. A job that is killed from then on is requeued."""
        return self.pause_file and self.pause_file.with_name(f"{self.pause_file.name}-saving")

    def is_finished(self) -> bool:
        """The log is written after the model, so a job with a log has saved everything."""
        return self.log_file.exists()
