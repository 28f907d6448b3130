"""A text that has been read once: its prose, sentences and quantities, and where each came from."""

from bisect import bisect_right
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, groupby
from typing import NamedTuple, Self

import regex

from numfill.documents.asides import asides_in
from numfill.documents.markup import MarkupError, blocks_in
from numfill.documents.tables import with_tables_in_words
from numfill.documents.titles import pattern_of_copy, without_copies
from numfill.documents.traced import ADDED, Traced
from numfill.documents.web_pages import is_a_web_page, story_of
from numfill.quantities import Quantity, quantities_in
from numfill.quantities.compounds import compounds_in
from numfill.quantities.quantity import Span
from numfill.quantities.typography import plain_typography
from numfill.text.dates import Date, Dateline, find_dateline, own_dateline
from numfill.text.sentences import sentence_starts

# Each cell repeats its labels, so a table's prose may be far longer than its source.
MAX_PROSE = 3_000_000
_PIECE = regex.compile(r"(?s)[0-9][0-9.,]*|\p{L}+|.")


class Place(NamedTuple):
    """A span of one of the user's own texts."""

    source: int
    start: int
    end: int


class Edit(NamedTuple):
    """New text for a span of the prose."""

    start: int
    end: int
    text: str


@dataclass(frozen=True, eq=False)
class Document:
    """Every span is one of `text`, the prose. Only a `Place` points into the sources."""

    sources: Sequence[str]
    # Its offsets count through the sources, as if they were one text.
    prose: Traced
    may_have_a_dateline: bool = True
    # Each source's own part of the prose.
    texts: Sequence[str] = ()

    @classmethod
    def of_prose(cls, text: str) -> Self:
        """For a piece of a headline's prose, which holds no markup."""
        return cls([text], Traced.verbatim(text, 0), may_have_a_dateline=False)

    @property
    def text(self) -> str:
        return self.prose.text

    @cached_property
    def dateline(self) -> Dateline | None:
        return find_dateline(self.text) if self.may_have_a_dateline else None

    @cached_property
    def body(self) -> str:
        """The text with spaces in place of its dateline, which keeps the offsets."""
        start, end = self.dateline[:2] if self.dateline else (0, 0)
        return self.text[:start].ljust(end) + self.text[end:]

    @cached_property
    def quantities(self) -> list[Quantity]:
        return quantities_in(self.body)

    @cached_property
    def compounds(self) -> list[Quantity]:
        return compounds_in(self.body, self.quantities)

    @cached_property
    def sentence_starts(self) -> list[int]:
        return sentence_starts(plain_typography(self.body)) or [0]

    def sentence_at(self, offset: int) -> Span:
        """The dateline counts as a sentence."""
        index = bisect_right(self.sentence_starts, offset)
        start = self.sentence_starts[index - 1] if index else 0
        end = next(iter(self.sentence_starts[index : index + 1]), len(self.text))
        return start, start + len(self.text[start:end].rstrip())

    def place_of(self, span: Span) -> Place | None:
        """None if the user did not write it, as they did not write a date that was given apart."""
        origin = self.prose.origin(*span)
        if origin is None:
            return None
        source = bisect_right(self._source_starts, origin[0]) - 1
        start, end = (offset - self._source_starts[source] for offset in origin)
        return Place(source, start, min(end, len(self.sources[source])))

    def source_span(self, span: Span) -> Span:
        """For a document of one source, and a span that the user wrote."""
        return self.prose.origin(*span) or (0, 0)

    def prose_span(self, span: Span) -> Span:
        """The reverse of `source_span`."""
        inside = [
            index for offset in range(*span) if (index := self._index_of.get(offset)) is not None
        ]
        return (min(inside), max(inside) + 1) if inside else (0, 0)

    def written_at(self, place: Place) -> str:
        return self.sources[place.source][place.start : place.end]

    def edited(self, edits: Iterable[Edit]) -> str | None:
        """The first source with its prose edited and its markup kept.

        An edit that overlaps a later one is left out. None if one falls on words that were added.
        """
        source, limit = self.sources[0], len(self.text)
        changes: list[Edit] = []
        for edit in sorted(edits, reverse=True):
            if edit.end <= limit:
                start, end, new = _trimmed(edit, self.text)
                if ADDED in self.prose.starts[start:end] or start == end:
                    return None
                for left, right in self._runs(start, end):
                    changes.append(Edit(left, right, new))
                    new = ""
                limit = edit.start
        for start, end, new in sorted(changes, reverse=True):
            source = source[:start] + new + source[end:]
        return source

    def _runs(self, start: int, end: int) -> Iterator[Span]:
        """The pieces of the source, between its marks, that a span of the prose is made of."""
        starts, ends = self.prose.starts, self.prose.ends
        gaps = (index > start and starts[index] > ends[index - 1] for index in range(start, end))
        for _, run in groupby(enumerate(accumulate(gaps), start), lambda each: each[1]):
            indices = [index for index, _ in run]
            yield starts[indices[0]], ends[indices[-1]]

    @cached_property
    def _source_starts(self) -> list[int]:
        return [0, *accumulate(map(len, self.sources[:-1]))]

    @cached_property
    def _index_of(self) -> dict[int, int]:
        return {offset: index for index, offset in reversed(list(enumerate(self.prose.starts)))}


