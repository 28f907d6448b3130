"""A user's own column names and encoding, as flags and after a source's name."""

import json
import shutil
from pathlib import Path

import pytest

from support.files import RUN, lines, manifest, save
from support.tables import delimited, sheets

OWN = [["Story #", "Body", "Hed", "Text", "N"], ["s1", "Łódź has 5.", "Has ____", "other", "5"]]
MAPPING = ["id=story", "news=BODY", "masked headline=Hed", "ans=N"]
READ = {"id": "s1", "news": "Łódź has 5.", "masked_headline": "Has ____", "answer": "5"}
FORMS = {
    "own.csv": delimited([["A title"], *OWN], ";").encode(),
    "own.json": json.dumps([dict(zip(*OWN, strict=True))]).encode(),
    "own.xlsx": sheets(Only=OWN),
}


@pytest.mark.parametrize("name", FORMS)
def test_any_column_can_be_mapped_to_a_field(numfill, name):
    Path(name).write_bytes(FORMS[name])
    by_flags = numfill("read", name, *(f"--map={each}" for each in MAPPING)).rows
    assert by_flags == numfill("read", "#".join([name, *MAPPING])).rows
    assert by_flags == [READ | {"calculation": None}]


@pytest.mark.parametrize("name", FORMS)
def test_a_mapped_column_that_is_missing_is_named(numfill, name):
    Path(name).write_bytes(FORMS[name])
    error = numfill("read", f"{name}#news=Body#headline=Hed#answer=Number", code=2).err
    assert "has no column 'Number'. Its columns are 'Story #', 'Body'" in error


def test_the_exact_name_tells_two_like_columns_apart(numfill):
    Path("a.csv").write_bytes("news,headline,N %,N #\nŁ,____,50,4\n".encode("latin2"))
    (row,) = numfill("read", "a.csv", "--map=answer=N #", "--encoding=Latin-2").rows
    assert (row["news"], row["answer"]) == ("Ł", "4")


def test_unknown_columns_get_advice(numfill):
    Path("own.csv").write_bytes(FORMS["own.csv"])
    assert "FILE#news=COLUMN" in numfill("read", "own.csv", code=2).err


def test_maths_and_pairs_can_be_mapped_too(numfill):
    save("a.json", [{"text": "Sum?", "headline": "#### 4", "verdict": "neutral"}])
    assert numfill("read", "a.json#question=text#solution=headline").rows[0]["answer"] == "4"
    (pair,) = numfill("read", "a.json#premise=text#hypothesis=headline#label=verdict").rows
    assert (pair["premise"], pair["label"]) == ("Sum?", "neutral")


def test_a_checked_file_keeps_its_own_column_names(numfill):
    Path("own.csv").write_text("Body,Hed,headline\nA fire hurt 4.,Fire Hurts 4,Fire Hurts 9\n")
    mapped = ["--map=news=Body", "--map=headline=Hed"]
    header, row = numfill("check", "own.csv", *mapped, "--ranker-only", "--format=csv").out.split(
        "\r\n"
    )[:2]
    assert header.startswith("Body,Hed,headline,id,number,")
    assert row.startswith("A fire hurt 4.,Fire Hurts 4,Fire Hurts 9,0,4,")


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("mac_roman", "Café “Zoë” paid £5"),
        ("latin2", "Łódź ma 5"),
        ("windows-1251", "Их 5"),
        ("shift_jis", "表に5つ"),
        ("utf-8", "\ufeffé 5"),
    ],
)
@pytest.mark.parametrize(
    "layout", ["news,headline\r{},____\r", '{{"news": "{}"\n,"cloze": "____"}}']
)
def test_a_named_encoding_is_used_without_a_warning(numfill, encoding, text, layout):
    mark, text = text[: text.count("\ufeff")], text.removeprefix("\ufeff")
    Path("rows.txt").write_bytes((mark + layout.format(text)).encode(encoding))
    for arguments in (["rows.txt", "--encoding", encoding], [f"rows.txt#encoding={encoding}"]):
        result = numfill("read", *arguments)
        assert (result.rows[0]["news"], result.err) == (text, "")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--encoding=utf-8"], "line 2: this is damaged, or is not utf-8"),
        (["--encoding=utf-32"], "not utf-32"),
        (["--encoding=klingon"], "not an encoding"),
        (["--encoding=hex"], "not an encoding"),
        (["--map=body=news"], "`body` is no field"),
        (["--map=news"], "write FIELD=COLUMN"),
        (["--map=news="], "needs a name"),
        (["--map=news=a", "--map=text=b"], "`news` is given twice"),
    ],
)
def test_options_that_do_not_fit_are_refused(numfill, arguments, cause):
    Path("rows.csv").write_bytes("news,headline\nCafé,____\n".encode("mac_roman"))
    assert cause in numfill("read", "rows.csv", *arguments, code=2).err


def test_a_files_own_name_may_hold_the_sign(numfill):
    Path("c#").mkdir()
    Path("c#/issue #4.csv").write_text("news,Hed,headline\nA,One ____,Two ____\n")
    assert numfill("read", "c#/issue #4.csv").rows[0]["masked_headline"] == "Two ____"
    assert numfill("read", "c#/issue #4.csv#headline=Hed").rows[0]["masked_headline"] == "One ____"


def test_a_run_follows_a_sources_options_and_remembers_them(numfill, quick, monkeypatch):
    other = [OWN[0], ["s2", "It has 6.", "Has ____", "", "6"]]
    Path("own.xlsx").write_bytes(sheets(May=OWN, June=other))
    for sheet, row_id in (("May", "s1"), ("June", "s2")):
        numfill("prepare", *quick, "data.test=" + "#".join(["own.xlsx", sheet, *MAPPING]))
        assert [row["id"] for row in lines(RUN / "prepare/test.jsonl")] == [row_id]
    assert manifest("prepare")["settings"]["test"][0][0].startswith("own.xlsx#June#")
    shutil.move("runs", "moved")
    monkeypatch.chdir("moved")
    assert numfill("prepare", "./demo").ran == []
