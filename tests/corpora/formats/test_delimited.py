import csv
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.formats.tables import Layout, read_rows
from numfill.errors import NumfillError

HOST_LIMIT = 1000
LONG_CELL = "a" * 200_000


@pytest.fixture(autouse=True)
def host_limit():
    previous = csv.field_size_limit(HOST_LIMIT)
    yield
    csv.field_size_limit(previous)


def rows_of(text, name="rows.csv"):
    Path(name).write_text(text)
    return read_rows(DataFile(Path(name)), Layout(lambda columns: "news" in columns, "`news`"))


@pytest.mark.parametrize("delimiter", [",", "\t"])
def test_long_cells_are_read_and_the_limit_is_restored_between_rows(delimiter):
    text = f'{LONG_CELL},\nnews,id\n"{LONG_CELL}",1\nshort,2\n'.replace(",", delimiter)
    rows = rows_of(text)
    assert next(rows).cells == {"news": LONG_CELL, "id": "1"}
    assert csv.field_size_limit() == HOST_LIMIT


def test_the_limit_is_restored_after_an_error():
    with pytest.raises(NumfillError, match="a quote is not closed"):
        list(rows_of('news,id\n"never closed'))
    assert csv.field_size_limit() == HOST_LIMIT


def test_a_thread_that_finishes_first_does_not_lower_the_limit_for_another(monkeypatch):
    first_is_inside, second_is_inside, first_is_done = (threading.Event() for _ in range(3))
    real_reader = csv.reader

    def pausing_reader(lines, **options):
        """Make the threads overlap in the order: first enters, second enters, first leaves."""

        def paused_lines():
            for line in lines:
                if line.startswith("early"):
                    first_is_inside.set()
                    assert second_is_inside.wait(30)
                elif line.startswith(LONG_CELL):
                    second_is_inside.set()
                    assert first_is_done.wait(30)
                yield line

        return real_reader(paused_lines(), **options)

    monkeypatch.setattr(csv, "reader", pausing_reader)
    first = rows_of("news,id\nearly,1\n", "first.csv")
    second = rows_of(f"news,id\n{LONG_CELL},2\n", "second.csv")
    with ThreadPoolExecutor(2) as threads:
        first_rows = threads.submit(list, first)
        assert first_is_inside.wait(30)
        second_rows = threads.submit(list, second)
        assert first_rows.result()[0].cells["news"] == "early"
        first_is_done.set()
        assert second_rows.result()[0].cells["news"] == LONG_CELL
    assert csv.field_size_limit() == HOST_LIMIT
