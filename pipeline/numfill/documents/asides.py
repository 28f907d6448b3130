"""Find the numbers that assert nothing: markers, citations, slugs, and a text's own length."""

from collections.abc import Iterator

import regex

from numfill.quantities import number_words as english
from numfill.quantities.quantity import Span
from numfill.quantities.typography import any_of, plain_typography

_MARKER = regex.compile(
    r"(?<!\S)(?:(?P<open>\()(?P<number>[0-9]{1,2})\)[ \t]+"
    r"|#?(?P<number>[0-9]{1,2})(?:(?P<mark>\.\)|[.)])[ \t]+"
    r"|(?P<unusual>[:/] | [-–—] |\.(?=\p{Lu}))))"
    r"(?=\S)"
)
# The flag (?r) matches backwards. A sentence may be wrapped just before its last number.
_AT_A_LINE_START = regex.compile(r"(?r)(?:\A|\n\n|[.:!?)\"”] *\n)[ \t]*(?:• )?")
_AFTER_A_STOP = regex.compile(
    rf"(?r)(?:[.:;,!?\n•]|\band|\bor)(?<!\b(?i:{english.MONTH_PATTERN}|no\.))\s*"
)
_LOOK_BACK = 12

_SMALL = rf"(?:[0-9]{{1,2}}|{any_of(english.SMALL)})\b(?![%]|[.,][0-9])"
_SOURCES = "passage|source|document|doc|reference|ref|excerpt|snippet|context|footnote|citation"
_STEPS = "step|point|tip|item|fact|takeaway|option|question|reason|paragraph|headline|title|version"
_SAYS = (
    "also and clearly confirms describes discusses does explains gives has indicates is lists "
    "mention mentions notes provide provides reports say says shows state states suggests"
)
_NUMBERS = rf"\ \#?{_SMALL}(?:(?:,\ ?|,?\ (?:and|&|or|to)\ |[-–]){_SMALL}){{0,9}}"
_FLAGS = regex.VERBOSE | regex.IGNORECASE | regex.MULTILINE
# Each pattern has words, one of which a text must hold. Looking for those first saves most time.
_ASIDES = {
    # `[2]`, `[2, 3]`, `[^note]` and `[doc1]`, and the marks of some chat models.
    "[ 【 \u20e3": rf"""
        \ ?\[(?:\^[^\]\s]{{1,30}}
            | (?:(?:{_SOURCES}|cite)s?:?\ ?)?[0-9]{{1,3}}(?:\ ?[-–,;]\ ?[0-9]{{1,3}}){{0,20}})\]
        | \ ?\[(?:(?:{_SOURCES}|cite|oaicite|web|turn)s?(?![a-z])|[0-9]+†)[^\]\n]{{0,60}}\]
            (?:\{{index=[0-9]+\}})?
        | 【[^】\n]{{1,60}}】 | [0-9]\ufe0f?\u20e3""",
    # An address, less the mark that ends its sentence.
    ":// www. .com/ .org/ .net/ .gov/ .edu/ .uk/": r"""
        (?:\bhttps?://|\bwww\.|(?<![\w.-])[a-z0-9.-]{1,60}\.(?:com|org|net|gov|edu|uk)/)
        [^\s—–]*(?<![.,;:!?)"'])""",
    # `Step 2:`, at the start of a clause.
    _STEPS.replace(
        "|", " "
    ): rf"(?:^|(?<=[.:;!?]\ ))(?:key\ )?(?:{_STEPS})\K\ \#?{_SMALL}(?=\ ?[:.)–—-])",
    # `according to passage 3`, `(Source 2)` and `passages 1 and 2 say`.
    f"{_SOURCES}|step".replace("|", " "): rf"""
        \b(?=(?:{_SOURCES}|step)s?\ \#?{_SMALL})
        (?: (?:(?<=\(|\b(?:according\ to|based\ on|in|from|see|per)\ (?:the\ )?)\w+|passages?)
            \K{_NUMBERS}
            (?!\ (?:years|months|weeks|days|hours|miles|million|billion|percent)\b)
          | (?<!\b(?:the|an?|this)\ )(?:{_SOURCES})
            \K{_NUMBERS}(?=[:,.;)]|\ {any_of(_SAYS.split())}\b) )""",
    "(p": r"\ ?\(pp?\.\ ?[0-9][-–0-9,\ ]{0,20}\)",
    # A wire's slug: `RPT-UPDATE 2-`, or `(Update1)`.
    "update wrap take lead ld": r"""
        ^(?:(?-i:\(?\p{Lu}{3,12}\)?)-){0,3}
        (?: (?-i:UPDATE|WRAPUP|WRAP|TAKE|LEAD)\ ?[0-9]{1,2}\ ?[-–]
          | (?:update|wrapup)\ ?[0-9]{1,2}\ ?[-–:]
            (?![0-9]|(?:year|month|week|day|hour|mile)s?\b) )\ ?
        | \(update\ ?[0-9]{1,2}\)
        | (?<=^|\(|[-–—]\ )[0-9]{1,2}(?:st|nd|rd|th)\ (?:ld\b|(?:lead|update)(?=$|[):-]))""",
    "count words:": r"""(?:\b(?:word|character)\ count\b[ a-z]{0,20}[:=]?|(?:^|\()words:)\ \K
        (?:~|about\ |approximately\ )?[0-9][0-9,]*""",
}
_PATTERNS = [(words.split(), regex.compile(pattern, _FLAGS)) for words, pattern in _ASIDES.items()]

