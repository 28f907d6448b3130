import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from numfill.documents import read_document
from numfill.text.dates import find_dateline, read_date, with_date

BODY = "A ferry sank in 1982."
DATELINES = [
    "({d:%b} {d.day}, {d.year}  9:05 AM CDT) ",
    "{d.day} {d:%B %Y}\n",
    "{d:%A}, {d.day} {d:%B %Y} — ",
    "LONDON, {d:%b} {d.day}, {d.year} (Reuters) - ",
    "WASHINGTON (AP) — {d:%b}. {d.day}, {d.year} — ",
    "NEW DELHI, {d:%B} {d.day}, {d.year}: ",
    "TNN | Updated: {d:%b %d, %Y}, 09:05 IST\r\n",
    "Ferry found\nBy A. Writer | Published {d:%B} {d.day}, {d.year} at 9:05 a.m. ET\n\n",
    "{d:%Y-%m-%d}T09:05:00Z ",
    "[{d:%Y/%m/%d}] ",
    "Rio de Janeiro, {d:%b} {d.day}, {d.year} (AFP) -",
    "{d:%B} {d.day}, {d.year} 9:05 PM GMT+5:30\n",
    "{d:%A}, {d.day} {d:%B, %Y}, 12:40 GMT 13:40 UK\n",
    "NEW YORK, {d:%B} {d.day}, {d.year} /PRNewswire/ -- ",
    "**LONDON, {d:%B} {d.day}, {d.year}** — ",
    "\ufeff**Date:** {d:%B} {d.day}, {d.year} at 5 pm\n",
    "{d:%d-%b-%Y}: ",
]
dates = st.dates(datetime.date(1900, 1, 1), datetime.date(2099, 12, 31))


@given(dates, st.sampled_from(DATELINES))
def test_a_dateline_in_any_usual_spelling(date, spelling):
    article = spelling.format(d=date).replace("May.", "May") + BODY
    dateline = find_dateline(article)
    assert dateline.date == (date.year, date.month, date.day)
    assert article[dateline.end :].strip() == BODY
    assert article[slice(*dateline.year_span)] == str(date.year)


@given(
    dates, st.sampled_from(["({d:%d/%m/%Y}) ", "{d.month}/{d.day}/{d.year} - ", "{d:%d.%m.%Y}\n"])
)
def test_an_ambiguous_day_and_month_still_give_the_year(date, spelling):
    is_ambiguous = date.day <= 12 and date.day != date.month
    expected = (date.year, None, None) if is_ambiguous else (date.year, date.month, date.day)
    assert find_dateline(spelling.format(d=date) + BODY).date == expected


@pytest.mark.parametrize(
    "article",
    [
        "On October 7, 1982, a ferry sank.",
        "On Thursday, October 7, 1982 Ann sailed.",
        "October 7, 1982 was a Thursday.",
        "Sept. 11 Families met today.",
        "Alien (1979) is back.",
        "Talks began.\n3 March 2020: Lockdown begins.",
        "Deadline: March 31, 2026\nApply soon.",
        "Ann Lee (7 October 1952 – 5 May 2020) was a pilot.",
        "It happened on\n7 October 2023. It was warm.",
        "Russia's Feb. 24, 2022 Kyiv raid failed.",
        "(31/31/2014) A ferry sank.",
    ],
)
def test_a_date_in_a_sentence_is_no_dateline(article):
    assert find_dateline(article) is None


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("2014-10-07", (2014, 10, 7)),
        ("2014-10-07 00:00:00", (2014, 10, 7)),
        ("Tue, 07 Oct 2014 12:40:00 GMT", (2014, 10, 7)),
        ("20141007", (2014, 10, 7)),
        ("1412640000000", (2014, 10, 7)),
        ("10/7/2014", (2014, None, None)),
        ("October 2014", (2014, 10, None)),
        ("2014", (2014, None, None)),
        ("Oct 7", None),
        ("yesterday", None),
        ("41919", (2014, 10, 7)),
        ("45.5", None),
        ("2014.0", (2014, None, None)),
        ("Updated: Oct 7, 2014 12.40 BST", (2014, 10, 7)),
        ("9" * 70, None),
    ],
)
def test_a_given_date(written, expected):
    assert read_date(written) == expected


@pytest.mark.parametrize(
    "opening", ["", "  ", "(May 1, 2020  9:05 AM) ", "(NoneDate) ", "1 May 2020\n"]
)
@pytest.mark.parametrize("given_date", ["2014-10-07", "10/7/2014"])
def test_a_given_date_wins_and_the_words_can_be_found_again(opening, given_date):
    article = opening + BODY
    dated = read_document(article, date=read_date(given_date))
    assert dated.text == with_date(article, read_date(given_date))
    assert dated.dateline.date == read_date(given_date)
    (year,) = [each for each in dated.quantities if each.text == "1982"]
    assert dated.place_of((year.start, year.end)).start == article.index("1982")
    assert "2020" not in dated.text
