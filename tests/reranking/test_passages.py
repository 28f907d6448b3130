from hypothesis import given
from hypothesis import strategies as st

from numfill.corpora.records import Headline
from support.candidates import shortlist as shortlist_for

FILLER = "Nothing else of note took place in the town that day. " * 20


def read(writer, news, headline):
    """The passage, and the text of each mention that the model can see, by its calculation."""
    row = Headline(0, news, headline)
    shortlist = shortlist_for(row, 8)
    passage = writer.passage(row, shortlist)
    texts = {
        derivation.calculation: [
            writer.tokenizer.decode([passage.ids[index] for index in span]).strip()
            for span in spans
        ]
        for derivation, spans in zip(shortlist.derivations, passage.mentions, strict=True)
    }
    return passage, texts


def test_mentions_are_found_after_the_article_is_cut_and_restated(writer):
    news = f"(May 2, 2021  9:05 AM) {FILLER}Thieves took Rs 3 crore. {FILLER}It held Rs 4,500,000."
    passage, texts = read(writer, news, "Thieves Take Rs ____ Million")
    assert len(passage.ids) <= 48
    assert ["30 million"] in texts.values()
    assert texts["Paraphrase(4500000,M)"] == ["4,500,000"]


def test_a_date_that_is_evidence_is_found_in_the_dateline(writer):
    _, texts = read(writer, "  (May 2, 2021  9:05 AM) It sank in 1982.", "Found ____ Years On")
    assert texts["Subtract(2021,1982)"] == ["2021", "1982"]


def test_two_mentions_of_one_number_stay_apart(writer):
    row = Headline(0, "He faces three charges. He shot three burglars.", "He Shot ____ Burglars")
    shortlist = shortlist_for(row, 8)
    starts = {d.evidence[0][0] for d in shortlist.derivations if d.calculation == "Trans(three)"}
    assert starts == {9, 32}


_PIECES = ["<mask>", "</s>", "<s>", "14", " ", "$3.5m", "two", "\n", "é😀", "word " * 30, "."]
_TEXT = st.lists(st.sampled_from(_PIECES), max_size=12).map("".join)


@given(news=_TEXT, before=_TEXT, after=_TEXT)
def test_any_text_gives_one_mask_within_the_budget(writer, news, before, after):
    passage, _ = read(writer, f"{news} It ends.", f"{before}____{after}")
    special = [writer.tokenizer.token_to_id(token) for token in ("<s>", "<mask>", "</s>")]
    assert [token for token in passage.ids if token in special] == special
    assert passage.ids[passage.mask_index] == special[1]
    assert len(passage.ids) <= 48
    inside = range(passage.headline_length, len(passage.ids) - 1)
    assert all(index in inside for spans in passage.mentions for span in spans for index in span)
