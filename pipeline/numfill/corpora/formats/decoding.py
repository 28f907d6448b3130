"""A text file's bytes as text, in the encoding that the user names, or in a common one."""

import io
import logging
import math
from collections.abc import Iterator

import charset_normalizer
import regex

from numfill.corpora.formats.data_file import DataFile
from numfill.errors import NumfillError

log = logging.getLogger(__name__)

# With `ascii` listed, the library accepts a clean UTF-8 reading without trying the others.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_ADVICE = "Save it as UTF-8, or name a data file's encoding: FILE#encoding=mac_roman"
_BLOCK_BYTES = 1 << 22
# A NUL, or what `surrogateescape` makes of a byte that does not decode.
_NOT_TEXT = regex.compile(r"[\0\udc80-\udcff]")


def read_text(file: DataFile) -> str:
    """Read the whole file, with every line ending as `\\n`."""
    if file.encoding:
        return "".join(TextLines(file))
    return str(_best_reading(file, file.read_bytes())).replace("\r\n", "\n").replace("\r", "\n")


class TextLines:
    """A file's lines, each ending as `\\n`. Each loop reads the file again, and holds little."""

    def __init__(self, file: DataFile) -> None:
        self._file = file
        if file.encoding:
            self._encoding = file.encoding
            self._misfit = f"not {file.encoding}. Name the encoding that it has."
        else:
            reading = _best_reading(file, _telling_block(file))
            self._encoding = "utf_8" if _is_plain_utf_8(reading) else reading.encoding
            self._misfit = "in another encoding than the lines before it. Save the file as UTF-8."

    def __iter__(self) -> Iterator[str]:
        with io.TextIOWrapper(self._file.open(), self._encoding, "surrogateescape") as stream:
            try:
                for number, line in enumerate(stream, start=1):
                    if _NOT_TEXT.search(line):
                        raise NumfillError(
                            f"{self._file}, line {number}: this is damaged, or {self._misfit}"
                        )
                    yield line.removeprefix("\ufeff") if number == 1 else line
            except UnicodeError as error:  # The bytes of UTF-16 cannot all be escaped.
                raise NumfillError(
                    f"{self._file}: this is cut off or damaged, or not {self._encoding} ({error})"
                ) from error


def _telling_block(file: DataFile) -> bytes:
    """The first block that is more than ASCII, since only that can show the encoding."""
    block = b""
    with file.open() as stream:
        while block.isascii() and b"\0" not in block and (more := stream.read(_BLOCK_BYTES)):
            block = more + stream.readline()  # So no character is cut in two.
        # A line break of UTF-16 or UTF-32 goes on after the byte at which `readline` stops.
        return block + stream.read(-len(block) % 4 if b"\0" in block else 0)


def _best_reading(file: DataFile, raw: bytes) -> charset_normalizer.CharsetMatch:
    # The library takes LaTeX and columns of numbers for garbled text. The infinite threshold
    # stops it from refusing them, and one long sample misleads it less often than five short ones.
    readings = charset_normalizer.from_bytes(
        raw, cp_isolation=_ENCODINGS, threshold=math.inf, steps=1, chunk_size=2048
    )
    # They come best first, but a few symbols such as `€9` can rank UTF-8 below a garbled reading.
    match = max(readings, key=_is_plain_utf_8, default=None)
    if match is None or "\0" in str(match):
        raise NumfillError(f"{file}: this is not a text file, or it is damaged. {_ADVICE}")
    # Any other result is a guess. Damaged UTF-8, for one, is often valid Windows-1252.
    if not match.bom and not _is_plain_utf_8(match):
        log.warning(
            "%s: read as %s, which is a guess, and its text may come out wrong. %s",
            *(file, match.encoding, _ADVICE),
        )
    return match


def _is_plain_utf_8(reading: charset_normalizer.CharsetMatch) -> bool:
    """English in UTF-16 is valid UTF-8 too, but then every other character is a NUL."""
    return reading.encoding in ("ascii", "utf_8") and "\0" not in str(reading)
