"""Random tables come back from every format as they went in."""

import io
import json
from pathlib import Path

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.readers import read_headlines
from numfill.corpora.records import Headline
from support.tables import delimited, saved

PIECES = [*",;|\t\"'\\=#{[ \n", "é", "£", "“", "news", "1,5", "0", "NaN", "ab"]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1).map("".join).map(str.strip).filter(bool)
ANSWERS = st.from_regex(r"-?[0-9]{1,3}(,[0-9]{3})?(\.[0-9]{1,2})?|9/11|4:20", fullmatch=True)
ROWS = st.fixed_dictionaries(
    {
        "ID": st.from_regex(r"0[0-9a-z]{0,3}", fullmatch=True),
        "News": TEXTS,
        "masked_headline": TEXTS.map("{} ____".format),
        "calculation": st.none() | TEXTS,
        "note": st.none() | TEXTS,
        "ans": st.none() | ANSWERS,
    }
)


def as_workbook(objects, grid):
    book = openpyxl.Workbook()
    for row in grid:
        book.active.append(row)
    for cell in (cell for row in book.active.rows for cell in row if cell.value):
        cell.data_type = "s"  # As if the column were formatted as text, so that `=` stays.
    return saved(book)


def as_parquet(objects, grid):
    content = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(objects), content)
    return content.getvalue()


def as_text(delimiter, encoding):
    return lambda objects, grid: delimited(grid, delimiter).encode(encoding)


# Each format, with the encoding that its reader is told.
WRITERS = {
    "json": (lambda objects, grid: json.dumps(objects, indent=1).encode(), None),
    "jsonl": (lambda objects, grid: "\n".join(map(json.dumps, objects)).encode("utf-16"), None),
    "commas": (as_text(",", "utf-8"), None),
    "semicolons": (as_text(";", "mac_roman"), "mac_roman"),
    "tabs": (as_text("\t", "utf-16"), None),
    "bars": (as_text("|", "utf-8-sig"), None),
    "xlsx": (as_workbook, None),
    "parquet": (as_parquet, None),
}


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=40)
@given(rows=st.lists(ROWS, min_size=1, max_size=4), data=st.data())
def test_a_random_table_comes_back(name, rows, data):
    header = data.draw(st.permutations(list(rows[0])))
    above = data.draw(st.lists(st.sampled_from([[], ["Export, May; news"]]), max_size=2))
    gap = data.draw(st.sampled_from([[], [[]], [[None] * len(header)]]))
    grid = [*above, header, *(each for row in rows for each in ([*map(row.get, header)], *gap))]
    write, encoding = WRITERS[name]
    Path("table").write_bytes(write(rows, grid))
    assert read_headlines(DataFile(Path("table"), encoding=encoding)) == [
        Headline(
            row["ID"], row["News"], row["masked_headline"], row["calculation"], row["ans"], True
        )
        for row in rows
    ]
