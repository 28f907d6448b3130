"""Tell a whole web page's story from its menus, adverts and readers' comments.

trafilatura finds the story, but gives no offsets. So its text only chooses among our own blocks.
"""

import logging

import regex

from numfill.documents.markup import Block, Table
from numfill.text.dates import find_dateline
from numfill.text.sentences import letters_and_digits

_WHOLE_PAGE = regex.compile(
    r"\s*+(?:<(?:!--|\?xml)[^>]*+>\s*+)*+<(?:!doctype|html|head|body)\b", regex.I
)
# On a page that does not mark its story, trafilatura would take an advert's paragraphs too.
_ADVERTS = [
    f"//body//*[count(.//p) < 3][contains(concat(' ', @class, ' ', @id, ' '), ' {name}')]"
    for name in ("ad ", "ads ", "ad-slot", "ad-banner", "advert", "sponsor", "promo")
]
# A block is compared in runs of this many characters, as the two readers may differ by a word.
_RUN = 12
_LONGEST_DATELINE = 120


def is_a_web_page(source: str) -> bool:
    """A piece of HTML, such as a story's own paragraphs, is none."""
    return _WHOLE_PAGE.match(source) is not None


def story_of(page: str, blocks: list[Block | Table]) -> list[Block | Table]:
    """Those of the page's blocks that are its story, and the date above that."""
    story = letters_and_digits(_main_text(page))
    runs = {story[start : start + _RUN] for start in range(len(story))}

    def is_in_story(text: str) -> bool:
        key = letters_and_digits(text)
        if len(key) <= _RUN:
            return key in story
        found = [key[start : start + _RUN] in runs for start in range(len(key) - _RUN + 1)]
        # `Fire hurts 99 people` among the most read is like the story in all but its number.
        return key in story or sum(found) >= 0.7 * len(found) >= 2 * _RUN

    kept: list[Block | Table] = []
    for block in blocks:
        if isinstance(block, Table):
            cells = [text.text for row in block.rows for cell in row for text in cell]
            is_kept = 2 * sum(map(is_in_story, cells)) > len(cells)
        else:
            text = block.text.text
            is_kept = is_in_story(text) or (len(kept) <= 2 and _is_a_dateline(text))
        if is_kept:
            kept.append(block)
    return kept


def _is_a_dateline(text: str) -> bool:
    return len(text) <= _LONGEST_DATELINE and find_dateline(text) is not None


def _main_text(page: str) -> str:
    from trafilatura import extract
    from trafilatura.settings import Extractor

    # It logs a page that it finds no story in, and may quote the page.
    logging.getLogger("trafilatura").setLevel(logging.CRITICAL)
    options = Extractor(comments=False, fast=True, recall=True)
    # Below its own least size, it would take a brief story for a failure and guess again.
    options.min_extracted_size = 1
    return extract(page, options=options, prune_xpath=_ADVERTS) or ""
