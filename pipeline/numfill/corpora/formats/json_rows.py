"""The rows of a JSON array, of JSON Lines, or of an object that wraps one array."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import regex

from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.formats.decoding import open_text, read_text
from numfill.errors import NumfillError

_SPACE = regex.compile(r"\s*+")
# An array of objects or of bare values, an empty array, or an object. A CSV may also start with
# `[`, as in a title.
_JSON_PREFIX = regex.compile(
    r'\s*+(?:\[\s*+(?:[{\]]|$|(?:[-\d.]++|null|"[^"]*+")\s*+(?:,|\]\s*+$))|\{\s*+["}])'
)
# Each whole line of JSON Lines starts an object. Those of indented JSON do not.
_LINE_WITHOUT_AN_OBJECT = regex.compile(r"(?m)^[^\S\n]*+[^{\s]")
# Decimals stay text, so that 37.50 keeps its zero. NaN and Infinity count as missing.
_JSON = json.JSONDecoder(parse_float=str, parse_constant=lambda _: None, strict=False)
_CHUNK_CHARACTERS = 1 << 22


@dataclass(frozen=True)
class BadLine:
    """A line of JSON Lines that is malformed. The lines after it may still be good."""

    text: str
    fault: str


class _CannotStream(Exception):
    """The file is not a plain array or series of rows, so it must be read whole."""


def starts_like_json(text: str) -> bool:
    return _JSON_PREFIX.match(text) is not None


def json_rows(file: DataFile) -> Iterator[Any]:
    """Yield each row, holding little of the file in memory where its layout allows.

    Streaming handles only the usual case, with objects as rows. At anything else the file is read
    whole, which gives the remaining rows or finds the line at fault.
    """
    rows_given = 0
    try:
        for row in _stream_rows(file):
            yield row
            rows_given += 1
    except (_CannotStream, ValueError, RecursionError):
        yield from islice(_load_rows(file), rows_given, None)


def _stream_rows(file: DataFile) -> Iterator[Any]:
    with open_text(file) as stream:
        text = stream.read(_CHUNK_CHARACTERS).lstrip()
        in_array = text.startswith("[")
        position = 1 if in_array else 0
        while True:
            # Keep half a chunk ahead, so that the next row is not cut by the end of the buffer.
            if len(text) - position < _CHUNK_CHARACTERS // 2:
                more = stream.read(_CHUNK_CHARACTERS)
                if more:
                    text, position = text[position:] + more, 0
            start = _skip_space(text, position)
            row, end = _JSON.raw_decode(text, start)
            # An object with one key may be a wrapper, such as {"data": [...]}, and not a row.
            is_row = isinstance(row, dict) and len(row) > 1
            if not is_row or text.find("\0", start, end) >= 0:
                raise _CannotStream
            yield row
            position = _skip_space(text, end)
            if in_array and text.startswith(",", position):
                position += 1
            elif in_array or position == len(text):
                rest = (text[position:] + stream.read()).strip()
                if rest != ("]" if in_array else ""):
                    raise _CannotStream
                return


def _load_rows(file: DataFile) -> Iterator[Any]:
    text = read_text(file)
    position = _skip_space(text, 0)
    is_json_lines = not _LINE_WITHOUT_AN_OBJECT.search(text)
    while position < len(text):
        try:
            value, end = _JSON.raw_decode(text, position)
        except json.JSONDecodeError as error:
            # A last line that has no line break may be where the file was cut off.
            if is_json_lines and (end := text.find("\n", position)) >= 0:
                yield BadLine(text[position:end], f"the JSON is malformed ({error})")
                position = _skip_space(text, end)
                continue
            raise NumfillError(
                f"{file}, line {error.lineno}, column {error.colno}: the JSON is cut off or "
                f"malformed ({error.msg})"
            ) from error
        except (ValueError, RecursionError) as error:
            raise NumfillError(f"{file}: a JSON value is too long or too deeply nested") from error
        yield from _rows_in(value)
        position = _skip_space(text, end)


def _rows_in(value: Any) -> list[Any]:
    if isinstance(value, list):
        return value
    if isinstance(value, dict) and len(value) == 1:
        (wrapped,) = value.values()
        if isinstance(wrapped, list):
            return wrapped
    return [value]


def _skip_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position
