"""Name the kind of a wrong answer, and find the true and the predicted number in the article."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise

from numfill.corpora.records import Headline, Prediction, Span
from numfill.quantities import Quantity, quantities_in
from numfill.quantities.calculations import CalculationError, Term, evaluate, operators_in, parse
from numfill.quantities.numerals import same_number, value_of

_ARITHMETIC = {"Add", "Subtract", "Multiply", "Divide", "Span"}
_ROUNDING = {"Round", "SRound"}
# The second argument of these is a setting, such as a number of decimals, and not an operand.
_ONE_OPERAND = {"Round", "SRound", "Paraphrase"}
_SCALE_TOLERANCE = Decimal("0.05")


@dataclass(frozen=True)
class Mistake:
    row: Headline
    prediction: Prediction
    kind: str
    operators: list[str]
    # The whole article in pieces, each with its marks: "true", "predicted", both or neither.
    pieces: list[tuple[str, str]]


def describe_mistake(row: Headline, prediction: Prediction) -> Mistake:
    true = row.answer or ""
    spans = {
        "true": _source_spans(row.news, true, row.calculation),
        "predicted": prediction.evidence or _source_spans(row.news, prediction.answer, None),
    }
    operators = operators_in(row.calculation or "")
    kind = _kind(prediction.answer, true, operators, in_article=bool(spans["predicted"]))
    return Mistake(row, prediction, kind, operators, _marked_pieces(row.news, spans))


def _marked_pieces(news: str, spans: Mapping[str, list[Span]]) -> list[tuple[str, str]]:
    """Cut the article at both ends of every span, since spans of different marks may overlap."""
    cuts = {0, len(news)}
    for mark in spans:
        cuts.update(position for span in spans[mark] for position in span)
    pieces = []
    for start, end in pairwise(sorted(cuts)):
        marks = [
            mark for mark in spans if any(left <= start < right for left, right in spans[mark])
        ]
        pieces.append((news[start:end], " ".join(marks)))
    return pieces


def _kind(predicted: str, true: str, operators: list[str], *, in_article: bool) -> str:
    """The first kind that fits, in the order of the list in docs/experiments.md."""
    if not predicted:
        return "no number"
    if same_number(predicted, true) or _is_same_year(predicted, true):
        return "spelling"
    if _differ_by_rounding(predicted, true, operators):
        return "rounding"
    if _differ_by_scale(predicted, true):
        return "scale"
    if _ARITHMETIC & set(operators):
        return "arithmetic"
    return "wrong number from the article" if in_article else "not in the article"


def _is_same_year(first: str, second: str) -> bool:
    """Whether one is a year and the other its short form, like `2009` and `09`."""
    shorter, longer = sorted((first, second), key=len)
    return len(shorter) >= 2 and longer in (f"19{shorter}", f"20{shorter}")


def _differ_by_rounding(predicted: str, true: str, operators: list[str]) -> bool:
    coarse_text, fine_text = sorted((predicted, true), key=_decimals)
    coarse, fine = value_of(coarse_text), value_of(fine_text)
    if coarse is None or fine is None:
        return False
    # The gap is measured in units of the coarser number's last digit.
    gap = abs(coarse - fine).scaleb(_decimals(coarse_text))
    if gap == 1:
        # One of the two was rounded up and the other down, if the answer takes any rounding.
        return bool(_ROUNDING & set(operators))
    is_rounded = 2 * gap <= 1
    is_cut_short = gap < 1 and abs(coarse) < abs(fine)
    return _decimals(coarse_text) < _decimals(fine_text) and (is_rounded or is_cut_short)


def _decimals(number: str) -> int:
    return len(number.partition(".")[2])


def _differ_by_scale(predicted: str, true: str) -> bool:
    first, second = value_of(predicted), value_of(true)
    if first is None or second is None:
        return False
    small, large = sorted((abs(first), abs(second)))
    scales = (10**3, 10**6, 10**9)
    return any(abs(small * scale - large) <= large * _SCALE_TOLERANCE for scale in scales)


def _source_spans(news: str, answer: str, calculation: str | None) -> list[Span]:
    """Where the article has the calculation's operands or, if it has none, the answer itself."""
    quantities = [quantity for quantity in quantities_in(news) if quantity.form != "implied"]
    for text in (calculation, answer):
        with suppress(CalculationError):
            values = set(_operands(parse(text or "")))
            spans = [(q.start, q.end) for q in quantities if _is_source(q, values, answer)]
            if spans:
                return spans
    return []


def _is_source(quantity: Quantity, values: set[Fraction], answer: str) -> bool:
    if quantity.value is None:  # A name such as `9/11` can match only by its text.
        return quantity.text == answer
    return quantity.value in values or quantity.value * quantity.scale in values


def _operands(term: Term) -> Iterator[Fraction]:
    if isinstance(term, str):
        with suppress(CalculationError):
            yield evaluate(term)
    elif term.operator != "Span":  # The arguments of `Span` are words to be counted.
        arguments = term.arguments[:1] if term.operator in _ONE_OPERAND else term.arguments
        for argument in arguments:
            yield from _operands(argument)
