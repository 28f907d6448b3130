"""Put what the release stored into the working folder, and compare results with its answers."""

import shutil
from pathlib import Path

import pytest

from released.seeded_weights import restore_weights
from support.files import lines, load

FORMAT1 = Path(__file__).parent / "format1"

# Between them, these have every architecture and every notation.
NETWORKS = {
    "ffnn-whole": ("ffnn", "whole"),
    "rnn-digits": ("rnn", "digits"),
    "birnn-scientific": ("birnn", "scientific"),
    "transformer-scientific_digits": ("transformer", "scientific_digits"),
    "transformer-magnitude": ("transformer", "magnitude"),
}


def network_settings(name):
    architecture, notation = NETWORKS[name]
    return [f"model.architecture={architecture}", f"network.notation={notation}"]


def restore(name, to=None):
    """Copy a stored run to runs/NAME, with the inputs, recipes and models that it refers to."""
    for shared in ("inputs", "recipes", "models"):
        shutil.copytree(FORMAT1 / shared, shared, dirs_exist_ok=True)
    run = Path(shutil.copytree(FORMAT1 / "runs" / name, Path("runs", to or name)))
    restore_weights(Path())
    return run


def restore_stopped(stage):
    """Restore the run `generative` as it stood when it was killed during this stage."""
    run = restore("generative")
    stages = ["discover", "augment", "align", "train", "infer", "postprocess", "evaluate", "submit"]
    for folder in ["cache", "slurm", *stages[stages.index(stage) :]]:
        shutil.rmtree(run / folder)
    shutil.copytree(FORMAT1 / "runs" / f"stopped-in-{stage}", run, dirs_exist_ok=True)
    restore_weights(run)
    return run


def answers(name):
    """What the release answered when it was given the stored run of this name."""
    return load(FORMAT1 / "answers" / f"{name}.json")


def contents(folder):
    """Every file's bytes, to show that opening a run has not rewritten it."""
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != ".lock")
    return {path: path.read_bytes() for path in files}


def journal_keys(run, name="*"):
    """The keys in the journals of a run. Work that was done twice leaves its key twice."""
    return sorted(key for path in run.glob(f"cache/{name}-*") for key, _ in lines(path))


def assert_same(actual, released, where="result"):
    """Floats may differ as they do between CPUs, and a record may have gained fields."""
    if isinstance(released, dict):
        for key, value in released.items():
            assert key in actual, f"{where} has lost {key}"
            assert_same(actual[key], value, f"{where}.{key}")
    elif isinstance(released, list):
        assert len(actual) == len(released), where
        for index, value in enumerate(released):
            assert_same(actual[index], value, f"{where}[{index}]")
    elif isinstance(released, float):
        assert actual == pytest.approx(released, abs=1e-3), where
    else:
        assert actual == released, where


def assert_ranks_as_well(rows):
    """A stored ranker runs on today's reader, so a wrong answer may change, but no right one."""
    right = {1: "2.46", 10: "38.5", 13: "8", 14: "2022", 15: "85"}
    assert {index: rows[index]["answer"] for index in right} == right
    released = answers("grounded")["predict"]
    same = [new["answer"] == old["answer"] for new, old in zip(rows, released, strict=True)]
    assert sum(same) >= 12


def assert_predicts_as_released(numfill, folder, name):
    """The release took a cut reply for an answer. Such a row now has the same reply, and none."""
    printed = numfill("predict", folder, "inputs/blanked.json").rows
    if name == "grounded":
        assert_ranks_as_well(printed)
        return
    # make_format1.py imports this module with the release's code, which lacks these.
    from numfill.corpora.formats.data_file import DataFile
    from numfill.corpora.readers import read_headlines
    from numfill.grounding.mentions import read_row
    from numfill.runs.opening import open_finished_run

    rows = read_headlines(DataFile(Path("inputs/blanked.json")))
    blanks = list(map(read_row, rows))
    cases = open_finished_run(Path(folder)).cases(blanks, with_shortlists=False)
    for case, row, released in zip(cases, printed, answers(name)["predict"], strict=True):
        if case.reply.answer:
            assert_same(row, released)
        else:
            assert (row["answer"], released["answer"] in case.reply.reply) == ("", True)