def read_document(news: str | Sequence[str], title: str = "", date: Date | None = None) -> Document:
    """Read one source or several. Raises `MarkupError` if one is past a limit.

    `title` is the prose of the headline that is asked about. A copy of it is left out, since it
    would only bear itself out. `date` takes the place of the first source's dateline.
    """
    sources = [news] if isinstance(news, str) else list(news)
    starts = [0, *accumulate(map(len, sources))]
    copy = pattern_of_copy(title, sources)
    traced = list(map(Traced.verbatim, sources, starts))
    parts = [_prose_of(source, copy) for source in traced]
    if copy and not any(parts):  # A text that holds nothing else is the story itself, and no title.
        parts = list(map(_prose_of, traced))
    prose = Traced.joined(parts, "\n\n")
    if date:
        dateline, body_start = own_dateline(prose.text, date)
        prose = Traced.joined([dateline, prose[body_start:]])
    return Document(sources, prose, texts=[part.text for part in parts])


def read_headline(headline: str) -> Document:
    """A headline, a summary or a statement. Every date in it is one of its quantities."""
    return Document(
        [headline],
        _prose_of(Traced.verbatim(headline, 0), is_a_source=False),
        may_have_a_dateline=False,
    )


def prose_of_blanked(headline: str) -> str:
    """A run must answer every row, so a headline whose blank is inside markup stays as it is."""
    prose = read_headline(headline).text
    return prose if prose.count("___") == headline.count("___") else headline


def _prose_of(
    source: Traced, copy: regex.Pattern[str] | None = None, *, is_a_source: bool = True
) -> Traced:
    blocks, length = [], 0
    parsed = blocks_in(source)
    if is_a_source and is_a_web_page(source.text):
        parsed = story_of(source.text, parsed)
    for block in with_tables_in_words(parsed):
        blocks.append(block)
        if (length := length + len(block.text)) > MAX_PROSE:
            raise MarkupError(
                f"has tables that come to more than {MAX_PROSE:,} characters in words"
            )

    prose = Traced.joined((without_copies(block, copy) for block in blocks), "\n\n")
    return prose.without(asides_in(prose.text, is_a_source=is_a_source)).strip()


def _trimmed(edit: Edit, text: str) -> Edit:
    """Only the words that change, so that the marks around the others stay in place."""
    start, end, _ = edit
    old, new = deque(_PIECE.findall(text, start, end)), deque(_PIECE.findall(edit.text))
    while len(old) > 1 and new and old[0] == new[0]:
        start += len(old.popleft())
        new.popleft()
    while len(old) > 1 and new and old[-1] == new[-1]:
        end -= len(old.pop())
        new.pop()
    return Edit(start, end, "".join(new))
