"""Random values, written in every style, are read back exactly."""

import random
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.readers import read_headlines
from numfill.quantities import quantities_in
from numfill.quantities.numerals import in_digits
from numfill.text.dates import after_dateline, find_dateline
from numfill.text.styles.newsrooms import NEWSROOMS
from numfill.text.styles.prose import as_a_fraction, in_prose, ways_to_say
from numfill.text.styles.rewriting import article_in_style, headline_in_style
from support.files import SAMPLE

every_newsroom = pytest.mark.parametrize("newsroom", NEWSROOMS.values(), ids=NEWSROOMS)
decimals = st.builds(Fraction, st.integers(1, 99_999), st.sampled_from([1, 10, 100]))
# Written out here, so that a mistake in the reader's own table cannot hide.
SCALES = {
    10**3: ["k", "K", " thousand"],
    10**5: [" lakh", " lakhs", " lac"],
    10**6: ["m", "M", "MM", "mn", " mln", " million", "-million", "\u00a0million"],
    10**7: [" crore", " crores", " cr", "cr"],
    10**9: ["b", "B", "bn", " bn", " bln", " billion"],
    10**12: ["T", "tn", "trn", " trln", " trillion", " lakh crore"],
}
scales = st.sampled_from([(scale, word) for scale, words in SCALES.items() for word in words])


def read_back(written, after=" in all"):
    sentence = f"They counted {written}{after}."
    (found,) = quantities_in(sentence)
    assert sentence[slice(*found.span_with_unit)] == written
    return found


@given(decimals, scales, st.sampled_from(["$", "£", "€", "₹", "Rs ", "Rs.", "US$", "USD "]))
def test_money_at_any_scale(value, scale, currency):
    found = read_back(f"{currency}{in_digits(value)}{scale[1]}")
    assert (found.value, found.scale, bool(found.unit)) == (value, scale[0], True)


@given(
    st.integers(0, 10**13),
    st.sampled_from(",' \u00a0\u2007\u2009\u202f"),
    st.sampled_from(["", ".5", ".07"]),
)
def test_digit_groups(whole, separator, tail):
    found = read_back(f"{whole:,}".replace(",", separator) + tail)
    assert (found.value, found.digits) == (Fraction(f"{whole}{tail}"), f"{whole:,}{tail}")


@every_newsroom
@given(value=decimals, scale=st.sampled_from([1, 1000, 10**6, 10**9]))
def test_a_newsrooms_amounts(newsroom, value, scale):
    amount = value * scale
    for written in filter(
        None, [newsroom.at_own_scale(amount), newsroom.grouped(in_digits(amount))]
    ):
        assert read_back(newsroom.currency + written).amount == amount


@given(
    st.integers(1, 10**12).map(Fraction)
    | decimals.filter(lambda value: value < 1000)
    | st.builds(
        lambda n, scale: Fraction(n, 4) * scale, st.integers(1, 200), st.sampled_from([1, 4, 10**6])
    ),
    st.sampled_from("-\u2010\u2011"),
)
def test_words(amount, hyphen):
    for words in ways_to_say(amount):
        assert read_back(words.replace("-", hyphen)).amount == amount


@given(
    st.integers(2, 10).flatmap(
        lambda under: st.integers(1, under - 1).map(lambda over: Fraction(over, under))
    )
)
def test_fractions_in_words(value):
    assert read_back(as_a_fraction(value), " of them").value == value


@given(st.integers(1, 99), st.integers(1, 15))
def test_mixed_numbers(whole, sixteenths):
    part = Fraction(sixteenths, 16)
    assert read_back(f"{whole} {part}").value == whole + part


@given(decimals, st.sampled_from(["-", "−", "–", "minus ", "negative "]))
def test_signs(value, sign):
    assert read_back(sign + in_digits(value)).value == -value


@given(
    decimals,
    decimals,
    scales,
    st.sampled_from(["between ${} and ${}", "${} to ${}", "${}-{}", "${}–${}"]),
)
def test_a_range_shares_its_scale(low, step, scale, form):
    text = form.format(in_digits(low), in_digits(low + step) + scale[1])
    assert [found.amount for found in quantities_in(text)] == [
        low * scale[0],
        (low + step) * scale[0],
    ]


@given(st.integers(1, 89))
def test_roman_numerals(value):
    tens = ["", "X", "XX", "XXX", "XL", "L", "LX", "LXX", "LXXX"]
    units = ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"]
    (found,) = quantities_in(f"Super Bowl {tens[value // 10]}{units[value % 10]} began.")
    assert found.value == value


def large_amounts(article):
    found = quantities_in(after_dateline(article))
    return [each.amount for each in found if each.amount and each.amount >= 100]


@every_newsroom
def test_rewriting_changes_no_amount_and_no_year(newsroom):
    articles = [row.news for row in read_headlines(DataFile(SAMPLE / "train.json"))]
    for article in articles:
        rewritten = article_in_style(article, newsroom)
        assert rewritten != article
        assert large_amounts(rewritten) == large_amounts(article)
        assert find_dateline(rewritten).date.year == find_dateline(article).date.year


def test_prose_changes_no_amount():
    article = (
        "It hired 1,200 staff, fed 250,000 people and sold 1.5 million pies to 340 shops. " * 5
    )
    rewritten = in_prose(article, random.Random(0))
    assert "hundred" in rewritten
    assert large_amounts(rewritten) == large_amounts(article)


@pytest.mark.parametrize(
    ("name", "article", "headline"),
    [
        (
            "british",
            "7 October 2014\nOn 3 May Acme lost £2.5m, or 9 per cent of 640,000.",
            "Acme loses £____m",
        ),
        (
            "wire",
            "NEW YORK, Oct 7, 2014 (Wire) - On May 3 Acme lost $2.5 mln, or 9 pct of 640 000.",
            "Acme loses $____ mln",
        ),
        (
            "indian",
            "Updated: 07/10/2014 09:30 IST\nNEW DELHI: "
            "On 3 May Acme lost Rs 25 lakh, or 9 per cent of 6.4 lakh.",
            "Acme loses Rs ____ million",
        ),
    ],
)
def test_each_newsroom(name, article, headline):
    original = "(Oct 7, 2014  12:40 PM CDT) On May 3 Acme lost $2.5 million, or 9% of 640,000."
    assert article_in_style(original, NEWSROOMS[name]) == article
    assert headline_in_style("Acme Loses $____M", original, NEWSROOMS[name]) == headline
