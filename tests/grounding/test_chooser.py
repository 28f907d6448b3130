import numpy as np
import pytest

from numfill.corpora.records import Candidate, Headline, Reply
from numfill.grounding.case import Case
from numfill.grounding.chooser import MODES, Chooser, fit_chooser
from numfill.grounding.mentions import read_article
from numfill.report.calibration import score_confidence

START = Chooser("grounded")


def cases(count, *, ranker_knows, reply="7"):
    """Two candidates. The ranker's scores or the model's are true, and the other's are noise."""
    rng = np.random.default_rng(count)
    for number in range(count):
        true, noise = (np.log([p, 1 - p]) for p in rng.uniform(0.01, 0.99, 2))
        ranked, scored = (true, noise) if ranker_knows else (noise, true)
        answer = "10" if rng.random() < np.exp(true[0]) else "20"
        row = Headline(number, f"Item {number}: 10 or 20.", "____", None, answer)
        pairs = zip(("10", "20"), ranked, strict=True)
        candidates = [Candidate(a, f"Copy({a})", [], "copy", score) for a, score in pairs]
        replied = answer if reply == "right" else reply
        yield Case(
            row,
            read_article(row.news),
            Reply(number, replied, replied, -9.0, list(scored)),
            candidates,
        )


@pytest.mark.parametrize("ranker_knows", [True, False])
def test_the_blend_trusts_who_knows_and_its_confidence_is_calibrated(ranker_knows):
    chooser, _ = fit_chooser(list(cases(300, ranker_knows=ranker_knows, reply="10")), MODES, START)
    assert chooser.mode == "grounded"
    assert (chooser.blend[0] > chooser.blend[1] + 0.5) == ranker_knows
    fresh = list(cases(2000, ranker_knows=ranker_knows, reply="10"))
    made = [chooser.predict(case) for case in fresh]
    right = [p.answer == case.row.answer for p, case in zip(made, fresh, strict=True)]
    assert score_confidence([p.confidence for p in made], right)["calibration_error"] < 0.06


def test_auto_keeps_a_model_that_needs_no_help():
    chooser, correct = fit_chooser(list(cases(30, ranker_knows=True, reply="right")), MODES, START)
    assert (chooser.mode, correct["none"]) == ("none", 30)


def test_the_reply_is_a_candidate_and_says_when_it_has_no_derivation():
    row = Headline(0, "It has 10 cows.", "____ Cows")
    unlikely = [Candidate("10", "Copy(10)", [(7, 9)], "copy", -3.0)]
    made = Chooser("grounded").predict(
        Case(row, read_article(row.news), Reply(0, "77", "77", -0.01, [-30.0]), unlikely)
    )
    assert (made.answer, made.calculation, made.evidence) == ("77", None, [])


def test_digits_in_the_wrong_unit_are_never_trusted():
    row = Headline(0, "It cost $10.", "It Cost £____")
    sure = [Candidate("10", None, [(9, 11)], "off_unit", 0.0)]
    made = START.predict(Case(row, read_article(row.news), Reply(0, "", "10"), sure))
    assert (made.answer, made.calculation, made.confidence) == ("10", None, 0.25)


def test_calibration_error():
    found = score_confidence([0.95] * 7 + [0.25] * 3, [True] * 7 + [False] * 3)
    assert found == pytest.approx({"calibration_error": 0.11, "accuracy_of_surest_70_percent": 1})
