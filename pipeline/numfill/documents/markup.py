"""Parse one source as Markdown or HTML, into blocks of prose and tables.

Plain text is Markdown with no marks. Neither parser gives the offset of each character, so those
are found by following its output through the source.
"""

import html
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from html.parser import HTMLParser
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, NamedTuple

import regex

from numfill.documents.traced import Traced

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

# docs/data.md states these. markdown-it drops what is nested too deeply, so that must be refused.
MAX_DEPTH, MAX_TAGS, MAX_MARKS = 40, 100_000, 20_000
_MAX_SPAN = 50

_IS_HTML = regex.compile(r"\s*+<(?:!|\?xml|[a-z][a-z0-9]*+[\s>/]).*>\s*", regex.I | regex.S)
_MARK = regex.compile(r"[<\[*_`~&]")
_NESTS_OR_REPEATS = regex.compile(r"[<>\n\r]|^\s*(?:[-+*]|[0-9]+[.)])\s")
_LINE_BREAK = regex.compile(r"\r\n?|\n")
# Markdown would take these for marks: a blank, the product `5*3*2`, and the bound of `>50 dead`.
_NOT_MARKS = regex.compile(r"_{3,}|(?<=[0-9])\*(?=[0-9])|>(?<=(?:^|\n)>)(?=[\p{Sc}0-9=])")
# A letter takes their place while it parses. Prose is copied from the source, so it never shows.
_STAND_IN = "x"
_ENTITY = regex.compile(r"&(?:#[0-9]{1,7}|#x[0-9a-f]{1,6}|[a-z][a-z0-9]{1,31});?", regex.I)
_INDENTED_BREAK = regex.compile(r"(?<!\s)[ \t]*+\r?\n[ \t]++(?!\s)")
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")

_TAGS_OF_NO_PROSE = "script style title template noscript svg select nav del strike"
# The tag for Markdown's `~~`. HTML's `<s>` hides nothing, as it also opens a model's reply.
_STRUCK = "~~"
_HIDDEN_TAGS = frozenset({*_TAGS_OF_NO_PROSE.split(), _STRUCK})
_HIDDEN_STYLE = regex.compile(r"display\s*:\s*none", regex.I)
_END_TAG = regex.compile(r"</([a-z][a-z0-9]*)", regex.I)
# The next of its kind ends one of these, if no end tag has.
_SELF_ENDING_TAGS = ("p", "li", "td", "th", "tr", "option")
# A link that is a footnote's mark: `.[1](https://...)`.
_CITING_LINK = regex.compile(r"(?<=[^\s\p{Sc}(*_-]|[.)] )\[\[?\^?[0-9]{1,2}\]?\]\(")
_BLOCK_TAGS = (
    "address article aside blockquote body button caption center dd details div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr li main nav ol p pre section "
    "summary table td th tr ul"
)
_BLOCKS = frozenset(_BLOCK_TAGS.split())


class MarkupError(ValueError):
    """The markup is past a limit. The message completes `the article ...`."""


class Block(NamedTuple):
    text: Traced
    is_list_item: bool = False


@dataclass(eq=False)
class Table:
    """A cell is a list of blocks. One that spans rows or columns stands in each of them."""

    caption: list[Traced] = field(default_factory=list)
    rows: list[list[list[Traced]]] = field(default_factory=list)
    _open_cell: list[Traced] | None = None
    # The cells that reach down into later rows, by row and column.
    _spanning: dict[tuple[int, int], list[Traced]] = field(default_factory=dict)

    def add_cell(self, rows: int, columns: int) -> None:
        self.rows = self.rows or [[]]
        row, here = self.rows[-1], len(self.rows) - 1
        while (here, len(row)) in self._spanning:
            row.append(self._spanning.pop((here, len(row))))
        self._open_cell = []
        below = ((here + step, len(row)) for step in range(1, rows))
        self._spanning |= dict.fromkeys(below, self._open_cell)
        row += [self._open_cell] * columns

    def add_text(self, text: Traced) -> None:
        (self.caption if self._open_cell is None else self._open_cell).append(text)


def may_pass_a_limit(source: str) -> bool:
    """A quick test, for a short text: without these, nothing is nested, and no table repeats."""
    return _NESTS_OR_REPEATS.search(source) is not None


def blocks_in(source: Traced) -> list[Block | Table]:
    reader = _Reader({tag.lower() for tag in _END_TAG.findall(source.text)})
    is_html = _IS_HTML.fullmatch(source.text)
    if is_html and source.text.count("<") > MAX_TAGS:
        raise MarkupError(f"has more than the limit of {MAX_TAGS:,} HTML tags")
    if is_html:
        reader.read_html(source)
    else:
        _read_markdown(source, reader)
    return reader.finish()


