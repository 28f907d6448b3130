"""Charts as SVG, to be placed inside an HTML page.

matplotlib is slow to import, so only the modules that make a page import this one.
"""

import io
import threading
from collections.abc import Callable, Sequence

import matplotlib.style
import regex
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator, StrMethodFormatter

from numfill.storage.digests import digest

Points = Sequence[tuple[float, float]]

# The page scales a chart to fit. Scatter charts stand three to a row, so they start smaller.
_LINE_INCHES, _SCATTER_INCHES = (4.2, 2.2), (3.0, 1.9)
# A longer curve is thinned to about this many points, which keeps the page small.
_MAX_POINTS = 400
# A curve of few measurements shows each of them.
_MAX_MARKED_POINTS = 25
# These colours can be read on a light page and on a dark one. report.css colours the text.
_BLUE, _RED, _GREY = "#2f74d0", "#f85149", "#888888"
_STYLE = {
    "svg.fonttype": "none",  # Labels stay text, and are not drawn as outlines.
    "text.parse_math": False,  # A dollar sign in a label is not the start of a formula.
    "font.sans-serif": ["DejaVu Sans"],
    "axes.edgecolor": _GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "xtick.color": _GREY,
    "ytick.color": _GREY,
}
# The metadata would hold the date, and the same data must give the same bytes.
_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))
# matplotlib gives every chart's groups the same ids, which one page may not repeat.
_GROUP_WITH_ID = regex.compile(r'<g id="[^"]*"')
# matplotlib's settings belong to the whole process, so threads take turns to borrow them.
_DRAWING = threading.Lock()


def line_chart(
    points: Points, x_label: str, y_label: str, *, from_zero: bool = False
) -> Markup | None:
    """Draw a curve whose values cannot be negative. Fewer than two points make no chart."""
    if len(points) < 2:
        return None
    stride = 1 + len(points) // _MAX_POINTS
    thinned = [*points[:-1:stride], points[-1]]
    marker = "." if len(points) <= _MAX_MARKED_POINTS else ""

    def draw(axes: Axes) -> None:
        axes.plot(*zip(*thinned, strict=True), color=_BLUE, clip_on=False, marker=marker)
        axes.set_xlabel(x_label)
        axes.set_ylabel(y_label)
        axes.grid(axis="y", color=_GREY, alpha=0.25)
        axes.xaxis.set_major_locator(MaxNLocator(nbins=7, steps=[1, 2, 5, 10], integer=True))
        # matplotlib would pad a curve that touches zero with negative ticks.
        if from_zero or axes.get_ylim()[0] < 0:
            axes.set_ylim(bottom=0)
        axes.yaxis.set_major_locator(MaxNLocator(nbins=5, steps=[1, 2, 5, 10]))
        # Left to itself, one axis would mix 5e-05 with 0.0001.
        if 0 < axes.get_ylim()[1] < 0.01:
            axes.yaxis.set_major_formatter(lambda value, _: _scientific(value))

    return _render(draw, _LINE_INCHES, id_salt=digest(thinned, x_label, y_label))


def _scientific(value: float) -> str:
    """As a learning rate is typed: 1.5e-4."""
    mantissa, exponent = f"{value:.2e}".split("e")
    return f"{float(mantissa):g}e{int(exponent)}" if value else "0"


def scatter_chart(filled: Points, hollow: Points, x_label: str) -> Markup:
    """Draw two groups of points, with x on a log scale."""
    x_values = [x for x, _ in [*filled, *hollow]]

    def draw(axes: Axes) -> None:
        axes.plot(*zip(*filled, strict=True), "o", color=_BLUE)
        axes.plot(*zip(*hollow, strict=True), "o", color=_RED, fillstyle="none", markersize=8)
        axes.set_xscale("log")
        axes.set_xlabel(x_label)
        # The values often span less than a decade, where a log scale has no ticks to show.
        axes.set_xticks(sorted({min(x_values), max(x_values)}))
        axes.xaxis.set_minor_locator(NullLocator())
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:.3g}"))

    return _render(draw, _SCATTER_INCHES, id_salt=digest(filled, hollow, x_label))


def _render(draw: Callable[[Axes], None], inches: tuple[float, float], id_salt: str) -> Markup:
    """Without `id_salt`, matplotlib would give the markers and clip paths random ids."""
    text = io.StringIO()
    # Starting from "default" keeps the user's matplotlibrc out of our pages.
    with _DRAWING, matplotlib.style.context(["default", _STYLE, {"svg.hashsalt": id_salt}]):
        figure = Figure(figsize=inches, layout="constrained")
        axes = figure.subplots()
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        draw(axes)
        figure.savefig(text, format="svg", transparent=True, metadata=_NO_METADATA)
    document = text.getvalue()
    element = document[document.index("<svg") :]
    # matplotlib has escaped the labels, so the template need not.
    return Markup(_GROUP_WITH_ID.sub("<g", element))
