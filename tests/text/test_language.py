"""The sentences here are model-written."""

import pytest

from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.questions import read_blanked_headlines
from numfill.text.language import foreign_language, foreign_language_of_headline


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Der Umsatz stieg um 1,5 Prozent.", "German"),
        ("DIE STADT ZAHLT JEDER FAMILIE 1.500 EURO", "German"),
        ("El puente mide 1.200 metros.", "Spanish"),
        ("Il y a eu douze blessés.", "French"),
        ("十八人受伤。", "Chinese"),
        ("बारह लोग घायल हुए।", "Hindi"),
    ],
)
def test_a_short_sentence_is_enough_to_name_its_language(text, language):
    assert foreign_language(text) == language


@pytest.mark.parametrize(
    "text",
    [
        "Six hurt.",
        "Q1 5,000 | Q2 6,200 | EBITDA 3.2",
        "Jan van der Berg and Maria de la Cruz won 3.",
        "Scorers: Wojciech Szczęsny, Jakub Błaszczykowski, Łukasz Piszczek (2).",
        "Nguyễn Văn Thiệu and Trần Hưng Đạo met 4 envoys in Đà Nẵng.",
        "Koji Yamamoto (山本 浩二) hit 536 home runs.",
        "JOÃO GONÇALVES AND JOSÉ MOURINHO WIN 3 TITLES",
    ],
)
def test_english_that_is_short_or_full_of_names_passes(text):
    assert (foreign_language(text), foreign_language_of_headline(text, text)) == (None, None)


def test_a_foreign_headline_on_an_english_article(numfill):
    options = ["--news=The city pays 1,500 euros.", "--headline=Stadt zahlt jeder Familie 1.5 Euro"]
    assert "headline is in German" in numfill("check", "--ranker-only", *options, code=2).err


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["numhg/Dev_Numerical_Reasoning.json", "newsrooms/published.jsonl"]
)
def test_no_published_english_row_is_refused(shared, name):
    rows = list(read_blanked_headlines(DataFile(shared / name), skip_bad_rows=True))
    assert len(rows) > 1000
    assert [row.error for row in rows if row.error] == []
