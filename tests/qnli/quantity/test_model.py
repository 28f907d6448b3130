"""The quantity-aware model. Except in the slow test, its pretrained part is tiny and random."""

import shutil

import pytest
import torch

from numfill.qnli.quantity.model import QuantityModel
from numfill.qnli.splits import premise_key
from support.files import edit_json, load, save
from support.models import MASKED_MODEL
from support.pairs import pair, stress_files, word_problems

NEWS = "Officials decided that a fire at the mill killed 12 workers on Monday."


@pytest.fixture
def train(tiny_nli):
    natural = f"data.natural={save('sums.json', word_problems(30))}"
    return [
        "qnli",
        "train",
        *stress_files(),
        natural,
        f"model.name={tiny_nli}",
        "data.folds=3",
    ]


def test_it_says_which_comparison_decided(numfill, train):
    assert "sums.json, by folds" in numfill(*train).out
    metrics = load("runs/qnli/train/metrics.json")
    assert (
        metrics["test"]["accuracy"] == metrics["natural"]["sums.json"]["by_folds"]["accuracy"] == 1
    )

    story = "Cy had 50 figs and he lost 8 figs"
    rows = [
        pair("Cy ate 3 figs", "Cy ate less than 8 figs", label=2),
        pair(story, "Cy has 42 figs now"),
        pair(story, "Cy has 58 figs now"),
        pair(story, "Cy has 44 figs now") | {"options": " Entailment or neutral?", "id": "two"},
        pair(story, "Cy has more than 45 figs now"),
        pair("Cy has 2 dogs", "Cy is 30 years old"),
        pair(NEWS + " </s> " * 600, "It was Monday"),
    ]
    *decided, unrelated, last = numfill(
        "qnli", "predict", "runs/qnli", save("mine.json", rows)
    ).rows
    assert [tuple(row.values()) for row in decided] == [
        (0, "entailment", "comparison", "`3` implies `less than 8`"),
        (1, "entailment", "arithmetic", "50 - 8 gives `42`"),
        (2, "contradiction", "arithmetic", "50 - 8 gives 42, not `58`"),
        ("two", "neutral", "arithmetic", "50 - 8 gives 42, not `44`"),
        (4, "contradiction", "arithmetic", "50 - 8 gives 42, which rules out `more than 45`"),
    ]
    assert unrelated["decided_by"] == last["decided_by"] == "wording"


def test_no_held_out_premise_is_fitted_on(numfill, train, monkeypatch):
    twins = [row | {"hypothesis": "Bo has things"} for row in load("sums.json")]
    save("train.json", twins)
    fit, decide, fitted, held_out = QuantityModel.fit, QuantityModel.decide_analysed, [], []

    def recording_fit(pairs, nli):
        fitted.append({premise_key(analysed.pair) for analysed in pairs})
        return fit(pairs, nli)

    def recording_decide(model, pairs):
        held_out.extend(pairs)
        assert not fitted[-1] & {premise_key(analysed.pair) for analysed in pairs}
        return decide(model, pairs)

    monkeypatch.setattr(QuantityModel, "fit", recording_fit)
    monkeypatch.setattr(QuantityModel, "decide_analysed", recording_decide)
    numfill(*train)
    # There is the final fit, one for each of the 3 folds, and one without the natural set.
    assert len(fitted) == 1 + 3 + 1
    # The 60 natural pairs are decided by folds and as unseen, and then come dev and test.
    assert len(held_out) == 2 * 60 + 24 + 18


def test_a_model_that_does_not_suit_or_has_changed_is_refused(numfill, train, tiny_nli):
    assert "must be an inference model" in numfill(*train, f"model.name={MASKED_MODEL}", code=2).err
    copy = shutil.copytree(tiny_nli, "copy")
    numfill(*train, f"model.name={copy}")
    edit_json("copy/config.json", pad_token_id=0)
    assert "has changed since" in numfill("qnli", "predict", "runs/qnli", "dev.json", code=2).err
    assert (
        "not a saved inference model" in numfill("qnli", "predict", "copy", "dev.json", code=2).err
    )


def test_training_and_predicting_draw_none_of_the_hosts_random_numbers(numfill, train):
    state = torch.get_rng_state()
    numfill(*train)
    news = save("news.json", [pair(NEWS, "It was Monday")])
    assert numfill("qnli", "predict", "runs/qnli", news).rows[0]["decided_by"] == "wording"
    assert torch.equal(torch.get_rng_state(), state)


@pytest.mark.slow
def test_the_real_model_gives_all_three_labels_on_news(numfill, builtin_cache):
    numfill("qnli", "train", *stress_files())
    claims = {
        "More than ten workers died in a fire.": "entailment",
        "Nine workers died in a fire.": "contradiction",
        "More than 15 workers died in a fire.": "contradiction",
        "The mill employs 12 lawyers from Ohio.": "neutral",
    }
    rows = save("news.json", [pair(NEWS, claim) for claim in claims])
    decided = numfill("qnli", "predict", "runs/qnli", rows).rows
    assert [row["label"] for row in decided] == list(claims.values())
    assert decided[1]["reason"] == "the wording follows, and `12` rules out `Nine`"
