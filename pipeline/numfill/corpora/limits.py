"""How large a text may be. Each limit is far above real use; docs/data.md lists them."""

from collections.abc import Iterable

from numfill.errors import NumfillError
from numfill.text.quantities import quantities_in

# The most characters, and the most numbers, in digits or words.
LIMITS = {
    "article": (1_000_000, 20_000),
    "headline": (50_000, 100),
    "calculation": (2000, 200),
    "answer": (100, 20),
    "problem": (200_000, 20_000),
    "statement": (20_000, 200),
}


def refuse_oversized(kind: str, texts: Iterable[str | None], place: str) -> None:
    characters, numbers = LIMITS[kind]
    for text in filter(None, texts):
        if len(text) > characters:
            raise NumfillError(
                f"{place}: the {kind} has {len(text):,} characters, and the limit is {characters:,}"
            )
        if len(text) > numbers and len(quantities_in(text)) > numbers:
            raise NumfillError(
                f"{place}: the {kind} has more than the limit of {numbers:,} numbers"
            )
