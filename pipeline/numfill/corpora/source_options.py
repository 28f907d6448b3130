"""What may follow a source's name, as in `rows.xlsx#Sheet 2#news=Body` or `a.csv#encoding=l2`."""

import io
import os
from collections.abc import Iterable
from pathlib import Path

from numfill.corpora.fields import FIELD_NAMES, field_named
from numfill.corpora.formats.data_file import DataFile
from numfill.errors import NumfillError
from numfill.shipped import locate


def split_source(source: str) -> tuple[str, str]:
    """The file's name or Hub id, and the rest, which is empty or starts with `#`.

    A file's own name may hold `#`, so the longest name that exists wins.
    """
    parts = source.split("#")
    longer_names = ("#".join(parts[:count]) for count in range(len(parts), 1, -1))
    # Unlike `Path.exists`, this does not raise for a name that the options make too long.
    name = next((name for name in longer_names if os.path.lexists(locate(name))), parts[0])
    return name, source.removeprefix(name)


def with_options(path: Path, options: Iterable[str]) -> DataFile:
    """Each option is `sheet=NAME` or just NAME, `encoding=NAME`, or `FIELD=COLUMN`."""
    given: dict[str, str] = {}
    for option in options:
        name, equals, value = option.partition("=")
        name, value = (name.strip().lower(), value) if equals else ("sheet", name)
        key = name if name in ("sheet", "encoding") else field_named(name)
        if key is None:
            raise NumfillError(
                f"{path}: `{name}` is no field. Write FIELD=COLUMN, where FIELD is one of "
                f"{', '.join(FIELD_NAMES)}."
            )
        if not value.strip():
            raise NumfillError(f"{path}: `{key}=` needs a name after it")
        if given.setdefault(key, value) != value:
            raise NumfillError(f"{path}: `{key}` is given twice, as {given[key]!r} and {value!r}")
    sheet, encoding = given.pop("sheet", None), given.pop("encoding", None)
    # Python knows `latin-1`, but the others only without their hyphen.
    encoding = encoding and encoding.lower().replace("latin-", "latin")
    try:
        io.TextIOWrapper(io.BytesIO(), encoding or "utf_8")
    except LookupError:
        raise NumfillError(
            f"{path}: {encoding!r} is not an encoding that Python knows. Some that it does are "
            "mac_roman, latin2, cp1250, cp1251 and shift_jis."
        ) from None
    return DataFile(path, sheet, encoding, given)
