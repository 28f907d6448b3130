"""A text file's bytes as text: in Unicode, or in the encoding that the user names.

No other encoding is guessed. Nearly any bytes are valid Windows-1252, damaged UTF-8 among them, so
a guess could turn every `£` into `Â£`.
"""

import codecs
import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from numfill.corpora.formats.data_file import DataFile
from numfill.errors import NumfillError

_ADVICE = (
    "Save the file as UTF-8 (in Excel, `CSV UTF-8`). If it is a data file in another encoding, "
    "such as Excel's plain CSV, you may name that: --encoding cp1252, or FILE#encoding=cp1252"
)


@contextmanager
def open_text(file: DataFile) -> Iterator[TextIO]:
    """Every line ends as `\\n`. A byte that does not decode becomes a NUL, which no text has."""
    codecs.register_error("nul", lambda error: ("\0", getattr(error, "end", 0)))
    encoding = file.encoding or json.detect_encoding(file.read_bytes(4))
    try:
        with io.TextIOWrapper(file.open(), encoding, errors="nul") as stream:
            if stream.read(1) != "\ufeff":
                stream.seek(0)
            yield stream
    except UnicodeError as error:  # The codec `utf-16` needs a byte order mark, for one.
        raise NumfillError(f"{file}: this is not {encoding} ({error})") from error


def text_lines(file: DataFile) -> Iterator[str]:
    with open_text(file) as stream:
        for number, line in enumerate(stream, start=1):
            if "\0" in line:
                place = line.index("\0")
                raise NumfillError(
                    f"{file}, line {number}: this is damaged, or is not {stream.encoding} text, "
                    f"after {line[:place][-20:]!r}. {_ADVICE}"
                )
            yield line


def read_text(file: DataFile) -> str:
    return "".join(text_lines(file))
