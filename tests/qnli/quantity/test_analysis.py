"""What comparing and aligning the quantities of a pair says, without any training."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.pairs import read_pairs
from numfill.corpora.records import Pair
from numfill.qnli.quantity.analysis import AnalysedPair
from numfill.qnli.quantity.statements import as_prose


def settle_by_quantities(premise, hypothesis):
    return AnalysedPair(Pair(0, premise, hypothesis)).settled


def align_quantities(premise, hypothesis):
    return AnalysedPair(Pair(0, premise, hypothesis)).alignment


@pytest.mark.parametrize(
    ("given_text", "claimed", "label"),
    [
        ("3", "less than 8", "entailment"),
        ("less than 8", "3", "neutral"),
        ("8", "less than 8", "contradiction"),
        ("8", "at most 8", "entailment"),
        ("at least 10", "at least 5", "entailment"),
        ("1.5 million", "1,500,000", "entailment"),
        ("a dozen", "thirteen", "contradiction"),
        ("$ 50", "$ more than 40", "entailment"),
        ("97", "about 100", "entailment"),
        ("between 5 and 7", "between 4 and 8", "entailment"),
        ("between 5 and 7", "between 6 and 9", "neutral"),
        ("5 and 7", "more than 2 and 8", "contradiction"),
        ("3 to 5 days", "2 to 6 days", "entailment"),
        ("odds of 3 to 5 on", "odds of 2 to 6 on", "contradiction"),
        ("p < 0.05", "p > 0.05", "contradiction"),
        ("p<0.01", "p <= 0.05", "entailment"),
        ("85", "≥ 80", "entailment"),
        ("60 men", "50+ men", "entailment"),
        ("3+4", "2+4", "contradiction"),
        ("-$50", "$50", "contradiction"),
        ("9 hours", "longer than 5 hours", "entailment"),
        ("$8", "no higher than $10", "entailment"),
        ("8", "a maximum of 7", "contradiction"),
        ("1985", "before 1990", "entailment"),
        ("after 5 years", "after 3 years", "contradiction"),
        ("6 months", "6 years", "contradiction"),
        ("18 months", "1.5 years", "entailment"),
        ("10 miles", "more than 15 km", "entailment"),
        ("50 cents", "$50", "contradiction"),
        ("until 15:30", "until 3:30 pm", "entailment"),
        ("about 50", "exactly 50", "neutral"),
        ("at least 20?", "at least 10?", "contradiction"),
    ],
)
def test_quantities_settle_statements_that_are_otherwise_the_same(given_text, claimed, label):
    assert (
        settle_by_quantities(f"It took {given_text} here", f"it took {claimed} here.")[0] == label
    )


@pytest.mark.parametrize(
    ("premise", "hypothesis"),
    [
        ("It cost $5", "It cost €5"),
        ("5 men came", "5 men left"),
        ("It is 3 + 4", "It is 3 * 4"),
        ("It rose 5%", "It rose 5"),
        ("It rose 5% on 9/11", "It rose 5% on 9/12"),
        ("He did not score 3 goals", "He did not score 4 goals"),
    ],
)
def test_any_other_difference_is_left_to_the_wording(premise, hypothesis):
    assert settle_by_quantities(premise, hypothesis) is None


@given(st.integers(0, 10**6), st.integers(0, 10**6), st.sampled_from(["less", "more"]))
def test_a_bound_is_judged_by_the_order_of_the_numbers(first, second, side):
    holds = first < second if side == "less" else first > second
    exact, bounded = f"We saw {first} geese", f"We saw {side} than {second:,} geese"
    assert settle_by_quantities(exact, bounded)[0] == ("entailment" if holds else "contradiction")
    assert settle_by_quantities(bounded, exact)[0] == ("neutral" if holds else "contradiction")


@pytest.mark.parametrize(
    ("claim", "support", "reworded"),
    [
        ("Over 10 people died", "implied", "12 people died"),
        ("Nine people died", "conflict", "12 people died"),
        ("The toll is 12 dead and 50 hurt", "open", "The toll is 12 dead and more than 40 hurt"),
        ("It cost $7.5 million", "close", "It cost $7.48 million"),
        ("52 victims", "summed", "12 victims"),
        ("It lasted 3 hours", "unsupported", "It lasted 3 hours"),
        ("People died", "none", "People died"),
    ],
)
def test_claims_are_aligned_and_the_wording_is_judged_apart(claim, support, reworded):
    alignment = align_quantities(
        "A blast left 12 people dead and more than 40 hurt. Cost: $7.48 million.", claim
    )
    assert (alignment.support, alignment.reworded) == (support, reworded)


@pytest.mark.parametrize(
    ("given_text", "claimed", "support"),
    [
        ("between $10 and $20", "less than $15", "open"),
        ("between $10 and $20", "$10", "open"),
        ("between $10 and $20", "less than $25", "implied"),
        ("less than $20,000", "$20,000", "conflict"),
        ("more than $20,000", "$20,000", "close"),
        ("$20,500", "$20,000", "close"),
        ("$20,500", "exactly $20,000", "conflict"),
        ("$5", "€5", "open"),
        ("85p", "£0.85", "implied"),
        ("€15m, and a tax of $8m", "$23m", "conflict"),
        ("$15m, and a tax of $8m", "$23m", "summed"),
        ("2,500 points", "more than 2000 points", "implied"),
    ],
)
def test_only_a_loose_claim_is_read_loosely(given_text, claimed, support):
    assert (
        align_quantities(f"The old car cost {given_text}", f"It cost {claimed}").support == support
    )


def test_comparing_settles_nearly_all_of_the_stress_dev_set(shared):
    rows = read_pairs(DataFile(shared / "qnli/stress_dev.json"), "required")
    right = sum(settle_by_quantities(p.premise, p.hypothesis)[0] == p.label for p in rows)
    assert right >= 0.995 * len(rows)


@pytest.mark.parametrize("space", ["\xa0", "  ", "\n"])
def test_a_comparator_is_read_whatever_space_it_holds(space):
    settled = settle_by_quantities("Ann has 7 hats", f"Ann has more{space}than 5 hats")
    assert settled == ("entailment", "`7` implies `more than 5`")


def test_curly_apostrophes_read_as_straight_ones():
    assert as_prose("Ann ’s hats don’t fit .") == "Ann's hats don't fit."
