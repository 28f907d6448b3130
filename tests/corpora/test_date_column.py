"""The optional `date` column."""

import datetime
from pathlib import Path

import openpyxl

from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.readers import read_headlines
from support.files import save

NEWS = "(May 2, 2021  9:05 AM) Divers found the wreck of a ferry that sank in 1982."
HEADLINE = "Ferry Found ____ Years After It Sank"
ROW = {"news": NEWS, "masked headline": HEADLINE}


def test_a_date_that_cannot_be_read_is_reported_once_and_loses_no_row(numfill):
    dates = ["2014-10-07", "Monday", "", "13/13/2014"]
    result = numfill("read", save(Path("rows.json"), [ROW | {"date": date} for date in dates]))
    assert [row["news"][:13] for row in result.rows] == ["(Oct 7, 2014)", *[NEWS[:13]] * 3]
    (warning,) = result.err.splitlines()
    assert "rows.json" in warning
    assert "'Monday' is not a date with a year. The `date` is ignored in 2 such rows" in warning


def test_a_workbooks_date_does_not_hide_that_two_rows_share_an_article():
    book = openpyxl.Workbook()
    book.active.append([*ROW, "date"])
    for date in (datetime.date(2014, 10, 7), "10/7/2014", None):
        book.active.append([*ROW.values(), date])
    book.save("rows.xlsx")
    rows = read_headlines(DataFile(Path("rows.xlsx")))
    assert [row.news.split(")")[0] for row in rows[:2]] == ["(Oct 7, 2014", "(2014"]
    assert len({row.article_key() for row in rows}) == 1
