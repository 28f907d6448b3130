import pytest
from hypothesis import given
from hypothesis import strategies as st

from numfill.filler import Filler

PIECES = (
    "0 1 3 40 29,800 3.4 -8 ½ 5/8 9/11 3-2 4:20 2014 21st 0.0 one half third dozen million "
    "XII $ £ Rs % m M bn years months cents °F over nearly tops in of to and kills dead a May fell "
    "thousands Flight . , - _ \n"
)
TEXT = st.lists(
    st.tuples(st.sampled_from(PIECES.split(" ")), st.sampled_from([" ", " ", ""])), max_size=9
).map(lambda pairs: "".join(piece + gap for piece, gap in pairs))


@pytest.fixture(scope="module")
def filler():
    return Filler(ranker_only=True)


@given(news=TEXT, headline=TEXT.filter(lambda text: "___" not in text))
def test_offsets_hold_and_verdicts_agree_with_themselves(filler, news, headline):
    news = f"It was said that {news}"
    for verdict in filler.check(news, headline):
        assert headline[verdict.start : verdict.end] == verdict.number != ""
        assert all(news[each.start : each.end] == each.text for each in verdict.evidence)
        assert verdict.explanation.endswith(".") and "\n" not in verdict.explanation
        assert not (verdict.supported and (verdict.suggestion or verdict.fixed_headline))
        assert verdict.fixed_headline != headline
