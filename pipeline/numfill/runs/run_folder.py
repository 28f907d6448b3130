"""A run's folder: locking it, and moving a finished stage into place."""

import itertools
import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from numfill.errors import NumfillError
from numfill.runs.manifest import MANIFEST, Manifest, read_manifest
from numfill.stages.contract import Stage

log = logging.getLogger(__name__)

_SET_ASIDE = "set-aside"


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The operating system holds the lock, so it ends with the process."""
        import filelock

        self.path.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(self.path / ".lock")
        try:
            lock.acquire(timeout=0)
        except filelock.Timeout:
            raise NumfillError(
                f"{self.path}: another numfill is running here. Wait for it, or set run_dir."
            ) from None
        try:
            yield
        finally:
            lock.release()

    def unfinished(self, stage: Stage, fingerprint: str) -> Path:
        """Named by fingerprint, so changed settings never meet another's checkpoints."""
        return self.path / "unfinished" / f"{stage.name}-{fingerprint[:12]}"

    def reuse(self, stage: Stage, fingerprint: str, *, siblings: bool) -> Path | None:
        """Install a finished result with this fingerprint, if there is one, and say whose."""
        draft = self.unfinished(stage, fingerprint)
        own = [draft, *sorted((self.path / _SET_ASIDE).glob(f"{stage.name}-*"))]
        for folder in own + (self._sibling_folders(stage) if siblings else []):
            manifest = _finished(folder, fingerprint)
            if manifest is None:
                continue
            if folder in own:
                self.install(stage, folder)
                return folder
            with suppress(FileNotFoundError):  # The sibling may be replacing it just now.
                _copy(manifest, folder, draft)
            if _finished(draft, fingerprint):
                self.install(stage, draft)
                return folder
        return None

    def install(self, stage: Stage, finished: Path) -> None:
        place = self.path / stage.name
        if place.exists():
            self._retire(stage, place)
        finished.rename(place)
        with suppress(OSError):
            finished.parent.rmdir()

    def _retire(self, stage: Stage, place: Path) -> None:
        """Delete a folder only if numfill wrote all of it and can cheaply write it again."""
        manifest = read_manifest(place)
        if manifest and not (stage.precious and manifest.outputs):
            present = {path.name for path in place.iterdir()} - {MANIFEST}
            if present <= set(manifest.outputs) - set(manifest.altered_files(place)):
                shutil.rmtree(place)
                return
        names = (self.path / _SET_ASIDE / f"{stage.name}-{n}" for n in itertools.count(1))
        aside = next(name for name in names if not name.exists())
        aside.parent.mkdir(exist_ok=True)
        place.rename(aside)
        log.info("%s: the earlier folder is kept as %s", stage.name, aside)

    def _sibling_folders(self, stage: Stage) -> list[Path]:
        """Only this user's: in a shared folder, anyone could plant a manifest."""
        here, found = self.path.resolve(), []
        for run in sorted(here.parent.glob("*")):
            with suppress(OSError):
                if run != here and (run / stage.name).stat().st_uid == here.stat().st_uid:
                    found.append(run / stage.name)
        return found


def _finished(folder: Path, fingerprint: str) -> Manifest | None:
    with suppress(NumfillError):  # A neighbour in a newer format is no reason to stop.
        manifest = read_manifest(folder)
        if manifest and manifest.fingerprint == fingerprint and not manifest.altered_files(folder):
            return manifest
    return None


def _copy(manifest: Manifest, source: Path, destination: Path) -> None:
    for name in manifest.outputs:
        target = destination / name
        target.parent.mkdir(parents=True, exist_ok=True)
        target.unlink(missing_ok=True)
        if target.suffix == ".safetensors":  # Too large to copy, and never edited in place.
            with suppress(OSError):
                os.link(source / name, target)
        if not target.exists():
            shutil.copyfile(source / name, target)
    manifest.write(destination)
