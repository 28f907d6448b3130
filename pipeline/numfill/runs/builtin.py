"""The built-in model: what a `quick` run fitted, as one file in the package.

`make builtin` runs that recipe, and then this module on its folder.
"""

import json
import sys
import zipfile
from pathlib import Path

from numfill.errors import NumfillError
from numfill.grounding.chooser import Chooser
from numfill.grounding.ranker import Ranker
from numfill.reranking.reranker import HEADS_FILE, SETTINGS_FILE, Reranker
from numfill.runs.fitted_model import FittedModel
from numfill.runs.opening import CHOOSER_FILE, RANKER_FILE, open_finished_run
from numfill.storage.atomic import atomic_write
from numfill.storage.json_files import read_json

BUILTIN_FILE = Path(__file__).parents[1] / "builtin.zip"
_SHORTLIST_SETTINGS = "shortlist/settings.json"


def open_builtin(*, ranker_only: bool = False, file: Path = BUILTIN_FILE) -> FittedModel:
    with zipfile.ZipFile(file) as archive:
        root = zipfile.Path(archive)
        ranker, size = (
            Ranker.load(root / RANKER_FILE),
            read_json(root / _SHORTLIST_SETTINGS)["size"],
        )
        if ranker_only:
            return FittedModel.of_ranker(ranker, size)
        return FittedModel(
            ranker, size, Chooser.load(root / CHOOSER_FILE), Reranker.load(root / "rerank")
        )


def pack_builtin(run_dir: Path, file: Path = BUILTIN_FILE) -> None:
    """These files hold weights and settings, and none of the training text."""
    model = open_finished_run(run_dir)
    if model.predictor or not model.reranker:
        raise NumfillError(f"{run_dir}: the built-in model is made from a run like `quick`")
    names = [RANKER_FILE, f"rerank/{SETTINGS_FILE}", f"rerank/{HEADS_FILE}", CHOOSER_FILE]
    members = {name: (run_dir / name).read_bytes() for name in names}
    members[_SHORTLIST_SETTINGS] = json.dumps({"size": model.shortlist_size}).encode()
    with atomic_write(file, binary=True) as out, zipfile.ZipFile(out, "w") as archive:
        for name, content in members.items():
            # A bare ZipInfo has a fixed date, so the same run always gives the same file.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=9)


if __name__ == "__main__":
    pack_builtin(Path(sys.argv[1]))
