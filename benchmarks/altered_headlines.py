"""A gold headline with its own number, an invented one, and one swapped in from its article."""

import random
from decimal import Decimal

from numfill.corpora.records import Headline
from numfill.quantities.numerals import numbers_in, same_number, value_of
from numfill.text.sentences import split_dateline


def stated_numbers(row: Headline, rng: random.Random) -> dict[str, str]:
    """`invented` is a near number that the article lacks, and `swapped` another that it holds."""
    answer = row.answer or ""
    held = [n for n in numbers_in(split_dateline(row.news)[1]) if value_of(n) is not None]
    stated = {"true": answer}
    if (value := value_of(answer)) is not None:
        step = Decimal(1).scaleb(-len(answer.partition(".")[2]))
        reach = 20 if len(answer) == 4 else max(9, int(value / step) // 2)
        near = (str(value + step * rng.randint(-reach, reach)) for _ in range(100))
        unheld = (
            n for n in near if n[0] != "-" and not any(same_number(n, h) for h in [answer, *held])
        )
        if invented := next(unheld, None):
            stated["invented"] = invented
    if others := [n for n in held if not same_number(n, answer) and n[0] != "-"]:
        stated["swapped"] = rng.choice(others)
    return stated
