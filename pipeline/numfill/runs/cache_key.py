"""Cache a stage's results by content: reuse a folder that has the same key, or make a new one."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from numfill.errors import NumfillError
from numfill.runs.manifest import (
    MANIFEST,
    Manifest,
    describe_counts,
    differing_keys,
    fingerprint_of,
    hash_outputs,
    installed_versions,
    read_manifest,
)
from numfill.runs.run_folder import RunFolder
from numfill.stages.contract import Outcome
from numfill.storage import formats
from numfill.storage.atomic import remove_drafts
from numfill.storage.cache import cache_dir
from numfill.storage.digests import digest

log = logging.getLogger(__name__)

# The manifest of a stage whose files are all written, but have yet to be hashed.
_PENDING = "manifest-pending.json"


@dataclass(frozen=True)
class CacheKey:
    """Everything that decides what the folder `RUN_DIR/name` holds.

    `inputs` maps each file that the stage reads to the digest of its content. So when an earlier
    stage runs again and writes the same bytes, this key stays the same.
    """

    name: str
    # The version of the stage's code.
    version: int
    settings: dict[str, Any]
    inputs: dict[str, str]
    # Not a part of the key. If true, a folder that is replaced is set aside and not deleted.
    precious: bool = False
    # Nor are these. See `Stage.kept_versions`.
    kept_versions: tuple[int, ...] = ()
    # Nor is this. See `Stage.objection`.
    objection: Callable[[dict[str, Any], bool], str | None] = lambda *_: None
    # Nor is this, which is given the stage's folder. See `Stage.was_wrong`.
    was_wrong: Callable[[Path], bool] = lambda _: False

    @property
    def fingerprint(self) -> str:
        return fingerprint_of(self.name, self.version, self.settings, self.inputs)

    def why_stale(self, manifest: Manifest, stage_dir: Path) -> str | None:
        """Say why a finished stage does not match this key, or return None if it does."""
        version = manifest.version if manifest.version in self.kept_versions else self.version
        if manifest.fingerprint == replace(self, version=version).fingerprint:
            if altered := manifest.altered_files(stage_dir):
                return f"{altered[0]} is missing or altered"
            if version != self.version and self._was_wrong(manifest, stage_dir):
                return "an earlier numfill got it wrong"
            return self.objection(manifest.details, True)
        changed = differing_keys(self.settings | self.inputs, manifest.settings | manifest.inputs)
        # With equal settings and inputs, only the stage's version can differ.
        return f"{', '.join(changed)} changed" if changed else "numfill changed"

    def _was_wrong(self, manifest: Manifest, stage_dir: Path) -> bool:
        """Finding out may take a minute, so a folder that is right is remembered in the cache."""
        mark = cache_dir() / "still-right-v1" / digest(self.fingerprint, asdict(manifest))
        if mark.exists():
            return False
        try:
            if self.was_wrong(stage_dir):
                return True
        except NumfillError:  # Today's numfill refuses its input. Running the stage will say why.
            return True
        with suppress(OSError):
            mark.parent.mkdir(parents=True, exist_ok=True)
            mark.touch()
        return False

    def matching_manifest(self, run: RunFolder) -> Manifest | None:
        """The manifest of the run's folder, if it matches. This only reads, and needs no lock."""
        stage_dir = run.path / self.name
        manifest = read_manifest(stage_dir)
        if manifest is None or self.why_stale(manifest, stage_dir):
            return None
        return manifest

    def reuse(self, run: RunFolder, *, siblings: bool) -> Manifest | None:
        """Put a finished folder that matches in place, or return None if there is none.

        It may be in place already, or set aside in this run. With `siblings`, it may also be copied
        from another run in the same parent folder.
        """
        if manifest := self.matching_manifest(run):
            log.info("%s: up to date, skipped", self.name)
            if manifest.version != self.version:
                advice = "%s: made by an earlier numfill. To renew it, delete %s"
                log.info(advice, self.name, run.path / self.name)
            return manifest
        origin = run.reuse(
            self.name,
            self.fingerprint,
            lambda manifest: not self.objection(manifest.details, False),
            precious=self.precious,
            siblings=siblings,
        )
        if origin is None:
            return None
        (run.path / self.name / _PENDING).unlink(missing_ok=True)  # A kill may have left it.
        log.info("%s: reused from %s", self.name, origin)
        return read_manifest(run.path / self.name)

    def make(
        self,
        run: RunFolder,
        work: Callable[[Path], Outcome],
        tidy: Callable[[Path], None] = lambda _: None,
    ) -> Manifest:
        """Have `work` fill an unfinished folder, then hash its files and install the folder.

        After an interruption `work` gets the same folder again, so it can continue from its files.
        """
        out = run.unfinished_dir(self.name, self.fingerprint)
        if self.is_filled(run):
            log.info("%s: its work is done, and its files are being hashed", self.name)
        else:
            self.fill(run, work)
        pending = formats.MANIFEST.read_as(out / _PENDING, Manifest)
        tidy(out)
        remove_drafts(out)
        outputs = hash_outputs(out)
        del outputs[_PENDING]
        manifest = replace(pending, outputs=outputs)
        manifest.write(out)
        (out / _PENDING).unlink()
        run.install(self.name, out, precious=self.precious)
        counts = [describe_counts(manifest)] if manifest.rows_in != manifest.rows_out else []
        for line in (*counts, *manifest.notes):
            log.info("%s: %s", self.name, line)
        return manifest

    def is_filled(self, run: RunFolder) -> bool:
        """Raises if the files are there but do not suit the recipe, as redoing them is costly."""
        pending = run.unfinished_dir(self.name, self.fingerprint) / _PENDING
        if not pending.is_file():
            return False
        if reason := self.objection(formats.MANIFEST.read_as(pending, Manifest).details, True):
            raise NumfillError(f"{pending.parent}: {reason}. Use its settings again, or delete it.")
        return True

    def fill(self, run: RunFolder, work: Callable[[Path], Outcome]) -> None:
        """The first half of `make`. Another process, on a lesser machine, may do the rest."""
        if (run.path / self.name / MANIFEST).exists() and not read_manifest(run.path / self.name):
            log.warning("warning: %s: its %s is damaged, so it runs again", self.name, MANIFEST)
        log.info("%s: running", self.name)
        out = run.unfinished_dir(self.name, self.fingerprint)
        out.mkdir(parents=True, exist_ok=True)
        remove_drafts(out)  # These are temporary files of writes that a kill cut short.
        started = time.monotonic()
        outcome = work(out)
        pending = Manifest(
            stage=self.name,
            version=self.version,
            fingerprint=self.fingerprint,
            settings=self.settings,
            inputs=self.inputs,
            rows_in=outcome.rows_in,
            rows_out=outcome.rows_out,
            dropped=dict(outcome.dropped),
            details=outcome.details,
            notes=outcome.notes,
            seconds=round(time.monotonic() - started, 1),
            outputs={},
            versions=installed_versions(),
        )
        formats.MANIFEST.write(out / _PENDING, asdict(pending))
