"""From a model's replies to the metrics and the submission."""

from pathlib import Path

import pytest

from support.files import RUN, SAMPLE, headline, lines, load, manifest, save


def memorising_settings(model, rows):
    """Settings under which a tiny model learns these rows by heart, then answers them."""
    data = save("rows.json", rows)
    Path("short.txt").write_text("{news} {headline}")
    return [
        *("demo", f"model.name={model}", f"data.train={data}", f"data.eval={data}", "data.test="),
        *("data.drop_eval_overlap=false", "discover.enabled=false", "augment.enabled=false"),
        *("prompt.system=null", "prompt.headline=short.txt", "train.dropout=false"),
        *("postprocess.mode=nearest", "train.max_steps=200", "train.learning_rate=0.02"),
    ]


ROWS = [
    headline(0, news="Rice rose 31.1 cents.", ans="31"),
    headline(1, news="Over 1,500 ships sank in a storm.", ans="1,500", calculation="Copy(1,500)"),
    headline(2, news="We recall 9/11", ans="9/11", calculation="Copy(9/11)"),
]


@pytest.mark.slow
def test_a_model_learns_answers_and_they_reach_the_submission(numfill, tiny_model):
    settings = memorising_settings(tiny_model, ROWS)
    result = numfill("run", *settings)
    assert [row["reply"] for row in lines(RUN / "infer/eval.jsonl")] == ["31", "1,500", "9/11"]
    assert manifest("infer")["details"]["replies_cut"] == 0
    metrics = load(RUN / "evaluate/metrics.json")
    assert (metrics["correct"], metrics["before_postprocess"]["correct"]) == (2, 3)
    assert "fixed 0 answers and broke 1" in result.out
    assert "2 answers, such as 1,500 and 9/11, do not convert" in result.out
    assert "there is no data.test, so this answers data.eval" in result.out
    submission = RUN / "submit/submission.csv"
    assert submission.read_text() == 'ID,Pred\n0,31.1\n1,"1,500"\n2,9/11\n'
    assert numfill("score", submission, "rows.json", "--json").rows[0]["correct"] == 2

    assert metrics["overlap"] == {"train": 3, "validation": 0}

    Path("sample.csv").write_text("ID,Pred\n0,1\n2,1\n7,1\n")
    more = ["postprocess.mode=none", "submit.answers=numeric", "data.sample_submission=sample.csv"]
    numfill("run", *settings, *more)
    assert submission.read_text() == "ID,Pred\n0,31\n2,1500\n7,9/11\n"
    assert manifest("submit")["details"]["not_numeric"] == 1
    assert (RUN / "submit/submission-numeric.csv").read_text() == submission.read_text()
    assert '2,"1,500"' in (RUN / "submit/submission-written.csv").read_text()
    assert "for NumHG's scorer" in " ".join(manifest("submit")["notes"])
    # Neither cents nor ships give tons, so those answers have no calculation.
    underived = [row | {"calculation": ""} for row in ROWS[:2]]
    assert load(RUN / "submit/submission.json") == [*underived, ROWS[2]]

    # The model answers 31 for the first row, so that row's gold answer decides the mode.
    for answer, mode in (("31", "none"), ("31.1", "nearest")):
        validation = save("validation.json", [ROWS[0] | {"ans": answer}])
        both = ["postprocess.mode=[nearest, none]", f"data.validation={validation}"]
        asked = ["train.enabled=false", f"model.name={RUN}/train/model", "run_dir=runs/both"]
        printed = numfill("evaluate", *settings, *asked, *both).out
        assert f"post-processing ({mode})" in printed
        assert "model alone 1.000, with nearest 0.667" in printed

    fixable = save("test.json", [ROWS[0] | {"ans": "31.1", "id": "a"}])
    numfill("submit", *settings, f"data.test={fixable}")
    assert submission.read_text() == "ID,Pred\na,31.1\n"
    assert manifest("postprocess")["details"]["test"] == {"changed": 1, "fixed": 1, "broken": 0}


@pytest.mark.slow
@pytest.mark.parametrize("from_checkpoint", [False, True])
def test_without_alignment_the_answer_follows_the_working(numfill, tiny_chat, from_checkpoint):
    settings = [*memorising_settings(tiny_chat, ROWS[:1]), "align.enabled=false"]
    if from_checkpoint:
        numfill("train", *settings, "run_dir=earlier")
        settings += [
            "train.enabled=false",
            "model.name=earlier/train/model",
            "data.train=",
        ]
    numfill("infer", *settings)
    assert lines(RUN / "infer/eval.jsonl") == [
        {
            "id": 0,
            "reply": "Round(31.1,0)\nAnswer: 31",
            "answer": "31",
            "log_prob": None,
            "scores": [],
            "vote_share": None,
        }
    ]


@pytest.mark.parametrize("row_id", ["a\r=1+1", "a\n@b", "a;=1", "a\t+b", "\uff1d1", "a\rb"])
def test_an_id_that_a_spreadsheet_could_split_into_a_formula_is_refused(numfill, quick, row_id):
    test = save("test.json", [headline(0, id="-7"), headline(1, id=row_id)])
    assert "test.json, data row 2" in numfill("prepare", *quick, f"data.test={test}", code=2).err


def test_validation_rows_that_overlap_the_evaluation_rows_are_dropped_or_declared(numfill, quick):
    validation = save("validation.json", [*load(SAMPLE / "eval.json")[:2], headline(0)])
    command = ["evaluate", *quick, "train.enabled=false", "postprocess.mode=none"]
    command.append(f"data.validation={validation}")
    assert "too high" not in numfill(*command).out
    assert manifest("prepare")["dropped"] == {"validation_article_in_eval": 2}
    assert [row["news"] for row in lines(RUN / "prepare/validation.jsonl")] == [headline(0)["news"]]

    printed = numfill(*command, "data.drop_eval_overlap=false").out
    assert load(RUN / "evaluate/metrics.json")["overlap"] == {"train": 0, "validation": 2}
    numfill("export", RUN, "export")
    pages = (RUN / "evaluate/report.html", Path("export/README.md"))
    for text in (printed, *(page.read_text("utf-8") for page in pages)):
        assert "2 of the evaluation rows have an article that is also in the validation" in text
