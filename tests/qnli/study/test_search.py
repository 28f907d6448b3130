"""The search for hyperparameters, and its report."""

import random
from pathlib import Path

import optuna
import pytest
import torch

from numfill.qnli.study import search as search_module
from numfill.qnli.study.configurations import Trial
from support.files import lines, load, manifest, save
from support.pairs import pair, stress_files

SEARCH = Path("runs/qnli-search")


@pytest.fixture
def search():
    return ["qnli", "search", *stress_files(), "network.epochs=2", "search.workers=1"]


@pytest.mark.slow
def test_a_search_covers_sixteen_configurations_and_reports(numfill, search):
    markup = "<script>document.title = 'ran'</script> 5"
    impossible = [
        pair(markup, markup, label) for label in ("entailment", "neutral", "contradiction")
    ]
    save("dev.json", load("dev.json") + impossible)
    printed = numfill(*search).out
    findings = load(SEARCH / "report/metrics.json")
    assert [entry["trials"] for entry in findings["configurations"]] == [3] * 16
    for name, result in findings["architectures"].items():
        rivals = [c["best"] for c in findings["configurations"] if c["architecture"] == name]
        assert result["dev"]["accuracy"] == max(rivals)
        assert result["test"]["total"] == 18
        assert ("heads" in result["hyperparameters"]) == (name == "transformer")
        assert len(result["hyperparameters"]["learning_rate"]["best_quarter"]) == 3
    predicted = [
        numfill("qnli", "predict", line.split(": ")[1], "dev.json").rows
        for line in printed.splitlines()
        if line.startswith("best ")
    ]
    wrong = [
        n
        for n, row in enumerate(load("dev.json"))
        if all(rows[n]["label"] != row["label"] for rows in predicted)
    ]
    assert [row["id"] for row in findings["always_wrong"]] == wrong
    assert "<script>" not in (SEARCH / "report/report.html").read_text()
    assert numfill(*search).ran == []
    assert "Name one, such as" in numfill("qnli", "predict", SEARCH, "dev.json", code=2).err


def test_a_stopped_search_redoes_only_its_unfinished_trial(numfill, search, monkeypatch):
    search += ["search.architectures=rnn", "search.swaps=none", "search.notations=scientific"]
    train, calls = search_module.train_network, []

    def stop_the_second(*arguments):
        calls.append(arguments[1])
        if len(calls) == 2:
            raise KeyboardInterrupt
        return train(*arguments)

    monkeypatch.setattr(search_module, "train_network", stop_the_second)
    numfill(*search, code=130)
    numfill(*search)
    assert (len(calls), calls[1]) == (4, calls[2])
    numfill(*search, "run_dir=unbroken")
    resumed = manifest("train", SEARCH / "rnn-none-scientific")
    assert resumed["outputs"] == manifest("train", "unbroken/rnn-none-scientific")["outputs"]


def test_a_trial_that_lags_is_pruned(numfill, search, monkeypatch):
    train, accuracies = search_module.train_network, [0.9, 0.1, 0.95]

    def reporting_a_fixed_accuracy(architecture, settings, data, seed, should_continue):
        accuracy = accuracies.pop(0)
        return train(
            architecture, settings, data, seed, lambda epoch, _: should_continue(epoch, accuracy)
        )

    monkeypatch.setattr(search_module, "train_network", reporting_a_fixed_accuracy)
    one = ["search.architectures=ffnn", "search.swaps=none", "search.notations=whole"]
    numfill(*search, *one, "network.epochs=9", "network.patience=null")
    trials = lines(SEARCH / "ffnn-none-whole/train/trials.jsonl")
    assert [(trial["state"], len(trial["curve"])) for trial in trials] == [
        ("complete", 9),
        ("pruned", 6),
        ("complete", 9),
    ]


def test_ranges_narrow_to_the_better_half():
    draws = [(0.02, 40, 0.8), (0.1, 50, 0.9), (1e-4, 8, 0.3), (1e-3, 200, 0.4)]
    trials = [Trial(0, 1, {"rate": r, "size": s}, "complete", score, []) for r, s, score in draws]
    whole = {"rate": (1e-4, 0.1), "size": (8, 256)}
    assert search_module.narrowed(whole, trials) == {"rate": (0.016, 0.1), "size": (32, 62)}


@pytest.mark.slow
def test_workers_give_what_one_process_does(numfill, search):
    search += ["search.architectures=ffnn", "search.swaps=none"]
    numfill(*search, "run_dir=one")
    numfill(*search, "search.workers=2")
    assert load(SEARCH / "report/metrics.json") == load("one/report/metrics.json")


def test_a_search_leaves_its_host_as_it_found_it(numfill, search, request):
    one = ["search.architectures=rnn", "search.swaps=none", "search.notations=whole"]
    threads, verbosity = torch.get_num_threads(), optuna.logging.get_verbosity()
    request.addfinalizer(lambda: torch.set_num_threads(threads))
    request.addfinalizer(lambda: optuna.logging.set_verbosity(verbosity))
    torch.set_num_threads(2)
    optuna.logging.set_verbosity(optuna.logging.DEBUG)
    torch_state, python_state = torch.get_rng_state(), random.getstate()

    numfill(*search, *one)

    assert torch.get_num_threads() == 2
    assert optuna.logging.get_verbosity() == optuna.logging.DEBUG
    assert torch.equal(torch.get_rng_state(), torch_state)
    assert random.getstate() == python_state
