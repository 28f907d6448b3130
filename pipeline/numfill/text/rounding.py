"""Tie a prediction to the numbers that the article holds."""

from decimal import Decimal

from numfill.quantities.numerals import numbers_in, value_of
from numfill.text.sentences import split_dateline

_MAX_DISTANCE = Decimal("0.5")


def nearest_in_article(prediction: str, article: str) -> str:
    """The paper's rule: the closest number within 0.5, as the article writes it.

    The dateline is left out, or 7.3 would become the 7 of "Oct 7".
    """
    value = value_of(prediction)
    numbers = numbers_in(split_dateline(article)[1])
    if value is None or prediction in numbers:
        return prediction
    distances = {
        number: abs(other - value) for number in numbers if (other := value_of(number)) is not None
    }
    close = [number for number, distance in distances.items() if distance <= _MAX_DISTANCE]
    return min(close, key=lambda number: distances[number], default=prediction)


def fallback_answer(article: str) -> str:
    """The article's first plain number, else the dateline's, else 1."""
    dateline, body = split_dateline(article)
    numbers = numbers_in(body) + numbers_in(dateline)
    return next((number for number in numbers if value_of(number) is not None), "1")
