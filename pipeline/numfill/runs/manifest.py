"""A stage's manifest, which records what the stage was made from and what it wrote.

The manifest is the last file that a stage writes, so a folder without one is unfinished.
"""

import platform
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from importlib import metadata
from pathlib import Path
from typing import Any

from numfill.errors import NumfillError
from numfill.storage import formats
from numfill.storage.digests import digest, file_digest
from numfill.storage.versioning import DamagedError

MANIFEST = "manifest.json"
# Larger files, such as weights, are checked by size alone, so that checking a run stays quick.
_LARGEST_REHASHED_BYTES = 32 << 20
_RECORDED_PACKAGES = (
    "numfill",
    "torch",
    "transformers",
    "lightgbm",
    "onnxruntime",
    "peft",
    "deepspeed",
    "vllm",
)


@dataclass(frozen=True)
class OutputFile:
    sha256: str
    bytes: int


@dataclass(frozen=True)
class Manifest:
    # The stage's `CacheKey`.
    stage: str
    version: int
    fingerprint: str
    settings: dict[str, Any]
    inputs: dict[str, str]
    # The stage's `Outcome`, and how long it ran.
    rows_in: int
    rows_out: int
    dropped: dict[str, int]
    details: dict[str, Any]
    notes: list[str]
    seconds: float
    # Every file that the stage wrote, by its path within the stage's folder.
    outputs: dict[str, OutputFile]
    # The versions of Python and the main libraries. They do not count towards the fingerprint.
    versions: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.fingerprint != fingerprint_of(self.stage, self.version, self.settings, self.inputs):
            raise ValueError("its settings or inputs are not those of its fingerprint")
        # Outputs are copied and deleted by these paths, so none may lead out of the folder.
        if any(path.is_absolute() or ".." in path.parts for path in map(Path, self.outputs)):
            raise ValueError("one of its outputs lies outside its folder")

    def digest_of(self, name: str) -> str:
        """The digest of an output file or folder, as the cache key of a later stage holds it."""
        if name == MANIFEST:
            # The file holds a timing, so its bytes differ between two equal runs.
            return self.fingerprint
        if name in self.outputs:
            return self.outputs[name].sha256
        files_in_folder = {
            path: file.sha256 for path, file in self.outputs.items() if path.startswith(f"{name}/")
        }
        return digest(files_in_folder)

    def altered_files(self, stage_dir: Path) -> list[str]:
        """The outputs that have been deleted or changed since the stage wrote them."""
        return [
            name for name, file in self.outputs.items() if not is_intact(stage_dir / name, file)
        ]

    def write(self, stage_dir: Path) -> None:
        formats.MANIFEST.write(stage_dir / MANIFEST, asdict(self))


def fingerprint_of(stage: str, version: int, settings: object, inputs: object) -> str:
    """Changing how this is computed would make every stored run stale."""
    return digest(stage, version, settings, inputs)


def differing_keys(current: dict[str, Any], stored: dict[str, Any]) -> list[str]:
    """Values are compared by digest, because JSON stores a tuple as a list."""
    return [key for key in current | stored if digest(current.get(key)) != digest(stored.get(key))]


def is_intact(path: Path, recorded: OutputFile) -> bool:
    if not path.is_file() or path.stat().st_size != recorded.bytes:
        return False
    return recorded.bytes > _LARGEST_REHASHED_BYTES or file_digest(path) == recorded.sha256


def hash_outputs(stage_dir: Path) -> dict[str, OutputFile]:
    outputs = {}
    for path in sorted(stage_dir.rglob("*")):
        if path.is_file() and path != stage_dir / MANIFEST:
            name = path.relative_to(stage_dir).as_posix()
            outputs[name] = OutputFile(sha256=file_digest(path), bytes=path.stat().st_size)
    return outputs


def installed_versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for package in _RECORDED_PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            versions[package] = metadata.version(package)
    return versions


def describe_counts(manifest: Manifest) -> str:
    if not manifest.rows_in:
        return "no rows to work on"
    dropped = ", ".join(f"{count} {reason}" for reason, count in manifest.dropped.items())
    counts = f"{manifest.rows_in} rows in, {manifest.rows_out} out"
    return f"{counts} (dropped: {dropped})" if dropped else counts


def read_manifest(stage_dir: Path) -> Manifest | None:
    """Return None if the manifest is missing, damaged or another program's.

    A manifest from a newer numfill raises instead, so that its stage is never overwritten.
    """
    try:
        return formats.MANIFEST.read_as(stage_dir / MANIFEST, Manifest)
    except (OSError, DamagedError):
        return None


def refuse_damaged_manifest(stage_dir: Path) -> None:
    with suppress(OSError):
        formats.MANIFEST.read_as(stage_dir / MANIFEST, Manifest)


def whole_stage(run_dir: Path, stage: str) -> Manifest:
    """The stage's manifest. Raises unless the stage is finished and all its files are intact."""
    manifest = read_manifest(run_dir / stage)
    if manifest is None:
        refuse_damaged_manifest(run_dir / stage)
        raise NumfillError(
            f"{run_dir}: not a finished run: it has no {stage}/manifest.json. "
            "Make one with: numfill run RECIPE"
        )
    if altered := manifest.altered_files(run_dir / stage):
        raise NumfillError(f"{run_dir / stage / altered[0]}: missing or altered. Run it again.")
    return manifest


def unchanged_stage(later: Manifest, stage: str, run_dir: Path) -> Manifest:
    """Like `whole_stage`, but also raises if the files are no longer those that `later` read."""
    manifest = whole_stage(run_dir, stage)
    for name, expected_digest in later.inputs.items():
        producer, _, file = name.partition("/")
        if producer == stage and manifest.digest_of(file) != expected_digest:
            raise NumfillError(
                f"{run_dir}: {stage} has changed since {later.stage} ran. Run it again."
            )
    return manifest
