"""`--news-file`, with a story as people keep it."""

import io
from pathlib import Path

import pypdf
import pytest

from numfill.documents import read_document
from support.stories import PARAGRAPHS, paragraph, pdf_file, web_page, word_file


@pytest.fixture
def check(numfill):
    def call(name, content, headline="Ferry Fire Hurts 14, Repairs to Cost £48,700", **code):
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        return numfill(
            "check", "--ranker-only", "--news-file", name, "--headline", headline, **code
        )

    return call


def rewritten(*files, **passwords):
    writer, out = pypdf.PdfWriter(), io.BytesIO()
    for file in files:
        writer.append(io.BytesIO(file))
    if passwords:
        writer.encrypt(**passwords, algorithm="AES-256")
    writer.write(out)
    return out.getvalue()


FILES = {
    "story.txt": lambda: "\n".join(PARAGRAPHS),
    "STORY.DOCX": word_file,
    "story.pdf": pdf_file,
    "wrapped.pdf": lambda: pdf_file(
        ["A ferry fire hurt 14", "people on Sunday. Repairs will", "cost £48,700."]
    ),
    "not-to-be-printed.pdf": lambda: rewritten(pdf_file(), user_password="", owner_password="x"),
    "story.html": web_page,
    "large.html": lambda: web_page().replace("var hurt", "var padding = 1;" * 200_000),
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_verdicts(check, name):
    rows = check(name, FILES[name]()).rows
    assert [row["reason"] for row in rows] == ["stated", "stated"]
    assert [" ".join(row["evidence"][0]["sentence"].split()) for row in rows] == PARAGRAPHS


@pytest.mark.parametrize("wrapper", ["article", "main", "div"])
def test_only_a_web_pages_story_and_date_are_evidence(check, wrapper):
    more = "<p>It was built in 1994.</p><ul><li>Crews saved 61 cars</li></ul><table><tr><th>Year"
    more += "</th><th>Fires</th></tr><tr><td>2013</td><td>17</td></tr></table>"
    page = web_page(wrapper, f"<p>A ferry fire hurt <b>14</b> people on Sunday.</p>{more}")
    assert read_document(page).text.split("\n\n") == [
        *("Oct 7, 2014", PARAGRAPHS[0], "It was built in 1994.", "Crews saved 61 cars"),
        *("Year, Fires", "2013, Fires: 17."),
    ]
    (evidence,) = check("a.html", page, "Ferry Fire Hurts 99").rows[0]["evidence"]
    assert page[evidence["start"] : evidence["end"]] == "14"


FIRE = "<p>A fire on the harbour ferry hurt 14 people on Sunday, the coastguard said.</p>" * 4
COST = "Repairs will cost $48,700."


@pytest.mark.parametrize(
    "story",
    [
        f'<div class="entry-content">{FIRE}</div><div class="ad-slot">Win 9</div>'
        f'<div class="entry-content"><p>{COST}</p></div>',
        f"<article>{FIRE}</article><article><p>{COST}</p></article>",
        f"<article>{FIRE}<figure><figcaption>{COST}</figcaption></figure></article>",
        f'<article>{FIRE}<aside class="factbox"><p>{COST}</p></aside></article>',
        f'<article>{FIRE}<h2 id="advertising-costs">{COST}</h2></article>',
        f"<table><tr><td><p><a href=a>Win 9 tickets</a></p><td>{FIRE}<p>{COST}</p></table>",
    ],
    ids=["split", "live blog", "caption", "box", "heading", "layout table"],
)
def test_every_part_of_a_story_is_read(story):
    link = '<p>Read more: <a href="a">Bus crash kills 27 in the mountains</a></p><p>A fire'
    text = read_document(f"<html><body>{story.replace('<p>A fire', link, 1)}</body></html>").text
    assert "hurt 14" in text and COST in text and "27" not in text and "Win 9" not in text


def test_a_pages_date_is_its_storys():
    top = "<h1>Ferry burns</h1><p>It may never sail again.</p><p>By the news desk</p>"
    page = f"<html><body><div>June 14, 2024</div>{top}<time>March 7, 2021</time>"
    assert (
        read_document(f"{page}<article>{FIRE}</article></body></html>").dateline.date.year == 2021
    )


def test_a_pdf_loses_its_page_numbers_and_broken_words(check):
    first = pdf_file(
        ["The fire hurt four-", "teen people and twenty-", "five dogs. It cost $48", "1"]
    )
    file = rewritten(first, pdf_file(["million in all.", "Page 2 of 2"]))
    rows = check("a.pdf", file, "The fire hurt 14 people and 25 dogs. It cost $48 million.").rows
    assert [row["reason"] for row in rows] == ["stated"] * 3


def test_a_word_file_is_read_as_its_writer_left_it(check):
    run = "<w:r><w:t>{}</w:t></w:r>".format
    changed = f"<w:p>{run('The fire hurt ')}<w:del><w:r><w:delText>41</w:delText></w:r></w:del>"
    changed += f"<w:ins>{run(14)}</w:ins><w:r><w:rPr><w:strike/></w:rPr><w:t> or 90</w:t></w:r>"
    for unseen in ("vanish", "dstrike"):
        changed += f"<w:r><w:rPr><w:{unseen}/></w:rPr><w:t> or 99</w:t></w:r>"
    changed += f"{run(' people.')}</w:p>"
    cells = [["$ millions", "2023"], ["Revenue", "842"]]
    table = "".join(
        f"<w:tr>{''.join(f'<w:tc>{paragraph(c)}</w:tc>' for c in r)}</w:tr>" for r in cells
    )
    file = word_file(f"{changed}<w:tbl>{table}</w:tbl>")
    hurt, revenue = check("a.docx", file, "The fire hurt 14. Revenue was $842 million.").rows
    assert hurt["evidence"][0]["sentence"] == "The fire hurt 14 people."
    assert revenue["reason"] == "stated"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", lambda: pdf_file([]), "probably scanned"),
        ("a.pdf", lambda: rewritten(pdf_file(), user_password="x"), "locked with a password"),
        ("a.pdf", lambda: pdf_file()[:300], "cannot be read as a PDF"),
        ("a.docx", lambda: b"\xd0\xcf\x11\xe0" + bytes(600), "locked with a password"),
        ("a.docx", lambda: b"The fire hurt 14.", "cannot be read as a Word file"),
        ("a.docx", lambda: word_file(" " * 21_000_000), "unpacks to over"),
        ("a.docx", lambda: word_file(""), "is empty"),
        ("a.doc", word_file, "save the article as"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(check, name, content, cause):
    error = check(name, content(), code=2).err
    assert f"{name}: " in error and cause in error


def test_a_web_page_has_a_limit_of_its_own(check):
    page = web_page().replace("var hurt", " " * 10_000_000)
    assert "the web page has 10,000," in check("a.html", page, code=2).err


def test_a_scanned_page_among_others_is_named(check):
    assert "no text on page 2" in check("a.pdf", rewritten(pdf_file(), pdf_file([]))).err
