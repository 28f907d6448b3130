import csv
from collections import Counter

import pytest

from numfill.errors import PAUSED_EXIT
from numfill.experiments.ablation import RUNGS, make_ladder
from numfill.experiments.batch import stage_signatures
from numfill.runs.recipe_files import load_recipe
from support.files import RUN, SAMPLE, lines, load, manifest, save

FOLDER = RUN / "ablate"


@pytest.fixture
def small(quick):
    data = f"data.eval={save('eval.json', load(SAMPLE / 'eval.json')[:4])}"
    return [*quick, data, "data.test=", "data.max_train_rows=8", "data.validation_rows=2"]


def table(name):
    with (FOLDER / name).open() as stream:
        return {row["rung"]: row for row in csv.DictReader(stream)}


def inherited_stages(ladder):
    """For each rung, the stages that an earlier one is known beforehand to make."""
    inherited, made = {}, set()
    for rung, recipe in ladder.items():
        signatures = stage_signatures(recipe)
        inherited[rung.name] = [name for name, key in signatures.items() if key in made]
        made.update(signatures.values())
    return inherited


def test_each_rung_differs_from_its_parent_in_one_strategy():
    ladder = make_ladder(load_recipe("paper-small"), 3)
    named = {rung.name: recipe.model_dump(exclude={"run_dir"}) for rung, recipe in ladder.items()}
    differences = {
        rung.name: [
            key for key, value in named[rung.name].items() if value != named[rung.parent][key]
        ]
        for rung in RUNGS[1:]
    }
    assert differences == {
        "prompt": ["prompt"],
        "application": ["discover"],
        "calculation": ["discover"],
        "augment": ["augment"],
        "align": ["align"],
        "nearest": ["postprocess"],
        "grounded": ["postprocess"],
    }
    assert {settings["seed"] for settings in named.values()} == {3}


def test_the_stages_that_a_rung_inherits_follow_from_their_declarations(small):
    ladder = make_ladder(load_recipe(small[0], small[1:]), seed=0)
    data_stages = ["prepare", "discover", "augment", "align"]
    assert inherited_stages(ladder) == {
        "base": [],
        "prompt": data_stages,
        "application": [],
        "calculation": ["prepare"],
        "augment": data_stages[:2],
        "align": data_stages[:3],
        "nearest": [*data_stages, "train", "infer"],
        "grounded": [*data_stages, "train"],
    }


def test_ablations_inside_a_job_pause_when_the_job_asks(numfill, small, monkeypatch, tmp_path):
    (tmp_path / "pause").touch()
    monkeypatch.setenv("NUMFILL_PAUSE_FILE", str(tmp_path / "pause"))
    assert numfill("ablate", *small, code=PAUSED_EXIT).ran[-1] == "train"
    assert list(FOLDER.glob("seed-0/base/unfinished/train-*/checkpoint-1"))


@pytest.mark.slow
def test_the_ladder_shares_stages_resumes_and_gives_three_tables(numfill, small):
    first = numfill("ablate", *small)
    ran = Counter(first.ran)
    assert (ran["prepare"], ran["discover"], ran["shortlist"]) == (2, 3, 1)
    assert (ran["train"], ran["infer"]) == (6, 7)
    logs_by_rung = first.err.split("ablate: run")[1:]
    ladder = make_ladder(load_recipe(small[0], small[1:]), seed=0)
    for rung, log in zip(RUNGS, logs_by_rung, strict=True):
        for stage in inherited_stages(ladder)[rung.name]:
            assert f"{stage}: reused" in log
    (verdicts,) = FOLDER.glob("seed-0/cache/verdicts-*")
    assert len(lines(verdicts)) == 12

    rows = table("table.csv")
    for name, row in rows.items():
        metrics = load(FOLDER / "seed-0" / name / "evaluate/metrics.json")
        assert float(row["accuracy"]) == pytest.approx(metrics["accuracy"], abs=1e-3)
    assert (rows["calculation"]["against"], rows["grounded"]["against"]) == ("prompt", "align")
    assert float(rows["grounded"]["gain"]) == float(rows["grounded"]["accuracy"]) > 0
    assert int(rows["prompt"]["training tokens"]) > 0
    assert first.out == (FOLDER / "table.md").read_text()
    latex = " ".join((FOLDER / "table.tex").read_text().split())
    assert r"rung & accuracy & 95\% interval" in latex
    again = numfill("ablate", *small)
    assert (again.ran, again.out) == ([], first.out)


@pytest.mark.slow
def test_equal_steps_over_two_seeds(numfill, small):
    numfill("ablate", *small, "train.max_steps=null", "--equal-steps", "--seeds", "1,2")
    rows = table("table-equal-steps.csv")
    assert {row["steps"] for row in rows.values()} == {"2"}
    assert "range of 2 seeds" in rows["align"]
    assert manifest("train", FOLDER / "seed-2/augment-equal-steps")["rows_out"] > 2 * 4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["cpu"], "trained to write its answer"),
        (["demo", "discover.sources="], "need discover.sources"),
        (["demo", "discover.sources=absent.json"], "absent.json: no such file"),
        (["demo", "--seeds", "a"], "whole numbers"),
    ],
)
def test_what_cannot_be_ablated_is_refused_before_any_work(numfill, arguments, message):
    refused = numfill("ablate", *arguments, code=2)
    assert (message in refused.err, refused.ran) == (True, [])
