import csv
import re
import tempfile
from collections import Counter
from pathlib import Path

import pytest

from support.files import lines, load, manifest, save
from support.loopback_slurm import running_cluster, slurm, wait_until
from support.pairs import stress_files

SMALL = {"cpus": 1, "time": "01:00:00"}
SITE = {
    "partition": "main",
    "rendezvous_address": "127.0.0.1",
    "warning_seconds": 60,
    "data": SMALL,
    "discover": SMALL,
    "train": SMALL | {"nodes": 2},
    "infer": SMALL,
}
# It stands in for a container, and notes each command. The first time that the real training is
# saving its model, it kills that rank.
CONTAINER = """\
echo "$4" >> contained
"$@" &
rank=$!
if [ "$SLURM_JOB_NAME" = numfill-train ] && [ "$SLURM_PROCID" = 0 ] && [ ! -e killed ]; then
    (until [ -e "$NUMFILL_PAUSE_FILE-saving" ]; do sleep 0.01; done; touch killed; kill -9 $rank) &
    trap "kill $! 2>/dev/null" EXIT
fi
wait $rank
"""


@pytest.fixture(scope="module", autouse=True)
def cluster(with_slurm):
    # The paths of pytest's temporary folders are too long for a Unix socket.
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setenv("SLURM_CONF", f"{folder}/slurm.conf")
        with running_cluster(Path(folder)):
            yield


def job_ids(result):
    return {line.split()[2].rstrip(":"): line.split()[1] for line in result.out.splitlines()}


def test_the_chain_survives_a_requeue_of_two_node_zero3(numfill, quick, shared, with_deepspeed):
    run = Path('it\'s a "run" $HOME').resolve()
    settings = [*quick, f"model.name={shared / 'qwen1/tiny'}", "reuse_siblings=false"]
    settings += ["train.max_steps=24", "train.log_steps=1", "train.learning_rate=0.003"]
    settings += ["train.optimizer=adagrad", "train.scheduler=linear", "train.max_grad_norm=0.3"]
    on_nodes = [*settings, f"run_dir={run}", "train.deepspeed=zero3", "train.batch_size=2"]
    Path("container.sh").write_text(CONTAINER)
    save("site.yaml", SITE | {"container": ["sh", str(Path("container.sh").resolve())]})
    jobs = job_ids(numfill("slurm", *on_nodes, "--doctor"))
    assert list(jobs) == [
        *("doctor", "convert", "discover", "augment+align+shortlist", "train", "finish", "infer"),
        "postprocess+evaluate+submit",
    ]
    assert f"job {jobs['infer']} infer: pending" in numfill("status", *on_nodes).out
    assert "still has jobs in the queue" in numfill("slurm", *on_nodes, code=2).err

    def logs(job="*"):
        return "".join(path.read_text() for path in sorted(run.glob(f"slurm/{job}-*.log")))

    wait_until(lambda: "train: running" in logs("train") or not slurm("squeue", "-h"), logs)
    slurm("scancel", "--batch", "--signal=USR1", jobs["train"])
    wait_until(lambda: not slurm("squeue", "-h"), logs)
    assert (run / "submit/submission.csv").exists(), logs()
    assert "saved the model: 2 ranks of zero3" in logs("doctor")
    assert "answered 14 rows" in logs("doctor")
    assert re.findall("numfill: (.*); requeueing", logs("train")) == [
        "near the time limit",
        "stopped while saving the model",
    ]
    assert logs("train").count("train: step 1,") == logs("train").count("train: step 24,") == 1
    assert "being hashed" in logs("finish")
    assert {"doctor", "discover", "run", "infer", "train"} <= set(
        Path("contained").read_text().split()
    )
    with (run / "submit/submission.csv").open() as stream:
        rows = list(csv.DictReader(stream))
    assert len(rows) == 12
    assert all(row["ID"] and row["Pred"] for row in rows)
    assert "up to date" in numfill("slurm", *on_nodes).out

    # Had both nodes been rank 0, or the requeue resumed at the wrong row, the losses would differ.
    numfill("train", *settings, "run_dir=single", "train.batch_size=4")
    here, there = ([s["loss"] for s in lines(f"{r}/train/log.jsonl")] for r in ("single", run))
    assert there == pytest.approx(here, abs=1e-4)
    assert manifest("train", run)["details"]["ranks"] == 2


