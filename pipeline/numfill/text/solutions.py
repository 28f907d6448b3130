"""Reduce a worked solution to its final number."""

import regex

from numfill.quantities.numerals import is_answer, same_number, value_of

# `(?r)` searches from the end. GSM8K uses the first marker, and MetaMathQA the second.
_LAST_MARKER = regex.compile(r"(?r)####|(?:\*\*)?The answer is:?")
# Models word it in other ways. These count only in a solution with neither marker, and no box.
_LAST_LOOSE_MARKER = regex.compile(r"(?ri)[*_]*\b(?:the )?(?:final )?answer[*_]*(?: is\b[*_]*:?|:)")
# Markdown's emphasis, and the brackets of LaTeX's maths, around the whole number.
_WRAPPING = regex.compile(r"^(?:[\s*_`:]|\\[(\[])++|(?<![\s*_`])(?:[\s*_`]|\\[)\]])++\.?$")
_BOLD = regex.compile(r"\\(?:textbf|mathbf|text)\{([-0-9.,/]+)\}")
_BOX = regex.compile(r"\\boxed\s*\{")
# `(?R)` repeats the whole pattern, and so matches nested braces.
_BRACED = regex.compile(r"\{((?:[^{}]++|(?R))*+)\}")
_CALCULATOR_NOTE = regex.compile(r"<<[^<>]*+>>")
_CLOSING_LINES = regex.compile(r"\n?####[^\n]*\s*$")

_THOUSANDS_MARK = regex.compile(r"(?<=[0-9])(?:\{,\}|,\\!\s*|\\,)(?=[0-9]{3})")
_DECORATION = regex.compile(r"\\?[$%]|[€£°]|\^\s*(?:\\circ|\{\\circ\})")
_UNIT = regex.compile(r"\\(?:text|mbox)\{\s([a-z ]+)\}(?:\^[23])?$")
# These words change the value, so dropping them as a unit would give a wrong number.
_NOT_A_UNIT = regex.compile(r"\b(?:hundred|thousand|[a-z]+illion|dozen|[a-z]+ths?|pi|or|and)\b")
_FRACTION = regex.compile(
    r"(-?)\\[dt]?frac\s*(?|\{([0-9]+)\}|([0-9]))\s*(?|\{([0-9]+)\}|([0-9]))",
)
_MAX_ANSWER_LENGTH = 200


def final_number(solution: str) -> str | None:
    """The number after `####` or `The answer is:`, or in a box. None if that is no number."""
    if marker := _closing_marker(solution):
        return bare_number(solution[marker.end() :].strip().partition("\n")[0])
    return bare_number(solution)


def working(solution: str) -> str:
    """The solution without its closing answer line or GSM8K's calculator notes."""
    marker = _closing_marker(solution)
    steps = solution[: marker.start()] if marker else solution
    return _CALCULATOR_NOTE.sub("", _CLOSING_LINES.sub("", steps)).strip()


def _closing_marker(solution: str) -> regex.Match[str] | None:
    if (marker := _LAST_MARKER.search(solution)) or _BOX.search(solution):
        return marker
    return _LAST_LOOSE_MARKER.search(solution)


def bare_number(text: str) -> str | None:
    """The number that the text is, or has in a box, without markup, units or separators.

    Several boxes must all hold the same number.
    """
    numbers: list[str] = []
    for box in _BOX.finditer(text):
        start = box.end() - 1
        content = _BRACED.match(text[start : start + _MAX_ANSWER_LENGTH])
        number = _unboxed_number(content[1]) if content else None
        if not number or (numbers and not same_number(number, numbers[0])):
            return None
        numbers.append(number)
    return numbers[-1] if numbers else _unboxed_number(text)


def _unboxed_number(text: str) -> str | None:
    if len(text) > _MAX_ANSWER_LENGTH:
        return None
    if text.isascii() and text.isdecimal():
        return text
    text = _BOLD.sub(r"\1", _WRAPPING.sub("", text))
    text = _THOUSANDS_MARK.sub(",", text).replace("−", "-")
    text = _DECORATION.sub("", text).strip().removesuffix(".")
    if (unit := _UNIT.search(text)) and not _NOT_A_UNIT.search(unit[1]):
        text = text[: unit.start()].strip()
    if fraction := _FRACTION.fullmatch(text):
        return f"{fraction[1]}{fraction[2]}/{fraction[3]}"
    if value_of(text) is not None:
        # The number loses its separators, and `.5` becomes `0.5`.
        return regex.sub(r"^(-?)\.", r"\g<1>0.", text.replace(",", ""))
    return text if is_answer(text) and text.count("/") == 1 else None
