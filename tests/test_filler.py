"""predict, check and the Python API, on finished runs."""

import csv
import datetime
import gc
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import pytest
import torch
from transformers import PreTrainedModel

from numfill.filler import Filler, NumfillError
from numfill.quantities.calculations import gives
from numfill.runs.recipe_files import load_recipe
from numfill.runs.runner import run_stages
from support.files import RUN, SAMPLE, edit_json, lines, load, save
from support.models import MASKED_MODEL

NEWS = (
    "(May 2, 2021  9:05 AM) A ferry fire hurt 14 people on Sunday. Crews saved 61 cars from the "
    "deck. Repairs will cost $48,700, the owner says."
)

pytestmark = pytest.mark.usefixtures("builtin_cache")


@pytest.fixture(scope="module")
def real_run(tmp_path_factory):
    """RoBERTa as it comes, with a ranker fitted on the sample."""
    folder = tmp_path_factory.mktemp("filler")
    rows = save(folder / "eval.json", load(SAMPLE / "eval.json")[:2])
    settings = [f"model.name={MASKED_MODEL}", "train.enabled=false", "postprocess.mode=grounded"]
    settings += [
        f"data.train={SAMPLE / 'train.json'}",
        f"data.eval={rows}",
        "data.validation_rows=0",
        "rerank.enabled=false",
        "model.dtype=float32",
    ]
    run_stages(load_recipe("cpu", [*settings, f"run_dir={folder / 'run'}"]), ["postprocess"])
    return folder / "run"


@pytest.mark.parametrize("mode", ["grounded", "nearest"])
def test_a_moved_run_answers_as_it_did_without_its_inputs(numfill, quick, tiny_chat, mode):
    Path("system.txt").write_text("Fill the blank.")
    model = shutil.copytree(tiny_chat, "base")
    settings = [f"model.name={model}", "prompt.system=system.txt", f"postprocess.mode={mode}"]
    numfill("run", *quick, *settings, "discover.enabled=false")
    shutil.move(RUN, "moved")
    shutil.rmtree(model)
    Path("system.txt").unlink()

    rows = numfill("predict", "moved", SAMPLE / "test.json").rows
    fields = ["answer", "headline", "calculation", "evidence", "confidence", "alternatives"]
    assert list(rows[0]) == ["id", *fields, "in_article"]
    stored, submitted = lines("moved/postprocess/test.jsonl"), load("moved/submit/submission.json")
    for row, before, entry in zip(rows, stored, submitted, strict=True):
        assert (row["answer"], row["calculation"]) == (before["answer"], before["calculation"])
        assert row["confidence"] == pytest.approx(before["confidence"], abs=1e-3)
        assert entry["calculation"] == (row["calculation"] or "")
        assert (
            gives(row["calculation"], row["answer"]) if row["evidence"] else not row["calculation"]
        )


def test_one_headline_from_options(numfill, real_run):
    options = ["--news", NEWS, "--headline", "Ferry Repairs to Cost $___K"]
    (row,) = numfill("predict", real_run, *options).rows
    assert (row["headline"], row["calculation"]) == (
        "Ferry Repairs to Cost $48.7K",
        "Paraphrase(48700,K)",
    )
    (evidence,) = row["evidence"]
    assert NEWS[evidence["start"] : evidence["end"]] == evidence["text"] == "48,700"
    assert evidence["sentence"] == "Repairs will cost $48,700, the owner says."


def test_check_flags_invented_swapped_and_misscaled_numbers(numfill, real_run):
    headlines = {
        "true": "Ferry Fire Hurts 14 People, 61 Cars Saved",
        "rounded": "Repairs Will Cost $49K",
        "invented": "Ferry Fire Hurts Nineteen People",
        "swapped": "Ferry Fire Hurts 61 People",
        "scale": "Repairs Will Cost $48.7M",
        "none": "Ferry Burns",
    }
    file = save("h.json", [{"id": k, "news": NEWS, "headline": h} for k, h in headlines.items()])
    result = numfill("check", real_run, file)
    assert [(r["id"], r["number"], r["supported"], r["suggestion"]) for r in result.rows] == [
        ("true", "14", True, None),
        ("true", "61", True, None),
        ("rounded", "49", True, None),
        ("invented", "Nineteen", False, "14"),
        ("swapped", "61", False, "14"),
        ("scale", "48.7", False, None),
    ]
    assert "6 rows, 6 numbers, 3 flagged" in result.err


