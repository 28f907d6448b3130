"""When two neighbouring numbers belong together, as in `5 to 7 million` or `between 4 and 6`."""

import regex

from numfill.text.lexicon import words_in
from numfill.text.quantities.typography import plain_typography

_LINK = regex.compile(r"[\s-]?(?P<word>to|and|or|[-–])[\s-]?\p{Sc}?\s?", regex.IGNORECASE)
_LONGEST_LINK = 8
# How many characters before the first number to search for `between` or `from`.
_LEAD_IN = 40


def are_linked(text: str, low_start: int, low_end: int, high_start: int) -> bool:
    """Whether they measure one thing, and so may share a scale, a currency or a unit.

    `5 and 7` are two things, unless they follow `between`. In `up by 5 to 7 million`, the 5 is the
    size of a change, and the 7 million its result.
    """
    link, words_before = _link(text, low_start, low_end, high_start)
    if link == "and":
        return "between" in words_before
    return bool(link) and not (link == "to" and words_before[-1:] == ["by"])


def is_range(text: str, low_start: int, low_end: int, high_start: int) -> bool:
    """Whether the two numbers stand for every value from the first to the second.

    `from 5 to 7` is a change and `5 or 7` a choice.
    """
    link, words_before = _link(text, low_start, low_end, high_start)
    if link == "and":
        return "between" in words_before
    return link not in ("", "or") and "from" not in words_before


def _link(text: str, low_start: int, low_end: int, high_start: int) -> tuple[str, list[str]]:
    """The word or dash that joins them, if any, and the two words before the first number."""
    if high_start - low_end > _LONGEST_LINK:
        return "", []
    link = _LINK.fullmatch(plain_typography(text[low_end:high_start]))
    if link is None:
        return "", []
    return link["word"].lower(), words_in(text[max(0, low_start - _LEAD_IN) : low_start].lower())[
        -2:
    ]
