"""The formats and flags of `predict` and `check`. The ranker answers alone, for speed."""

import csv
import io
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from support.files import save

NEWS = "A ferry fire hurt 14 people. Repairs will cost £48,700."
ROWS = [
    {"Desk": "=cmd()", "news": NEWS, "headline": "Ferry Fire Hurts 14 People", "reason": "-3"},
    {"Desk": "\r@x", "news": NEWS, "headline": "Fire Hurts 41 People, Costs £48.7K", "tags": [1]},
    {"Desk": None, "news": NEWS, "headline": "Ferry \x1b[J[red]Burns"},
]


@pytest.fixture
def check(numfill):
    file = save("rows.json", ROWS)
    return lambda *options, **code: numfill("check", file, "--ranker-only", *options, **code)


def test_fix_adds_its_field_and_strict_its_exit_code(check, numfill):
    plain, fixed = check(), check("--fix", "--strict", code=1)
    assert plain.err.splitlines()[-1] == "3 rows, 3 numbers, 1 flagged"
    rows = fixed.rows
    mended = [row.pop("fixed_headline") for row in rows]
    assert (mended, rows) == ([None, "Fire Hurts 14 People, Costs £48.7K", None], plain.rows)
    numfill("check", save("good.json", ROWS[:1]), "--ranker-only", "--strict")
    assert check("--threshold", "1").err.endswith("3 flagged\n")


def test_csv_keeps_every_row_and_column_and_runs_no_formula(check):
    assert check("--output", "out.csv").out == ""
    text = Path("out.csv").read_bytes().decode()
    assert text == "\ufeff" + check("--format", "csv").out
    rows = list(csv.DictReader(io.StringIO(text[1:], newline="")))
    assert list(rows[0])[:7] == ["Desk", "news", "headline", "reason", "tags", "id", "number"]
    assert [(r["Desk"], r["reason"], r["tags"], r["numfill_reason"]) for r in rows] == [
        ("'=cmd()", "-3", "", "stated"),
        ("'\r@x", "", "[1]", "absent"),
        ("'\r@x", "", "[1]", "stated"),
        ("", "", "", ""),
    ]


def test_per_row_gives_one_line_for_each_headline_in_every_format(check):
    numbers, (true, false, empty) = check("--fix").rows, check("--per-row", "--fix").rows
    assert list(true) == ["id", "headline", "supported", "score", "verdicts", "fixed_headline"]
    assert [{"id": 1} | each for each in false["verdicts"]] == numbers[1:]
    wrong, right = (each["confidence"] for each in false["verdicts"])
    assert false["score"] == pytest.approx((1 - wrong) * right, abs=1e-4)
    assert [each["supported"] for each in (true, false, empty)] == [True, False, True]
    assert false["fixed_headline"] == "Fire Hurts 14 People, Costs £48.7K"
    assert (empty["score"], empty["verdicts"]) == (1, [])
    assert "fixed_headline" not in check("--per-row", "--strict", code=1).rows[0]

    cells = list(csv.DictReader(io.StringIO(check("--per-row", "--format=csv").out, newline="")))
    assert [float(each["score"]) for each in cells] == [true["score"], false["score"], 1]
    assert cells[1]["verdicts"].startswith("41 (absent): The article")
    table, page = (check("--per-row", "--format", each).out for each in ("table", "html"))
    assert (table.count("✓"), table.count("✗"), table.count("no number")) == (1, 1, 1)
    assert f"{false['score']:.2f}" in table and f"Score:</small> {false['score']:.2f}" in page


def test_score_takes_predicts_lines_without_a_warning(numfill):
    gold = save("gold.json", [{"news": NEWS, "masked headline": "Fire Hurts ____", "ans": "15"}])
    numfill("predict", gold, "--ranker-only", "--output", "answers.jsonl")
    assert "warning" not in numfill("score", "answers.jsonl", gold).err


def test_predict_keeps_columns_that_share_a_name(numfill):
    Path("rows.csv").write_text(
        f"ID;note;note;news;headline\n007;a;b;{NEWS};Fire Hurts ___\n", "utf-8"
    )
    result = numfill("predict", "rows.csv", "--ranker-only", "--format", "csv")
    header, row = csv.reader(io.StringIO(result.out))
    assert header[:7] == ["ID", "note", "note", "news", "headline", "answer", "numfill_headline"]
    assert row[:7] == ["007", "a", "b", NEWS, "Fire Hurts ___", "14", "Fire Hurts 14"]
    assert result.err.endswith("1 row, 1 number, 0 doubtful\n")


