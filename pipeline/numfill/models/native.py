"""Give a model in a native form, which transformers and vLLM load without remote code.

Only first-generation Qwen is not native already. It is converted once, into the cache.
"""

import logging
from dataclasses import replace
from pathlib import Path

from numfill.models.source import ModelSource
from numfill.storage.cache import cache_dir
from numfill.storage.digests import digest

log = logging.getLogger(__name__)


def conversion_folder(source: ModelSource, *, weights: bool = True) -> Path | None:
    """Where the converted model is cached, or None for a native model."""
    if source.config().get("model_type") != "qwen":
        return None
    name = digest(source.identity()["content"])[:16] + ("" if weights else "-no-weights")
    return cache_dir() / "converted-v1" / name


def native_source(source: ModelSource, *, weights: bool) -> ModelSource:
    """Without `weights`, only the config and the tokenizer are converted, which takes seconds."""
    folder = conversion_folder(source, weights=weights)
    if folder is None:
        return source
    if not folder.is_dir():
        import filelock

        from numfill.models.qwen1.conversion import convert

        folder.parent.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(f"{folder}.lock"):
            if not folder.is_dir():  # Another process may have converted it while we waited.
                if weights:
                    log.info("converting %s into %s", source.location, folder)
                convert(source.download(weights=weights), folder, weights=weights)
    return replace(source, location=str(folder), commit=None)
