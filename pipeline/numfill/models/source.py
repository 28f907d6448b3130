"""Where a model's files are, and what identifies them. Loads no torch."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from numfill.errors import NumfillError
from numfill.recipe import ModelSettings
from numfill.storage.digests import digest, file_digest
from numfill.storage.json_files import read_json

_CONFIG = "config.json"
_CONFIG_AND_TOKENIZER_FILES = ("*.json", "*.jinja", "*.model", "*.txt", "*.tiktoken")


class HubError(NumfillError):
    """The Hub did not supply a model. A caller may have better advice than this gives."""

    def __init__(self, name: str, cause: object) -> None:
        self.cause = str(cause).strip().partition("\n")[0]
        super().__init__(
            f"{name}: not a model folder, and the Hub did not supply it ({self.cause}). Check the "
            "name, or run `numfill fetch RECIPE` where the Hub can be reached."
        )


@dataclass(frozen=True)
class ModelSource:
    """A local folder, which has no `commit`, or a Hub model pinned to one commit.

    `adapter` is the folder of a LoRA adapter that goes on top of it, and `bits` the precision that
    its linear layers are quantized to as they load. Neither is a part of `identity`.
    """

    location: str
    commit: str | None
    settings: ModelSettings
    adapter: str | None = None
    bits: int | None = None

    def identity(self) -> dict[str, str]:
        """This changes with the model's content or precision, but not when its folder moves."""
        if self.commit:
            content = f"{self.location}@{self.commit}"
        else:
            content = digest({path.name: file_digest(path) for path in self.local_files()})
        return {"content": content, "dtype": self.settings.dtype}

    def local_files(self) -> set[Path]:
        """The files of a local folder that loading may read."""
        return {path for pattern in self._patterns() for path in Path(self.location).glob(pattern)}

    def pretrained_arguments(self) -> dict[str, Any]:
        return {
            "pretrained_model_name_or_path": self.location,
            "revision": self.commit or "main",
            "trust_remote_code": False,
        }

    def folder(self) -> Path:
        """The folder that holds config.json. The other files are there after `download`."""
        if self.commit is None:
            return Path(self.location)
        from huggingface_hub import try_to_load_from_cache

        config = try_to_load_from_cache(self.location, _CONFIG, revision=self.commit)
        return Path(str(config)).parent

    def config(self) -> dict[str, Any]:
        try:
            return dict(read_json(self.folder() / _CONFIG))
        except (ValueError, TypeError) as error:
            raise NumfillError(f"{self.folder() / _CONFIG}: not a model's config") from error

    def download(self, *, weights: bool = True) -> Path:
        """Fetch all that loading needs, and return its folder."""
        from huggingface_hub import constants, snapshot_download

        if self.commit is None or constants.HF_HUB_OFFLINE:
            return self.folder()
        patterns = self._patterns() if weights else list(_CONFIG_AND_TOKENIZER_FILES)
        try:
            return Path(
                snapshot_download(
                    self.location,
                    revision=self.commit,
                    allow_patterns=patterns,
                    ignore_patterns=["*/*"],  # Subfolders hold other formats, such as ONNX.
                )
            )
        except Exception as error:  # The Hub client passes on its HTTP library's errors.
            raise HubError(self.location, error) from error

    def weight_patterns(self) -> list[str]:
        return ["*.safetensors", *(["pytorch_model*.bin"] if self.settings.allow_pickle else [])]

    def _patterns(self) -> list[str]:
        return [*_CONFIG_AND_TOKENIZER_FILES, *self.weight_patterns()]


def find_model(settings: ModelSettings) -> ModelSource:
    """A Hub model is taken at the commit already cached, so a rerun needs no network."""
    folder = Path(settings.name).expanduser()
    if (folder / _CONFIG).is_file():
        return ModelSource(str(folder), None, settings)
    if folder.exists() or folder.is_absolute() or settings.name.startswith("."):
        raise NumfillError(f"{folder}: not a model folder (there is no {_CONFIG} in it)")
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    name, _, revision = settings.name.partition("@")
    if revision:
        settings = settings.model_copy(update={"name": name, "revision": revision})
    try:
        config = try_to_load_from_cache(settings.name, _CONFIG, revision=settings.revision)
        if not isinstance(config, str):
            config = hf_hub_download(settings.name, _CONFIG, revision=settings.revision)
    except Exception as error:  # The Hub client passes on its HTTP library's errors.
        raise HubError(settings.name, error) from error
    commit = Path(config).parent.name  # The Hub's cache names each snapshot after its commit.
    return ModelSource(settings.name, commit, settings)


def stored_model(source: ModelSource) -> dict[str, Any]:
    """Settings that find the same model again, from any working directory and on any device."""
    name = source.location if source.commit else str(Path(source.location).resolve())
    return source.settings.model_dump(exclude={"device"}) | {
        "name": name,
        "revision": source.commit,
    }


def find_unchanged_model(
    settings: ModelSettings, identity: object, made: Path | str
) -> ModelSource:
    """Find the model that a run was made with, and refuse it if it no longer has `identity`."""
    source = find_model(settings)
    if source.identity() != identity:
        raise NumfillError(f"{source.location}: this model has changed since {made} was made")
    return source
