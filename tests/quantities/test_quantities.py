from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from numfill.models.excerpts import excerpt
from numfill.quantities import quantities_in
from numfill.quantities.calculations import Calculation, CalculationError, gives, parse, result_of
from support.files import load


@pytest.mark.parametrize(
    ("text", "amount"),
    [
        ("1,234,567", 1234567),
        ("1.2 million", 1200000),
        ("5K", 5000),
        ("3bn", 3 * 10**9),
        ("-4.5", Fraction(-9, 2)),
        ("twenty-five", 25),
        ("Two hundred and five", 205),
        ("a hundred", 100),
        ("two thousand five hundred", 2500),
        ("a million", 10**6),
        ("half a million", 500000),
        ("two-and-a-half", Fraction(5, 2)),
        ("2½", Fraction(5, 2)),
        ("2 1/2", Fraction(5, 2)),
        ("three-quarters", Fraction(3, 4)),
        ("twenty-first", 21),
        ("a dozen", 12),
        ("two decades", 20),
        ("half a century", 50),
        ("trio", 3),
    ],
)
def test_a_number_is_found_whole_with_its_span(text, amount):
    sentence = f"They saw {text} there."
    (found,) = quantities_in(sentence)
    assert (sentence[found.start : found.end], found.value * found.scale) == (text, amount)


@pytest.mark.parametrize(
    ("text", "amounts"),
    [
        ("a third of them, and a third victim", [Fraction(1, 3), 3]),
        ("$5 to $7 million", [5 * 10**6, 7 * 10**6]),
        ("a $5m deal on a 5m boat", [5 * 10**6, 5]),
        ("someone often listened to the F-16", [16]),
        ("fourteen, then sixty", [14, 60]),
    ],
)
def test_what_the_neighbours_decide(text, amounts):
    assert [found.value * found.scale for found in quantities_in(text)] == amounts


PIECES = "a and half of one twenty hundred thousand million dozen third thirds "
PIECES += "\u017fix f\u0130ve 1/2 ½ 7 ٣ , - $"


@given(st.lists(st.sampled_from(PIECES.split()), max_size=8).map(" ".join) | st.text())
def test_spans_are_in_order_in_any_text(text):
    edges = [edge for found in quantities_in(text) for edge in (found.start, found.end)]
    assert [0, *edges, len(text)] == sorted([0, *edges, len(text)])


@pytest.mark.parametrize(
    ("calculation", "answer"),
    [
        ("Copy( 9/11 )", "9/11"),
        ("Copy(1,500)", "1,500"),
        ("Paraphrase(30,000,K)", "30"),
        ("Round( Paraphrase( Add( 2,666 , 1,045 ) , K ) , 1 )", "3.7"),
        ("Divide(800,000,10,000)", "80"),
        ("Add(10,200)", "210"),
        ("SRound(Paraphrase(2,157,k),1)", "2.1"),
        ("Round(172.5,0)", "172"),
        ("Multiply(Trans(three-quarters),100)", "75"),
        ("Multiply(4, 25%)", "1"),
        ("Add(Span(a man, 40),Span(his wife))", "2"),
        ("Subtract(0.3,0.1)", "0.2"),
    ],
)
def test_a_calculation_evaluates_and_prints(calculation, answer):
    parsed = parse(calculation)
    assert result_of(parsed) == answer
    assert parse(str(parsed)) == parsed


@pytest.mark.parametrize(
    "calculation",
    [
        "Add(1,2",
        "Add(1,2))",
        "Divide(1,0)",
        "Divide(1,3)",
        "Trans(many)",
        "Paraphrase(1,Z)",
        "Add(1)",
    ],
)
def test_a_calculation_without_a_value_is_refused(calculation):
    with pytest.raises(CalculationError):
        result_of(parse(calculation))


def test_deep_nesting_is_refused_without_recursing():
    assert not gives("Copy(" * 5000 + "1" + ")" * 5000, "1")


@given(st.integers(0, 10**7), st.integers(0, 10**7))
def test_printed_arguments_are_read_back_as_they_were(first, second):
    assert gives(str(Calculation("Subtract", (str(first), str(second)))), str(first - second))


def test_nearly_all_real_calculations_give_their_answer(shared):
    rows = load(shared / "numhg/train.json")
    assert sum(gives(row["calculation"], str(row["ans"])) for row in rows) > 0.99 * len(rows)


def test_an_excerpt_keeps_the_date_and_the_words_around_likely_numbers():
    filler = "and so on " * 30
    article = (
        f"(May 1, 2020  9:05 AM) Fire. {filler}it hurt 12 people {filler}cost 7 euros {filler}"
    )
    places = [(article.index("12"), -0.1), (article.index("7"), -20)]
    cut = excerpt(article, places, 40, lambda texts: [len(text.split()) for text in texts]).text
    assert cut.startswith("(May 1, 2020) Fire.")
    assert "it hurt 12 people" in cut
    assert "7" not in cut
    assert len(cut.split()) <= 40
