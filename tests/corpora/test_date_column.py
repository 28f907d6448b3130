"""The optional `date` column."""

import datetime
from pathlib import Path

import openpyxl
import pytest
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH

from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.readers import read_headlines
from support.files import save

NEWS = "(May 2, 2021  9:05 AM) Divers found the wreck of a ferry that sank in 1982."
HEADLINE = "Ferry Found ____ Years After It Sank"
ROW = {"news": NEWS, "masked headline": HEADLINE}


@pytest.mark.parametrize("date", ["Monday", "13/13/2014", "Oct 7", 45, ["2014"]])
def test_a_date_that_cannot_be_read_makes_a_bad_row(numfill, date):
    rows = save("rows.json", [ROW | {"date": each} for each in ("2014-10-07", "", "n/a", date)])
    assert "rows.json, row 4" in numfill("read", rows, code=2).err
    lines = numfill("predict", rows, "--ranker-only", "--skip-bad-rows").rows
    assert [line.get("answer") for line in lines] == ["32", "39", "39", None]


@pytest.mark.parametrize(("epoch", "serial"), [(WINDOWS_EPOCH, 45292.4), (MAC_EPOCH, 43830)])
def test_a_date_may_be_a_spreadsheets_count_of_days(numfill, epoch, serial):
    book = openpyxl.Workbook()
    book.epoch = epoch
    book.active.append([*ROW, "Filed"])
    book.active.append([*ROW.values(), serial])
    book.save("rows.xlsx")
    assert numfill("read", "rows.xlsx#date=Filed").rows[0]["news"].startswith("(Jan 1, 2024)")


def test_a_workbooks_date_does_not_hide_that_two_rows_share_an_article():
    book = openpyxl.Workbook()
    book.active.append([*ROW, "date"])
    for date in (datetime.date(2014, 10, 7), "10/7/2014", None):
        book.active.append([*ROW.values(), date])
    book.save("rows.xlsx")
    rows = read_headlines(DataFile(Path("rows.xlsx")))
    assert [row.news.split(")")[0] for row in rows[:2]] == ["(Oct 7, 2014", "(2014"]
    assert len({row.article_key() for row in rows}) == 1
