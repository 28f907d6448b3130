"""The built-in model, with the real roberta-large."""

import json
import os
import re
import shlex
import subprocess
import sys
import zipfile
from http.server import BaseHTTPRequestHandler

import pytest

from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.readers import read_gold
from numfill.filler import Filler
from numfill.grounding.mentions import read_row
from numfill.grounding.training_rows.unanswerable import without_its_fact
from numfill.quantities.calculations import gives
from numfill.runs.builtin import BUILTIN_FILE, open_builtin, pack_builtin
from support.files import ROOT, RUN, SAMPLE, lines, save

NEWS = "A ferry fire hurt 14 people. Crews saved 61 cars. Repairs will cost $48,700."
ONE_HEADLINE = ["--news", NEWS, "--headline", "Crews Save ____ Cars"]


def test_it_is_small_pinned_and_holds_neither_pickle_nor_prose():
    assert BUILTIN_FILE.stat().st_size <= 5_000_000
    assert re.fullmatch("[0-9a-f]{40}", open_builtin().reranker.model["revision"])
    with zipfile.ZipFile(BUILTIN_FILE) as archive:
        for name in archive.namelist():
            assert name.endswith((".json", ".safetensors"))
            if name.endswith(".json"):
                assert not re.search(rb"(\b[a-z]+ ){4}", archive.read(name))


