import csv
import shutil
from collections import Counter
from pathlib import Path
from statistics import fmean, stdev

import pytest

from numfill.experiments.sweep import make_points
from numfill.experiments.sweep_table import Setting, best_setting
from numfill.runs.scores import cross_validated_accuracy
from support.files import RUN, files_in, load, manifest, save
from support.learning import learning_settings, rows_from

FOLDER = RUN / "sweep"


def table():
    with (FOLDER / "table.csv").open() as stream:
        return list(csv.DictReader(stream))


@pytest.mark.slow
def test_a_sweep_shares_stages_resumes_widens_and_lists(numfill, tiny_chat):
    command = ["sweep", *learning_settings(tiny_chat), "train.max_steps=40", "train.eval_steps="]
    rates, seeds = ("--vary", "train.learning_rate=[1e-5, 0.02]"), ("--vary", "seed=[0, 1]")
    first = numfill(*command, *rates, *seeds)
    ran = Counter(first.ran)
    assert (ran["prepare"], ran["align"], ran["train"]) == (2, 2, 4)

    slow, fast = table()
    metrics = [load(path) for path in FOLDER.glob("*learning_rate-0.02/evaluate/metrics.json")]
    accuracies = [each["accuracy"] for each in metrics]
    assert (fast["accuracy"], fast["accuracy sd"]) == (
        f"{fmean(accuracies):.3f}",
        f"{stdev(accuracies):.3f}",
    )
    assert (fast["seeds"], fast["best"], slow["best"]) == ("2", "yes", "")
    assert float(fast["validation"]) > float(slow["validation"])
    assert "of the next, train.learning_rate=1e-05: +" in first.out
    submission = Path(first.out.rpartition("submission: ")[2].strip().replace("\\", ""))
    assert (submission.is_file(), "0.02" in str(submission)) == (True, True)
    assert not any(path.is_symlink() for path in FOLDER.rglob("*"))
    assert list(FOLDER.glob("cache/replies-*")) and not list(FOLDER.glob("*/cache"))
    assert first.out == (FOLDER / "table.md").read_text()
    assert r"train.learning\_rate" in (FOLDER / "table.tex").read_text()
    assert numfill(*command, *seeds, "--vary", "train.learning_rate=[2e-2, 0.00001]").ran == []

    failing = ("--vary", "train.learning_rate=[1e30, 0.02]")
    stopped = numfill(*command, *failing, *seeds, code=2)
    assert "2 of 4 runs failed" in stopped.err
    assert [(row["seeds"], row["best"]) for row in table()] == [("0", ""), ("2", "yes")]

    (listed,) = numfill("runs", "--json").rows
    assert Counter(run["state"] for run in listed) == {"done": 4, "train to do (begun)": 2}
    assert listed[0]["settings"] == {"seed": 0, "train.learning_rate": 0.02}
    assert (
        listed[0]["accuracy"]
        == load(Path(listed[0]["run_dir"], "evaluate/metrics.json"))["accuracy"]
    )
    assert "seed=1 train.learning_rate=1e-05" in numfill("runs", FOLDER).out

    shutil.move(listed[0]["run_dir"], "best")
    assert numfill("infer", "best", "infer.constrain=false").ran == ["infer"]
    assert (FOLDER / "table-1.md").read_text() == first.out
    before = files_in(FOLDER)
    point = ("--vary=train.learning_rate=[0.02]", "--vary=seed=[1]")
    assert "(max_steps in train)" in numfill(*command, "train.max_steps=1", *point, code=2).err
    assert files_in(FOLDER) == before


@pytest.mark.slow
def test_the_lead_is_compares_test_and_training_seeds_share_a_row(numfill, tiny_chat):
    rows = save("many.json", [row for town in "ABCDEFGH" for row in rows_from(town)])
    command = ["sweep", *learning_settings(tiny_chat), "train.max_steps=40", "train.eval_steps="]
    command += [f"data.eval={rows}", "--vary=train.learning_rate=[1e-5, 0.02]"]
    printed = numfill(*command, "--vary=train.seed=[1]").out
    (slow,), (fast,) = FOLDER.glob("*1e-05*"), FOLDER.glob("*0.02*")
    (compared,) = numfill("compare", slow, fast, "--json").rows
    assert "The best is ahead" in printed
    assert (
        f"{compared['gain']:+.3f} on the evaluation" in printed
        and f"p = {compared['p']:.2g}" in printed
    )
    assert "prepare" not in numfill(*command, "--vary=train.seed=[1, 2]").ran
    assert [row["seeds"] for row in table()] == ["2", "2"]


def test_the_validation_figure_is_cross_validated(numfill, quick):
    settings = [*quick, "train.enabled=false", "data.validation_rows=14"]
    numfill("sweep", *settings, "--vary=postprocess.mode=[grounded]")
    (run,) = FOLDER.glob("postprocess*")
    details = manifest("postprocess", run)["details"]
    # The fitted blend is made to look perfect on its own rows. The table must not go by that.
    metrics = load(run / "evaluate/metrics.json")
    metrics["validation"]["accuracy"] = 1.0
    honest = details["cross_validated_correct"]["grounded"] / 14
    assert cross_validated_accuracy(run, metrics) == honest < 1
    assert table()[0]["cross-validated"] == f"{honest:.3f}"


def test_the_best_is_picked_by_cross_validation_and_by_no_other_figure():
    def setting(evaluation, validation, alone):
        fitted = {"accuracy": validation and evaluation, "parts": {"model": {"accuracy": alone}}}
        metrics = {"validation": fitted, "cross_validated": {"accuracy": validation}}
        return Setting({}, [], [metrics | {"accuracy": evaluation}])

    settings = [setting(0.9, 0.5, 0.9), setting(0.2, 0.6, 0.1), setting(0.1, 0.6, 0.2)]
    assert best_setting(settings) is settings[2]
    assert best_setting([*settings, setting(0.9, None, None)]) is None


def test_keys_move_together_in_a_mapping_and_any_value_makes_a_safe_folder():
    folds = "data=[{train: [a/x.csv, b.csv], eval: ../1.csv}, {train: c.csv, eval: ../2.csv}]"
    recipes = [point.member.recipe for point in make_points("demo", [], [folds])]
    assert [(each.data.train, each.data.eval) for each in recipes] == [
        (["a/x.csv", "b.csv"], "../1.csv"),
        (["c.csv"], "../2.csv"),
    ]
    assert {Path(each.run_dir).parent for each in recipes} == {FOLDER}
    assert len(make_points("demo", [], ["data.eval=[A.csv, a.csv, a/csv]"])) == 3


@pytest.mark.parametrize(
    ("variations", "message"),
    [
        (["seed=0,1"], "give a key and a list"),
        (["seed=[]"], "give a key and a list"),
        (["train.lr=[1, 2]"], "Did you mean `train.learning_rate`?"),
        (["seed=[0, -1]"], "`seed`: Input should be"),
        (["seed=[0]", "seed=[1]"], "varied twice"),
        (["train.learning_rate=[1e-4, 0.0001]"], "comes up twice"),
        (["run_dir=[a, b]"], "cannot be varied"),
        (["data.test=[null, absent.json]"], "absent.json: no such file"),
    ],
)
def test_a_bad_sweep_is_refused_before_any_work(numfill, quick, variations, message):
    refused = numfill("sweep", *quick, *(f"--vary={each}" for each in variations), code=2)
    assert (message in refused.err, Path("runs").exists()) == (True, False)
