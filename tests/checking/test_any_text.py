"""What holds of any text: its offsets, its markup, and that `check` passes what `predict` gives."""

import html

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from numfill.filler import Filler
from numfill.quantities.calculations import gives
from support.candidates import candidates

PIECES = (
    "0 1 3 40 29,800 3.4 -8 ½ 5/8 9/11 3-2 4:20 2014 21st 0.0 one half third dozen million "
    "XII $ £ Rs % m M bn years months cents °F over nearly tops in of to and kills dead a May fell "
    "thousands Flight pm ' lb oz doubled each . , - _ * ** [ ] <b> </b> &amp; | \n"
)
TEXT = st.lists(
    st.tuples(st.sampled_from(PIECES.split(" ")), st.sampled_from([" ", " ", ""])), max_size=9
).map(lambda pairs: "".join(piece + gap for piece, gap in pairs))

NUMBERS = st.sampled_from(["2", "3", "7", "12", "18", "45", "50", "1.5", "9.6", "347", "2,850"])
WAYS = (
    "{}|{} people|${}|£{}|€{} million|${}bn|{} cents|{}p|{}%|{} percentage points|{} miles|{} km|"
    "{} months|{} years|{} days|{} kg|{} tonnes|{} times|${} an hour|{}K|Rs {} lakh|{}°C|{}°F"
)
AMOUNTS = st.one_of(
    st.builds(str.format, st.sampled_from(WAYS.split("|")), NUMBERS),
    st.sampled_from(
        ["a third", "half", "7lb 8oz", "2 hours 15 minutes", "20:00", "1998", "one in four", "-3"]
    ),
)
BLANKS = st.sampled_from(
    [
        *WAYS.split("|"),
        "${}M",
        "${} each",
        "{} minutes",
        "{}lb",
        "{} p.m.",
        "1 in {}",
        "'{}",
        "{},000",
    ]
).map(lambda way: way.format("____"))
STORY = "The council said the figure went from {} to {} in the spring. Officials cited {} too."


@pytest.fixture(scope="module")
def filler():
    return Filler(ranker_only=True)


@pytest.mark.slow
@given(news=TEXT, headline=TEXT.filter(lambda text: "___" not in text))
def test_offsets_hold_and_verdicts_agree_with_themselves(filler, news, headline):
    sources = ["The fire hurt 14 people.", f"It was said that {news}"]
    headline = f"Fire hurts 14 people. It is said that {headline}"
    verdicts = filler.check(sources, headline)
    assert (verdicts[0].number, verdicts[0].start) == ("14", 11)
    for verdict in verdicts:
        assert headline[verdict.start : verdict.end] == verdict.number != ""
        for each in verdict.evidence:
            assert sources[each.source][each.start : each.end] == each.text
            assert each.text in each.sentence
        assert verdict.explanation.endswith(".") and "\n" not in verdict.explanation
        assert not (verdict.supported and (verdict.suggestion or verdict.fixed_headline))
        assert verdict.fixed_headline != headline


@pytest.mark.slow
@settings(max_examples=150)
@given(amounts=st.tuples(AMOUNTS, AMOUNTS, AMOUNTS), blank=BLANKS)
def test_check_finds_equal_whatever_predict_gives_with_a_calculation(filler, amounts, blank):
    news, headline = STORY.format(*amounts), f"Council Puts Figure at {blank} in Spring"
    filled = filler.fill(news, headline)
    # At this threshold, a number passes if anything that the article gives agrees with it.
    verdicts = filler.check(news, filled.headline, threshold=0)
    (verdict,) = [each for each in verdicts if each.start <= headline.index("_") < each.end]
    assert verdict.supported or filled.calculation is None, (news, filled, verdict)
    assert all(gives(c.calculation, c.answer) for c in candidates(news, headline) if c.calculation)


def as_html(text, marks):
    words = (
        f"<{mark}>{html.escape(word)}</{mark}>" if mark else word.replace("£", "&pound;")
        for word, mark in zip(text.split(" "), marks, strict=False)
    )
    return f'<div id="7"><script>let a = "12 people";</script><p>{" ".join(words)}</p></div>'


def as_markdown(text, marks):
    ways = {"": "{}", "b": "**{}**", "i": "_{}_", "a": "[{}](https://example.org/45)"}
    # A link that is a bare number may be a citation, by design.
    pairs = zip(text.split(" "), marks, strict=False)
    words = (
        word if word.isdecimal() and mark == "a" else ways[mark].format(word)
        for word, mark in pairs
    )
    return f"> 1. {' '.join(words)}"


@pytest.mark.slow
@given(
    amounts=st.tuples(AMOUNTS, AMOUNTS, AMOUNTS, AMOUNTS),
    repeats=st.booleans(),
    marks=st.lists(st.sampled_from(["", "", "b", "i", "a"]), min_size=40, max_size=40),
    wrap=st.sampled_from([as_html, as_markdown]),
)
def test_markup_changes_no_verdict(filler, amounts, repeats, marks, wrap):
    news = STORY.format(*amounts[:3])
    headline = f"Council puts the figure up by {amounts[1 if repeats else 3]} in spring, not 99"

    def verdicts(news, headline):
        found = filler.check(news, headline)
        return [(v.supported, v.reason, v.explanation, v.confidence, v.suggestion) for v in found]

    assert (
        verdicts(wrap(news, marks), wrap(headline, marks[::-1])) == verdicts(news, headline) != []
    )