@pytest.mark.parametrize(
    ("bound", "number", "supported"),
    [
        ("Nearly", 40, True),
        ("More Than", 30, True),
        ("At Least", 40, False),
        ("Exactly", 40, False),
    ],
)
def test_a_round_number_passes_only_on_the_right_side_of_its_bound(
    real_run, bound, number, supported
):
    news = "Crews saved 32 cars." if number == 30 else "Crews saved 38 cars."
    (verdict,) = Filler(real_run).check(news, f"Crews Save {bound} {number} Cars")
    assert verdict.supported == supported


def test_the_api(real_run):
    filler = Filler(str(real_run))
    assert filler.fill(NEWS, "Ferry Fire Hurts ____ People").answer == "14"
    assert filler.check(NEWS, "Ferry Burns") == filler.fill_many([]) == []
    with pytest.raises(NumfillError, match="exactly one blank"):
        filler.fill(NEWS, "Ferry Burns")
    with pytest.raises(NumfillError, match="article is empty"):
        filler.fill(" ", "____ Hurt")


def host_state():
    return sys.stdout, sys.stderr, torch.get_num_threads(), csv.field_size_limit(), dict(os.environ)


def test_threads_share_a_filler_and_leave_the_host_as_it_was(real_run):
    headlines = ["Ferry Fire Hurts ____ People", "____ Cars Saved From Ferry"] * 4
    with Filler(real_run) as filler, ThreadPoolExecutor(4) as threads:
        before = host_state()
        calls = [threads.submit(filler.fill, NEWS, headline) for headline in headlines]
        while not all(call.done() for call in calls):
            assert sys.stdout is before[0]  # The host's own prints must not be diverted meanwhile.
            wait(calls, timeout=0.01)
    assert [call.result().answer for call in calls] == ["14", "61"] * 4
    assert host_state() == before


def loaded_models():
    gc.collect()
    return sum(PreTrainedModel in type(thing).__mro__ for thing in gc.get_objects())


def test_closing_frees_the_model_and_a_later_call_loads_it_again(real_run):
    before = loaded_models()
    with Filler(real_run) as filler:
        filled = filler.fill(NEWS, "Ferry Fire Hurts ____ People")
        assert loaded_models() > before
    assert loaded_models() == before
    filler.close()
    assert filler.fill(NEWS, "Ferry Fire Hurts ____ People") == filled


def test_bad_input(numfill, real_run):
    blank = save("h.json", [{"news": NEWS, "headline": "____ Hurt"}])
    assert "has a blank" in numfill("check", real_run, blank, code=2).err
    assert "--headline with --news" in numfill("predict", real_run, "--news", NEWS, code=2).err
    assert "not a finished run" in numfill("predict", ".", blank, code=2).err
    edit_json(shutil.copytree(real_run, "copy") + "/postprocess/chooser.json", mode="none")
    assert "missing or altered" in numfill("predict", "copy", blank, code=2).err


def test_a_run_without_a_ranker_cannot_answer_by_it(numfill, quick):
    numfill("run", *quick, "train.enabled=false", "postprocess.mode=none")
    refused = numfill("predict", RUN, SAMPLE / "test.json", "--ranker-only", code=2)
    assert "fitted no ranker" in refused.err


def test_a_run_that_was_retrained_but_not_finished_is_refused(numfill, quick):
    settings = [*quick, "discover.enabled=false", "postprocess.mode=none"]
    numfill("run", *settings)
    numfill("train", *settings, "train.max_steps=2")
    assert "train has changed" in numfill("predict", RUN, SAMPLE / "test.json", code=2).err