class _Reader(HTMLParser):
    """Collects blocks. Markdown's tokens name HTML's tags, so both kinds of source drive it."""

    def __init__(self, ended_tags: set[str]) -> None:
        """Only a tag that is ended somewhere can hide anything, or it would hide all the rest."""
        super().__init__()
        self._ended_tags = (ended_tags | {_STRUCK}) - {"html", "body"}
        self._blocks: list[Block | Table] = []
        self._pieces: list[Traced] = []
        self._tables: list[Table] = []
        self._is_item = self._is_preformatted = self._is_raised = False
        # A style sheet usually parts two spans that touch, as in a row of figures.
        self._has_left_a_span = self._is_apart = False
        # The element whose content is hidden, and how many of its kind are open.
        self._hidden_tag, self._hidden_depth = "", 0
        self._html, self._line_starts = Traced.added(""), [0]

    def read_html(self, markup: Traced) -> None:
        self._html = markup
        self._line_starts = [0, *accumulate(len(line) + 1 for line in markup.text.split("\n"))]
        # The last tag flushes the text before it. `close` would too, but it takes quadratic time
        # over unclosed tags in some Pythons. As in a browser, what follows such a tag is not read.
        try:
            self.feed(markup.text + "<wbr>")
        except AssertionError as error:  # This is how it refuses a malformed `<![`.
            raise MarkupError(f"holds HTML that cannot be read: {error}") from error
        self.reset()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: value or "" for name, value in attrs}
        if tag == self._hidden_tag and tag in _SELF_ENDING_TAGS:
            self._hidden_depth = 0
        if self._hidden_depth:
            self._hidden_depth += tag == self._hidden_tag
        elif tag in self._ended_tags and _is_hidden(tag, values):
            self._hidden_tag, self._hidden_depth = tag, 1
        elif tag == "span":
            self._is_apart = self._has_left_a_span
        elif tag == "br":
            self.add(Traced.added("\n"))
        elif tag == "sup":
            self._is_raised = True
        elif tag in _BLOCKS:
            self._end_block()
            self._is_item = self._is_item or tag == "li"
            self._is_preformatted = tag == "pre"
            self._open_in_table(tag, values)

    def handle_endtag(self, tag: str) -> None:
        if self._hidden_depth:
            self._hidden_depth -= tag == self._hidden_tag
        elif tag == "sup":
            self._is_raised = False
        elif tag == "span":
            self._has_left_a_span = True
        elif tag in _BLOCKS:
            self._end_block()
            self._is_item = self._is_item and tag not in ("li", "ol", "ul")
            if tag == "table" and self._tables:
                self._tables.pop()

    def handle_data(self, data: str) -> None:
        line, column = self.getpos()
        start = self._line_starts[line - 1] + column
        end = start + 1 if data == "<" else self._html.text.find("<", start + 1)
        text = _replaced(self._html[start : None if end < 0 else end], _ENTITY, html.unescape)
        self.add(text if self._is_preformatted else _replaced(text, _INDENTED_BREAK, lambda _: " "))

    def add(self, text: Traced) -> None:
        if self._is_raised:  # Raised digits are a footnote's or a power's, and are no number.
            text = Traced(text.text.translate(_SUPERSCRIPTS), text.starts, text.ends)
        if text and not self._hidden_depth:
            last = self._pieces[-1].text[-1] if self._pieces and self._is_apart else ""
            self._pieces += (
                [Traced.added(" "), text] if last.isalnum() and text.text[0].isdigit() else [text]
            )
            self._has_left_a_span = self._is_apart = False

    def finish(self) -> list[Block | Table]:
        self._end_block()
        return self._blocks

    def _open_in_table(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table":
            if len(self._tables) == MAX_DEPTH:
                raise _too_deep()
            self._tables.append(Table())
            self._blocks.append(self._tables[-1])
        elif self._tables and tag == "tr":
            self._tables[-1].rows.append([])
        elif self._tables and tag in ("td", "th"):
            spans = (attributes.get(name, "") for name in ("rowspan", "colspan"))
            counts = (int(each) if each.isdecimal() and len(each) < 4 else 1 for each in spans)
            self._tables[-1].add_cell(*(min(max(1, count), _MAX_SPAN) for count in counts))

    def _end_block(self) -> None:
        text, self._pieces, self._is_raised = Traced.joined(self._pieces).strip(), [], False
        if text and self._tables:
            self._tables[-1].add_text(text)
        elif text:
            self._blocks.append(Block(text, self._is_item))


def _is_hidden(tag: str, attributes: dict[str, str]) -> bool:
    is_marked = "hidden" in attributes or _HIDDEN_STYLE.search(attributes.get("style", ""))
    return tag in _HIDDEN_TAGS or bool(is_marked)


def _replaced(text: Traced, pattern: regex.Pattern[str], new: Callable[[str], str]) -> Traced:
    pieces, position = [], 0
    for match in pattern.finditer(text.text):
        if (replacement := new(match[0])) != match[0]:
            pieces += [
                text[position : match.start()],
                text[slice(*match.span())].read_as(replacement),
            ]
            position = match.end()
    return Traced.joined([*pieces, text[position:]]) if pieces else text


def _too_deep() -> MarkupError:
    return MarkupError(f"has markup that is nested deeper than the limit of {MAX_DEPTH} levels")


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt, rules_inline

    def noting_its_end(rule: Callable[["StateInline", bool], bool]) -> Callable[..., bool]:
        """A link's token does not say how long its address was written."""

        def noting(state: "StateInline", silent: bool) -> bool:
            is_found = rule(state, silent)
            if is_found and not silent:
                state.tokens[-1].meta["end"] = state.pos
            return is_found

        return noting

    parser = MarkdownIt("commonmark", {"maxNesting": MAX_DEPTH + 2})
    # People indent plain text, so that is no code, and `[Update]: 15` defines no link. Entities
    # stay apart from the text around them, to keep their lengths.
    parser.enable(["table", "strikethrough"]).disable(["code", "text_join", "reference"])
    parser.inline.ruler.at("link", noting_its_end(rules_inline.link))
    parser.inline.ruler.at("image", noting_its_end(rules_inline.image))
    return parser


def _read_markdown(source: Traced, reader: _Reader) -> None:
    text = _NOT_MARKS.sub(lambda marks: _STAND_IN * len(marks[0]), source.text)
    text = text.replace("\0", _STAND_IN)  # markdown-it would change it.
    if len(_MARK.findall(text)) > MAX_MARKS:
        raise MarkupError(f"has more than the limit of {MAX_MARKS:,} Markdown marks")
    tokens = _markdown().parse(text)
    if any(token.level >= MAX_DEPTH for token in tokens):
        raise _too_deep()
    line_starts = [0, *(match.end() for match in _LINE_BREAK.finditer(text)), len(text)]
    position, end = 0, len(text)

    def find(content: str) -> Traced:
        """The next place in the source that has a token's lines, less the marks before each."""
        nonlocal position
        lines = []
        for line in content.split("\n"):
            pieces = []
            # A table's cell has lost the backslash of `\|`, and a line its indentation.
            for piece in regex.split(r"(\|)", line.lstrip()):
                start = max(position, text.find(piece, position, end))
                pieces.append(source[start : (position := start + len(piece))])
            lines.append(Traced.joined([line[: len(line) - len(line.lstrip())], *pieces]))
        return Traced.joined(piece for line in lines for piece in (line, "\n"))[:-1]

    for previous, token in pairwise([*tokens[:1], *tokens]):
        if token.map:
            position = max(position, line_starts[token.map[0] + (token.type == "fence")])
            end = line_starts[min(token.map[1], len(line_starts) - 1)]
        if token.type == "inline":
            _read_inline(token, find(token.content), reader)
        elif token.type == "html_block":
            reader.read_html(find(token.content))
        elif token.type == "fence":
            reader.handle_starttag("pre", [])
            reader.add(find(token.content))
            reader.handle_endtag("pre")
        elif not (token.type == "paragraph_open" and previous.type == "list_item_open"):
            _open_or_close(token, reader)
        if token.type == "list_item_open" and token.info:
            # `1998. It was` looks like a list too, so `asides.py` judges which numbers are markers.
            reader.add(Traced.joined([find(token.info + token.markup), " "]))


def _read_inline(inline: "Token", content: Traced, reader: _Reader) -> None:
    position = 0

    def take(written: str) -> Traced:
        nonlocal position
        start = max(position, inline.content.find(written, position))
        position = start + len(written)
        return content[start:position]

    children: Iterator[Token] = iter(inline.children or ())
    for token in children:
        if token.type == "text" or (token.type == "text_special" and token.markup == token.content):
            reader.add(take(token.content))
        elif token.type == "text_special":
            reader.add(take(token.markup).read_as(token.content))
        elif token.type in ("softbreak", "hardbreak"):
            reader.add(take("\n"))
        elif token.type == "code_inline":
            take(token.markup)
            start = position
            take(token.markup)
            reader.add(content[start : position - len(token.markup)])
        elif token.type == "html_inline":
            reader.read_html(take(token.content))
        elif token.markup == "autolink":
            next(children), next(children), take(">")
        elif token.type == "link_open" and _CITING_LINK.match(inline.content, position):
            position = next(each for each in children if each.type == "link_close").meta["end"]
        elif "end" in token.meta:
            position = token.meta["end"]
        else:
            take("[" if token.type == "link_open" else token.markup)
            _open_or_close(token, reader)


def _open_or_close(token: "Token", reader: _Reader) -> None:
    tag = _STRUCK if token.tag == "s" else token.tag
    if token.nesting < 0:
        reader.handle_endtag(tag)
    else:
        reader.handle_starttag(tag, [])
