"""The form of a model's reply: writing a worked target, and reading the answer back."""

import regex

from numfill.text.numerals import is_answer, numbers_in

_MARKER = regex.compile(r"\bAnswer\s*:", regex.IGNORECASE)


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
    return whole if is_answer(whole) else next(iter(numbers_in(ending)), "")
