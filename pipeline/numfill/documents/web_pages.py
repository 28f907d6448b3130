"""Tell a whole web page's story from its menus, adverts and readers' comments.

trafilatura finds the story, but gives no offsets. So its text only chooses among our own blocks.
"""

import logging
from copy import deepcopy
from typing import Any

import regex

from numfill.documents.markup import Block, Table
from numfill.text.dates import find_dateline
from numfill.text.sentences import letters_and_digits

_WHOLE_PAGE = regex.compile(
    r"\s*+(?:<(?:!--|\?xml)[^>]*+>\s*+)*+<(?:!doctype|html|head|body)\b", regex.I
)
# Whole class names or ids. trafilatura keeps these if they stand among the story's paragraphs.
_NO_STORY = regex.compile(
    r"ads?|advert(?:isement)?s?|ad[-_](?:slot|banner|container|unit)|sponsored|promo"
    r"|comments(?:[-_]\w+)*|related(?:[-_]\w+)*",
    regex.I,
)
# A paragraph or an item with more of its text in links than this points to another story.
_MOST_IN_LINKS = 2 / 3
# A block is compared in runs of this many characters, as the two readers may differ by a word.
_RUN = 12
# A story's date stands within this many blocks of its title, in a line no longer than this.
_BLOCKS_TO_DATE, _LONGEST_DATELINE = 7, 120


def is_a_web_page(source: str) -> bool:
    """A piece of HTML, such as a story's own paragraphs, is none."""
    return _WHOLE_PAGE.match(source) is not None


def story_of(page: str, blocks: list[Block | Table]) -> list[Block | Table]:
    """Those of the page's blocks that are its story. Its date comes first, as a dateline does."""
    title, story = _title_and_story(page)
    runs = {story[start : start + _RUN] for start in range(len(story))}

    def is_in_story(text: str) -> bool:
        key = letters_and_digits(text)
        found = [key[start : start + _RUN] in runs for start in range(len(key) - _RUN + 1)]
        if len(found) > 3 * _RUN:
            return sum(found) >= 0.7 * len(found)
        # A short line among the most read may be like the story in all but its number.
        return all(found) and key in story

    kept: list[Block | Table] = []
    for block in blocks:
        if isinstance(block, Table):
            # An old page may be laid out as one table, with its menu in a cell.
            cells = [cell for row in block.rows for cell in row]
            whole = sum(len(text) for cell in cells for text in cell)
            for cell in cells:
                cell[:] = [text for text in cell if is_in_story(text.text)]
            if 2 * sum(len(text) for cell in cells for text in cell) > whole:
                kept.append(block)
        elif is_in_story(block.text.text):
            kept.append(block)

    # A date above the title is often today's, so it counts only if it is a part of the story.
    keys = [
        letters_and_digits(each.text.text) if isinstance(each, Block) else "" for each in blocks
    ]
    below_title = blocks[keys.index(title) :] if title and title in keys else []
    nearby = below_title[:_BLOCKS_TO_DATE] + kept[:_BLOCKS_TO_DATE]
    date = next(filter(_is_a_dateline, nearby), None)
    return [date, *(each for each in kept if each is not date)] if date and kept else kept


def _is_a_dateline(block: Block | Table) -> bool:
    text = block.text.text if isinstance(block, Block) else ""
    return len(text) <= _LONGEST_DATELINE and find_dateline(text) is not None


def _title_and_story(page: str) -> tuple[str, str]:
    """The letters and digits of each."""
    from trafilatura import extract, load_html
    from trafilatura.settings import Extractor

    # It logs a page that it finds no story in, and may quote the page.
    logging.getLogger("trafilatura").setLevel(logging.CRITICAL)
    tree = load_html(page)
    if tree is None:
        return "", ""
    title = next(map(_key, tree.iter("h1")), "")
    for element in list(filter(_is_no_story, tree.xpath("//body//*"))):
        element.drop_tree()
    options = Extractor(comments=False, fast=True, recall=True)
    # Below its own least size, it would take a brief story for a failure and guess again.
    options.min_extracted_size = 1
    main = letters_and_digits(extract(deepcopy(tree), options=options) or "")

    # It takes one container, and no captions or boxes of facts. So the rest of that container is
    # added, and those of its kind, which hold what follows an advert, or a live blog's other posts.
    found = (each for each in tree.iter("p") if len(_key(each)) > _RUN and _key(each) in main)
    boxes = {next(each.iterancestors("article"), each.getparent()) for each in found}
    kinds = {_kind(box) for box in boxes if box.tag not in ("body", "td")}
    return title, main + "".join(_key(each) for each in tree.iter() if _kind(each) in kinds)


def _is_no_story(element: Any) -> bool:
    if element.tag in ("p", "li"):
        in_links = sum(len(_key(link)) for link in element.iter("a"))
        if in_links > _MOST_IN_LINKS * len(_key(element)):
            return True
    names = f"{element.get('class', '')} {element.get('id', '')}".split()
    is_named = any(map(_NO_STORY.fullmatch, names)) and element.find(".//h1") is None
    return is_named or element.tag in ("script", "style", "nav")


def _kind(element: Any) -> object:
    """Without a class, only a post is like its neighbours."""
    return element.tag, element.get("class") or (
        element.getparent() if element.tag == "article" else element
    )


def _key(element: Any) -> str:
    return letters_and_digits(element.text_content())
