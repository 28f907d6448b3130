"""Each stored format has a file that a release wrote. tests/released/ puts those files to use."""

import pytest

from numfill.storage import formats
from numfill.storage.versioning import Format
from released.stored import FORMAT1
from support.files import lines, load

RUNS = FORMAT1 / "runs"
JSON_FILES = {
    formats.MANIFEST: "**/manifest.json",
    formats.RANKER: "*/shortlist/ranker.json",
    formats.CHECKPOINT: "**/numfill-checkpoint.json",
    formats.INFERENCE: "*/infer/asking.json",
    formats.CHOOSER: "*/postprocess/chooser.json",
    formats.METRICS: "*/evaluate/metrics.json",
    formats.SLURM_JOBS: "*/slurm/jobs.json",
    formats.QNLI_MODEL: "**/model.json",
    formats.QNLI_METRICS: "*/train/metrics.json",
    formats.QNLI_FINDINGS: "*/report/metrics.json",
}
# Formats that the first release did not have, as the release that added each one wrote it.
LATER_FILES = {
    formats.RERANKER: "later/reranker.json",
    formats.RECIPE: "later/numfill-recipe.json",
    formats.EXPORT: "later/numfill-export.json",
    formats.ENSEMBLE: "later/ensemble.json",
}
EVERY_FORMAT = {name: value for name, value in vars(formats).items() if isinstance(value, Format)}


@pytest.mark.parametrize("stored_as", EVERY_FORMAT.values(), ids=EVERY_FORMAT)
def test_every_format_has_a_released_file_that_can_be_upgraded(stored_as):
    if stored_as in JSON_FILES:
        upgraded = [stored_as.read(path) for path in RUNS.glob(JSON_FILES[stored_as])]
    elif stored_as in LATER_FILES:
        upgraded = [stored_as.read(FORMAT1.parent / LATER_FILES[stored_as])]
    else:
        journals = FORMAT1.parent.rglob(f"{stored_as.name}-v1-*.jsonl")
        upgraded = [stored_as.upgrade(value, 1) for path in journals for _, value in lines(path)]
    assert upgraded, "add a file in this format to tests/released/"
    assert all(upgraded)


def test_every_versioned_file_of_the_release_has_a_format():
    versioned = {path for path in RUNS.rglob("*.json") if "format" in load(path)}
    assert versioned == {path for pattern in JSON_FILES.values() for path in RUNS.glob(pattern)}
    journals = {path.name.partition("-v1-")[0] for path in RUNS.rglob("*-v1-*.jsonl")}
    assert journals <= {stored_as.name for stored_as in EVERY_FORMAT.values()}
