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
    ("name", "field", "values"),
    [
        ("two-sheets.xlsx", "news", ["Six hurt.", "Two hurt.", "Ten hurt."]),
        ("hidden-sheet.xlsx", "news", ["Two hurt."]),
        ("far-column.xlsx", "answer", ["6"]),
        ("bold-answer.jsonl", "answer", ["58"]),
        ("problem-column.jsonl", "answer", ["58"]),
        ("boxed-twice.jsonl", "answer", ["312"]),
    ],
)
def test_rows(numfill, cases, name, field, values):
    assert [row[field] for row in numfill("read", cases / name).rows] == values


@pytest.mark.parametrize("gold", ["gold.csv", "gold-one-number-a-line.txt"])
@pytest.mark.parametrize("name", ["chat-replies.jsonl", "filled-headlines.txt"])
def test_answers_within_text(numfill, cases, name, gold):
    assert numfill("score", cases / f"score-{name}", cases / gold, "--json").rows[0]["correct"] == 4


@pytest.fixture
def ask(numfill, cases):
    def call(command, name, *options, code=0):
        return numfill(command, cases / name, "--ranker-only", *options, code=code)

    return call


def test_damaged_text_and_workbooks(ask):
    assert "one-stray-byte.csv, line 4" in ask("check", "one-stray-byte.csv", code=2).err
    second = ask("check", "wrong-number-on-second-sheet.xlsx", "--strict", code=1)
    assert [row["supported"] for row in second.rows] == [True, False]
    hidden = ask("check", "hidden-row.xlsx")
    assert ([row["number"] for row in hidden.rows], "1 hidden" in hidden.err) == (["18"], True)
    assert ask("predict", "serial-date.xlsx").rows[0]["answer"] == "37"


@pytest.mark.parametrize(("command", "name"), [("check", "check"), ("predict", "fill")])
def test_other_languages(ask, command, name):
    rows = ask(command, f"not-english-{name}.jsonl", "--skip-bad-rows").rows
    for row, language in zip(rows, ["German", "Spanish", "Chinese"], strict=True):
        assert f"is in {language}" in row["error"]


def test_what_is_no_article(numfill, ask, cases):
    placeholder, error_page = ask("predict", "no-real-article.jsonl", "--skip-bad-rows").rows
    assert ("just 'N/A'" in placeholder["error"], error_page["confidence"] < 0.5) == (True, True)
    command = ["predict", "--ranker-only", "--headline", "Harbour Festival Draws ____ Visitors"]
    assert "--news-file" in numfill(*command, "--news", cases / "article-body.txt", code=2).err
    assert numfill(*command, "--news-file", cases / "article-body.txt").rows[0]["answer"] == "8,000"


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
