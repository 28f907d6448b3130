"""The report of a search for quantitative inference: one page that needs no other file."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from numfill.corpora.records import RELATIONS
from numfill.report.rendering import render_page

_QUARTERS = ("best_quarter", "worst_quarter")


@dataclass(frozen=True)
class _Scatter:
    """Each point's quarter and place, in percent from the top left. Across, the scale is log."""

    points: list[tuple[str, float, float]]
    x_range: tuple[float, float]
    y_range: tuple[float, float]


def render_search_report(
    findings: dict[str, Any], recipe: dict[str, Any], data: dict[str, Any]
) -> str:
    return render_page(
        "search.html.j2", recipe, data=data, relations=RELATIONS, scatter=_scatter, **findings
    )


def _scatter(hyperparameter: dict[str, Any]) -> _Scatter:
    points = [(quarter, x, y) for quarter in _QUARTERS for x, y in hyperparameter[quarter]]
    xs, ys = [x for _, x, _ in points], [y for *_, y in points]
    across, down = _spread(list(map(math.log, xs))), _spread([-y for y in ys])
    placed = list(zip((quarter for quarter, *_ in points), across, down, strict=True))
    return _Scatter(placed, (min(xs), max(xs)), (min(ys), max(ys)))


def _spread(values: Sequence[float]) -> list[float]:
    low, high = min(values), max(values)
    return [round(100 * (value - low) / (high - low), 1) if high > low else 50 for value in values]
