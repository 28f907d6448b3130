"""Every command that reads a file takes standard input, or another pipe."""

import io
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from support.files import RUN, SAMPLE, headline, lines, save
from support.tables import delimited, workbook

TABLE = [["news", "headline", "ans"], ["A café fire hurt 4.", "Fire Hurts ____", "4"]]


@pytest.fixture(params=["-", "/dev/stdin", "/dev/fd"])
def piped(request, monkeypatch):
    """Gives the name under which some content can be read, once."""

    def name_of(content):
        content = content.encode() if isinstance(content, str) else content
        if request.param != "/dev/fd":
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
            return request.param
        reading, writing = os.pipe()
        request.addfinalizer(lambda: os.close(reading))
        with os.fdopen(writing, "wb") as pipe:
            pipe.write(content)
        return f"/dev/fd/{reading}"

    return name_of


@pytest.mark.parametrize("content", [delimited(TABLE).encode("utf-16"), workbook(TABLE)], ids=len)
def test_rows_are_read_and_the_copy_is_deleted(numfill, piped, content, monkeypatch):
    Path("temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", "temporary")
    assert numfill("read", piped(content)).rows[0]["news"] == TABLE[1][0]
    assert not list(Path("temporary").iterdir())


def test_predict_and_check(numfill, piped):
    Path("out.jsonl").touch()
    numfill("predict", piped(delimited(TABLE)), "--ranker-only", "--output=out.jsonl")
    assert lines("out.jsonl")[0]["answer"] == "4"
    finished = delimited(TABLE).replace("____", "9")
    assert numfill("check", piped(finished), "--ranker-only").rows[0]["supported"] is False


def test_score_and_compare(numfill, piped):
    gold = save("gold.json", [headline(0)])
    Path("answers.txt").write_text("4\n")
    assert numfill("score", piped("31\n"), gold, "--json").rows[0]["correct"] == 1
    assert (
        numfill("score", "answers.txt", piped(delimited(TABLE)), "--json").rows[0]["correct"] == 1
    )
    (result,) = numfill("compare", "answers.txt", piped("31\n"), "--gold", gold, "--json").rows
    assert (result["a"]["correct"], result["b"]["correct"]) == (0, 1)


def test_a_recipe_and_a_site_profile(numfill, quick, piped):
    assert "seed: 7\n" in numfill("show", piped("extends: demo\nseed: 7\n")).out
    script = numfill("slurm", *quick, "--dry-run", "--site", piped("account: 012345\n")).out
    assert "#SBATCH --account=012345\n" in script


def test_a_run_keeps_piped_rows_for_later_commands(numfill, quick, piped):
    numfill("prepare", *quick, f"data.test={piped(delimited(TABLE))}")
    assert lines(RUN / "prepare/test.jsonl")[0]["news"] == TABLE[1][0]
    assert numfill("prepare", RUN).ran == []


def test_a_real_standard_input_is_named_in_an_error():
    command = [sys.executable, "-m", "numfill", "read", "-"]
    whole = (SAMPLE / "eval.json").read_bytes()
    assert subprocess.run(command, input=whole, capture_output=True).stdout.count(b"\n") > 10
    cut = subprocess.run(command, input=whole[:-9], capture_output=True)
    assert (cut.returncode, b"numfill: standard input, line" in cut.stderr) == (2, True)
