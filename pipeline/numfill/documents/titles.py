"""Find a source's copies of the headline that is asked about, which would only bear it out."""

from collections.abc import Sequence

import regex

from numfill.documents.markup import Block
from numfill.documents.traced import Traced

_WORD = regex.compile(r"_{3,}|[\p{L}\p{N}]+")
_FEWEST_WORDS, _MOST_WORDS = 2, 40
# A label or a wire's slug may stand before a title: `Headline:`, `BREAKING:`, `UPDATE 2-`.
_BEFORE_A_TITLE = r"(?:(?:headline|title|(?-i:\p{Lu}{3,12}(?: [0-9])?)) ?[-:] ?){0,3}[^\w\n]{0,3}"
# Its line may end in the site's name. A line that is wrapped goes on in small letters.
_ENDS_ITS_LINE = r"(?: [|–—-] [^\n.]{1,40})?[ \t]*$(?!\n(?-i:\p{Ll}))"
_SMALL_WORD = regex.compile(r"\b\p{Ll}{4}")
# `Revenue: $842 million` is a line of figures, and no title.
_LABELS_A_FIGURE = regex.compile(r"[^:]+: \W{0,3}[0-9_][^ ]*(?: \w+)?")


def pattern_of_copy(title: str, sources: Sequence[str]) -> regex.Pattern[str] | None:
    """It matches the title's words at a line's start, in any case and with any punctuation."""
    words = _WORD.findall(title)
    if not _FEWEST_WORDS <= len(words) <= _MOST_WORDS or _LABELS_A_FIGURE.fullmatch(title):
        return None
    # Compiling takes longer than reading an article, and few articles have all of the words.
    whole = " ".join(sources).lower()
    if not all(word.lower() in whole for word in words if word.isalpha()):
        return None
    pieces = (r"[0-9][0-9.,/:]{0,20}" if "_" in word else regex.escape(word) for word in words)
    joined = r"[^\p{L}\p{N}]{0,4}".join(pieces)
    ending = rf"(?!\w|[.,][0-9])(?P<mark>[^\w\s]{{0,3}})(?P<own_line>{_ENDS_ITS_LINE})?"
    return regex.compile(rf"(?im)^{_BEFORE_A_TITLE}{joined}{ending}")


def without_copies(block: Block, copy: regex.Pattern[str] | None) -> Traced:
    """A summary may repeat a sentence or a list's item word for word, and that is evidence."""
    matches = copy.finditer(block.text.text) if copy and not block.is_list_item else ()
    return block.text.without(match.span() for match in matches if _is_a_title(match)).strip()


def _is_a_title(match: regex.Match[str]) -> bool:
    is_in_title_case = not _SMALL_WORD.search(match[0]) and not match[0].islower()
    if match["own_line"] is not None:
        return is_in_title_case or not match["mark"].endswith(".")
    follows = match.string[match.end() : match.end() + 9].lstrip()[:1]
    return is_in_title_case and len(match[0].split()) > 3 and not follows.islower()
