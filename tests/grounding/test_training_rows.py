from dataclasses import replace

import pytest

from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.readers import read_headlines
from numfill.corpora.records import Headline
from numfill.grounding.training_rows.practice import practice_rows
from numfill.grounding.training_rows.restyled import restyled
from numfill.grounding.training_rows.second_numbers import with_second_numbers
from numfill.grounding.training_rows.unanswerable import without_its_fact
from support.candidates import candidates
from support.files import SAMPLE


def answers_of(row):
    listed = candidates(row.news, row.masked_headline)
    return {candidate.answer for candidate in listed if candidate.calculation}


@pytest.mark.parametrize(
    ("news", "headline", "expected"),
    [
        (
            "A fire razed 40 homes in 7 towns.",
            "Fire Razes Homes in ____ Towns",
            "Fire Razes 40 Homes in ____ Towns",
        ),
        (
            "An 84-year-old woman found 7 coins.",
            "Woman Finds ____ Coins",
            "Woman, 84, Finds ____ Coins",
        ),
        (
            "A crash left 7 dead and 12 injured.",
            "____ Dead in Crash",
            "____ Dead in Crash; 12 Hurt",
        ),
        (
            "Sharks bit 7 surfers in 2010.",
            "Sharks Bit ____ Surfers",
            "Sharks Bit ____ Surfers in 2010",
        ),
        (
            "Rescuers freed 7 miners after ten days.",
            "Rescuers Free ____ Miners",
            "Rescuers Free ____ Miners After 10 Days",
        ),
        (
            "A farmer sold 7 pigs for $48,700.",
            "Farmer Sells ____ Pigs",
            "Farmer Sells ____ Pigs for $49K",
        ),
        # No phrase can follow a question, and the answer itself is never added.
        ("Sharks bit 7 surfers in 2010.", "Did Sharks Bite ____ Surfers?", None),
        ("A fire razed 7 homes in 7 towns.", "Fire Razes Homes in ____ Towns", None),
    ],
)
def test_a_second_number_is_added_as_an_editor_would(news, headline, expected):
    (made,) = with_second_numbers([Headline(0, news, headline, answer="7")], 1, 0)
    assert made.masked_headline == (expected or headline)


def test_the_share_of_second_numbers_is_kept_whatever_the_order():
    rows = [
        Headline(n, f"A crash left 7 dead and {n} injured.", "____ Dead in Crash", answer="7")
        for n in range(10, 50)
    ]
    made = with_second_numbers(rows, 0.25, 0)
    assert len(set(made) - set(rows)) == 10
    assert with_second_numbers(rows[::-1], 0.25, 0) == made[::-1]
    assert with_second_numbers(rows, 0.25, 1) != made
    assert with_second_numbers(rows, 0, 0) == rows


def test_restyling_is_seeded_and_keeps_each_answer_derivable():
    rows = read_headlines(DataFile(SAMPLE / "train.json"))
    made = [restyled(row, 1, 0) for row in rows]
    changed = [(row, new) for row, new in zip(rows, made, strict=True) if new != row]
    assert len(changed) > 0.7 * len(rows)
    for row, new in changed:
        assert replace(new, news=row.news, masked_headline=row.masked_headline) == row
        assert row.answer in answers_of(new)
    assert [restyled(row, 1, 0) for row in rows] == made != [restyled(row, 1, 1) for row in rows]
    assert [restyled(row, 0, 0) for row in rows] == rows


def test_practice_rows_cover_the_rare_kinds_and_can_be_answered():
    news = (
        "Rovers won 4-1 at home. Young King Louis XIV visited Lyon. Nearly a fifth of local voters "
        "stayed home. It fell to minus 9 degrees overnight. Talks lasted a year and a half in all."
    )
    row = Headline(0, news, "____% of Voters Stay Home", answer="20")
    made = [made for seed in range(12) for made in practice_rows(row, seed)]
    assert {each.answer for each in made} == {"4-1", "14", "20", "1", "5", "-9", "18"}
    assert all(each.answer in answers_of(each) for each in made)


def test_practice_rows_convert_and_work_out_changes_parts_and_shares():
    news = (
        "The bus fare is now 50 cents in town. Town sales rose from $40 to $50 last week. "
        "The jobless rate fell from 7% to 5% there. A third of the 900 workers left. "
        "Three friends split $1,200."
    )
    made = [made for seed in range(12) for made in practice_rows(Headline(0, news, "____"), seed)]
    assert {each.answer for each in made} >= {"0.50", "25", "2", "300", "400"}
    assert all(each.answer in answers_of(each) for each in made)


@pytest.mark.parametrize(
    ("news", "answer", "left"),
    [
        (
            "(Oct 7, 2014) Fire hurt 14. It took 3 days.\nFourteen is many.",
            "14",
            "(Oct 7, 2014) It took 3 days.",
        ),
        ("A ferry burnt. It hurt 5 men and 9 women. It sank.", "14", "A ferry burnt. It sank."),
        ("Fire hurt 14 people.", "14", None),
        ("A ferry burnt. It sank.", "2", None),
    ],
)
def test_a_row_loses_each_sentence_that_gives_its_answer(news, answer, left):
    cut = without_its_fact(Headline(0, news, "Fire Hurts ____", answer=answer))
    assert (cut and cut.news) == left
