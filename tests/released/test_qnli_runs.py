"""QNLI models and searches that the release stored give the same labels, and are not stale."""

import json
import shutil

import pytest

from released.stored import (
    FORMAT1,
    NETWORKS,
    answers,
    assert_same,
    contents,
    journal_keys,
    network_settings,
    restore,
)
from support.files import lines, load

RECIPE, PAIRS = "recipes/qnli.yaml", "inputs/pairs-unlabelled.json"
SEARCH = ["qnli", "search", RECIPE, "run_dir=runs/search"]
FIRST, SECOND = "ffnn-published-digits", "rnn-published-digits"


def trials_trained(result):
    return [line.partition(",")[0] for line in result.err.splitlines() if ": trial " in line]


def released_labels(name):
    """The wording of a `reason` is free to change."""
    rows = answers(name)["predict"]
    return [{key: value for key, value in row.items() if key != "reason"} for row in rows]


@pytest.mark.parametrize("name", ["quantity", *NETWORKS])
def test_a_model_gives_the_same_labels_and_is_not_trained_again(numfill, name):
    run = restore(name)
    before = contents(run)
    assert_same(numfill("qnli", "predict", run, PAIRS).rows, released_labels(name))
    settings = network_settings(name) if name in NETWORKS else []
    assert numfill("qnli", "train", RECIPE, f"run_dir={run}", *settings).ran == []
    assert before.items() <= contents(run).items()


def test_the_quantity_model_is_fitted_again_from_the_stored_scores(numfill):
    run, released = restore("quantity"), FORMAT1 / "runs/quantity"
    shutil.rmtree(run / "train")
    assert numfill("qnli", "train", RECIPE, f"run_dir={run}").ran == ["train"]
    keys, stored_keys = journal_keys(run), journal_keys(released)
    # Two hypotheses are worded otherwise today. No pair is scored a second time.
    assert len(set(keys)) == len(keys) <= len(stored_keys) + 2
    assert_same(numfill("qnli", "predict", run, PAIRS).rows, released_labels("quantity"))


def test_a_finished_search_is_up_to_date_and_its_models_give_the_same_labels(numfill):
    run = restore("search")
    before = contents(run)
    assert numfill(*SEARCH).ran == []
    for name in (FIRST, SECOND):
        assert_same(numfill("qnli", "predict", run / name, PAIRS).rows, answers("search")[name])
    assert before.items() <= contents(run).items()


def test_a_finished_search_gives_the_same_findings_again(numfill):
    run = restore("search")
    findings = load(run / "report/metrics.json")
    del findings["format"]
    shutil.rmtree(run / "report")
    assert numfill(*SEARCH).ran == ["report"]
    assert_same(load(run / "report/metrics.json"), findings)


def test_a_widened_search_trains_only_the_new_configuration(numfill):
    run = restore("search")
    result = numfill(*SEARCH, "search.architectures=[ffnn, rnn, birnn]")
    assert trials_trained(result) == [f"birnn-published-digits: trial {n}" for n in range(3)]
    assert list(load(run / "report/metrics.json")["architectures"]) == ["ffnn", "rnn", "birnn"]


def test_a_search_with_more_draws_repeats_the_stored_ones_and_keeps_their_model(numfill):
    run = restore("search")
    stored_trials = lines(run / FIRST / "train/trials.jsonl")
    numfill(*SEARCH, "search.architectures=ffnn", "search.draws=[2, 2]")
    trials = lines(run / FIRST / "train/trials.jsonl")
    assert len(trials) == 4
    # Later rounds depend on accuracies, which may differ between CPUs. The first round does not.
    for index in (0, 1):
        assert_same(trials[index]["parameters"], stored_trials[index]["parameters"])
    kept = run / FIRST / "set-aside/train-1"
    assert_same(numfill("qnli", "predict", kept, PAIRS).rows, answers("search")[FIRST])


def test_an_interrupted_search_trains_only_the_remaining_trial(numfill):
    run = restore("stopped-in-search", to="search")
    assert trials_trained(numfill(*SEARCH)) == [f"{SECOND}: trial 2"]
    *stored, new = lines(run / SECOND / "train/trials.jsonl")
    *released, released_new = lines(FORMAT1 / "runs/search" / SECOND / "train/trials.jsonl")
    assert_same(stored, released)
    assert_same(new["parameters"], released_new["parameters"])


def test_an_interrupted_search_keeps_a_stored_trial_that_no_later_one_beats(numfill):
    run = restore("stopped-in-search", to="search")
    (journal,) = run.glob(f"{SECOND}/unfinished/*/progress-*")
    entries = lines(journal)
    entries[0][1]["accuracy"] = 1.0
    journal.write_text("".join(json.dumps(entry) + "\n" for entry in entries), encoding="utf-8")
    numfill(*SEARCH)
    assert_same(numfill("qnli", "predict", run / SECOND, PAIRS).rows, answers("search")[SECOND])
