from numfill.grounding.second_numbers import with_second_number

from numfill.corpora.readers import read_headlines
from support.files import SAMPLE


def test_a_made_headline_keeps_its_blank_and_never_shows_its_answer():
    rows = read_headlines(SAMPLE / "train.json")
    made = [(row, with_second_number(row, 1, 0)) for row in rows]
    added = [new.masked_headline.replace(row.masked_headline, "") for row, new in made]
    assert sum(map(bool, added)) > len(rows) / 2
    for row, clause in zip(rows, added, strict=True):
        assert "____" not in clause
        assert row.answer not in clause.strip(",;: $").split()[:1]
    assert [with_second_number(row, 0, 0) for row in rows] == rows
