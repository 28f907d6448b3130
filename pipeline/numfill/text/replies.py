"""The form of a model's reply: writing a worked target, and reading the answer back."""

from collections.abc import Sequence

import regex

from numfill.quantities import quantities_in
from numfill.quantities.numerals import NUMBER_IN_TEXT, as_answer, in_digits, is_answer
from numfill.text.solutions import bare_number

_MARKER = regex.compile(r"\bAnswer\s*:", regex.IGNORECASE)
_LATEX = regex.compile(r"[\\{^]")
_CURRENCY_AFTER_SIGN = regex.compile(r"(?<=[-−])\p{Sc}")
# A reasoning model's thoughts, which may lack either tag.
_THOUGHTS = regex.compile(r"(?s)^.*</think>|<think>.*")
# Words that announce an answer, with a number on the same line or the next.
_CHAT_MARKER = regex.compile(
    r"\b(?:answer\**\s*:|(?:answer|number|blank) (?:is|(?:would|should) be)\b)(?=[\s*:]*.*\p{N})",
    regex.IGNORECASE,
)
# It may have a sign, a currency or a unit, but no word before it, as `**Step 1**` has.
_NUMBER_IN_BOLD = regex.compile(r"\*\*([-\p{Sc}.]*\p{N}[^*\s]*(?:\p{Zs}+[-\w/\p{N}]+){0,3})\*\*")
_EMPHASIS = regex.compile(r"\*+|`|_{2,}")
_WORDS_BESIDE_THE_BLANK = 2
_FIRST_NUMBER = regex.compile(rf"{NUMBER_IN_TEXT} | (?P<fraction> -?[¼-¾⅐-⅞] )", regex.VERBOSE)
# As in `3 2/5`, `3-2/5`, `3½`, `1 500`, `1'500` and `1,50,000`.
_FURTHER_DIGITS = regex.compile(
    r"(?:[\p{Zs}'’,]|-(?=\d+/))\d++(?!-\p{L})|\p{Zs}?[¼-¾⅐-⅞]| and a (?:half|quarter)"
)
# A decimal comma, a second point, a power, or a fraction that is set off in some other way.
_UNREADABLE_REST = regex.compile(
    r",(?:\d\d?|\d{4,})(?![\d,])|\.\d|[eE][-+]?\d|(?:\s*[x\xd7*]\s*10)?[⁰¹²³⁴-⁹]| and \d+/\d"
)
# Spaces and dashes within a fraction, as in `3–2/5`, `3  2/5` and `2 / 5`.
_LOOSE_SLASH = regex.compile(r"(?<=\d) ?[/\u2044] ?(?=\d)")
_BEFORE_A_FRACTION = regex.compile(r"(?<=\d)(?: ++|–)(?=\d++/\d)")
_LONGEST_NUMBER = 100


def reply_token_limit(*, worked: bool) -> int:
    """The smaller is enough for any number, even with a tokenizer that takes a digit at a time."""
    return 256 if worked else 16


def worked_reply(working: str, answer: str) -> str:
    return f"{working}\nAnswer: {answer}".lstrip()


def answer_in_reply(reply: str, *, worked: bool) -> str:
    """The first number after the last `Answer:`, or empty if there is none.

    A worked reply without the marker has no answer: its numbers are only steps.
    """
    *steps, ending = _MARKER.split(reply)
    if worked and not steps:
        return ""
    whole = ending.strip().removesuffix(".")
    if is_answer(whole):
        return whole
    if _LATEX.search(whole):  # The first digits of \sqrt{5} or 12{,}500 are not its value.
        return bare_number(whole) or ""
    return _first_number(_CURRENCY_AFTER_SIGN.sub("", whole))  # So that -$5 is read as -5.


def _first_number(text: str) -> str:
    """A number that goes on after its first digits, such as `3 2/5`, is never cut short."""
    text = _BEFORE_A_FRACTION.sub(" ", _LOOSE_SLASH.sub("/", text))
    first = _FIRST_NUMBER.search(text)
    if first is None or _UNREADABLE_REST.match(text, first.end()):
        return ""
    if not first["fraction"] and not _FURTHER_DIGITS.match(text, first.end()):
        return as_answer(first[0])
    quantity = next(iter(quantities_in(text[first.start() :][:_LONGEST_NUMBER])), None)
    if quantity is None or quantity.value is None:
        return ""
    if not first["fraction"] and quantity.end <= len(first[0]):  # They are two numbers.
        return as_answer(first[0])
    return quantity.digits or in_digits(quantity.value) or str(quantity.value)


def answer_in_chat_reply(reply: str, around_blank: Sequence[str], *, worked: bool) -> str:
    """Like `answer_in_reply`, for a model that may think aloud, or repeat the whole headline.

    `around_blank` is the headline's text before its blank, and after it.
    """
    before, after = around_blank
    # A headline that is quoted with its blank still in it holds only numbers that are no answer.
    quoted = rf"{regex.escape(before)}_+{regex.escape(after)}"
    reply = regex.sub(quoted, " ", _THOUGHTS.sub("", reply), flags=regex.IGNORECASE)
    *earlier, ending = _CHAT_MARKER.split(reply)
    if earlier:
        ending = ending.lstrip(" *:\n").partition("\n")[0]  # What follows its line is an aside.
    plain = _EMPHASIS.sub("", ending)
    in_bold = _NUMBER_IN_BOLD.search(ending)
    if stressed := _in_blank(plain, before, after) or (in_bold and in_bold[1]):
        return answer_in_reply(stressed, worked=False)
    return answer_in_reply(plain, worked=worked and not earlier)


def has_unmarked_numbers(reply: str) -> bool:
    """Whether the reply has several numbers, and neither words nor bold say which is its answer."""
    reply = _THOUGHTS.sub("", reply)
    is_marked = _CHAT_MARKER.search(reply) or _NUMBER_IN_BOLD.search(reply)
    return not is_marked and len(_FIRST_NUMBER.findall(reply)) > 1


def _in_blank(reply: str, before: str, after: str) -> str:
    """The number that the reply has between the words on either side of the blank, if any."""
    if not (before or after):
        return ""
    pieces = _WORDS_BESIDE_THE_BLANK + 1  # The first piece is what touches the blank, if anything.
    before, after = " ".join(before.split(" ")[-pieces:]), " ".join(after.split(" ")[:pieces])
    pattern = rf"{regex.escape(before)}([-\d.,/:]*\d(?: \d+/\d+| ?[¼-¾⅐-⅞])?){regex.escape(after)}"
    found = regex.search(pattern, reply, regex.IGNORECASE)
    return found[1] if found and is_answer(regex.split("[ ¼-¾⅐-⅞]", found[1])[0]) else ""
