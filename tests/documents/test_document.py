"""The prose that is read from each kind of text, and where its numbers were written."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from numfill.documents import Edit, MarkupError, read_document, read_headline
from numfill.documents.markup import MAX_DEPTH, MAX_MARKS, MAX_TAGS


def phrases(document):
    return [each.phrase for each in document.quantities if each.form != "implied"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It cost **$4.2** billion, or _9_%.", ["$4.2 billion", "9%"]),
        (
            "See [3 maps](https://a.org/77 '8 more') and ![5 men](9.png) <https://a.org/6>",
            ["3 maps"],
        ),
        ("It was ~~$5~~ `$4`, or 5*3*2", ["$4", "5", "3", "2"]),
        (">50 dead\n\n    12 hurt\n\n```text\n7 missing\n```", [">50", "12", "7"]),
        ("> It fell\r\n> by 3%.\r\n\r\n[1]: https://a.org/4", ["3%"]),
        ("<p>&pound;12&nbsp;million<br>4 goals<sup>2</sup></p>", ["£12 million", "4 goals"]),
        ("<style>a{top:9px}</style><p hidden>8</p><!-- 7 --><p>6 <img alt='5'></p>", ["6"]),
        ("<p>It cost $5\n      million & more</p><p>Days</p>", ["$5 million"]),
        ("<p>AT&T fell <5%, to 3 &#x20AC;</p>", ["<5%", "3 €"]),
        ("Text <script>\n\nlet a = 4;\n\n</script> and 2 men", ["2 men"]),
        ("Its <title> tag changed on 40 sites.", ["40 sites"]),
        ("<p hidden>9<p>12 died.</p><div><span>3</span><span>4</span></div>", ["12", "3", "4"]),
        ("It rose 4%.[1](https://a.org) [40](https://a.org/b)", ["4%"]),
        ("See www.a.org—40 people died.\n\n[Update]: 15", ["40 people", "15"]),
        ("It cost $5\n\nMillion-dollar homes sold", ["$5"]),
    ],
)
def test_markup_is_no_prose(text, expected):
    assert phrases(read_document(text)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1. Buy 5 eggs\n2. Go\n\n10) Stop", ["5 eggs"]),
        ("Plan: 1. Buy eggs. 2. Go home. Or (1) wait and (2) see.", []),
        ("Step 3: Wait 4 days.", ["4 days"]),
        ("It rose.[2][^a] It fell [3, 4] (Source 5), as passages 6 and 7 state.", []),
        ("See www.a.org/2024/5 or a.com/7.", []),
        ("RPT-UPDATE 2-Acme cuts 9 jobs (Update1)", ["9 jobs"]),
        ("Here is a 50-word summary of the 2019 report:\nIt fell 3%. (48 words)", ["2019", "3%"]),
        ("Five key takeaways:\n- It fell.\n\nWord count: 12", []),
        ("1 - It rose\n2 - It fell\n\nKey Point 3: Go", []),
        ("It rose [Doc 1, p. 4] (p. 12) [web:3] -- 2nd Update\n[52 words]", []),
        ("Here are the top 5 points from the article.", []),
        # Each of these only looks like one of those.
        ("1998. That was the year.", ["1998"]),
        ("The toll rose to\n12. Then it fell.", ["12"]),
        ("He left on Feb. 1. She came on Feb. 2. It rained.", ["Feb. 1", "Feb. 2"]),
        ("Report Documents 12 Cases, After Passage 3 Years Ago", ["12 Cases", "3 Years"]),
        ("Judge Issues 500-Word Summary", ["500"]),
        ("Here's How They Blew 20 Points", ["20"]),
        ("In summary, police fired 41 bullets.", ["41 bullets"]),
        ("Two life sentences: killer jailed", ["Two"]),
        ("Here is a summary of the 280-character limit.", ["280"]),
        ("Update 10:30 a.m.: 12 dead", ["10:30 a.m.", "12"]),
        ("He was born in Leeds.  1998 was\nthe year.  40 people\ncame.", ["1998", "40 people"]),
        ("Reds take 2-1 lead", ["2", "1"]),
    ],
)
def test_markers_citations_slugs_and_a_texts_own_length_are_no_claims(text, expected):
    assert phrases(read_headline(text)) == expected


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        (
            "| (in millions) | 2023 | Change |\n|-|-|-|\n| Sales | $8.5 | 4% |\n| EPS | 1.2 | - |",
            ["Sales, 2023: $8.5 million.", "Sales, Change: 4%.", "EPS, 2023: 1.2."],
        ),
        (
            "Results (€000s)\n         Q1     Q2\nProfit   (30)   1,200\nStaff    45     50",
            ["Profit, Q1: -€30 thousand.", "Profit, Q2: €1,200 thousand.", "Staff, Q2: 50."],
        ),
        (
            "<table><caption>Rs crore</caption><tr><th><th colspan=2>FY24"
            "<tr><td>Tax<td>$<td>5</table>",
            ["Tax, FY24: $5 crore."],
        ),
        (
            "Town\tArea (km²)\tJobless (%)\nAsh\t12\t4.5\n\nSource: census",
            ["Ash, Area (km²): 12 km².", "Ash, Jobless (%): 4.5%."],
        ),
        ("Fees  7\nFines  9\n\nAll figures in billions of yen.", ["Fines: 9 billion yen."]),
        (
            "Dead  4\nHurt  9\n\n# Cost ($m)\n\n| | Q1 |\n|-|-|\n| Lee | 8 |",
            ["Hurt: 9.", "Lee, Q1: $8 million."],
        ),
        ("Floods bring in thousands of helpers\n\nDead  4", ["Dead: 4."]),
        (
            "(₹ in Cr)\nSales   80\n\nStaff costs   12\nNet margin   9.5\n"
            "Per share:\nDiluted   1.22",
            ["Staff costs: ₹12 crore.", "Net margin: 9.5.", "Diluted: ₹1.22."],
        ),
        (
            "<table><tr><th>Area<th>Year<th>Sales ($m)"
            "<tr><td rowspan=2>North<td>2023<td>40<tr><td>2024<td>55</table>",
            ["North, Sales: $55 million.", "North, Year: 2024."],
        ),
        ("| | Q1 | Rise (%) |\n|-|-|-|\n| Sales ($m) | 8 | 12 |", ["Sales, Rise (%): 12%."]),
        ("| Sales ($m) | Shops |\n|-|-|\n| 842 | 610 |", ["Sales: $842 million, Shops: 610."]),
        ("It left losses in millions.\n\nBoats  7\nCars  9", ["Cars: 9."]),
        ("<table><tr><td><p>It sank.<p>It held 9 men.</table>", ["It held 9 men."]),
    ],
)
def test_a_cell_is_read_with_its_row_column_and_scale(text, sentences):
    assert set(sentences) <= set(read_document(text).text.split("\n\n"))


@pytest.mark.parametrize(
    ("news", "headline", "is_kept"),
    [
        ("# BUS CRASH INJURES 31!\nIt hurt some.", "Bus crash injures 31", False),
        (
            "<h1>Bus Crash Injures 31 - Daily Post</h1><p>It hurt some.</p>",
            "Bus Crash Injures 31",
            False,
        ),
        ("Headline: Bus Crash Injures 31 It hurt some.", "Bus Crash Injures 31", False),
        ("Bus Crash Injures 31\n\nIt hurt some.", "Bus Crash Injures ____", False),
        ("BREAKING: Crash injures 31\n\nIt hurt some.", "Crash injures 31", False),
        ("Crash injures 31\nin Leeds, it said.", "Crash injures 31", True),
        ("Results\n\nInjured: 31\nDead: 4", "Injured: ____", True),
        ("Bus Crash Injures 315\n\nIt hurt some.", "Bus Crash Injures 31", True),
        ("The crash injured 31.\n\nIt was bad.", "The crash injured 31", True),
        ("Facts:\n- Crash injures 31\n- It was bad", "Crash injures 31", True),
        ("Bus Crash Injures 31", "Bus Crash Injures 31", True),
    ],
)
def test_a_copy_of_the_headline_is_left_out_but_a_sentence_is_not(news, headline, is_kept):
    assert ("31" in read_document(news, headline).text) == is_kept


def test_each_place_counts_in_its_own_source():
    sources = ["  It hurt 14.", "", "<p>It cost &pound;<b>9</b>.</p>"]
    document = read_document(sources)
    places = [document.place_of(each.span_with_unit) for each in document.quantities]
    assert [(each.source, document.written_at(each)) for each in places] == [
        (0, "14"),
        (2, "&pound;<b>9"),
    ]


@pytest.mark.parametrize(
    ("headline", "old", "new", "edited"),
    [
        ("It is **$7.5** billion[2]", "7.5 billion", "7.5 million", "It is **$7.5** million[2]"),
        ("It is **500**K now", "500K", "2.4M", "It is **2.4M** now"),
        ("<i>&pound;5</i>", "£", "$", "<i>$5</i>"),
        ("(in millions)\n\nTax  5\nFee  6", "5 million", "5 billion", None),
    ],
)
def test_an_edit_keeps_the_markup(headline, old, new, edited):
    document = read_headline(headline)
    start = document.text.index(old)
    assert document.edited([Edit(start, start + len(old), new)]) == edited


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("> " * (MAX_DEPTH + 1) + "5 died", "nested deeper"),
        ("- " * MAX_DEPTH + "5 died", "nested deeper"),
        ("<table><td>" * (MAX_DEPTH + 1), "nested deeper"),
        ("<b>" * (MAX_TAGS + 1), "HTML tags"),
        ("a " + "[" * (MAX_MARKS + 1), "Markdown marks"),
        (f"|a|{'b' * 99}|\n|-|-|\n" + "|c|1|\n" * 30_000, "tables that come to"),
    ],
    ids=["quotes", "lists", "tables", "tags", "marks", "cells"],
)
def test_markup_past_a_limit_is_refused(text, cause):
    with pytest.raises(MarkupError, match=cause):
        read_document(text)


PIECES = [
    *("7", "1.", "2)", "3.5", "1,200", "$", "%", " million", "lb", "a", "Sales", "(in millions)"),
    *(
        " ",
        " ",
        "  ",
        "\t",
        "\n",
        "\n\n",
        "\r\n",
        "\0",
        "\\",
        "\\|",
        "|",
        "|---|---|\n",
        "- ",
        "> ",
        "# ",
    ),
    *("*", "**", "_", "____", "~~", "`", "```", "[", "]", "](x/9)", "![", "&", "&pound;", "&#55;"),
    *(
        "<",
        ">",
        "<p>",
        "</p>",
        "<b>",
        "<br>",
        "<table>",
        "<tr>",
        "<td>",
        "<pre>",
        "<!--",
        "-->",
        "<sup>",
    ),
]


@settings(max_examples=500)
@given(
    st.lists(st.lists(st.sampled_from(PIECES), max_size=14).map("".join) | st.text(), max_size=2)
)
def test_any_text_gives_offsets_that_slice_to_what_was_read(texts):
    sources = [*texts, "It hurt 14."]
    document = read_document(sources)
    assert document.quantities[-1].text == "14"
    for index, character in enumerate(document.text):
        place = document.place_of((index, index + 1))
        if character in "0123456789":
            written = document.written_at(place)
            assert written == character or written.startswith("&"), (document.text, index)
