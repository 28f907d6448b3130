import pytest

from numfill.corpora.records import Headline
from numfill.report.parts import PartCounts, count_parts, describe_gain, score_parts
from numfill.storage.versioning import checked
from support.files import RUN, load, manifest

ROWS = [Headline(index, "", "____", answer="1") for index in range(10)]


@pytest.mark.parametrize(
    ("final", "message"),
    [
        ("1110000000", "warning: the model adds nothing to the reranker: it fixes 0"),
        ("1111000000", "warning: the model adds nothing beyond chance"),
        ("1111111111", "the model helps: it fixes 7 of the reranker's answers and breaks 0"),
    ],
)
def test_a_model_is_judged_against_the_best_that_the_run_has_without_it(final, message):
    by_part = {"ranker": "0000000000", "reranker": "1110000000", "model": "0000000001"}
    counts = checked(count_parts(ROWS, final, by_part), PartCounts, RUN)
    scores = score_parts(counts, len(ROWS))
    assert [part["correct"] for part in scores["parts"].values()] == [0, 3, 1]
    assert describe_gain(scores["model_gain"]).startswith(message)


def test_a_run_whose_accuracy_is_the_rankers_says_so(numfill, quick):
    result = numfill("run", *quick, "train.enabled=false")
    parts = load(RUN / "evaluate/metrics.json")["parts"]
    assert parts["ranker"]["accuracy"] == manifest("shortlist")["details"]["eval"]["first"]
    assert f"ranker alone {parts['ranker']['accuracy']:.3f}, model alone 0.000, blend" in result.out
    assert "warning: the model adds nothing" in result.out
    assert "the model adds nothing" in (RUN / "evaluate/report.html").read_text(encoding="utf-8")
    assert [line.split(":")[0] for line in result.err.splitlines() if " rows in, " in line] == [
        "prepare"
    ]
