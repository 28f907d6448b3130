"""Each kind of number, and beside it the text that only looks like that kind."""

from fractions import Fraction

import pytest

from numfill.quantities import quantities_in
from numfill.quantities.compounds import compounds_in

MILLION, BILLION = 10**6, 10**9


def amounts(text):
    return [found.amount for found in quantities_in(text) if found.form != "implied"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("paid £7.25m, then €2bn and $3tn", [7_250_000, 2 * BILLION, 3 * 10**12]),
        (
            "$45MM, $6 mln, 8 bln euros and $2 trn",
            [45 * MILLION, 6 * MILLION, 8 * BILLION, 2 * 10**12],
        ),
        ("Rs 3 lakh, ₹4 cr, Rs.1.5 lakh crore", [300_000, 4 * 10**7, 15 * 10**11]),
        ("1 crore 20 lakh voters", [12 * MILLION]),
        ("6m homes and a population of 9m.", [6 * MILLION, 9 * MILLION]),
        ("the 400m hurdles; she fell 12m; a 6m yacht; 9mm rounds", [400, 12, 6, 9]),
        (
            "1.2m high school students, 2m gold coins, 500 m people",
            [1_200_000, 2 * MILLION, 500 * MILLION],
        ),
        ("The population fell 2m.", [2 * MILLION]),
        ("She won the 800m on Sunday. At 8,848m, it is 300m in length", [800, 8848, 300]),
        ("an H-1B visa for Flat 221B", [1, 221]),
        ("$5+ million, Rs 120,00,000, 3,5 percent", [5 * MILLION, 12 * MILLION, Fraction(7, 2)]),
        ("the FTSE 100 250 points up", [100, 250]),
        ("up by a fifth during May, after a quarter-point cut", [Fraction(1, 5), Fraction(1, 4)]),
        ("for three quarters in a row, the fly-half", [3]),
        ("one third-party app, forty five-year-olds, a 30-second ad", [1, 3, 40, 5, 30]),
        ("(Reuters) -3 people tested negative two days later", [3, 2]),
        ("a Rs 5-7 crore loss", [5 * 10**7, 7 * 10**7]),
        ("between two and three hundred; two to three dozen", [200, 300, 24, 36]),
        ("sales fell to 12m.", [12 * MILLION]),
        ("a $20 T-shirt and 40t of sand", [20, 40]),
        ("85 000, 85\u00a0000, 85\u202f000 and 1\u2009250\u2009000", [85_000] * 3 + [1_250_000]),
        ("Rs 1,23,45,678 or R2 400 000", [12_345_678, 2_400_000]),
        ("On June 3 450 staff left. In 2014 500 did.", [3, 450, 2014, 500]),
        ("He ran 4 100-metre races", [4, 100]),
        ("4,5 million, but 1,2,3", [4_500_000, 1, 2, 3]),
        ("a sixth of them, then a sixth arrest", [Fraction(1, 6), 6]),
        ("Third of pupils miss school", [Fraction(1, 3)]),
        ("prices rose by a tenth.", [Fraction(1, 10)]),
        ("4¾ miles, 6 7/8 inches, 2/3 of it", [Fraction(19, 4), Fraction(55, 8), Fraction(2, 3)]),
        ("a billion and a half, or three quarters of a billion", [15 * 10**8, 75 * 10**7]),
        ("two hours and a half, two cars and a third car", [Fraction(5, 2), 2, 3]),
        ("his half-brother scored in the second half", [2]),
        ("the last three quarters", [3]),
        ("four million fifty thousand and six", [4_050_006]),
        ("between two million and three million", [2 * MILLION, 3 * MILLION]),
        ("two hundred and three hundred", [200, 300]),
        ("a thousand two years ago", [1000, 2]),
        ("3 dozen, 15 hundred, nought point two five", [36, 1500, Fraction(1, 4)]),
        ("At one point five people were inside", [1, 5]),
        ("forty\u2011two, forty\u2010two and forty–two", [42, 42, 42]),
        ("minus 8, −8, –8, -$8, minus eight, 8 degrees below zero", [-8] * 6 + [0]),
        ("plus or minus 3, 10 minus 3, 5 –7", [3, 10, 3, 5, 7]),
        ("The side, minus 2 injured players, won", [2]),
        ("between £4 and £6 billion; £4-6bn", [4 * BILLION, 6 * BILLION] * 2),
        ("owed $300 and $800 million was lost", [300, 800 * MILLION]),
        ("gave $5 to 7 million people", [5, 7 * MILLION]),
        ("from 900 to 1.2 million", [900, 1_200_000]),
        (
            "$3, $9 and $5 million respectively; from 5 to 3 million",
            [n * MILLION for n in (3, 9, 5, 5, 3)],
        ),
        ("₹5L, 5L jobs, a 2L bottle, 3L of water", [500_000, 500_000, 2, 3]),
        ("2-1/2 years, a couple hundred, a couple of million", [Fraction(5, 2), 200, 2 * MILLION]),
        (
            "7lb 8oz, 5'6\", 5-foot-3, six dollars and ten cents",
            list(map(Fraction, ("7.5", "5.5", "5.25", "6.1"))),
        ),
        ("2 hours, 90 minutes later; 6 feet 3 men", [2, 90, 6, 3]),
        ("nineteen oh five, twenty twelve, twenty twenty-dollar bills", [1905, 2012, 20, 20]),
        (
            "5 ft. 6 in. tall; 7 lbs., 8 oz.; 12st 7lb; 1h 30m",
            [Fraction(n, 2) for n in (11, 15, 25, 3)],
        ),
        ("at $45, 30 cents above the offer", [45, 30]),
        ("Louis XIV, WWII, World War I, the part I played, an XL shirt", [14, 2, 1]),
    ],
)
def test_amounts(text, expected):
    assert amounts(text) == expected


