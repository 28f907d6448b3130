"""Keep a copy of every submission, since `submit/` holds only the latest."""

import itertools
import logging
from pathlib import Path

from numfill.errors import NumfillError
from numfill.runs.manifest import unchanged_stage, whole_stage
from numfill.storage.atomic import atomic_write

log = logging.getLogger(__name__)

_FOLDER = "submissions"
_SUFFIXES = (".json", ".csv")


def keep_submission(run_dir: Path) -> None:
    """Copy the latest to `submissions/NAME.csv` and `.json`, named for the file that it answers.

    Other answers under that name are never overwritten. The copy is then NAME-2, and so on.
    """
    try:
        prepare = unchanged_stage(whole_stage(run_dir, "submit"), "prepare", run_dir)
    except NumfillError:
        return  # There is none, or the run has gone on to other rows and so has kept it already.
    ((answered_file, _),) = prepare.settings["test"] or prepare.settings["eval"]
    stem = Path(answered_file.partition("#")[0] or answered_file).stem  # It may have options.
    latest = {suffix: (run_dir / f"submit/submission{suffix}").read_bytes() for suffix in _SUFFIXES}
    for name in itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2))):
        copies = {suffix: run_dir / _FOLDER / f"{name}{suffix}" for suffix in _SUFFIXES}
        present = {suffix: path.read_bytes() for suffix, path in copies.items() if path.exists()}
        if present == latest:
            return
        if present.items() <= latest.items():
            break
    for suffix, path in copies.items():
        with atomic_write(path, binary=True) as out:
            out.write(latest[suffix])
    log.info("submit: kept as %s", copies[".csv"])
