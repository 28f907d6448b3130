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
from numfill.recipe import RunSettings
from numfill.runs.manifest import MANIFEST, Manifest, read_manifest

log = logging.getLogger(__name__)

_SET_ASIDE = "set-aside"


def run_dir_of(settings: RunSettings) -> Path:
    return Path(settings.run_dir).expanduser()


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

    def unfinished(self, stage: str, fingerprint: str) -> Path:
        """Named by fingerprint, so changed settings never meet another's checkpoints."""
        return self.path / "unfinished" / f"{stage}-{fingerprint[:12]}"

    def reuse(self, stage: str, fingerprint: str, *, precious: bool, siblings: bool) -> Path | None:
        """Install a finished result with this fingerprint, if there is one, and say whose."""
        draft = self.unfinished(stage, fingerprint)
        own = [draft, *sorted((self.path / _SET_ASIDE).glob(f"{stage}-*"))]
        for folder in own + (self._sibling_folders(stage) if siblings else []):
            manifest = _finished(folder, fingerprint)
            if manifest is None:
                continue
            if folder in own:
                self.install(stage, folder, precious=precious)
                return folder
            # Apart from the draft, where half a copy could be taken for work to continue.
            copy = draft.with_name(f"{draft.name}-copy")
            with suppress(FileNotFoundError):  # The sibling may be replacing it just now.
                _copy(manifest, folder, copy)
            if _finished(copy, fingerprint):
                self.install(stage, copy, precious=precious)
                return folder
        return None

    def install(self, stage: str, finished: Path, *, precious: bool) -> None:
        place = self.path / stage
        if place.exists():
            self._retire(stage, place, precious=precious)
        finished.rename(place)
        with suppress(OSError):
            finished.parent.rmdir()

    def _retire(self, stage: str, place: Path, *, precious: bool) -> None:
        """Delete a folder only if numfill wrote all of it and can cheaply write it again."""
        manifest = read_manifest(place)
        if manifest and not (precious and manifest.outputs) and not place.is_symlink():
            present = {path.name for path in place.iterdir()} - {MANIFEST}
            if present <= set(manifest.outputs) - set(manifest.altered_files(place)):
                shutil.rmtree(place)
                return
        names = (self.path / _SET_ASIDE / f"{stage}-{n}" for n in itertools.count(1))
        aside = next(name for name in names if not name.exists())
        aside.parent.mkdir(exist_ok=True)
        place.rename(aside)
        log.info("%s: the earlier folder is kept as %s", stage, aside)

    def _sibling_folders(self, stage: str) -> list[Path]:
        """Only this user's: in a shared folder, anyone could plant a manifest."""
        here, found = self.path.resolve(), []
        for run in sorted(here.parent.glob("*")):
            with suppress(OSError):
                if run != here and (run / stage).stat().st_uid == here.stat().st_uid:
                    found.append(run / stage)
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