def test_a_search_runs_as_an_array_and_then_reports(numfill):
    search = ["qnli", "search", *stress_files(), "network.epochs=1", "search.architectures=ffnn"]
    numfill(*search, "search.swaps=none", "search.workers=1")
    search += ["--site", save("site.yaml", SITE)]
    assert list(job_ids(numfill(*search))) == ["search", "report"]
    assert "still has jobs" in numfill(*search, code=2).err
    wait_until(lambda: not slurm("squeue", "-h"), lambda: slurm("squeue"))
    assert len(list(Path("runs/qnli-search/slurm").glob("search-*.log"))) == 2
    assert len(load("runs/qnli-search/report/metrics.json")["configurations"]) == 4
    assert "best ffnn" in numfill(*search).out


def test_a_failed_job_takes_its_dependants_with_it(numfill, quick):
    save("site.yaml", SITE | {"train": SMALL, "setup": ["false"]})
    numfill("slurm", *quick)
    wait_until(lambda: not slurm("squeue", "-h"), lambda: slurm("squeue"), 120)
    assert numfill("status", *quick).out.count(": ended") == 5


def test_cancel_ends_this_runs_jobs(numfill, quick):
    save("site.yaml", SITE | {"train": SMALL, "setup": ["sleep 600"]})
    jobs = job_ids(numfill("slurm", *quick, "--until", "align"))
    assert numfill("slurm", *quick, "--cancel").out.count("cancelled") == len(jobs) == 2
    wait_until(lambda: not slurm("squeue", "-h"), lambda: slurm("squeue"), 120)


@pytest.mark.parametrize(
    ("site", "setting", "message"),
    [
        ({}, "data.test=absent.json", "absent.json: no such file"),
        ({}, "seed=0", "without train.deepspeed"),
        ({"train": SMALL, "infer": {"partition": "absent"}}, "seed=0", "sbatch failed"),
    ],
)
def test_nothing_stays_queued_after_a_fault(numfill, quick, site, setting, message):
    save("site.yaml", SITE | site)
    assert message in numfill("slurm", *quick, setting, code=2).err
    assert not slurm("squeue", "-h")


def test_ablations_queue_as_one_chain_without_jobs_for_shared_stages(numfill, quick):
    site = save("site.yaml", SITE | {"train": SMALL, "setup": ["sleep 600"]})
    names = [line.split()[2] for line in numfill("ablate", *quick, "--site", site).out.splitlines()]
    stages = Counter(stage for name in names for stage in name.rstrip(":").split("+"))
    assert (stages["train"], stages["infer"], stages["evaluate"]) == (6, 7, 8)
    waits = slurm("squeue", "-h", "--sort=i", "--format=%i %E").split()
    assert all(
        f"afterok:{job}(" in wait for job, wait in zip(waits[::2], waits[3::2], strict=False)
    )
    assert "still has jobs" in numfill("ablate", *quick, "--site", site, code=2).err
    assert numfill("ablate", *quick, "--cancel").out == f"cancelled {len(names)} jobs\n"
    wait_until(lambda: not slurm("squeue", "-h"), lambda: slurm("squeue"), 120)


def test_a_sweeps_runs_wait_only_for_what_they_share(numfill, quick):
    site = save("site.yaml", SITE | {"train": SMALL})
    command = ["sweep", *quick, "discover.enabled=false", "postprocess.mode=none", "--site", site]
    command += ["--vary", "train.learning_rate=[0.01, 0.02]"]
    jobs = [line.split()[1:3] for line in numfill(*command).out.splitlines()]
    (align,) = (job for job, name in jobs if name.endswith("align:"))
    trainings = [job for job, name in jobs if name == "train:"]
    waits = slurm("squeue", "-h", "--format=%E", f"--jobs={trainings[1]}")
    assert (f"afterok:{align}(" in waits, f"afterok:{trainings[0]}(" in waits) == (True, False)

    def logs():
        return "".join(path.read_text() for path in Path("runs").glob("**/slurm/*.log"))

    wait_until(lambda: not slurm("squeue", "-h"), logs)
    done = numfill(*command)
    assert (done.ran, "best run's submission" in done.out) == (["submit"], True), logs()