_NUMBER = rf"(?:[0-9]{{1,4}}|(?:{any_of(english.TENS)}-)?{any_of(english.SMALL | english.TENS)})"
_UNITS_OF_TEXT = "word|sentence|paragraph|character"
_LENGTH = regex.compile(
    rf"""\b(?:{_NUMBER}(?:-|\ to\ |\ or\ ))?{_NUMBER}(?=(?P<noun>[ -]
      (?:(?:short|brief|concise|simple|quick|key|main|major|important)\ )?
      (?: (?P<words>{_UNITS_OF_TEXT})s?|bullet[ -]points?|takeaways?|highlights?
        | (?<=key\ |main\ )(?:point|fact|step|thing|detail|idea|finding)s?
        | (?P<plain>bullets?|lines?|points?|steps|facts|things) )\b))""",
    regex.VERBOSE | regex.IGNORECASE,
)
_CLAUSE_BEFORE = regex.compile(r"(?r)[^.:!?(\[\n]*")
_CLAUSE_AFTER = regex.compile(r"[^.:!?)\]\n]*(?P<stop>.?)", regex.DOTALL)
_LONGEST_CLAUSE = 150
_PRESENTS_THE_TEXT = regex.compile(
    r"\W*(?:(?:sure|certainly|okay|of course)\W+)?(?:(?P<here>here(?:'s| is| are))|below (?:is|are)"
    r"|(?:this|the above|my) summary|summary (?:in|of)|tl;dr|i(?:'ve| have) summari)",
    regex.IGNORECASE,
)
_SUMS_UP = regex.compile(r"summar|recap|overview|the following|in brief", regex.IGNORECASE)
_HEDGE = regex.compile(
    r"\W*(?:(?:the|top|in|about|approximately|approx|exactly|under|total|length)\W*)*",
    regex.IGNORECASE,
)
# What may follow the noun, if it is the text's own length and not that of something in the story.
_ENDS_THE_PHRASE = regex.compile(
    r"(?: total| long| or (?:less|fewer))?(?: (?:from|of|in) th(?:e|is) \p{L}+)?\s*$"
    r"|(?P<summary> (?:\w+ )?(?:summary|recap|overview|version)\b)"
)


def asides_in(prose: str, *, is_a_source: bool) -> Iterator[Span]:
    """The spans may overlap. A source keeps `Here are 8 key facts`, which a headline may say."""
    text = plain_typography(prose)
    yield from _list_markers(text)
    lower = text.lower()
    for words, pattern in _PATTERNS:
        if any(word in lower for word in words):
            yield from (match.span() for match in pattern.finditer(text))
    may_count = not is_a_source or any(word in lower for word in _UNITS_OF_TEXT.split("|"))
    for match in _LENGTH.finditer(text) if may_count else ():
        if (match["words"] or not is_a_source) and _is_its_own_length(text, match):
            yield match.span()


def _list_markers(text: str) -> Iterator[Span]:
    """One that starts a line is plain. Any other takes a run of them: `1) ..., 2) ...`."""
    last, waiting = 0, None
    for match in _MARKER.finditer(text):
        number, earliest = int(match["number"]), max(0, match.start() - _LOOK_BACK)
        is_set_off = _AFTER_A_STOP.match(text, earliest, match.start()) or match["open"]
        if match["unusual"] and text[match.start() - 1 : match.start()] not in ("", "\n"):
            continue
        if not match["unusual"] and _AT_A_LINE_START.match(text, earliest, match.start()):
            last, waiting = number, None
            yield match.span()
        elif last and number == last + 1 and (is_set_off or match["mark"] == ")"):
            yield from (each.span() for each in (waiting, match) if each)
            last, waiting = number, None
        elif number == 1 and (is_set_off or not match.start()):
            last, waiting = 1, match


def _is_its_own_length(text: str, number: regex.Match[str]) -> bool:
    """As in `Here is a summary in 79 words:`, `3 key points:` and `(79 words)`."""
    start, end = number.span()
    before = _CLAUSE_BEFORE.match(text, max(0, start - _LONGEST_CLAUSE), start)
    after = _CLAUSE_AFTER.match(text, end, end + _LONGEST_CLAUSE)
    if not before or not after:
        return False
    clause, stop = text[before.start() : after.start("stop")], after["stop"]
    ends = _ENDS_THE_PHRASE.match(
        text, number.end("noun"), max(number.end("noun"), after.start("stop"))
    )
    if presents := _PRESENTS_THE_TEXT.match(clause):
        if number["plain"]:  # `Here are 5 points`, but not `Here's how they blew 20 points`.
            return bool(presents["here"] and _HEDGE.fullmatch(before[0], presents.end()))
        return bool(ends) or stop == ":"
    if number["plain"]:
        return False
    if stop == ":" and _SUMS_UP.search(clause):
        return True
    is_a_label = stop in (":", ")", "]", "\n") or (not stop and before.start() > 0)
    return bool(ends and not ends["summary"] and _HEDGE.fullmatch(before[0])) and is_a_label
