"""A user's file, with what the user has said about how to read it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from numfill.corpora.formats.pipes import is_standard_input, on_disk
from numfill.errors import NumfillError


@dataclass(frozen=True)
class DataFile:
    path: Path
    sheet: str | None = None
    encoding: str | None = None
    # The name of the file's own column, for each field that the user has mapped.
    columns: Mapping[str, str] = field(default_factory=dict)
    # Whether a workbook is read as it shows: every visible sheet, without its hidden rows. If not,
    # either is refused, since two sheets may be a training and a test set, and a filter that was
    # left on would change a score.
    as_shown: bool = False

    def __str__(self) -> str:
        """What a message calls it."""
        return "standard input" if is_standard_input(self.path) else str(self.path)

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    def open(self) -> BinaryIO:
        path = on_disk(self.path)
        try:
            return path.open("rb")
        except OSError as error:
            raise NumfillError(f"{self}: cannot be read: {error.strerror}") from error

    def read_bytes(self, count: int = -1) -> bytes:
        with self.open() as stream:
            return stream.read(count)
