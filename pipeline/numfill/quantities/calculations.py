"""NumHG's calculation language, such as `Round(Paraphrase(29,800,K),0)`."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from itertools import pairwise

import regex

from numfill.quantities import quantities_in
from numfill.quantities.number_words import MONTHS, SCALE_LETTERS
from numfill.quantities.numerals import in_digits, is_answer, same_number, value_of

ARITHMETIC: dict[str, Callable[[Fraction, Fraction], Fraction]] = {
    "Add": operator.add,
    "Subtract": operator.sub,
    "Multiply": operator.mul,
    "Divide": operator.truediv,
}
# These take one argument, which is text from the article and may hold commas.
_ON_TEXT = ("Copy", "Trans", "Span")
_OPERATOR = regex.compile(rf"\b({'|'.join([*_ON_TEXT, *ARITHMETIC])}|Paraphrase|Round|SRound)\s*\(")
_MAY_GROUP_THOUSANDS = regex.compile(r"(?<=(?<![\d.])\d{1,3}),(?=\d{3}(?!\d))")
_MAX_DEPTH = 50
_MAX_DECIMAL_PLACES = 6


class CalculationError(ValueError):
    """A calculation that cannot be read, or has no value."""


@dataclass(frozen=True, slots=True)
class Calculation:
    operator: str
    arguments: tuple["Calculation | str", ...]

    def __str__(self) -> str:
        return f"{self.operator}({','.join(map(str, self.arguments))})"


Term = Calculation | str


def call(operator: str, *arguments: Term) -> Calculation:
    return Calculation(operator, arguments)


def operators_in(calculation: str) -> list[str]:
    """Each operator used, once, outermost first."""
    return list(dict.fromkeys(_OPERATOR.findall(calculation)))


def gives(calculation: str, answer: str) -> bool:
    """Whether it evaluates to the answer. Values are compared, as no arithmetic gives `09`."""
    try:
        return same_number(result_of(parse(calculation)), answer)
    except CalculationError:
        return False


def parse(text: str, depth: int = 0) -> Term:
    text = text.strip()
    opening = _OPERATOR.match(text)
    if opening is None:
        return text
    if depth > _MAX_DEPTH or not text.endswith(")"):
        raise CalculationError(f"{text!r:.80} is unbalanced, or nested too deeply")
    name, inside = opening[1], text[opening.end() : -1]
    parts = [inside] if name in _ON_TEXT else _split_arguments(inside)
    return Calculation(name, tuple(parse(part, depth + 1) for part in parts))


def result_of(term: Term) -> str:
    """The term's value, written as an answer. `Copy` keeps its number as it stands: `1,500`."""
    if isinstance(term, Calculation) and term.operator == "Copy":
        (copied,) = term.arguments
        if isinstance(copied, str) and is_answer(copied):
            return copied
    if (digits := in_digits(evaluate(term))) is None:
        raise CalculationError(f"{term} needs rounding")
    return digits


def evaluate(term: Term) -> Fraction:
    if isinstance(term, str):
        return _value_of_text(term)
    name, (first, *rest) = term.operator, term.arguments
    if name in _ON_TEXT:
        # `Span` marks one thing that the article names, such as a person, and so counts as 1.
        return Fraction(1) if name == "Span" else evaluate(first)
    if name in ARITHMETIC and rest:
        try:
            total: Fraction = reduce(ARITHMETIC[name], map(_operand, term.arguments))
        except ZeroDivisionError:
            raise CalculationError(f"{term} divides by zero") from None
        return total
    if len(rest) > 1:
        raise CalculationError(f"{term} has the wrong arguments")
    # The second argument is a scale letter or a count of decimal places, which defaults to 0.
    option = str(rest[0]).upper() if rest else "0"
    if name == "Paraphrase" and option in SCALE_LETTERS:
        return evaluate(first) / SCALE_LETTERS[option]
    if name.endswith("Round") and regex.fullmatch(rf"-?[0-{_MAX_DECIMAL_PLACES}]", option):
        return rounded(evaluate(first), int(option), truncate=name == "SRound")
    raise CalculationError(f"{term} has the wrong arguments")


def rounded(value: Fraction, places: int, *, truncate: bool) -> Fraction:
    """A half rounds to the even neighbour, as it does in NumHG's own calculations."""
    unit = Fraction(10) ** -places
    return (math.trunc if truncate else round)(value / unit) * unit


def _operand(term: Term) -> Fraction:
    is_percentage = isinstance(term, str) and term.endswith("%")
    return evaluate(term) / (100 if is_percentage else 1)


def _value_of_text(text: str) -> Fraction:
    if (plain := value_of(text)) is not None:
        return Fraction(plain)
    found = quantities_in(text)
    if len(found) == 1 and found[0].value is not None:
        return found[0].value * found[0].scale
    if text.rstrip(".").isalpha() and text[:3].lower() in MONTHS:
        return Fraction(MONTHS[text[:3].lower()])
    raise CalculationError(f"{text!r:.80} is not one number")


def _split_arguments(inside: str) -> list[str]:
    """Split at the commas between arguments, and not at those inside `30,000`.

    In `Add(100,200)` every comma could group thousands. The text is then split in two, at the comma
    nearest its middle that is not followed by a 0, as no argument starts with one.
    """
    depth, commas = 0, []
    for index, character in enumerate(inside):
        if character == "(":
            depth += 1
        elif character == ")":
            depth -= 1
        if depth < 0:
            break
        if character == "," and depth == 0:
            commas.append(index)
    if depth:
        raise CalculationError(f"{inside!r:.80} is unbalanced")
    cuts = [index for index in commas if not _MAY_GROUP_THOUSANDS.match(inside, index)]
    if not cuts:
        possible = [index for index in reversed(commas) if inside[index + 1] != "0"]
        cuts = sorted(possible, key=lambda index: abs(2 * index + 1 - len(inside)))[:1]
    return [inside[left + 1 : right] for left, right in pairwise([-1, *cuts, len(inside)])]
