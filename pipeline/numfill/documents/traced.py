"""Text in which each character knows where the user wrote it."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from numfill.quantities.quantity import Span

# The offset of a character that numfill added, such as the `million` of a table's cell.
ADDED = -1


@dataclass(frozen=True, slots=True)
class Traced:
    """Character `i` stands for `starts[i]` to `ends[i]` of the source, such as all of `&pound;`."""

    text: str
    starts: "array[int]"
    ends: "array[int]"

    @classmethod
    def verbatim(cls, text: str, start: int) -> Self:
        offsets = array("i", range(start, start + len(text) + 1))
        return cls(text, offsets[:-1], offsets[1:])

    @classmethod
    def added(cls, text: str) -> Self:
        offsets = array("i", [ADDED]) * len(text)
        return cls(text, offsets, offsets)

    @classmethod
    def joined(cls, pieces: Iterable["Traced | str"], separator: str = "") -> Self:
        """Empty pieces are left out, and plain strings count as added."""
        texts: list[str] = []
        starts, ends, between = array("i"), array("i"), cls.added(separator)
        for each in filter(None, pieces):
            piece = cls.added(each) if isinstance(each, str) else each
            for part in (between, piece) if texts and separator else (piece,):
                texts.append(part.text)
                starts += part.starts
                ends += part.ends
        return cls("".join(texts), starts, ends)

    def __len__(self) -> int:
        return len(self.text)

    def __getitem__(self, part: slice) -> Self:
        return type(self)(self.text[part], self.starts[part], self.ends[part])

    def read_as(self, text: str) -> Self:
        """Other text that stands for the whole of this."""
        start, end = self.origin(0, len(self)) or (ADDED, ADDED)
        return type(self)(text, array("i", [start]) * len(text), array("i", [end]) * len(text))

    def strip(self) -> Self:
        return self[len(self) - len(self.text.lstrip()) : len(self.text.rstrip())]

    def lines(self) -> list[Self]:
        lines, start = [], 0
        for line in self.text.split("\n"):
            lines.append(self[start : start + len(line)])
            start += len(line) + 1
        return lines

    def without(self, spans: Iterable[Span]) -> Self:
        pieces, position = [], 0
        for start, end in sorted(spans):
            pieces.append(self[position : max(position, start)])
            position = max(position, end)
        return self.joined([*pieces, self[position:]]) if pieces else self

    def origin(self, start: int, end: int) -> Span | None:
        """Where a span of this text is in the source. None if all of it was added."""
        first = next((i for i in range(start, end) if self.starts[i] != ADDED), None)
        if first is None:
            return None
        last = next(i for i in reversed(range(start, end)) if self.starts[i] != ADDED)
        # A cell follows its column's label here, and so a span may run backwards in the source.
        return min(self.starts[first], self.starts[last]), max(self.ends[first], self.ends[last])
