"""Tell complete checkpoints from half-written ones. Loads no torch.

Trainer writes a checkpoint's files one by one, so a killed run can leave any part of them. When all
are written, numfill adds a marker file that lists their sizes, and it resumes only from those.
"""

import logging
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path

from numfill.errors import NumfillError
from numfill.recipe import TrainSettings
from numfill.storage import formats
from numfill.training.distributed.deepspeed_config import deepspeed_config, zero_stage

log = logging.getLogger(__name__)

_MARKER = "numfill-checkpoint.json"
_FOLDER_PREFIX = "checkpoint-"
# The folders of `best_weights.py` start with this.
BEST_PREFIX = "best-"
_EARLIER_CHECKPOINTS_KEPT = 1  # It is the fallback, should the newest turn out to be damaged.


@dataclass(frozen=True)
class _Marker:
    layout: str
    # The size of each file, by its path within the checkpoint.
    sizes: dict[str, int]


def checkpoint_layout(settings: TrainSettings, ranks: int) -> str:
    """How the training state is split among processes. Resuming needs the same layout.

    The text is stored in each checkpoint's marker and compared, so its wording must not change.
    """
    config = deepspeed_config(settings)
    return f"{ranks} ranks of ZeRO-{zero_stage(config)}" if config else "one process"


def mark_complete(checkpoint: Path, layout: str) -> None:
    """Write the checkpoint's marker, and only then delete older checkpoints."""
    files = [path for path in checkpoint.rglob("*") if path.is_file() and path.name != _MARKER]
    sizes = {path.relative_to(checkpoint).as_posix(): path.stat().st_size for path in files}
    formats.CHECKPOINT.write(checkpoint / _MARKER, asdict(_Marker(layout, sizes)))
    earlier = [path for path in _newest_first(checkpoint.parent) if _step(path) < _step(checkpoint)]
    for path in earlier[_EARLIER_CHECKPOINTS_KEPT:]:
        _remove(path)


def latest_complete_checkpoint(folder: Path, layout: str) -> Path | None:
    """The checkpoint to resume from, if any. One that cannot be continued is an error."""
    for checkpoint in _newest_first(folder):
        if not (checkpoint / _MARKER).is_file():
            log.warning("%s was left half-written; passing over it", checkpoint)
            continue
        marker = formats.CHECKPOINT.read_as(checkpoint / _MARKER, _Marker)
        damaged = [
            name
            for name, size in marker.sizes.items()
            if not (checkpoint / name).is_file() or (checkpoint / name).stat().st_size != size
        ]
        # People delete optimizer state to save disk. Falling back would silently redo their steps.
        if any("optim" in name and not (checkpoint / name).exists() for name in damaged):
            raise NumfillError(
                f"{checkpoint}: its optimizer state is gone, so training cannot continue from it "
                "as if unbroken. Restore the file, or delete this checkpoint."
            )
        if damaged:
            log.warning("%s is damaged (%s); passing over it", checkpoint, damaged[0])
            continue
        if marker.layout != layout:
            raise NumfillError(
                f"{checkpoint}: it was written by {marker.layout}, and this run has "
                f"{layout}. Use the same again, or delete {folder} to start again."
            )
        return checkpoint
    return None


def checkpoint_steps(folder: Path) -> list[int]:
    return [_step(checkpoint) for checkpoint in _newest_first(folder)]


def remove_checkpoints(folder: Path) -> None:
    for checkpoint in [*_newest_first(folder), *folder.glob(f"{BEST_PREFIX}*")]:
        _remove(checkpoint)


def _remove(checkpoint: Path) -> None:
    # The marker goes first, so that a half-deleted checkpoint never looks complete.
    (checkpoint / _MARKER).unlink(missing_ok=True)
    shutil.rmtree(checkpoint)


def _step(checkpoint: Path) -> int:
    return int(checkpoint.name.removeprefix(_FOLDER_PREFIX))


def _newest_first(folder: Path) -> list[Path]:
    checkpoints = [
        path
        for path in folder.glob(f"{_FOLDER_PREFIX}*")
        if path.name.removeprefix(_FOLDER_PREFIX).isdecimal()
    ]
    return sorted(checkpoints, key=_step, reverse=True)
