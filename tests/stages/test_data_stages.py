"""prepare, augment and align, through the command line."""

from pathlib import Path

import pytest

from support.files import RUN, headline, lines, load, manifest, save

# The demo recipe, keeping every row, and with no model to class the maths problems.
ALL_ROWS = ["demo", "discover.keep=all", "data.max_train_rows=null"]


def test_evaluation_articles_leave_training_and_test_overlap_is_reported(numfill):
    retyped = headline(0, news="FARM 0 sold 31.1 tons;  it rained. Prices rose")
    settings = [
        *ALL_ROWS,
        f"data.train={save('train.json', [*map(headline, range(4)), headline(3)])}",
        f"data.eval={save('eval.json', [retyped])}",
        f"data.test={save('test.json', [headline(1, ans=None)])}",
    ]
    result = numfill("prepare", *settings)
    assert lines(RUN / "prepare/dropped.jsonl") == [
        {"id": "train.json:0", "reason": "article_in_eval"},
        {"id": "train.json:4", "reason": "duplicate"},
    ]
    assert "1 test rows have an article that is also trained on" in result.out
    assert len(lines(RUN / "prepare/train.jsonl")) == 3

    numfill("prepare", *settings, "data.drop_eval_overlap=false")
    assert manifest("prepare")["details"]["rows_with_a_training_article"] == {"eval": 1, "test": 1}


def test_validation_is_held_out_by_article_before_augmenting(numfill):
    rows = [headline(n, **{"masked headline": f"{w} ____"}) for n in range(30) for w in "AB"]
    numfill(
        "augment", *ALL_ROWS, f"data.train={save('train.json', rows)}", "data.validation_rows=10"
    )
    held = lines(RUN / "prepare/validation.jsonl")
    assert len(held) == 10
    assert {row["news"] for row in held} <= {row["news"] for row in rows}

    def words(text):
        """The same for an article and for its shuffled copies."""
        return tuple(sorted(text.split()))

    trained = {words(sample["text"]) for sample in lines(RUN / "augment/samples.jsonl")}
    assert trained.isdisjoint(words(row["news"]) for row in held)


@pytest.mark.parametrize(
    ("key", "rows", "cause"),
    [
        ("train", [headline(0, ans=None)], "row 1: a training row needs an answer"),
        ("eval", [headline(0, ans=None)], "belongs in data.test"),
        ("test", [headline(0, id=4), headline(1, id="4")], "ID 4 is repeated"),
        ("test", [headline(0, id=4), headline(1)], "data row 2 has no ID"),
        ("test", [headline(0, id="=A1")], "as a formula"),
        ("sample_submission", [{"ID": 0}], "has 1 rows but"),
        ("sample_submission", [{"ID": 0}] * 12, "ID 0 is repeated"),
    ],
)
def test_unusable_data_is_refused_at_the_start(numfill, key, rows, cause):
    error = numfill("prepare", "demo", f"data.{key}={save('bad.json', rows)}", code=2).err
    assert "bad.json" in error
    assert cause in error


def test_bad_training_rows_are_skipped_on_request_but_never_test_rows(numfill):
    Path("t.csv").write_text("news,cloze,ans\nA,____,1\nB,none,2\nC,____,1,500\nD,____,4\n")
    maths = save("m.json", [{"question": "Q", "answer": "#### 1"}, {"question": "Q"}])
    settings = [*ALL_ROWS, "data.train=t.csv", f"discover.sources={maths}"]
    assert "data.skip_bad_rows=true" in numfill("prepare", *settings, code=2).err
    numfill("prepare", *settings, "data.skip_bad_rows=true")
    assert {row["id"] for row in lines(RUN / "prepare/train.jsonl")} == {"t.csv:0", "t.csv:3"}
    skipped = lines(RUN / "prepare/skipped.jsonl")
    locations = [row["reason"].partition(":")[0] for row in skipped]
    assert locations == ["t.csv, row 3", "t.csv, row 4", "m.json, row 2"]
    assert '"500"' in skipped[1]["cells"]
    assert manifest("prepare")["dropped"] == {"bad_row": 3}
    refused = numfill("prepare", *settings, "data.skip_bad_rows=true", "data.test=t.csv", code=2)
    assert "t.csv, row 3" in refused.err


def test_copies_depend_on_the_row_and_seed_alone(numfill):
    def texts(rows, *settings):
        train = f"data.train={save('train.json', rows)}"
        numfill(
            "augment", *ALL_ROWS, train, "discover.enabled=false", "augment.copies=2", *settings
        )
        return [s["text"] for s in lines(RUN / "augment/samples.jsonl") if "Farm 1 " in s["text"]]

    alone = texts([headline(1)])
    assert len(set(alone)) == 3
    assert texts([headline(0), headline(2, news="One sentence."), headline(1)]) == alone
    assert manifest("augment")["details"] == {"copies_added": 4, "shortfall": 2}
    assert texts([headline(1)], "seed=1") != alone
    assert texts([headline(1)], "augment.enabled=false") == [headline(1)["news"]]


@pytest.mark.parametrize(
    ("aligned", "targets"),
    [
        (True, ["1,500", "1080"]),
        (False, ["Copy(1,500)\nAnswer: 1,500", "So 9*120=1080\nAnswer: 1080"]),
    ],
)
def test_alignment_decides_whether_a_target_has_its_working(numfill, aligned, targets):
    news = [headline(0, ans="1,500", calculation="Copy(1,500)"), headline(1, ans="many")]
    maths = [{"question": "How many?", "answer": "So 9*120=<<9*120=1080>>1080\n#### 1,080"}]
    numfill(
        "align",
        *ALL_ROWS,
        f"data.train={save('news.json', news)}",
        f"discover.sources={save('maths.json', maths)}",
        "augment.enabled=false",
        f"align.enabled={aligned}",
    )
    assert [example["target"] for example in lines(RUN / "align/examples.jsonl")] == targets
    assert manifest("align")["dropped"] == {"answer_not_a_number": 1}


@pytest.mark.slow
def test_reference_data_from_raw_files_to_targets(numfill, shared):
    numhg, maths = shared / "numhg", shared / "maths"
    numfill(
        "align",
        *ALL_ROWS,
        f"data.train=[{numhg}/train.json, {numhg}/fold_format_sample.csv]",
        f"data.eval={numhg}/DryRun_Numerical_Reasoning.json",
        f"discover.sources=[{maths}/gsm8k_train.jsonl, {maths}/metamathqa_standin.json]",
        "discover.max_problems=null",
    )
    assert sum(manifest("prepare")["dropped"].values()) >= 100
    sources = manifest("discover")["details"]["sources"].values()
    assert [source["kept"] for source in sources] == [7473, 613]
    assert manifest("align")["dropped"] == {}
    for stage in ("prepare", "discover"):
        counts = manifest(stage)
        assert counts["rows_in"] == counts["rows_out"] + sum(counts["dropped"].values())


def test_the_real_sample_submission_gives_its_gapped_ids(numfill, shared):
    sample = shared / "numhg" / "Kaggle_Submission_Example.csv"
    test = save("test.json", [headline(n, ans=None) for n in range(4921)])
    numfill("prepare", "demo", f"data.test={test}", f"data.sample_submission={sample}")
    ids = load(RUN / "prepare/submission_ids.json")
    assert (len(ids), ids[0], ids[-1]) == (4921, "0", "4999")