WRECK = "(May 2, 2021  9:05 AM) Divers found the wreck of a ferry that sank in 1982."
YEARS_ON = "Ferry Found ____ Years After It Sank"
WRECK_ROW = {"news": WRECK, "masked headline": YEARS_ON}


def test_a_given_date_wins_and_evidence_stays_in_the_users_text(real_run):
    with Filler(real_run) as filler:
        assert filler.fill(WRECK, YEARS_ON).answer == "39"
        filled = filler.fill(WRECK, YEARS_ON, date=datetime.date(2014, 10, 7))
        assert (filled.answer, filled.calculation) == ("32", "Subtract(2014,1982)")
        assert [WRECK[each.start : each.end] for each in filled.evidence] == ["1982"]
        assert filled.evidence[0].sentence in WRECK

        many = filler.fill_many([(WRECK, YEARS_ON, "10/7/2012"), (WRECK, YEARS_ON)], date="2002")
        assert [each.answer for each in many] == ["30", "20"]
        finished = YEARS_ON.replace("____", "32")
        assert not filler.check(WRECK, finished)[0].supported
        assert filler.check(WRECK, finished, date="7 October 2014")[0].supported
        with pytest.raises(NumfillError, match="row 0: 'last week' is not a date with a year"):
            filler.fill(WRECK, YEARS_ON, date="last week")


def test_the_column_comes_before_the_flag(numfill, real_run):
    rows = save(Path("rows.json"), [WRECK_ROW | {"Date": "2014-10-07"}, WRECK_ROW | {"Date": None}])
    assert [row["answer"] for row in numfill("predict", real_run, rows).rows] == ["32", "39"]
    with_flag = numfill("predict", real_run, rows, "--date", "Oct 7, 2012")
    assert [row["answer"] for row in with_flag.rows] == ["32", "30"]
    assert "--date: 'soon'" in numfill("predict", real_run, rows, "--date", "soon", code=2).err

    finished = {"news": WRECK, "headline": YEARS_ON.replace("____", "32"), "date": "2014"}
    assert numfill("check", real_run, save(Path("done.json"), [finished])).rows[0]["supported"]


def test_a_masked_model_answers_in_another_newsrooms_terms(real_run):
    with Filler(real_run) as filler:
        filled = filler.fill(
            "Thieves took Rs 3 crore in gold.", "Thieves take Rs ____ million in gold"
        )
        assert (filled.answer, filled.evidence[0].text) == ("30", "3 crore")
        verdicts = filler.check("The fund lost -$85,000.", "Fund is at -$85 000")
        assert [(each.number, each.supported) for each in verdicts] == [("85 000", True)]


BLANKED = "Ferry Fire Hurts ____ People"


@pytest.mark.parametrize(
    "call",
    [
        lambda filler: filler.fill(None, BLANKED),
        lambda filler: filler.fill(NEWS.encode(), BLANKED),
        lambda filler: filler.fill(NEWS, float("nan")),
        lambda filler: filler.fill(f"{NEWS} \ud800", BLANKED),
        lambda filler: filler.fill(NEWS, BLANKED, date=object()),
        lambda filler: filler.fill_many(None),
        lambda filler: filler.fill_many((NEWS, BLANKED)),
        lambda filler: filler.fill_many([(NEWS,)]),
        lambda filler: filler.fill_many([{"news": NEWS, "headline": BLANKED}]),
        lambda filler: filler.check([NEWS, 7], "No Number"),
        lambda filler: filler.check(NEWS, 14),
        lambda filler: filler.check(NEWS, "Fire Hurts 14", threshold="0.5"),
        lambda filler: filler.check("市政府表示音乐节吸引了三万名观众。", "音乐节吸引了三亿名观众"),
        lambda _: Filler(7),
    ],
)
def test_whatever_is_wrong_with_a_call_raises_numfills_own_error(call):
    with pytest.raises(NumfillError):
        call(Filler(ranker_only=True))


def test_an_article_about_something_else_gives_no_confident_answer():
    filler, page = Filler(ranker_only=True), "Error 503. The service is not available."
    assert filler.fill(page, BLANKED).confidence < 0.5 < filler.fill(NEWS, BLANKED).confidence
