from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from numfill.quantities.numerals import is_answer, numbers_in, value_of
from numfill.text.replies import answer_in_chat_reply, answer_in_reply, worked_reply
from numfill.text.rounding import fallback_answer, nearest_in_article
from numfill.text.solutions import final_number, working


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("1,234,567 people, and 5, 6", ["1,234,567", "5", "6"]),
        ("It fell to -5, then −7.5.", ["-5", "-7.5"]),
        ("An F-16 won 5-7 on 9/11 at 4:30", ["16", "5", "7", "9/11", "4:30"]),
        ("a .22 rifle for $3.50", [".22", "3.50"]),
        ("in 2011,2012", ["2011", "2012"]),
        (", . -", []),
    ],
)
def test_numbers_are_found_whole(text, numbers):
    assert numbers_in(text) == numbers


@given(st.text("0123456789,.-/: a−"))
def test_every_number_found_can_be_an_answer(text):
    assert all(map(is_answer, numbers_in(text)))


def test_values():
    assert value_of("1,500") == 1500
    assert value_of("37.50") == Decimal("37.5")
    assert [value_of(text) for text in ("9/11", "1,5", "nan", "")] == [None] * 4


@pytest.mark.parametrize(
    ("solution", "number"),
    [
        ("48+24 = <<48+24=72>>72\n#### 72", "72"),
        ("#### 1,234,567", "1234567"),
        ("#### -3", "-3"),
        ("#### 5\nThe answer is: 752", "752"),
        ("The answer is: 12{,}500", "12500"),
        (r"The answer is: \$32,\!348", "32348"),
        ("The answer is: 0.50.", "0.50"),
        ("The answer is: -.5", "-0.5"),
        (r"The answer is: 30^\circ", "30"),
        (r"The answer is: 864 \mbox{ inches}^2", "864"),
        (r"The answer is: -\frac{35}{9}", "-35/9"),
        (r"The answer is: \frac43", "4/3"),
        (r"So it is $\boxed{\frac{1}{2}}$.", "1/2"),
        (r"So it is $\boxed{\frac{\sqrt{3}}{2}}$.", None),
        (r"So it is $\boxed{12", None),
        (r"The answer is: \boxed{1} or \boxed{2}", None),
        (r"The answer is: \sqrt{5}", None),
        (r"The answer is: 1\frac{4}{5}", None),
        (r"The answer is: 5 \text{ million}", None),
        (r"The answer is: 7\pi", None),
        ("The answer is: 204_5", None),
        ("The answer is: 1,-2", None),
        ("The answer is: 3,5", None),
        ("The answer is: ,", None),
        ("It took 3 steps.", None),
        ("The answer is: **58**", "58"),
        ("**The answer is: $1,058**.", "1058"),
        ("**The answer is:** `-58`", "-58"),
        (r"The answer is \(\textbf{58}\).", "58"),
        ("Add 8.\n**Final Answer:** _58_", "58"),
        ("So the answer is 58.", "58"),
        (r"It is \boxed{58}, so the answer is even.", "58"),
        (r"It is \boxed{1{,}312}. Again: \boxed{ 1312 }", "1312"),
        (r"It is \boxed{312}, or \boxed{x}", None),
        ("The answer is: 2**3", None),
        ("The answer is: **5** or **6**", None),
    ],
)
def test_final_number(solution, number):
    assert final_number(solution) == number


@given(st.integers(-(10**15), 10**15), st.sampled_from([",", "{,}", r",\!", ""]))
def test_any_integer_is_read_whole(value, mark):
    assert final_number("The answer is: " + f"{value:,}".replace(",", mark)) == str(value)


def test_working_loses_only_notes_and_answer_lines():
    assert working("6*7 = <<6*7=42>>42 eggs\n#### 42\nThe answer is: 42") == "6*7 = 42 eggs"
    assert working("6*7 = 42\n**The answer is: 42**") == "6*7 = 42"
    assert working("6*7 = 42\n**Final answer:** 42") == "6*7 = 42"


@pytest.mark.parametrize("answer", ["9/11", "1,500", "09", "7.0", "50-50", "-4"])
def test_an_answer_comes_back_as_written(answer):
    assert answer_in_reply(f" {answer}", worked=False) == answer
    assert answer_in_reply(worked_reply("Add(1,2)", answer), worked=True) == answer


def test_working_is_never_taken_for_the_answer():
    assert answer_in_reply("Add(1,2", worked=True) == ""
    assert answer_in_reply("About 30 people, of 50", worked=False) == "30"


@pytest.mark.parametrize(
    ("prediction", "mended"),
    [
        ("31", "31.1"),
        ("1500", "1,500"),
        ("2", "2.5"),
        ("30.5", "30.5"),
        ("8.0", "8.0"),
        ("8.3", "8.4"),
        ("7.3", "7.3"),
        ("9/11", "9/11"),
        ("", ""),
    ],
)
def test_nearest(prediction, mended):
    article = "(Oct 7, 2014  9:31 AM) It rose 31.1% to 1,500 in 2.5 days, from 8, 8.0 or 8.4."
    assert nearest_in_article(prediction, article) == mended


def test_fallback_prefers_the_body_and_is_never_empty():
    assert fallback_answer("(Oct 7, 2014) On 9/11, 40 came.") == "40"
    assert fallback_answer("(Oct 7, 2014) None came.") == "7"
    assert fallback_answer("None came.") == "1"


@pytest.mark.parametrize(
    ("ending", "answer"),
    [("12{,}500", "12500"), ("-$5", "-5"), (r"\boxed{\frac{1}{2}}", "1/2"), (r"\sqrt{5}", "")],
)
def test_a_reply_in_latex_is_read_whole_or_not_at_all(ending, answer):
    assert answer_in_reply(f"So. Answer: {ending}", worked=True) == answer


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("3 2/5", "3.4"),
        ("-3-2/5", "-3.4"),
        ("3 1/3", "10/3"),
        ("3½", "3.5"),
        ("¾", "0.75"),
        ("1\u202f500", "1,500"),
        ("1'500", "1,500"),
        ("1,50,000", "150,000"),
        ("3 and 2/5", ""),
        ("2,5", ""),
        ("1.5e3", ""),
        ("10²", ""),
        ("3 9/11", "3"),
        ("12 15", "12"),
        ("25 100-year", "25"),
        ("3 and a half", "3.5"),
        ("3–2/5", "3.4"),
        ("3  2 / 5", "3.4"),
        ("2 / 5", "2/5"),
        ("1.500.000", ""),
    ],
)
def test_a_number_that_goes_on_is_never_cut_short(reply, answer):
    assert answer_in_reply(reply, worked=False) == answer
    assert answer_in_reply(f"Add(1,2)\nAnswer: about {reply} acres.", worked=True) == answer
    for chat in (f"In 2020 it burnt **{reply}** acres.", f"The answer is {reply}"):
        assert answer_in_chat_reply(chat, ["Fire Burns ", " Acres"], worked=False) == answer


def test_a_mixed_number_is_found_in_a_repeated_headline():
    around = ["2 Fires Burn ", " Acres"]
    assert answer_in_chat_reply("2 Fires Burn 3 2/5 Acres", around, worked=False) == "3.4"
