"""Candidates for text that is not in NumHG's house style."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from numfill.quantities.calculations import gives
from support.candidates import candidates, table


@pytest.mark.parametrize(
    ("news", "headline", "answer", "calculation", "restated"),
    [
        ("It paid £7,200,000.", "It pays £____m", "7.2", "Paraphrase(7200000,M)", None),
        ("Some 4m homes flooded.", "____ Million Flooded", "4", "Copy(4)", "4 million"),
        ("It lost Rs 35 lakh.", "It loses Rs ____ mn", "3.5", "Divide(35,10)", "3.5 million"),
        (
            "It lost Rs 45,00,000.",
            "It loses Rs ____ lakh",
            "45",
            "Divide(4500000,100000)",
            "45 lakh",
        ),
        ("It cost £2.3bn.", "It costs £____m", "2300", "Multiply(2.3,1000)", "2.3 billion"),
        ("Ohio and 12 other states sued.", "____ States Sue", "13", "Add(12,1)", None),
        ("Some 78% agree.", "Almost ____% Agree", "80", "Round(78,-1)", None),
        ("It has 85 000 cows.", "____ cows", "85,000", "Copy(85,000)", "85,000"),
        ("A tenth of pupils left.", "____% leave", "10", "Multiply(Trans(A tenth),100)", "10%"),
        (
            "A tenth of pupils left.",
            "One in ____ leave",
            "10",
            "Divide(1,Trans(A tenth))",
            "1 in 10",
        ),
        ("Two-thirds of us agree.", "____ of Us Agree", "2/3", "Copy(2/3)", "2/3"),
        (
            "It took half an hour.",
            "Done in ____ minutes",
            "30",
            "Multiply(Trans(half an hour),60)",
            "30 minutes",
        ),
        ("It sold 36 eggs.", "____ Dozen Sold", "3", "Divide(36,12)", None),
        ("It hit –9 degrees.", "Low of ____", "-9", "Copy(-9)", "-9"),
        ("It hit –9 degrees.", "Low of minus ____", "9", "Subtract(0,-9)", "9"),
        ("It cost $4 million or more.", "Bill of $____ to $6M", "4", "Copy(4)", "4 million"),
        ("Rovers won 4–1.", "Rovers win ____", "4-1", "Copy(4-1)", "4-1"),
        ("The 7 July bombs.", "____ victims honoured", "7/7", "Copy(7/7)", "7/7"),
        ("Pope Pius IX wrote it.", "Pius ____ letter found", "9", "Copy(9)", "9"),
        ("MH17 crashed.", "MH____ report due", "17", "Copy(17)", None),
        ("Just 12% won; the rest lost.", "____% lose", "88", "Subtract(100,12)", "88%"),
        ("3.4.2020 - It sank in 1990.", "Found ____ years on", "30", "Subtract(2020,1990)", None),
    ],
)
def test_each_kind_has_its_calculation(news, headline, answer, calculation, restated):
    found = next(each for each in candidates(news, headline) if each.answer == answer)
    assert (found.calculation, found.restated) == (calculation, restated)
    assert found.kind not in ("off_scale", "off_unit", "part")


def test_digits_are_not_copied_from_one_stated_scale_to_another():
    assert "2.3" not in [each.answer for each in candidates("It cost £2.3bn.", "It costs £____m")]


@pytest.mark.parametrize(
    ("news", "headline", "copied"),
    [
        ("A 90m turbine cost £4m.", "Turbine costs £____m", "4"),
        ("She won the 200m final, watched by 5 million.", "She wins ____m final", "200"),
        ("The mast is 90 metres high.", "Town gets new mast of ____m", "90"),
        ("The mast measures 90m.", "Town gets ____-metre mast", "90"),
        ("Some 3 million people fell ill.", "____M Fall Ill", "3"),
        ("Viewers numbered 90m.", "____ million watch", "90"),
    ],
)
def test_an_m_is_millions_or_metres_as_both_texts_suggest(news, headline, copied):
    assert [each.answer for each in candidates(news, headline) if each.kind == "copy"] == [copied]


def test_a_number_in_another_unit_is_not_a_copy():
    kinds = {
        each.answer: each.kind for each in candidates("It took 18 months.", "A ____-Year Wait")
    }
    assert ("18" in kinds, kinds["1.5"]) == (False, "converted")


def test_the_ranker_sees_no_difference_between_cases_or_styles():
    news = "(Oct 7, 2014) Acme cut 640,000 jobs, or 9%, to save $2.5 million."
    made = table(news, "Acme Cuts Jobs to Save $____M")
    for other in [
        (news, "acme cuts jobs to save $____m"),
        (news, "Acme cuts jobs to save $____M"),
        (
            "7 October 2014\nAcme cut 640 000 jobs, or 9 per cent, to save £2.5m.",
            "Acme cuts jobs to save £____m",
        ),
    ]:
        assert np.array_equal(table(*other).features, made.features, equal_nan=True)


PIECES = (
    "a an and half third quarter of two twenty point hundred thousand million lakh crore dozen "
    "decade year hours minus - – to between $ Rs % m 0 000 1 5 12 1.5 1,500 1990 3/4 ½ 9/11 "
    "Sept. IV the rest won in , . (2014)"
)
texts = st.lists(
    st.tuples(st.sampled_from(PIECES.split()), st.sampled_from([" ", " ", ""])).map("".join),
    max_size=10,
).map("".join)


@given(texts, texts, texts)
def test_in_any_text_each_calculation_gives_its_answer(news, before, after):
    made = table(f"It was {news}", f"{before}____{after}")
    for found in made.candidates:
        assert found.calculation is None or gives(found.calculation, found.answer)
