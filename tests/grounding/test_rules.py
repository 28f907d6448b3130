import numpy as np
import pytest

from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.readers import read_headlines
from numfill.grounding.ranker import Ranker
from numfill.quantities.calculations import gives
from support.candidates import candidates, table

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
            ["300 of 1,200"],
        ),
        (
            "The crash killed nine.",
            "Mayor, ____ Others Die",
            "8",
            "Subtract(Trans(nine),1)",
            ["nine"],
        ),
        ("It rose by 50 cents.", "Up $____", "0.50", "Divide(50,100)", ["50"]),
        ("It ran 10 miles.", "Ran ____ km", "16", "Round(Multiply(10,1.609344),0)", ["10"]),
        ("It hit 40C.", "Hits ____°F", "104", "Add(Multiply(40,1.8),32)", ["40"]),
        ("It shuts at 20:30.", "Shuts at ____pm", "8:30", "Copy(8:30)", ["20:30"]),
        ("It ran from 2009 to 2014.", "Ran 2009-____", "14", "Subtract(2014,2000)", ["2014"]),
        ("It took 90 days.", "A ____-Month Wait", "3", "Divide(90,30)", ["90"]),
    ],
)
def test_each_kind_of_candidate(news, headline, answer, calculation, evidence):
    listed = candidates(DATE + news, headline)
    found = next(found for found in listed if found.calculation == calculation)
    assert found.answer == answer
    assert [(DATE + news)[start:end] for start, end in found.evidence] == evidence


@pytest.mark.slow
def test_real_rows_have_their_answer_and_every_calculation_gives_its_own(shared):
    rows = read_headlines(DataFile(shared / "numhg/train.json"))[:400]
    lists = [candidates(row.news, row.masked_headline) for row in rows]
    derived = [[found for found in listed if found.calculation] for listed in lists]
    assert all(gives(found.calculation, found.answer) for listed in derived for found in listed)
    held = sum(
        row.answer in {w.answer for w in listed} for row, listed in zip(rows, derived, strict=True)
    )
    assert held >= 0.98 * len(rows)


@pytest.mark.parametrize(
    "news", ["No digits here", "(NoneDate)", "(Oct 7, 2014)", "9" * 5000, "1e400 and 0/0 or 0"]
)
def test_any_article_has_candidates(news):
    made = table(news, "____% in 0")
    assert np.isfinite(Ranker().score_table(made)[0].log_prob)


def test_the_list_is_bounded_on_number_heavy_text():
    news = DATE + " ".join(f"In {1900 + n % 99} it had {n}.5 cows." for n in range(3000))
    assert len(candidates(news, "____ Years of Cows")) < 400


@pytest.mark.parametrize(
    ("news", "headline", "digits"),
    [
        ("It cost $40 million.", "It Cost £____M", "40"),
        ("It cost $40 million.", "It Cost $____K", "40"),
        ("It has 32 shops.", "Up ____%", "32"),
    ],
)
def test_digits_in_the_wrong_unit_or_scale_have_no_calculation(news, headline, digits):
    found = [each for each in candidates(news, headline) if each.answer == digits]
    assert [each.calculation for each in found] == [None]


def test_a_mention_is_found_by_its_words_anywhere_in_a_long_article():
    padding = "".join(f"The crowd on day {n} was {n + 100} strong. " for n in range(500))
    news = f"{padding}A fire at the fair hurt 7,777 people. {padding}"
    assert "7,777" in {each.answer for each in candidates(news, "Fair Fire Hurts ____")}


def test_a_runs_evidence_counts_in_its_own_marked_up_text():
    news = "<p>It sold for &pound;<b>2,400</b>.</p><script>var a = 70;</script>"
    (found,) = [each for each in candidates(news, "Sold for **£____**") if each.kind == "copy"]
    assert [news[start:end] for start, end in found.evidence] == ["2,400"]
