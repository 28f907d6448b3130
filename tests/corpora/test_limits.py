from pathlib import Path

import pytest

from numfill.corpora.limits import LIMITS
from numfill.corpora.records import Pair
from numfill.qnli.quantity.analysis import AnalysedPair
from support.candidates import candidates
from support.files import ROOT, headline, save

PAIR = {"premise": "A", "hypothesis": "B"}
ROWS = {
    "article": lambda text: headline(0, news=text),
    "headline": lambda text: headline(0, **{"masked headline": "____" + text[4:]}),
    "calculation": lambda text: headline(0, calculation=text),
    "answer": lambda text: headline(0, ans=text),
    "problem": lambda text: {"question": text, "answer": "#### 1"},
    "statement": lambda text: PAIR | {"premise": text},
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", ROWS)
def test_a_text_is_read_up_to_its_limit_and_refused_past_it(numfill, kind):
    characters, numbers = LIMITS[kind]
    numfill("read", save("at.json", [ROWS[kind]("a" * characters)]))
    error = numfill("read", save("past.json", [ROWS[kind]("a" * (characters + 1))]), code=2).err
    assert f"past.json, row 1: the {kind} has {characters + 1:,} characters" in error
    numfill("read", save("at.json", [ROWS[kind]("abcd" + " 1" * numbers)]))
    error = numfill("read", save("past.json", [ROWS[kind]("abcd" + " 1" * (numbers + 1))]), code=2)
    assert f"limit of {numbers:,} numbers" in error.err


def test_odd_letters_and_huge_numbers_within_the_limits_do_no_harm(recwarn):
    assert (
        AnalysedPair(Pair(0, "le\u017fs than 5", "le\u017fs than 6")).settled[0] == "contradiction"
    )
    assert candidates("It cost 5, or " + "9" * 39 + " million.", "____")
    assert not recwarn


def test_an_id_too_long_for_int_is_still_matched(numfill):
    Path("ids.csv").write_text(f"ID,Pred\n{'9' * 5000},31\n")
    assert "(1 of 1" in numfill("score", "ids.csv", save("gold.json", [headline(0)])).out


def test_the_docs_state_each_limit():
    page = (ROOT / "docs" / "data.md").read_text(encoding="utf-8")
    for kind, (characters, numbers) in LIMITS.items():
        assert f"| {kind} | {characters:,} | {numbers:,} |" in page
