"""What kind of mistake a wrong answer is, and where its numbers stand in the article."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise

from numfill.corpora.records import Headline, Prediction, Span
from numfill.text.calculations import CalculationError, Term, evaluate, operators_in, parse
from numfill.text.numerals import same_number, value_of
from numfill.text.quantities import quantities_in

_ARITHMETIC = {"Add", "Subtract", "Multiply", "Divide", "Span"}
_WITH_AN_OPTION = ("Round", "SRound", "Paraphrase")
_SCALE_TOLERANCE = Decimal("0.05")


@dataclass(frozen=True)
class Mistake:
    """`pieces` is the article, cut where its marks change: `true`, `predicted`, both or none."""

    row: Headline
    prediction: Prediction
    kind: str
    operators: list[str]
    pieces: list[tuple[str, str]]


def describe_mistake(row: Headline, prediction: Prediction) -> Mistake:
    marks = {
        "true": _sources(row.news, row.answer or "", row.calculation),
        "predicted": prediction.evidence or _sources(row.news, prediction.answer, None),
    }
    cuts = sorted({0, len(row.news), *(end for own in marks.values() for s in own for end in s)})
    pieces = [
        (row.news[a:b], " ".join(n for n in marks if any(s <= a < e for s, e in marks[n])))
        for a, b in pairwise(cuts)
    ]
    operators = operators_in(row.calculation or "")
    kind = _kind(prediction.answer, row.answer or "", operators, bool(marks["predicted"]))
    return Mistake(row, prediction, kind, operators, pieces)


def _kind(predicted: str, true: str, operators: list[str], in_article: bool) -> str:
    if not predicted:
        return "no number"
    shorter, longer = sorted((predicted, true), key=len)
    if same_number(predicted, true) or longer in (f"19{shorter:.>2}", f"20{shorter:.>2}"):
        return "spelling"
    first, second = value_of(predicted), value_of(true)
    if first is not None and second is not None:
        places = [len(number.partition(".")[2]) for number in (predicted, true)]
        gap = abs(first - second).scaleb(min(places))
        coarse, fine = (first, second) if places[0] < places[1] else (second, first)
        is_rounded_or_cut = 2 * gap <= 1 or (gap < 1 and abs(coarse) < abs(fine))
        if places[0] != places[1] and is_rounded_or_cut:
            return "rounding"
        if gap == 1 and {"Round", "SRound"} & set(operators):
            return "rounding"
        small, large = sorted((abs(first), abs(second)))
        if any(abs(small * 1000**n - large) <= large * _SCALE_TOLERANCE for n in (1, 2, 3)):
            return "scale"
    if _ARITHMETIC & set(operators):
        return "arithmetic"
    return "wrong number from the article" if in_article else "not in the article"


def _sources(news: str, answer: str, calculation: str | None) -> list[Span]:
    """Every place of the calculation's numbers, or failing that of the answer."""
    found = [quantity for quantity in quantities_in(news) if quantity.form != "implied"]
    for text in (calculation, answer):
        with suppress(CalculationError):
            values = set(_operands(parse(text or "")))
            spans = [
                (q.start, q.end)
                for q in found
                if (q.text == answer if q.value is None else {q.value, q.value * q.scale} & values)
            ]
            if spans:
                return spans
    return []


def _operands(term: Term) -> Iterator[Fraction]:
    if isinstance(term, str):
        with suppress(CalculationError):
            yield evaluate(term)
    elif term.operator != "Span":
        for argument in term.arguments[: 1 if term.operator in _WITH_AN_OPTION else None]:
            yield from _operands(argument)
