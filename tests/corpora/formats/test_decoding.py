from pathlib import Path

import pytest

from numfill.corpora.formats import decoding
from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.formats.decoding import read_text
from numfill.errors import NumfillError

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
# The library can misread a few words with a symbol unless they are UTF-8, as docs/data.md says.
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


def test_damaged_utf_8_is_read_as_windows_1252_with_a_warning(caplog):
    text = LAYOUTS["one row"].format("é")
    assert read(text.encode()) == text
    assert not caplog.text
    assert "RenÃ©" in read(text.encode() + b"Caf\xe9,____,1\n")
    assert "file.txt: read as cp1252, which is a guess" in caplog.text


@pytest.mark.parametrize(
    "content",
    [
        b"\x81\x8d\x90",
        LAYOUTS["one row"].encode("utf-16")[:-1],
        LAYOUTS["latex"].encode() + b"\0\0",
    ],
    ids=["in no encoding", "cut UTF-16", "padded with NULs"],
)
def test_what_is_not_text_is_refused(content):
    with pytest.raises(NumfillError, match=r"file\.txt: this is not a text file"):
        read(content)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_lines_of_a_long_file_are_read_as_the_whole_file_is(encoding, monkeypatch):
    monkeypatch.setattr(decoding, "_BLOCK_BYTES", 1001)
    text = LAYOUTS["one row"].format("e") * 50 + LAYOUTS["one row"].format("é€") * 50
    Path("file.txt").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert "".join(decoding.TextLines(DataFile(Path("file.txt")))) == text


def test_a_long_file_that_changes_encoding_is_refused_at_that_line(monkeypatch):
    monkeypatch.setattr(decoding, "_BLOCK_BYTES", 1001)
    Path("file.txt").write_bytes(LAYOUTS["one row"].format("é").encode() * 50 + b"Caf\xe9\n")
    with pytest.raises(NumfillError, match="line 101: this is damaged"):
        list(decoding.TextLines(DataFile(Path("file.txt"))))


def test_a_long_utf_16_file_that_is_cut_off_is_refused(monkeypatch):
    monkeypatch.setattr(decoding, "_BLOCK_BYTES", 1001)
    Path("file.txt").write_bytes((LAYOUTS["one row"].format("é") * 50).encode("utf-16")[:-1])
    with pytest.raises(NumfillError, match="cut off or damaged"):
        list(decoding.TextLines(DataFile(Path("file.txt"))))
