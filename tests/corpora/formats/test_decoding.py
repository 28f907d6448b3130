from pathlib import Path

import pytest

from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.formats.decoding import read_text
from numfill.errors import NumfillError

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
LAYOUTS = {
    "one row": (
        "news,masked headline,ans\n"
        "The shop of Ren{} sold 5 pies on Monday. It had hoped to sell many more than that.,"
        "Shop Sells Just ____ Pies,5\n"
    ),
    "latex": "query,response\n" + "$\\frac{{1}}{{2}}*(x^2)$,$[-2;7]^{{(3)}}$\n" * 99 + "{},1\n",
    "numbers": "ID,Pred\n" + "".join(f"{n},{n * 7.5}\n" for n in range(99)) + "99,{}5\n",
    "recipe": "model:\n  name: t5\ndata:\n  train: rows.json\n  eval: caf{}.json\n",
}


def read(content):
    Path("file.txt").write_bytes(content)
    return read_text(DataFile(Path("file.txt")))


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_single_character_outside_ascii_is_read_right(encoding, layout):
    for character in "eéñÉ£€’½\xa0":
        text = LAYOUTS[layout].format(character)
        assert read(text.encode(encoding)) == text


@pytest.mark.parametrize("text", ["€9", "½\n", "5 − 3 ≈ 2", "\x1b[0m é", "Ã© 5", "😀😀 5"])
def test_valid_utf_8_is_read_as_that_however_short_or_odd(text, caplog):
    assert read(text.encode()) == text
    assert not caplog.text


def test_line_endings_become_newlines():
    assert read(b"1\r\n2\r3\n") == "1\n2\n3\n"


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ("£1\r\n£2\r\n".encode() * 9000 + b"mayor\x92s\n", 18001),
        ("a\rb\rcafé".encode("cp1252"), 3),
        ("a\né".encode()[:-1], 2),
        ("a\nb\nc".encode("utf-16")[:-1], 3),
        (b"abcd\n\0\0", 2),
    ],
    ids=["a stray byte", "Windows-1252", "cut UTF-8", "cut UTF-16", "padded with NULs"],
)
def test_a_byte_that_does_not_decode_is_refused_with_its_line(content, line):
    with pytest.raises(NumfillError, match=rf"file\.txt, line {line}: .*--encoding cp1252"):
        read(content)


@pytest.mark.parametrize(
    "content",
    [
        b'[{"news": "\xc2\xa31", "headline": "____"},\n{"news": "a\x92s", "headline": "____"}]',
        b'{"news": "\xc2\xa31", "headline": "____"}\n{"news": "a\x92s", "headline": "____"}\n',
        b"news\theadline\na\x92s \xc2\xa31\t____\n",
    ],
)
def test_every_text_format_refuses_a_stray_byte(numfill, content):
    Path("rows").write_bytes(content)
    assert "rows, line 2: this is damaged" in numfill("read", "rows", code=2).err


def test_the_advice_reads_a_csv_file_that_excel_saved(numfill):
    Path("rows.csv").write_bytes("news,headline\nThe café’s £3.,£____\n".encode("cp1252"))
    (row,) = numfill("read", "rows.csv", "--encoding", "cp1252").rows
    assert row["news"] == "The café’s £3."
