"""Each small file in ../shared/cases/files gives its right result."""

import pytest

from support.files import lines
from support.requirements import need


@pytest.fixture
def cases(shared):
    folder = shared.parent / "cases" / "files"
    need(folder.is_dir(), f"needs the cases in {folder}")
    return folder


@pytest.mark.parametrize(
    ("name", "correct", "column", "id_column"),
    [
        ("gold-as-prediction", 0, "model_pred", None),
        ("confidence-as-prediction", 4, "answer", None),
        ("pred-and-prob", 4, "pred", None),
        ("row-id-ignored", 4, "Pred", "row_id"),
        ("empty-answer", 3, "Pred", None),
    ],
)
def test_scores(numfill, cases, name, correct, column, id_column):
    (line,) = numfill("score", cases / f"score-{name}.csv", cases / "gold.csv", "--json").rows
    assert (line["correct"], line["column"], line["id_column"]) == (correct, column, id_column)


def test_refusals(numfill, cases, quick):
    formulas = numfill("score", cases / "score-uncached-formulas.xlsx", cases / "gold.csv", code=2)
    assert "a formula with no saved value" in formulas.err
    assert "short-row.csv, row 2: only 4" in numfill("read", cases / "short-row.csv", code=2).err
    unsafe = numfill("prepare", *quick, f"data.test={cases / 'id-with-cr.json'}", code=2)
    assert "as a formula" in unsafe.err


@pytest.mark.parametrize(
    ("name", "field", "value", "warning"),
    [
        ("two-sheets.xlsx", "news", "Six hurt.", "and not 'Feb'"),
        ("hidden-sheet.xlsx", "news", "Two hurt.", ""),
        ("far-column.xlsx", "answer", "6", ""),
        ("bold-answer.jsonl", "answer", "58", ""),
        ("problem-column.jsonl", "answer", "58", ""),
        ("boxed-twice.jsonl", "answer", "312", ""),
    ],
)
def test_rows(numfill, cases, name, field, value, warning):
    result = numfill("read", cases / name)
    assert [row[field] for row in result.rows] == [value]
    assert warning in result.err and bool(warning) == bool(result.err)


def test_one_bad_row(numfill, cases):
    numfill("check", cases / "one-bad-row.json", "--skip-bad-rows", "--ranker-only", "--output=out")
    good, bad = lines("out")
    assert (good["id"], good["supported"], bad["id"], list(bad)) == (0, True, 1, ["id", "error"])


@pytest.mark.parametrize(
    ("name", "line"), [("octal-account", "--account=012345"), ("days-hours", "--time=2-12")]
)
def test_site_profiles(numfill, cases, quick, name, line):
    scripts = numfill("slurm", *quick, "--dry-run", "--site", cases / f"site-{name}.yaml").out
    assert f"#SBATCH {line}\n" in scripts
