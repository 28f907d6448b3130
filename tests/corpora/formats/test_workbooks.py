from pathlib import Path

import pytest

from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.formats.workbooks import Workbook
from support.tables import sheets, with_xml_replaced, workbook

HEADER = ["news", "headline", "ans"]
SAVED_BY_EXCEL = (' fullCalcOnLoad="1"', "")


def table(answer):
    return [HEADER, ["A", "____", answer]]


def read(numfill, content, *arguments, source="book.xlsx", code=0):
    Path("book.xlsx").write_bytes(content)
    result = numfill("read", source, *arguments, code=code)
    return [row["answer"] for row in result.rows], result.err


def test_every_visible_sheet_that_has_the_columns_is_read(numfill):
    book = sheets(Template=[HEADER], May=table(5), Empty=[], Notes=[["Hi"]], June=table(6))
    answers, log = read(numfill, book)
    assert answers == ["5", "6"]
    assert "read the sheets 'May', 'June'" in log
    assert log.endswith("for lack of the columns: 'Notes'\n")


def hiding(*replacements):
    rows = [["Title"], [], *table(5), ["A", "____", 6], [], ["A", "____", 7]]
    return with_xml_replaced(workbook(rows), *replacements)


@pytest.mark.parametrize("attribute", ['hidden="1"', 'hidden="true"', 'ht="0" customHeight="1"'])
def test_hidden_rows_are_left_out_and_counted(numfill, attribute):
    book = hiding(*((f'<row r="{n}"', f'<row r="{n}" {attribute}') for n in (1, 3, 4, 7)))
    answers, log = read(numfill, book)
    assert (answers, "left out 2 hidden or filtered rows, from row 4" in log) == (["6"], True)


@pytest.mark.parametrize(
    ("book", "cause"),
    [
        (sheets(Train=table(5), Test=table(6)), "'Train', 'Test' each have the columns"),
        (hiding(('<row r="5"', '<row r="5" hidden="1"')), "1 hidden or filtered row, from row 5"),
    ],
    ids=["sheets", "rows"],
)
def test_a_run_or_a_score_takes_neither_for_granted(numfill, book, cause):
    Path("book.xlsx").write_bytes(book)
    assert cause in numfill("prepare", "demo", "data.eval=book.xlsx", code=2).err
    assert cause in numfill("score", "book.xlsx", "book.xlsx", code=2).err


@pytest.mark.parametrize(
    ("source", "arguments"),
    [("book.xlsx#June", []), ("book.xlsx#sheet=june", []), ("book.xlsx", ["--sheet", "JUNE"])],
)
@pytest.mark.parametrize("hidden", [[], ["June"]])
def test_a_sheet_can_be_named(numfill, source, arguments, hidden):
    book = sheets(hidden, May=table(5), June=table(6))
    assert read(numfill, book, *arguments, source=source) == (["6"], "")


def test_a_hidden_sheet_is_not_read_unasked(numfill):
    assert read(numfill, sheets(["Old"], Old=table(5), New=table(6))) == (["6"], "")
    _, error = read(numfill, sheets(["Old"], Notes=[["Hi"]], Old=table(5)), code=2)
    assert "'Old' is hidden" in error


def test_errors_name_the_sheets(numfill):
    book = sheets(May=table(5), June=[HEADER, ["A", "None", 6]])
    assert "Its sheets are 'May', 'June'" in read(numfill, book, "--sheet=July", code=2)[1]
    assert "book.xlsx, sheet 'June', row 2" in read(numfill, book, "--sheet=June", code=2)[1]
    assert "no xlsx workbook" in read(numfill, b"news,headline", "--sheet=June", code=2)[1]


@pytest.mark.parametrize(
    ("changes", "answer"),
    [
        ([("<v></v>", "<v>4</v>")], "4"),
        ([("<v></v>", "<v>0</v>"), SAVED_BY_EXCEL], "0"),
        ([('<c r="C2">', '<c r="C2" t="str">'), SAVED_BY_EXCEL], None),
    ],
)
def test_a_formula_gives_its_saved_value(numfill, changes, answer):
    assert read(numfill, with_xml_replaced(workbook(table("=A1")), *changes))[0] == [answer]


def test_the_zero_that_xlsxwriter_saves_for_every_formula_is_no_value(numfill):
    book = with_xml_replaced(workbook(table("=2+2")), ("<v></v>", "<v>0</v>"))
    assert "a formula with no saved value" in read(numfill, book, code=2)[1]


def test_an_unsaved_formula_in_an_unused_column_does_no_harm(numfill):
    book = workbook([[*HEADER, "length"], ["A", "____", 0, "=LEN(A2)"]])
    assert read(numfill, book) == (["0"], "")


def test_far_cells_do_not_widen_or_lengthen_the_table():
    rows = [[*HEADER, *[None] * 16380, "stray"], *table(5)[1:]]
    Path("book.xlsx").write_bytes(workbook(rows, XFD2="0.0", XFD900="0.0"))
    book = Workbook(DataFile(Path("book.xlsx")))
    assert [*filter(None, book.rows("Sheet"))] == [[*HEADER, "stray"], ["A", "____", 5, None]]
