"""A run's folder: locking it, and moving stages' folders within it.

    RUN_DIR/STAGE/                          a finished stage
    RUN_DIR/unfinished/STAGE-FINGERPRINT/   a stage at work
    RUN_DIR/set-aside/STAGE-N/              a replaced stage that was not safe to delete

A stage is installed by one rename, so an interruption never leaves half of `RUN_DIR/STAGE`.
"""

import itertools
import logging
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from numfill.errors import NumfillError
from numfill.recipe import RunSettings
from numfill.runs.manifest import MANIFEST, Manifest, read_manifest

log = logging.getLogger(__name__)

_UNFINISHED = "unfinished"
_SET_ASIDE = "set-aside"


def run_dir_of(settings: RunSettings) -> Path:
    return Path(settings.run_dir).expanduser()


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other processes out. The operating system frees the lock if this one is killed."""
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

    def unfinished_dir(self, stage: str, fingerprint: str) -> Path:
        """Named by fingerprint, so that new settings never resume from old checkpoints."""
        return self.path / _UNFINISHED / f"{stage}-{fingerprint[:12]}"

    def drop_broken_cache_link(self) -> None:
        """A run that was moved out of its sweep still links to the cache that it shared."""
        if (cache := self.path / "cache").is_symlink() and not cache.exists():
            cache.unlink()

    def has_begun(self, stage: str) -> bool:
        return any(self.path.glob(f"{_UNFINISHED}/{stage}-*"))

    def install(self, stage: str, finished_dir: Path, *, precious: bool) -> None:
        """Move a finished folder to `RUN_DIR/STAGE`, replacing whatever is there."""
        stage_dir = self.path / stage
        if stage_dir.exists():
            if _is_safe_to_delete(stage_dir, precious=precious):
                shutil.rmtree(stage_dir)
            else:
                self._set_aside(stage)
        finished_dir.rename(stage_dir)
        with suppress(OSError):  # The parent is removed only if it is now empty.
            finished_dir.parent.rmdir()

    def reuse(
        self,
        stage: str,
        fingerprint: str,
        suits: Callable[[Manifest], bool],
        *,
        precious: bool,
        siblings: bool,
    ) -> Path | None:
        """Install a finished folder that has this fingerprint and `suits`, and return its origin.

        This run's folders come first. `siblings` are the other runs in the same parent folder.
        """

        def matching_manifest(stage_dir: Path) -> Manifest | None:
            return _intact_manifest(stage_dir, lambda m: m.fingerprint == fingerprint and suits(m))

        # An unfinished folder is complete if its process died between the manifest and the rename.
        unfinished = self.unfinished_dir(stage, fingerprint)
        set_aside = sorted((self.path / _SET_ASIDE).glob(f"{stage}-*"))
        for origin in (unfinished, *set_aside):
            if matching_manifest(origin):
                self.install(stage, origin, precious=precious)
                return origin
        if not siblings:
            return None
        # The copy has a separate folder, or half of it could be taken for work to resume from.
        copy = unfinished.with_name(f"{unfinished.name}-copy")
        for origin in self._sibling_stage_dirs(stage):
            if manifest := matching_manifest(origin):
                # The sibling is not locked and may replace its folder, so the copy is checked too.
                with suppress(FileNotFoundError):
                    _copy_stage(manifest, origin, copy)
                if matching_manifest(copy):
                    self.install(stage, copy, precious=precious)
                    return origin
        return None

    def finished_folders(self, stage: str, *, siblings: bool) -> Iterator[tuple[Path, Manifest]]:
        """The stage's intact folders, whatever their settings. This run's comes first."""
        for stage_dir in [
            self.path / stage,
            *(self._sibling_stage_dirs(stage) if siblings else []),
        ]:
            if manifest := _intact_manifest(stage_dir, lambda _: True):
                yield stage_dir, manifest

    def _set_aside(self, stage: str) -> None:
        numbered = (self.path / _SET_ASIDE / f"{stage}-{number}" for number in itertools.count(1))
        destination = next(path for path in numbered if not path.exists())
        destination.parent.mkdir(exist_ok=True)
        (self.path / stage).rename(destination)
        log.info("%s: the earlier folder is kept as %s", stage, destination)

    def _sibling_stage_dirs(self, stage: str) -> list[Path]:
        """Other users' runs are left out: in a shared folder, anyone could forge a manifest."""
        this_run = self.path.resolve()
        stage_dirs = []
        for run in sorted(this_run.parent.glob("*")):
            with suppress(OSError):
                if run != this_run and (run / stage).stat().st_uid == this_run.stat().st_uid:
                    stage_dirs.append(run / stage)
        return stage_dirs


def _is_safe_to_delete(stage_dir: Path, *, precious: bool) -> bool:
    """Whether numfill wrote everything in the folder, and could cheaply write it again."""
    manifest = read_manifest(stage_dir)
    if manifest is None or stage_dir.is_symlink():
        return False
    if precious and manifest.outputs:
        return False
    present = {path.name for path in stage_dir.iterdir()} - {MANIFEST}
    intact_outputs = set(manifest.outputs) - set(manifest.altered_files(stage_dir))
    return present <= intact_outputs


def _intact_manifest(stage_dir: Path, is_wanted: Callable[[Manifest], bool]) -> Manifest | None:
    """The folder's manifest, if it is wanted and its files are intact."""
    try:
        manifest = read_manifest(stage_dir)
    except NumfillError:  # A newer numfill wrote it. It cannot be reused, but it does no harm.
        return None
    if manifest and is_wanted(manifest) and not manifest.altered_files(stage_dir):
        return manifest
    return None


def _copy_stage(manifest: Manifest, source: Path, destination: Path) -> None:
    for name in manifest.outputs:
        target = destination / name
        target.parent.mkdir(parents=True, exist_ok=True)
        target.unlink(missing_ok=True)
        # Weights are large and never edited, so they are hard-linked if the file system allows it.
        if target.suffix == ".safetensors":
            with suppress(OSError):
                os.link(source / name, target)
        if not target.exists():
            shutil.copyfile(source / name, target)
    manifest.write(destination)
