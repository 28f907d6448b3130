"""Turn a data source, a path, a pipe or a Hub id, into a file on this machine."""

import json
import logging
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import regex

from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.formats.pipes import is_pipe, on_disk
from numfill.corpora.public import HUB_REVISIONS, SEMEVAL_PAGE, public_files
from numfill.corpora.source_options import split_source, with_options
from numfill.errors import NumfillError
from numfill.extras import require_whole_numfill
from numfill.shipped import locate
from numfill.storage.atomic import atomic_write
from numfill.storage.cache import cache_dir
from numfill.storage.digests import digest, file_digest

log = logging.getLogger(__name__)

_HUB_ID = regex.compile(
    r"(?P<repo>\w[\w.-]*/[\w.-]+)(?::(?P<config>[\w.-]*))?(?::(?P<split>[\w.-]+))?"
    r"(?:@(?P<revision>[\w./-]+))?"
)
_DEFAULT_CONFIGS = {"openai/gsm8k": "main"}
_FILE_SUFFIXES = {".json", ".jsonl", ".csv", ".tsv", ".txt", ".parquet", ".xlsx"}


def source_file(
    source: str, options: Iterable[str] = (), *, may_be_on_hub: bool = True, as_shown: bool = False
) -> DataFile:
    """`options` join those that follow the source's name. See `source_options.py`."""
    name, own_options = split_source(source)
    file = with_options(_find(name, may_be_on_hub), [*own_options.split("#")[1:], *options])
    return replace(file, as_shown=as_shown)


def _find(source: str, may_be_on_hub: bool) -> Path:
    """The source's file. `owner/name[:config[:split]][@revision]` is downloaded once."""
    path = locate(source)
    if path.is_file() or is_pipe(path):
        return path
    if path.is_dir():
        raise NumfillError(f"{path}: this is a folder; name a file in it")
    # A mistyped path such as `data/train` has the shape of a Hub id too.
    looks_like_a_path = path.suffix.lower() in _FILE_SUFFIXES or path.parent.is_dir()
    hub_id = _HUB_ID.fullmatch(source)
    if may_be_on_hub and hub_id and not looks_like_a_path:
        repo = hub_id["repo"]
        return _hub_copy(
            repo,
            hub_id["config"] or _DEFAULT_CONFIGS.get(repo),
            hub_id["split"] or "train",
            hub_id["revision"] or HUB_REVISIONS.get(repo),
        )
    raise NumfillError(f"{path}: no such file{_how_to_get(path)}")


def _how_to_get(path: Path) -> str:
    if any(path == file.path for file in public_files()):
        return ". `numfill fetch` downloads it."
    if path.name.endswith("_Numerical_Reasoning.json"):
        return f". SemEval's test file is placed by hand, from {SEMEVAL_PAGE}"
    return ""


def named_files(sources: Iterable[str]) -> Iterator[tuple[str, DataFile]]:
    """Each source's name and file. A second `train.csv` is named `train.csv#2`.

    The name leaves out the folder, so that moving the data changes no id or fingerprint. It
    has the source's options, since those change which rows are read.
    """
    uses: Counter[str] = Counter()
    for source in sources:
        file = source_file(source)
        name = file.path.name + split_source(source)[1]
        uses[name] += 1
        yield name if uses[name] == 1 else f"{name}#{uses[name]}", file


def named_contents(*sources: str | None) -> list[list[str]]:
    """Each source's name and digest, for a fingerprint."""
    return [[name, file_digest(file.path)] for name, file in named_files(filter(None, sources))]


def kept_if_piped(source: str) -> str:
    """A run reads its files again in later commands and jobs, so a pipe's copy is kept for it."""
    name, options = split_source(source)
    if not is_pipe(path := locate(name)):
        return source
    copy = on_disk(path)
    kept = cache_dir().absolute() / "piped-v1" / file_digest(copy)[:16] / copy.name
    if not kept.is_file():
        with copy.open("rb") as stream, atomic_write(kept, binary=True) as out:
            shutil.copyfileobj(stream, out)
        log.info("%s is kept as %s", DataFile(path), kept)
    return f"{kept}{options}"


def _hub_copy(repo: str, config: str | None, split: str, revision: str | None) -> Path:
    """The data set's rows as a JSON Lines file in the cache, which later runs read offline."""
    folder = cache_dir() / "hub-v1" / digest(repo, config, split, revision)[:16]
    path = folder / f"{repo.partition('/')[2]}.jsonl"
    if path.is_file():
        return path
    require_whole_numfill(f"{repo}: no such file, and reading a Hub data set")
    import datasets

    log.info("fetching %s from the Hub", repo)
    try:
        rows = datasets.load_dataset(repo, config, split=split, revision=revision)
    except Exception as error:  # The Hub client and each file reader raise different types.
        raise NumfillError(
            f"{repo}: no such file, and it could not be loaded as a Hub data set: {error}"
        ) from error
    with atomic_write(path) as out:
        for row in rows:
            out.write(json.dumps(row, default=str) + "\n")
    return path
