"""How large a text may be. Each limit is far above real use; docs/data.md lists them."""

from collections.abc import Callable, Iterable, Sequence, Sized
from functools import partial
from typing import NamedTuple

from numfill.documents import Document, MarkupError
from numfill.documents.web_pages import is_a_web_page
from numfill.errors import NumfillError
from numfill.quantities import quantities_in


class Limit(NamedTuple):
    characters: int
    numbers: int  # Whether in digits or in words.


LIMITS = {
    "article": Limit(characters=1_000_000, numbers=20_000),
    # Most of a saved page is scripts and styles. Its story is held to an article's limits.
    "web page": Limit(characters=10_000_000, numbers=20_000),
    "headline": Limit(characters=50_000, numbers=100),
    "calculation": Limit(characters=2000, numbers=200),
    "answer": Limit(characters=100, numbers=20),
    "problem": Limit(characters=200_000, numbers=20_000),
    "statement": Limit(characters=20_000, numbers=200),
}


def refuse_oversized(kind: str, texts: Iterable[str | None], location: str) -> None:
    """`kind` is a key of LIMITS, and `location` starts the error message."""
    for text in filter(None, texts):
        _refuse_long(kind, len(text), location)
        _refuse_many_numbers(kind, text, partial(quantities_in, text), location)


def read_within_limits(
    kind: str, sources: Sequence[str], read: Callable[[], Document], location: str
) -> Document:
    """For a text that may hold markup. Its sources count together, and only its prose's numbers."""
    is_a_page = kind == "article" and any(map(is_a_web_page, sources))
    _refuse_long("web page" if is_a_page else kind, sum(map(len, sources)), location)
    try:
        document = read()
    except MarkupError as error:
        raise NumfillError(f"{location}: the {kind} {error}") from error
    if is_a_page:
        _refuse_long(kind, len(document.text), location)
    _refuse_many_numbers(kind, document.text, lambda: document.quantities, location)
    return document


def _refuse_long(kind: str, characters: int, location: str) -> None:
    limit = LIMITS[kind].characters
    if characters > limit:
        raise NumfillError(
            f"{location}: the {kind} has {characters:,} characters, and the limit is {limit:,}"
        )


def _refuse_many_numbers(kind: str, text: str, read: Callable[[], Sized], location: str) -> None:
    limit = LIMITS[kind].numbers
    # Counting is slow, and a text cannot hold more numbers than it has characters.
    if len(text) > limit and len(read()) > limit:
        raise NumfillError(f"{location}: the {kind} has more than the limit of {limit:,} numbers")
