import math
from pathlib import Path

import pytest
from huggingface_hub import constants as hub_constants

from numfill.slurm.site import load_site
from support.files import ROOT, manifest


def planned(result):
    return {line[:16].strip(): line[17:] for line in result.out.splitlines()}


def amount(text):
    return float(text.removeprefix("about ").split()[0].replace(",", ""))


def test_the_plan_predicts_the_run_without_starting_it(numfill, quick):
    settings = [*quick, "train.max_steps=null", "train.epochs=0.5", "discover.keep=all"]
    plan = planned(numfill("plan", *settings))
    assert not Path("runs").exists()
    numfill("train", *settings)
    trained = manifest("train")
    assert amount(plan["rows"]) == trained["rows_out"]
    assert amount(plan["tokens"]) == trained["details"]["tokens"]
    assert amount(plan["steps"]) == trained["details"]["steps"]


@pytest.mark.slow
def test_72b_is_planned_without_its_weights(numfill, paper):
    plan = planned(numfill("plan", *paper))
    assert plan["parameters"].startswith("72,287,920,128")
    assert amount(plan["state"]) == pytest.approx(1160, abs=5)
    assert "at most" in plan["rows"]
    fewest = int(amount(plan["fewest GPUs"]))
    assert fewest > 1160 / 80
    assert "does not fit" not in plan["memory per GPU"]
    one_fewer = planned(numfill("plan", *paper, f"train.ranks={fewest - 1}"))
    assert "does not fit" in one_fewer["memory per GPU"]


def test_the_example_site_fits_the_paper_recipe(numfill, paper):
    plan = planned(numfill("plan", *paper, "--site", ROOT / "slurm/site.example.yaml"))
    assert "does not fit" not in plan["memory per GPU"]
    site = load_site(ROOT / "slurm/site.example.yaml")
    assert site.train.nodes == math.ceil(amount(plan["fewest GPUs"]) / site.train.gpus)
    # A resuming rank reads 12 bytes for each of its parameters into host memory.
    assert 8 * 12 * 72.3 / 48 < amount(plan["memory per host"]) < site.train.memory_gb
    assert plan["fewest GPUs"].endswith(f" {site.infer.gpus} to infer")
    assert (site.infer.gpus, amount(plan["KV cache"])) == (4, 2.6)


def test_offload_moves_the_state_to_the_host_and_zero2_never_fits(numfill, paper):
    plan = planned(numfill("plan", *paper, "train.deepspeed=zero3_offload", "train.ranks=8"))
    assert amount(plan["memory per GPU"]) < 80
    assert amount(plan["memory per host"]) > 1157
    assert "no number" in planned(numfill("plan", *paper, "train.deepspeed=zero2"))["fewest GPUs"]


def test_the_papers_model_is_planned_before_anything_is_downloaded(numfill, monkeypatch):
    monkeypatch.setattr(hub_constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(hub_constants, "HF_HUB_CACHE", "empty")
    paper, qlora = planned(numfill("plan", "paper")), planned(numfill("plan", "qlora"))
    assert paper["parameters"].startswith("72,287,920,128")
    assert paper["rows"] == f"{2 * (21_157 + 7473 + 110_000):,} at most"
    assert qlora["fewest GPUs"] == "1 of 80 GB to train, 1 to infer"
    assert "no number" in planned(numfill("plan", "qlora", "train.lora.bits="))["fewest GPUs"]
    assert not Path("data").exists()