def test_the_table_shows_text_as_text(check, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    header, *rows = (line.split() for line in check("--format", "table", "--fix").out.splitlines())
    assert header == ["id", "headline", "number", "verdict", "sure", "why"]
    assert " ".join(rows[1]).endswith("41 ✗ absent 0.94 The article says 14 people, not 41 people.")
    assert " ".join(rows[3]) == "fix Fire Hurts 14 People, Costs £48.7K"
    assert " ".join(rows[4]) == "2 Ferry [J[red]Burns no number"


def test_nothing_is_lost_to_a_bad_row_or_a_wrong_output(check, numfill):
    Path("out.jsonl").write_text("earlier")
    bad = save("bad.json", [*ROWS * 100, {"news": NEWS, "headline": ""}])
    assert numfill("check", bad, "--ranker-only", code=2).out == ""
    assert "row 301" in numfill("check", bad, "--ranker-only", "--output", "out.jsonl", code=2).err
    assert Path("out.jsonl").read_text() == "earlier"
    assert "the file to be read" in check("--output", "./rows.json", code=2).err
    for name in ("out.xlsx", "out.docx", "out.PDF", "out.parquet", "out.csv.gz"):
        assert "name a .csv" in check("--output", name, code=2).err
    os.mkfifo("pipe")
    assert "no ordinary file" in check("--output", "pipe", code=2).err
    assert "is a folder" in check("--output", ".", code=2).err


@pytest.mark.parametrize("command", ["predict", "check"])
def test_bad_rows_can_be_skipped_and_keep_their_place(numfill, command):
    good = "Fire Hurts ____" if command == "predict" else "Fire Hurts 4"
    rows = ["id,news,headline", f"a,,{good}", f"b,A fire hurt 4.,{good}", "<c>,=Short", ",,x,y"]
    Path("rows.csv").write_text("\n".join(rows) + "\n")
    arguments = [command, "rows.csv", "--ranker-only"]
    assert "--skip-bad-rows" in numfill(*arguments, code=2).err

    arguments.append("--skip-bad-rows")
    result = numfill(*arguments)
    errors = [(line["id"], line.get("error", "")[:30]) for line in result.rows]
    assert errors == [
        ("a", "rows.csv, row 2: the article ("),
        ("b", ""),
        ("<c>", "rows.csv, row 4: only 2 of 3 c"),
        (3, "rows.csv, row 5: 4 cells under"),
    ]
    assert result.err.endswith("3 rows skipped\n")
    table = list(csv.DictReader(io.StringIO(numfill(*arguments, "--format=csv").out)))
    assert [bool(row["error"]) for row in table] == [True, False, True, True]
    assert table[2]["news"] == "'=Short"
    assert numfill(*arguments, "--format=table").out.count("✗ skipped") == 3
    assert "row &lt;c&gt;</small> rows.csv, row 4" in numfill(*arguments, "--format=html").out


def test_a_malformed_line_of_json_lines_is_one_bad_row(numfill):
    good = '{"news": "A fire hurt 4.", "headline": "Fire Hurts 4"}\n'
    Path("rows.jsonl").write_text(good + good.replace("fire", '"fire') + good)
    command = ["check", "rows.jsonl", "--ranker-only"]
    assert "rows.jsonl, row 2: the JSON is malformed" in numfill(*command, code=2).err
    lines = numfill(*command, "--skip-bad-rows").rows
    assert [(line["id"], "error" in line) for line in lines] == [(0, False), (1, True), (2, False)]


def test_a_skipped_row_is_not_a_checked_one(numfill):
    save("rows.json", [{"news": "", "headline": "Fire Hurts 4"}])
    assert numfill(
        "check", "rows.json", "--ranker-only", "--skip-bad-rows", "--strict", code=1
    ).rows


@pytest.mark.parametrize("flag", ["--news", "--headline", "--date"])
def test_an_argument_that_is_not_utf_8_is_named(numfill, flag):
    given = {"--news": "A fire hurt 4.", "--headline": "Fire Hurts 4", flag: "Caf\udce9 4"}
    error = numfill("check", "--ranker-only", *map("=".join, given.items()), code=2).err
    assert "Caf\\xe9 4', is not UTF-8" in error


def test_rows_keep_their_order_across_batches(numfill):
    file = save("rows.json", [ROWS[0] | {"id": f"r{n}"} for n in range(300)])
    rows = numfill("check", file, "--ranker-only").rows
    assert [row["id"] for row in rows] == [f"r{n}" for n in range(300)]


def test_an_article_comes_from_its_file_and_never_from_the_files_name(numfill):
    Path("story 7.txt").write_bytes(NEWS.encode("cp1252"))
    command = ["predict", "--ranker-only", "--headline", "Repairs to Cost £____"]
    from_file = [*command, "--news-file", "story 7.txt", "--encoding=cp1252"]
    assert numfill(*from_file).rows == numfill(*command, "--news", NEWS).rows
    Path("story.rtf").write_text(NEWS)
    for arguments, cause in [
        ([*command, "--news", "story 7.txt"], "use --news-file"),
        ([*command, "--news", "https://example.org/repairs-cost-7"], "Give its text"),
        ([*command, "--news-file", "story.rtf"], "as text, Markdown, HTML"),
        ([*from_file, "--news", NEWS], "--news or --news-file"),
        ([*from_file, "--output", "story 7.txt"], "the file to be read"),
        (["check", "--news", NEWS, "--headline", "story 7.txt"], "this is a file"),
    ]:
        assert cause in numfill(*arguments, code=2).err


SOURCES = ["  The ferry is *old*.", "<p>A fire on it hurt <b>14</b> people.</p>"]


def test_several_sources_come_as_files_or_as_a_list(numfill):
    files = [f"--news-file={name}" for name in ("a.md", "b.html")]
    for name, source in zip(("a.md", "b.html"), SOURCES, strict=True):
        Path(name).write_text(source)
    check, headline = ["check", "--ranker-only"], " Ferry Fire Hurts **14**"
    (verdict,) = numfill(*check, *files, "--headline", headline).rows
    (evidence,) = verdict["evidence"]
    assert (evidence["source"], SOURCES[1][evidence["start"] : evidence["end"]]) == (1, "14")
    assert headline[verdict["start"] : verdict["end"]] == "14"
    rows = save("rows.json", [{"news": SOURCES, "headline": headline}])
    assert numfill(*check, rows).rows == [verdict]
    assert (
        '<mark class="evidence" data-numbers="0">14</mark>'
        in numfill(*check, rows, "--format=html").out
    )


@pytest.mark.parametrize(
    ("news", "cause"),
    [
        ([], "must be text"),
        ([NEWS, " "], "source 1 of the article (`news`) is missing or empty"),
        ([NEWS, {"text": NEWS}], "must be text"),
        ("<script>let a = 5;</script>", "the article is just"),
        ("> " * 50 + NEWS, "the article has markup that is nested deeper than the limit of 40"),
    ],
)
def test_a_bad_source_makes_a_bad_row(numfill, news, cause):
    rows = save("rows.json", [{"news": news, "headline": "Ferry Fire Hurts 14"}])
    error = numfill("check", "--ranker-only", rows, code=2).err
    assert "rows.json, row 1: " in error and cause in error


SIGNALLED_WHILE_WRITING = """
import signal, sys
from numfill.cli.main import main
from numfill.filler import Filler
number = int(sys.argv.pop())
signal.signal(signal.SIGINT, signal.default_int_handler)
Filler.check_many = lambda *_, **__: signal.raise_signal(number)
main()
"""


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_the_earlier_output_and_no_lasting_draft(check, stop):
    Path("out.csv").write_text("earlier")
    arguments = ["check", "rows.json", "--ranker-only", "--output=out.csv", str(stop.value)]
    command = [sys.executable, "-c", SIGNALLED_WHILE_WRITING, *arguments]
    ended = subprocess.run(command, capture_output=True, text=True)
    assert ended.returncode == (130 if stop == signal.SIGINT else -stop), ended.stderr
    assert (Path("out.csv").read_text(), "kept" in ended.stderr) == ("earlier", False)
    assert len(list(Path().glob(".*.draft"))) == (stop == signal.SIGKILL)
    check("--output=out.csv")
    assert not list(Path().glob(".*.draft"))
