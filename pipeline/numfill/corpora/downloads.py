"""Download a public file, and check it before it gets its final name."""

import hashlib
import logging
import os
import ssl
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from numfill.corpora.public import PublicFile, public_files
from numfill.corpora.source_options import split_source
from numfill.errors import NumfillError
from numfill.shipped import locate

log = logging.getLogger(__name__)

_TIMEOUT_SECONDS = 60


def download_missing(sources: Iterable[str]) -> None:
    """Fetch those of a recipe's sources that are public files, and that are not here yet."""
    wanted = {locate(split_source(source)[0]).resolve() for source in sources}
    for file in public_files():
        if file.path.resolve() in wanted:
            download(file)


def download(file: PublicFile) -> None:
    """Fetch the file, unless it is there. A broken transfer leaves nothing behind.

    A file that is already there is not checked, since the user may have saved their copy by hand.
    """
    if file.path.exists():
        return
    log.info("fetching %s", file.path)
    fetch = _fetch_from_hub if file.host == "hub" else _fetch_from_github
    try:
        file.path.parent.mkdir(parents=True, exist_ok=True)
        # The draft is on the destination's file system, so that renaming it is atomic.
        with tempfile.TemporaryDirectory(prefix=".download-", dir=file.path.parent) as folder:
            draft = fetch(file, Path(folder))
            if file.checksum:
                _verify(draft, file.checksum)
            with draft.open("rb+") as stream:
                os.fsync(stream.fileno())
            draft.replace(file.path)
    except Exception as error:  # Each library passes on the errors of its HTTP client.
        # The Hub client blames the connection, and leaves a reason such as HF_HUB_OFFLINE to this.
        cause = f" ({error.__cause__})" if error.__cause__ else ""
        raise NumfillError(
            f"could not download {_url(file)}: {error}{cause}. Try again, "
            f"or save that file as {file.path}."
        ) from error


def _url(file: PublicFile) -> str:
    from huggingface_hub import hf_hub_url

    if file.host == "hub":
        return hf_hub_url(
            file.repo,
            file.path_in_repo,
            repo_type="dataset",
            revision=file.revision,
            endpoint=_hub_endpoint(),
        )
    github = os.environ.get("NUMFILL_GITHUB_RAW", "https://raw.githubusercontent.com").rstrip("/")
    return f"{github}/{file.repo}/{file.revision}/{file.path_in_repo}"


def _hub_endpoint() -> str | None:
    """The Hub client reads this variable only on import, and a program may set it later."""
    return os.environ.get("HF_ENDPOINT", "").rstrip("/") or None


def _fetch_from_hub(file: PublicFile, folder: Path) -> Path:
    from huggingface_hub import hf_hub_download

    draft = hf_hub_download(
        file.repo,
        file.path_in_repo,
        repo_type="dataset",
        revision=file.revision,
        local_dir=folder,
        endpoint=_hub_endpoint(),
        token=False,  # The sets are public, so a mirror has no need to see the user's token.
    )
    return Path(draft)


def _fetch_from_github(file: PublicFile, folder: Path) -> Path:
    import pooch

    # `pooch.retrieve` cannot check a git blob id, and saves files that only their owner can read.
    downloader = pooch.HTTPDownloader(
        progressbar=sys.stderr.isatty(),
        chunk_size=1 << 16,
        timeout=_TIMEOUT_SECONDS,
        # A network that inspects TLS puts its certificate in the machine's store, not in certifi.
        verify=ssl.get_default_verify_paths().cafile or True,
    )
    draft = folder / file.path.name
    downloader(_url(file), draft, None)
    return draft


def _verify(path: Path, checksum: str) -> None:
    import pooch

    algorithm, expected = checksum.split(":")
    actual = _git_blob_id(path) if algorithm == "git-blob" else pooch.file_hash(path, algorithm)
    if actual != expected:
        raise ValueError(
            f"its {algorithm} checksum is {actual} and should be {expected}. "
            "It was damaged, or something else answered, such as a network's login page"
        )


def _git_blob_id(path: Path) -> str:
    content = path.read_bytes()
    return hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest()
