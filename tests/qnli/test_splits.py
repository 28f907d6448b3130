"""Reading files of pairs, and keeping the splits apart."""

from pathlib import Path

import pytest

from numfill.qnli.settings import PairFiles
from numfill.qnli.splits import load_splits
from support.files import lines, save
from support.pairs import pair


@pytest.mark.parametrize(
    "header",
    ["statement1,statement2,answer", "sentence1,sentence2,gold_label", "Premise,Hypothesis,Label"],
)
def test_each_layout_reads_alike(numfill, header):
    Path("pairs.csv").write_text(f"{header}\n5 came,Some came,ENTAILMENT\n")
    assert numfill("read", "pairs.csv").rows == [
        {"id": 0} | pair("5 came", "Some came", "entailment")
    ]


def test_a_numbered_label_is_refused_as_ambiguous(numfill):
    error = numfill("read", save("p.json", [pair("A", "B", 0)]), code=2).err
    assert "p.json, row 1: the label '0' must be a word" in error


def test_training_drops_pairs_that_another_split_has_and_can_skip_bad_ones(tmp_path):
    held, natural, fresh = (pair(text, "B", "neutral") for text in ("Held", "News", "Fresh"))
    files = PairFiles(
        train=save("train.json", [held | {"premise": " held"}, natural, fresh, pair("A", "")]),
        natural=save("news.json", [natural]),
        dev=save("dev.json", [held]),
        skip_bad_rows=True,
    )
    splits = load_splits(files, tmp_path)
    assert [row.premise for row in splits.all_training] == ["Fresh", "News"]
    assert splits.dropped == {"in_dev_or_test": 1, "in_a_natural_set": 1, "bad_row": 1}
    assert lines("skipped.jsonl")[0]["reason"].startswith("train.json, row 4: the `hypothesis`")


def test_dev_pairs_that_the_test_file_repeats_are_dropped():
    fresh, both, other = (pair(text, "B", "neutral") for text in ("Fresh", "Both", "Other"))
    rows = {"train": [fresh], "dev": [both, other], "test": [both]}
    splits = load_splits(PairFiles(**{name: save(f"{name}.json", rows[name]) for name in rows}))
    assert ([row.premise for row in splits.dev], len(splits.test)) == (["Other"], 1)
    assert splits.dropped == {"dev_pair_in_test": 1}


def test_a_pair_to_label_must_be_in_english(numfill):
    pairs = save("p.json", [pair("Zwölf Menschen wurden verletzt.", "Es gab 12 Verletzte.")])
    assert "row 1: this is in German" in numfill("qnli", "predict", "model", pairs, code=2).err