@pytest.mark.parametrize(
    ("text", "described"),
    [
        ("more than £1.20m", {"unit": "GBP", "bound": "above", "precision": 10_000}),
        ("nearly 29,800 km", {"unit": "kilometre", "bound": "nearly", "precision": 100}),
        ("up to 40 per cent", {"unit": "percent", "bound": "at most", "scale": 1}),
        ("at least Rs 5 crore", {"unit": "RS", "bound": "at least", "scale": 10**7}),
        ("5 million pounds", {"unit": "GBP"}),
        ("5 million pounds of beef", {"unit": "pound"}),
        ("half an hour", {"unit": "hour", "value": Fraction(1, 2)}),
        ("5-7%", {"unit": "percent", "end_of_range": "low"}),
        ("from 5 to 7%", {"unit": "percent", "end_of_range": None}),
        ("between 10% and 15%", {"end_of_range": "low"}),
        ("In 2023 Rs 500 crore was spent", {"unit": ""}),
        ("20 euro zone states", {"unit": ""}),
        ("three second-half goals", {"unit": ""}),
        ("in the area 50 people", {"is_name": False}),
        ("60 million won in fines", {"unit": "won"}),
        ("5,000 won the prize", {"unit": ""}),
        ("In ALL 50 states", {"unit": ""}),
        ("85p", {"unit": "penny"}),
        ("1080p", {"unit": ""}),
        ("30 square miles", {"unit": "square mile"}),
        ("10 stone tools", {"unit": ""}),
        ("4 x 100", {"unit": ""}),
        ("half past six in the evening", {"times_of_day": (18 * 60 + 30,)}),
        ("07:05", {"times_of_day": (7 * 60 + 5,)}),
        ("killed two Sunday afternoon", {"times_of_day": ()}),
        ("at two Sunday afternoon", {"times_of_day": (14 * 60,)}),
        ("9-5pm", {"times_of_day": (9 * 60,)}),
        ("1430 GMT", {"times_of_day": (14 * 60 + 30,)}),
        ("3 BP workers", {"unit": ""}),
        ("99c", {"unit": ""}),
        ("12 a.m.", {"times_of_day": (0,)}),
        ("five to six people", {"times_of_day": ()}),
        ("1500 people", {"is_year": False, "noun": "people"}),
        ("in 1850", {"is_year": True}),
        ("50 or more", {"bound": "at least"}),
    ],
)
def test_what_else_is_known_of_a_quantity(text, described):
    found = quantities_in(text)[0]
    assert {name: getattr(found, name) for name in described} == described


def test_names_are_marked_in_any_case():
    names = "COVID-19 covid-19 G20 MH17 F-35 5G, Flight 93, Pius XII"
    assert [found.is_name for found in quantities_in(names)] == [True] * 8
    assert not any(found.is_name for found in quantities_in("mid-2014, Rs500, top-10, 1-in-5"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It ended 4–1, then 0-0.", ["4-1", "0-0"]),
        ("They lost 1-2, and voted 52 to 48.", ["1-2", "52-48"]),
        ("It takes 2-3 days, from 7 to 4, call 555-0100 on 2014-10-07.", []),
        ("The Jan. 6 riot, and 26 November.", ["1/6", "11/26", "26/11"]),
        ("Some 5 may leave in May 2014. In June 30% did.", []),
    ],
)
def test_compounds(text, expected):
    assert [
        found.digits for found in compounds_in(text, quantities_in(text)) if not found.parts
    ] == expected
