import datetime
import io
import json
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest

from support.files import headline, save
from support.tables import delimited, workbook

NEWS = 'The café said "no", then;\nsold 1,500 pies.'
TABLE = [
    ["news", "masked headline", "calculation", "ans"],
    [NEWS, "Café Sells ____ Pies", "Copy(1,500)", "1,500"],
    ["It opened in 2009.", "Open Since '____", "Copy(09)", "09"],
]
OBJECTS = [dict(zip(TABLE[0], row, strict=True)) for row in TABLE[1:]]
EXPECTED = [
    {"id": i, "news": news, "masked_headline": masked, "calculation": calculation, "answer": answer}
    for i, (news, masked, calculation, answer) in enumerate(TABLE[1:])
]


def parquet():
    saved = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(OBJECTS), saved)
    return saved.getvalue()


FORMS = {
    "semeval.json": json.dumps(OBJECTS, indent=2).encode(),
    "wrapped.json": json.dumps({"data": OBJECTS}).encode(),
    "rows.jsonl": "\r\n\r\n".join(map(json.dumps, OBJECTS)).encode("utf-8-sig"),
    "lines-named-json.json": "\n".join(map(json.dumps, EXPECTED)).encode(),
    "plain.csv": delimited(TABLE).encode(),
    "fold.csv": delimited([["text", "cloze", "cloze_annotation", "cloze_gt"], *TABLE[1:]]).encode(),
    "windows.csv": delimited(TABLE, delimiter=";").encode("utf-8-sig"),
    "excel.txt": delimited(TABLE, delimiter="\t").encode("utf-16"),
    "titled.csv": delimited([["News, headlines"], [], TABLE[0], ["", ""], *TABLE[1:]]).encode(),
    "headers.csv": delimited(
        [[" News", "Masked_Headline", "CALCULATION", "Ans"], *TABLE[1:]]
    ).encode(),
    "blanks.csv": delimited(TABLE).replace("____", "___").encode(),
    "extra.csv": delimited([[*row, "note"] for row in TABLE]).encode(),
    "spare-delimiters.csv": delimited([[*TABLE[0], "", ""], TABLE[1], [*TABLE[2], ""]]).encode(),
    "stray.xlsx": workbook([TABLE[0], [*TABLE[1], *[None] * 16379, "note"], TABLE[2]]),
    "book.xlsx": workbook([["A title"], *TABLE]),
    "numbers.xlsx": workbook(
        [TABLE[0], [NEWS.replace("\n", "_x000D_\n"), *TABLE[1][1:3], 1500], [*TABLE[2][:3], 9]],
        D2="#,##0",
        D3="00",
        XFD9999="0.00",
    ),
    "table.parquet": parquet(),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_reads_alike(numfill, name):
    Path(name).write_bytes(FORMS[name])
    assert numfill("read", name).rows == EXPECTED


def test_answers_stay_as_written_in_a_mixed_column(numfill):
    answers = ["5", '"0.50"', "37.50", "7.0", '"9/11"', "null"]
    rows = [f'{{"news": "A", "masked headline": "____", "ans": {answer}}}' for answer in answers]
    Path("mixed.jsonl").write_text("\n".join(rows))
    read = [row["answer"] for row in numfill("read", "mixed.jsonl").rows]
    assert read == ["5", "0.50", "37.50", "7.0", "9/11", None]


def test_a_row_without_an_id_gets_its_position(numfill):
    rows = [headline(0, id=7), headline(1, ID="007"), headline(2), headline(3, id=0.0)]
    assert [row["id"] for row in numfill("read", save("a.json", rows)).rows] == [7, "007", 2, 0]


def test_a_tsv_that_quotes_nothing_keeps_its_quotation_marks(numfill):
    Path("plain.tsv").write_text('news\tcloze\n"Stop\t____\n"Go," he said\tUp ____"\n')
    assert [row["news"] for row in numfill("read", "plain.tsv").rows] == ['"Stop', '"Go," he said']


def test_maths_shows_the_aligned_number(numfill):
    rows = [
        {"question": "How many?", "answer": "Add.\n#### 1,080"},
        {"problem": "And now?", "level": "Level 1", "solution": r"It is $\boxed{58}$."},
        {"type": "MATH_SV", "query": "Root?", "response": r"The answer is: \sqrt{5}"},
    ]
    assert numfill("read", save("a.json", rows)).rows == [
        {"id": 0, "question": "How many?", "answer": "1080"},
        {"id": 1, "question": "And now?", "answer": "58"},
        {"id": 2, "question": "Root?", "answer": None},
    ]


def second_row(**changes):
    return json.dumps([headline(0), headline(1, **changes)]).encode()


BAD = {
    "no-blank.json": (second_row(**{"masked headline": "Tons"}), "row 2: the headline needs"),
    "two-blanks.json": (second_row(**{"masked headline": "____ of ____"}), "and has 2"),
    "no-news.json": (second_row(news=" "), "row 2: the article (`news`) is missing"),
    "list.json": (second_row(ans=[1]), "row 2: `ans` must be text or a number"),
    "date.json": (second_row(ans="11-Sep"), "row 2: the answer '11-Sep' is a date"),
    "comma.json": (second_row(ans="2,5"), "row 2: the answer '2,5' seems to have a decimal comma"),
    "twice.json": (second_row(Ans="4"), "row 2: `ans` is given twice"),
    "surrogate.json": (second_row(news="\ud83d"), "row 2: `news` holds half"),
    "cut.json": (second_row()[:-20], "cut off"),
    "deep.json": (b"[" * 100_000, "nested"),
    "cut.csv": (delimited(TABLE).encode()[:60], "cut off"),
    "unquoted.csv": (b"news,cloze,ans\nA,____,1,500", "row 2: 4 cells under 3 columns"),
    "short.csv": (
        b"news,cloze,calculation,ans\nA,____,Copy(1),1\nB,____,Cop",
        "line 3: the file is cut off",
    ),
    "shifted.csv": (
        b"news,cloze,calculation,ans\nA,____,6\nB,____,Copy(2),2\n",
        "row 2: only 3 of 4 cells",
    ),
    "formula.xlsx": (workbook([TABLE[0], ["A", "____", "", "=2+2"]]), "row 2: `ans` is a formula"),
    "binary.csv": (b"\x81\x8d\x90", "line 1: this is damaged"),
    "columns.csv": (b"a,b\n1,2", "no header row with `news`"),
    "comment.jsonl": (b'# exported today\n{"news": "A", "cloze": "____"}', "open with an object"),
    "empty.json": (b"[]", "holds no rows"),
    "half.xlsx": (workbook([TABLE[0], ["A", "____", "", 0.5]], D2="# ?/?"), "row 2: a spreadsheet"),
    "time.xlsx": (workbook([TABLE[0], ["A", "____", "", datetime.time(4, 20)]]), "a time"),
    "cut.xlsx": (workbook(TABLE)[:-99], "not a readable xlsx"),
    "old.xls": (b"\xd0\xcf\x11\xe0\xa1\xb1", "Save it as .xlsx"),
    "cut.parquet": (parquet()[:-9], "cut off"),
    "date.xlsx": (workbook([TABLE[0], ["A", "____", "", datetime.date(2026, 9, 11)]]), "a date"),
}


@pytest.mark.parametrize("name", BAD)
def test_bad_input_names_the_file_and_cause(numfill, name):
    content, cause = BAD[name]
    Path(name).write_bytes(content)
    result = numfill("read", name, code=2)
    assert name in result.err
    assert cause in result.err
    assert result.out == ""


@pytest.mark.parametrize(
    ("name", "rows", "answered"),
    [
        ("numhg/train.json", 9000, 9000),
        ("numhg/train_arithmetic.json", 749, 749),
        ("numhg/Dev_Numerical_Reasoning.json", 2572, 2572),
        ("numhg/fold_format_sample.csv", 100, 100),
        ("maths/gsm8k_train.jsonl", 7473, 7473),
    ],
)
def test_reference_files(numfill, shared, name, rows, answered):
    read = numfill("read", shared / name).rows
    assert (len(read), sum(isinstance(row["answer"], str) for row in read)) == (rows, answered)
