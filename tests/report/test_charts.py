"""The SVG charts of the report pages."""

import re
import subprocess
import sys
from xml.etree import ElementTree

import matplotlib
import pytest

from numfill.report.charts import line_chart, scatter_chart

CURVE = [(step, 1 / step) for step in range(1, 20)]


def labels(chart):
    return [text.text for text in ElementTree.fromstring(str(chart)).findall(".//{*}text")]


def test_the_hosts_settings_neither_change_a_chart_nor_are_changed():
    plain = line_chart(CURVE, "step", "loss")
    with matplotlib.rc_context({"lines.linewidth": 9, "svg.fonttype": "path"}):
        settings = matplotlib.rcParams.copy()
        assert line_chart(CURVE, "step", "loss") == plain
        assert dict.items(matplotlib.rcParams) == dict.items(settings)


def test_another_process_draws_the_same_bytes_and_loads_matplotlib_only_for_that():
    script = f"""
import sys
import numfill.runs.qnli_runs, numfill.stages.pipeline
assert "matplotlib" not in sys.modules and "scipy.stats" not in sys.modules
from numfill.report.charts import line_chart
print(line_chart({CURVE}, "step", "loss"), end="")
assert "matplotlib.pyplot" not in sys.modules
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == line_chart(
        CURVE, "step", "loss"
    )


def test_a_label_stays_text():
    label = '</svg><script>alert(1)</script> <g id="x"> $5 & $6'
    chart = line_chart(CURVE, label, "loss")
    assert label in labels(chart)
    assert "<script" not in chart


def test_the_charts_of_a_page_have_no_id_in_common():
    page = line_chart(CURVE, "step", "loss") + line_chart(CURVE[1:], "step", "loss")
    ids = re.findall(r' id="([^"]*)"', page)
    assert len(set(ids)) == len(ids) > 0


def test_a_long_curve_is_thinned_and_a_single_point_is_no_curve():
    noisy = [(step, step * 7919 % 101) for step in range(50_000)]
    assert len(line_chart(noisy, "step", "loss")) < 30_000
    assert line_chart(CURVE[:1], "step", "loss") is None


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("best", "worst"), [(0.002, 0.008), (2, 2)])
def test_a_scatter_chart_labels_its_smallest_and_largest_value(best, worst):
    chart = scatter_chart([(best, 80)], [(worst, 80)], "log scale")
    assert {str(best), str(worst)} <= set(labels(chart))


def test_a_command_started_from_a_notebook_can_draw(monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "a backend that is not installed")
    script = """
from contextlib import suppress
from numfill.cli.main import main
with suppress(SystemExit):
    main()
from numfill.report.charts import line_chart
print(line_chart([(1, 2), (2, 1)], "step", "loss"))
"""
    assert b"<svg" in subprocess.check_output([sys.executable, "-c", script, "--version"])
