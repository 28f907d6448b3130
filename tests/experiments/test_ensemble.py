from pathlib import Path
from unittest.mock import Mock

import pytest

from numfill.corpora.records import Prediction
from numfill.experiments.ensemble import join
from support.files import SAMPLE, files_in, headline, lines, load, save


@pytest.mark.parametrize(
    ("answers", "by_vote", "by_confidence"),
    [
        ([("1", 0.9), ("2", 0.2), ("2", 0.3)], "2", "1"),
        ([("1", 0.4), ("2", 0.6)], "2", "2"),
        ([("1", 0.5), ("2", 0.5)], "1", "1"),
        ([("", 0), ("", 0), ("7", 0.1)], "7", "7"),
        ([("", 0), ("", 0)], "", ""),
    ],
)
def test_votes_confidence_and_ties(answers, by_vote, by_confidence):
    predictions = [Prediction(0, answer, "", None, [], sureness) for answer, sureness in answers]
    assert join(predictions, "vote").answer == by_vote
    assert join(predictions, "confidence").answer == by_confidence


@pytest.mark.slow
def test_runs_are_joined_into_a_scored_submission(numfill, quick, monkeypatch):
    settings = [*quick, "train.enabled=false", "postprocess.mode=grounded"]
    numfill("run", *settings, "run_dir=runs/a")
    numfill("postprocess", *settings, "run_dir=runs/b", "shortlist.size=4")
    numfill("postprocess", *settings, "run_dir=runs/random", "postprocess.mode=none")
    command = ["ensemble", "runs/random", "runs/a", "runs/b", "--output", "joined"]
    printed = numfill(*command).out

    record = load("joined/ensemble.json")
    assert record["correct"] == load("runs/a/evaluate/metrics.json")["correct"]
    assert record["runs"]["runs/random"]["correct"] < record["correct"]
    assert f"the ensemble, by vote: {record['accuracy']:.3f}" in printed
    assert (
        Path("joined/submission.csv").read_text()
        == Path("runs/a/submit/submission.csv").read_text()
    )
    assert (
        numfill("score", "joined/eval.jsonl", SAMPLE / "eval.json", "--json").rows[0]["correct"]
        == record["correct"]
    )
    Path("joined/notes.txt").write_text("mine")
    before = files_in("joined")
    for failing in ("numfill.stages.submit.write_kaggle_csv", "pathlib.Path.rename"):
        with monkeypatch.context() as patch:
            patch.setattr(failing, Mock(side_effect=OSError(28, "No space left on device")))
            numfill(*command, "--method", "confidence", code=1)
        assert (files_in("joined"), list(Path().glob(".joined*"))) == (before, [])
    Path("joined").rename(".joined.replaced")  # As a kill between the two renames leaves it.
    numfill(*command, "--method", "confidence")
    assert Path("joined/notes.txt").read_text() == "mine"
    assert (load("joined/ensemble.json")["method"], len(lines("joined/test.jsonl"))) == (
        "confidence",
        12,
    )

    assert "holds other files" in numfill(*command[:-1], "runs/a", code=2).err
    assert "two runs or more" in numfill("ensemble", "runs/a", "runs/a/", "--output=x", code=2).err
    assert numfill("compare", "runs/a", "joined", "--json").rows[0]["b"]["total"] == 24
    numfill("postprocess", "runs/b", f"data.eval={save('fold.json', [headline(0)])}")
    assert "nothing to score" in numfill(*command).out
    numfill("postprocess", "runs/b", "data.test=")
    assert "answered different rows as data.test" in numfill(*command, code=2).err
