import numpy as np
import pytest

from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.readers import read_headlines
from numfill.grounding.ranker import Ranker
from numfill.grounding.versions import FeatureSet
from numfill.text.calculations import gives

DATE = "(Oct 7, 2014  12:40 PM CDT) "


@pytest.mark.parametrize(
    ("news", "headline", "answer", "calculation", "evidence"),
    [
        ("It hit 1,500 homes.", "____ Homes Hit", "1,500", "Copy(1,500)", ["1,500"]),
        ("Seven were hurt.", "____ Hurt", "7", "Trans(Seven)", ["Seven"]),
        ("Some 29,800 go.", "____K Go", "30", "Round(Paraphrase(29800,K),0)", ["29,800"]),
        ("It cost $1.2 billion.", "$____M Bill", "1200", "Multiply(1.2,1000)", ["1.2 billion"]),
        ("It sank in 1982.", "Found ____ Years On", "32", "Subtract(2014,1982)", ["2014", "1982"]),
        ("It sank in 2009.", "Wreck of '____ Found", "09", "Subtract(2009,2000)", ["2009"]),
        ("It killed 11 men and six boys.", "____ Die", "17", "Add(11,Trans(six))", ["11", "six"]),
        ("He leads 40% to 33%.", "A ____-Point Lead", "7", "Subtract(40,33)", ["40", "33"]),
        (
            "300 of 1,200 shut.",
            "____% Shut",
            "25",
            "Multiply(Divide(300,1200),100)",
            ["300", "1,200"],
        ),
        (
            "The crash killed nine.",
            "Mayor, ____ Others Die",
            "8",
            "Subtract(Trans(nine),1)",
            ["nine"],
        ),
        ("It took 90 days.", "A ____-Month Wait", "3", "Divide(90,30)", ["90"]),
    ],
)
def test_each_kind_of_candidate(news, headline, answer, calculation, evidence):
    candidates = FeatureSet().table(DATE + news, headline).candidates
    found = next(found for found in candidates if found.calculation == calculation)
    assert found.answer == answer
    assert [(DATE + news)[start:end] for start, end in found.evidence] == evidence


def test_real_rows_have_their_answer_and_every_calculation_gives_its_own(shared):
    rows = read_headlines(DataFile(shared / "numhg/train.json"))[:400]
    lists = [FeatureSet().table(row.news, row.masked_headline).candidates for row in rows]
    derived = [[found for found in candidates if found.calculation] for candidates in lists]
    assert all(
        gives(found.calculation, found.answer) for candidates in derived for found in candidates
    )
    held = sum(
        row.answer in {w.answer for w in candidates}
        for row, candidates in zip(rows, derived, strict=True)
    )
    assert held >= 0.98 * len(rows)


@pytest.mark.parametrize(
    "news", ["No digits here", "(NoneDate)", "(Oct 7, 2014)", "9" * 5000, "1e400 and 0/0 or 0"]
)
def test_any_article_has_candidates(news):
    table = FeatureSet.latest().table(news, "____% in 0")
    assert np.isfinite(Ranker().score_table(table)[0].log_prob)


def test_the_list_is_bounded_on_number_heavy_text():
    news = DATE + " ".join(f"In {1900 + n % 99} it had {n}.5 cows." for n in range(3000))
    assert len(FeatureSet().table(news, "____ Years of Cows").candidates) < 400