def test_the_readme_shows_real_output(numfill, builtin_cache, monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    block = (ROOT / "README.md").read_text("utf-8").split("```console\n")[1].partition("```")[0]
    _, *examples = block.replace("\\\n", " ").split("$ numfill ")
    assert len(examples) == 2
    for command, _, shown in (each.partition("\n") for each in examples):
        printed = numfill(*shlex.split(command)).out
        # Another processor may give another confidence.
        assert re.sub(r"[01]\.\d\d", "", printed) == re.sub(r"[01]\.\d\d", "", shown)


def test_another_honest_rounding_is_an_alternative(builtin_cache):
    filled = Filler().fill(NEWS, "Ferry Repairs to Cost $____K")
    first, second = filled.alternatives
    assert {filled.answer, first.answer, second.answer} < {"48", "48.7", "49", "50"}
    assert 0.5 > first.probability >= second.probability > 0
    assert gives(first.calculation, first.answer)


def test_it_says_when_the_fact_is_not_in_the_article(numfill, builtin_cache):
    rows = read_gold(DataFile(SAMPLE / "eval.json"))
    cut = list(filter(None, map(without_its_fact, rows)))
    whole, lacking = (
        Filler().fill_many((row.news, row.masked_headline) for row in each) for each in (rows, cut)
    )
    assert sum(each.in_article for each in whole) >= 0.85 * len(whole)
    assert sum(each.confidence < 0.5 for each in lacking) >= 0.6 * len(lacking) > 6
    assert all(each.answer for each in lacking)
    asked = ["--news", NEWS, "--headline", "Ferry Captain, ____, Was Asleep"]
    for format in ("table", "html"):
        assert "not in the article" in numfill("predict", *asked, "--format", format).out


def test_a_file_is_told_from_a_run_folder(numfill, builtin_cache):
    file = save("rows.json", [{"news": NEWS, "headline": "Ferry Fire Hurts 61 People"}])
    (verdict,) = numfill("check", file).rows
    assert (verdict["supported"], verdict["suggestion"]) == (False, "14")
    assert "not a finished run" in numfill("predict", "runs/typo", *ONE_HEADLINE, code=2).err
    assert "either FILE, or --headline" in numfill("predict", file, *ONE_HEADLINE, code=2).err
    assert "either FILE, or --headline" in numfill("predict", code=2).err
    assert "typo.json: no such file" in numfill("predict", "typo.json", code=2).err


def test_each_row_is_answered_alone(builtin_cache):
    pairs = [
        (row.news, row.masked_headline) for row in read_gold(DataFile(SAMPLE / "eval.json"))[:12]
    ]
    with Filler() as filler:
        assert filler.fill_many(pairs) == [filler.fill(*pair) for pair in pairs]


@pytest.mark.parametrize(("name", "misses"), [("fill", 0), ("written_fill", 2)])
def test_it_fills_the_reference_cases(builtin_cache, shared, name, misses):
    cases = lines(shared.parent / "cases" / f"{name}.jsonl")
    filled = Filler().fill_many((case["news"], case["headline"]) for case in cases)
    wrong = [
        case
        for case, each in zip(cases, filled, strict=True)
        if each.answer not in (case["expect"] if name == "written_fill" else [case["expect"]])
    ]
    assert len(wrong) <= misses, wrong


def test_it_beats_its_ranker_on_rows_that_it_was_not_fitted_on(numfill, builtin_cache, shared):
    """This fails if the features drift away from those that the heads were fitted on."""
    folds = [shared / f"numhg/fold-{fold}/val.csv" for fold in range(1, 5)]
    dev = shared / "numhg/Dev_Numerical_Reasoning.json"
    numfill(
        "prepare", "quick", f"data.train={json.dumps(list(map(str, folds)))}", f"data.eval={dev}"
    )
    rows = lines("runs/quick/prepare/validation.jsonl")[:200]

    def right(filler):
        filled = filler.fill_many((row["news"], row["masked_headline"]) for row in rows)
        return sum(each.answer == row["answer"] for each, row in zip(filled, rows, strict=True))

    assert right(Filler()) >= right(Filler(ranker_only=True)) + 8 >= 178


@pytest.mark.slow
@pytest.mark.parametrize("offline", ["0", "1"])
def test_without_the_hub_it_says_so_and_offers_the_ranker(serve, tmp_path, offline):
    class Refusing(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_error(403)

        do_GET = do_HEAD

    hub = {"HF_HUB_CACHE": str(tmp_path), "HF_ENDPOINT": serve(Refusing), "HF_HUB_OFFLINE": offline}

    def ask(*arguments):
        command = [sys.executable, "-m", "numfill", *arguments]
        return subprocess.run(command, env=os.environ | hub, capture_output=True, text=True)

    refused = ask("predict", *ONE_HEADLINE)
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "Hub did not supply it" in refused.stderr
    assert "--ranker-only" in refused.stderr
    assert json.loads(ask("predict", *ONE_HEADLINE, "--ranker-only").stdout)["answer"] == "61"

    finished = [ONE_HEADLINE[0], NEWS, ONE_HEADLINE[2], "Crews Save 61 Cars"]
    refused = ask("check", *finished)
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "--ranker-only" in refused.stderr
    assert json.loads(ask("check", *finished, "--ranker-only").stdout)["supported"]


def test_a_packed_run_answers_as_the_run_does(numfill, tiny_masked, tmp_path):
    data = [f"data.{split}={SAMPLE / split}.json" for split in ("train", "eval")]
    numfill("postprocess", "quick", f"model.name={tiny_masked}", *data, f"run_dir={RUN}")
    pack_builtin(RUN, tmp_path / "model.zip")
    model = open_builtin(file=tmp_path / "model.zip")
    cases = model.cases(
        list(map(read_row, read_gold(DataFile(SAMPLE / "eval.json")))), with_shortlists=True
    )
    made = [(each.answer, each.confidence) for each in map(model.chooser.predict, cases)]
    stored = lines(RUN / "postprocess/eval.jsonl")
    assert made == [(each["answer"], each["confidence"]) for each in stored]


@pytest.mark.parametrize(
    ("news", "headline", "answer"),
    [
        (
            "The flood damaged 41,260 homes in 3 days.",
            "More Than ____ Homes Flooded",
            ("40,000", "41,000"),
        ),
        ("The index fell 2,917 points to 31,000.", "Index Falls Nearly ____ Points", ("3,000",)),
        ("The flood damaged more than 1,250 homes.", "More Than ____ Homes Flooded", ("1,250",)),
        ("The union sued over the loss of 547 jobs.", "Union Sues Over ____ Lost Jobs", ("547",)),
        ("A storm hit 5,907 homes.", "Storm Hits Nearly ____ Homes", ("6,000", "5,900")),
        ("He was sent to prison for 6-1/2 years.", "Man Gets ____-1/2 Years", ("6",)),
    ],
)
def test_the_words_around_the_blank_decide_how_it_is_written(builtin_cache, news, headline, answer):
    filled = Filler().fill(news, headline)
    assert filled.answer in answer and gives(filled.calculation, filled.answer)
