"""Recognise an export, and find one on this machine or on the Hub."""

from pathlib import Path

import regex

from numfill.errors import NumfillError

# This file says what else the folder holds.
EXPORT_FILE = "numfill-export.json"
EXPORTED_RECIPE = "recipe.yaml"
_HUB_ID = regex.compile(r"(?P<repo>\w[\w.-]*/[\w.-]+)(?:@(?P<revision>[\w./-]+))?")


def is_export(folder: Path) -> bool:
    return (folder / EXPORT_FILE).is_file()


def model_folder(name: str) -> Path:
    """The folder that `name` is, or else the download of the export `owner/name[@revision]`."""
    folder, hub_id = Path(name).expanduser(), _HUB_ID.fullmatch(name)
    # A mistyped path such as `runs/dmeo` has the shape of a Hub id too.
    if folder.exists() or hub_id is None or Path(hub_id["repo"]).parent.is_dir():
        return folder
    from huggingface_hub import hf_hub_download, snapshot_download

    try:
        # Asking for this file first spares the download of a large model that is no export.
        commit = Path(hf_hub_download(hub_id["repo"], EXPORT_FILE, revision=hub_id["revision"]))
        return Path(snapshot_download(hub_id["repo"], revision=commit.parent.name))
    except Exception as error:  # The Hub client passes on its HTTP library's errors.
        cause = str(error).strip().partition("\n")[0]
        raise NumfillError(
            f"{name}: not a finished run or a folder here, and the Hugging Face Hub supplied no "
            f"numfill export of that name ({cause})"
        ) from error
