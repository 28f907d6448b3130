"""Conversions and arithmetic, with their units."""

from fractions import Fraction

import pytest

from numfill.quantities import quantities_in
from numfill.quantities.calculations import evaluate
from numfill.quantities.comparison import compare
from numfill.quantities.derivations import chains_of, from_two, in_terms_of


def read(text):
    return quantities_in(text)[0]


@pytest.mark.parametrize(
    ("given", "wanted", "amount"),
    [
        ("85p", "£1", "0.85"),
        ("50 cents", "€1", "0.5"),
        ("50 cents", "£1", None),
        ("5 Canadian dollars", "C$1", "5"),
        ("5 Canadian dollars", "$1", "5"),
        ("5 Canadian dollars", "US$1", None),
        ("5 million reais", "R$1", "5000000"),
        ("5 Swiss francs", "CHF 1", "5"),
        ("2,000 kg", "1 tonne", "2"),
        ("90 days", "1 month", "3"),
        ("3 hours 20 minutes", "1 minute", "200"),
        ("212°F", "1°C", "100"),
        ("$100 a week", "$1 a year", "5200"),
        ("a fifth of it", "1%", "20"),
        ("2 percentage points", "1%", None),
        ("40 cows", "1 mile", None),
    ],
)
def test_a_conversion(given, wanted, amount):
    derivation = in_terms_of(read(given), read(wanted))
    assert (derivation and derivation.amount) == (amount and Fraction(amount))
    assert derivation is None or evaluate(derivation.term()) == derivation.amount


@pytest.mark.parametrize(
    ("first", "second", "wanted", "expected"),
    [
        ("€15m", "$8m", "$1", {}),
        ("$15m", "$8m", "€1", {}),
        ("$15m", "$800K", "$1", {"sum": {15_800_000}, "difference": {14_200_000}}),
        ("2 hours", "30 minutes", "1 minute", {"sum": {150}, "difference": {90}}),
        ("$40m", "$50m", "1%", {"percentage": {80}, "growth": {25, 20}}),
        ("4%", "5%", "1%", {"sum": {9}, "growth": {25, 20}}),
        ("4%", "5%", "1 basis point", {"difference": {100}}),
        ("$20", "$60", "1 times", {"product": {3}}),
        ("3 winners", "$900", "$1", {"product": {2700}, "per_head": {300}}),
        ("$100 a month", "2 years", "$1", {"product": {2400}}),
        ("a third of it", "900 staff", "1", {"multiple": {300}}),
        ("halved", "$50", "$1", {"multiple": {25}}),
        ("20%", "$50m", "$1", {"multiple": {10_000_000}}),
    ],
)
def test_what_two_quantities_give(first, second, wanted, expected):
    found = {}
    for each in from_two(read(first), read(second), read(wanted)):
        found.setdefault(each.kind, set()).add(each.amount)
        assert evaluate(each.term(1000)) * 1000 == each.amount
    assert found == expected


def test_a_chain_never_adds_unlike_units():
    amounts = {each.amount for each in chains_of(quantities_in("€15, $8 and $100"))}
    assert 108 in amounts and not amounts & {23, 123}


@pytest.mark.parametrize(
    ("claimed", "given", "reason", "relation"),
    [
        ("6 years", "6 months", "unit", "contradiction"),
        ("1.5 years", "18 months", "derived", "entailment"),
        ("30,000", "29,800", "rounded", "contradiction"),
        ("40", "more than 40", "stated", "contradiction"),
        ("more than 5", "more than 3", "bound", "neutral"),
        ("fell more than 3%", "fell 3%", "bound", "contradiction"),
        ("£5", "$5", "unit", None),
        ("30m", "30 metres", "stated", "entailment"),
        ("3:30 p.m.", "15:30", "stated", "entailment"),
        ("9am", "9pm", "unit", "contradiction"),
        ("FY25", "2025", "stated", "entailment"),
        ("'09", "2009", "stated", "entailment"),
    ],
)
def test_news_and_logic_judge_one_comparison(claimed, given, reason, relation):
    comparison = compare(read(claimed), read(given))
    assert (comparison.reason, comparison.relation) == (reason, relation)
