"""What `numfill slurm` does before the queue. tests/cluster runs its jobs."""

import shlex
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest

from numfill.runs.recipe_files import load_recipe
from numfill.slurm.inside_job import cluster_environment
from numfill.slurm.preflight import find_errors
from numfill.slurm.site import JobSize, Site
from numfill.stages.contract import JobSizeName
from numfill.stages.pipeline import STAGES
from numfill.training.distributed.worker import rank_variables
from support.files import RUN, save


def scripts_in(result):
    """Each job's script and sbatch command in the output of a dry run, by the job's name."""
    parts = (part.partition(" ----\n") for part in result.out.split("# ---- ")[1:])
    return {name: text.strip().rsplit("\n\n", 1) for name, _, text in parts}


def test_the_paper_recipe_refuses_to_start_without_a_test_file(numfill, paper):
    assert "needs a test file" in numfill("run", *paper, "data.test=null", code=2).err
    assert "absent.json: no such" in numfill("run", *paper, "data.test=absent.json", code=2).err
    assert not Path("runs").exists()


@pytest.mark.slow
def test_a_dry_run_chains_the_jobs_and_only_warns(numfill, paper):
    result = numfill("slurm", *paper, "data.test=absent.json", "--dry-run")
    jobs = scripts_in(result)
    assert list(jobs) == [
        *("convert", "prepare", "discover", "augment+align", "train", "finish", "infer"),
        "postprocess+evaluate+submit",
    ]
    on_gpus = [name for name, (script, _) in jobs.items() if "--gres=gpu" in script]
    assert on_gpus == ["discover", "train", "infer"]
    assert "--dependency=afterok:AUGMENT+ALIGN_JOB_ID --kill-on-invalid-dep=yes" in jobs["train"][1]
    for script, _ in jobs.values():
        subprocess.run(["bash", "-n"], input=script, text=True, check=True)
    assert "warning: absent.json: no such file" in result.err
    assert "cannot fit" not in result.err
    assert not Path("runs").exists()


@pytest.mark.slow
def test_jobs_that_cannot_fit_are_warned_of(numfill, paper):
    site = save("small.yaml", {"train": {"gpus": 8}, "infer": {"gpus": 1}})
    warnings = numfill("slurm", *paper, "--site", site, "--dry-run").err
    assert "train cannot fit" in warnings
    assert "infer cannot fit" in warnings


@pytest.mark.slow
@pytest.mark.parametrize(
    ("gpus", "engine", "message"),
    [(3, "vllm", "use 2 of its GPUs"), (8, "transformers", "use 1 of"), (5, "vllm", None)],
)
def test_inference_must_fit_on_the_gpus_that_it_can_use(paper, gpus, engine, message):
    recipe, site = (
        load_recipe(paper[0], [*paper[1:], f"infer.engine={engine}"]),
        Site(infer={"gpus": gpus}),
    )
    errors = [error for error in find_errors(recipe, site, [STAGES["infer"]]) if "fit" in error]
    assert [message in error and "fewest that fit: 4" in error for error in errors] == [
        True
    ] * bool(message)


@pytest.mark.slow
@pytest.mark.parametrize(("memory_gb", "is_refused"), [(128, True), (256, False)])
def test_hosts_that_could_not_resume_are_refused(paper, memory_gb, is_refused):
    site = Site(train={"nodes": 6, "gpus": 8, "memory_gb": memory_gb})
    errors = find_errors(load_recipe(paper[0], paper[1:]), site, [STAGES["train"]])
    assert any("to save and resume" in error for error in errors) == is_refused


def test_a_job_and_a_worker_find_the_programs_of_an_environment_that_is_not_active(numfill, quick):
    script, _ = scripts_in(numfill("slurm", *quick, "--dry-run", "--site", save("s.yaml", {})))[
        "infer"
    ]
    in_job = script.partition("export NUMFILL_PAUSE_FILE")[0] + "command -v pytest"
    in_worker = "import shutil, numfill.process_setup as setup; setup.claim_process(); "
    in_worker += "print(shutil.which('pytest'))"
    for command in (["/bin/bash", "-c", in_job], [sys.executable, "-c", in_worker]):
        found = subprocess.check_output(command, env={"PATH": "/absent"}, text=True)
        assert Path(found.strip()).parent == Path(sys.executable).parent


def test_site_wide_options_and_containers_reach_every_job(numfill, quick):
    site = {"qos": "long", "constraint": "[a100|h100]", "options": ["--mail-type=FAIL"]}
    site |= {"container": "apptainer exec 'my image.sif'", "python": "python3"}
    site |= {"srun_options": ["--container-image=x"], "data": {"constraint": "cpu"}}
    arguments = ["train.deepspeed=zero2", "--dry-run", "--doctor", "--site", save("s.yaml", site)]
    jobs = scripts_in(numfill("slurm", *quick, *arguments))
    prefix = f"--container-image=x --container-workdir={Path.cwd()} apptainer exec 'my image.sif'"
    for script, command in jobs.values():
        assert ("#SBATCH --qos=long" in script, "--mail-type=FAIL" in command) == (True, True)
        subprocess.run(["bash", "-n"], input=script, text=True, check=True)
    assert next(iter(jobs)) == "doctor"
    assert "--constraint=cpu" in jobs["prepare"][0]
    assert "--constraint=[a100|h100]" in jobs["infer"][0]
    assert f"{prefix} python3 -m numfill infer" in jobs["infer"][0]
    assert f"NUMFILL_RANK_PREFIX={shlex.quote(prefix)}" in jobs["train"][0]
    assert f"\n{sys.executable} -m numfill train" in jobs["train"][0]


def test_finished_stages_are_skipped_and_data_stages_get_no_gpu(numfill, quick):
    settings = [*quick, "discover.keep=all"]
    numfill("prepare", *settings)
    jobs = scripts_in(numfill("slurm", *settings, "--dry-run", "--until", "align"))
    assert list(jobs) == ["discover+augment+align"]
    assert not any("--gres" in script for script, _ in jobs.values())


def test_paths_stay_text_in_a_script(numfill, quick, monkeypatch):
    odd = Path('it\'s a "$(touch ran)" 50%j').resolve()
    odd.mkdir()
    monkeypatch.chdir(odd)
    site = save("site.yaml", {"setup": ["pwd", "exit"]})
    jobs = scripts_in(numfill("slurm", *quick, "--site", site, "--dry-run", "--until", "prepare"))
    script, command = jobs["prepare"]
    printed = subprocess.run(["bash"], input=script, text=True, capture_output=True, check=True)
    assert (printed.stdout, Path("ran").exists()) == (f"{odd}\n", False)
    assert Path(shlex.split(script.splitlines()[-1])[-1]).parent == odd / RUN / "slurm"
    assert "50%%j/runs/demo/slurm/prepare-%j.log" in shlex.split(command)[-2]


@pytest.mark.parametrize(
    ("site", "message"),
    [
        ("trian:\n  gpus: 8", "Did you mean `train.gpus`?"),
        ("account: 'a\n\n  touch x'", "`account`"),
        ("train:\n  time: soon", "as Slurm does"),
        ("infer:\n  gpus: -1", "site.yaml: `infer.gpus`"),
        ("infer:\n  nodes: 2", "unknown key `infer.nodes`"),
        ("train: 8", "`train` is a section"),
    ],
)
def test_a_bad_site_profile_is_refused(numfill, quick, site, message):
    Path("site.yaml").write_text(site)
    assert message in numfill("slurm", *quick, code=2).err


def test_each_job_size_that_a_stage_can_declare_is_a_section_of_the_site():
    sections = {name for name, value in Site() if isinstance(value, JobSize)}
    assert sections == set(get_args(JobSizeName))


def test_submitting_needs_a_site_profile(numfill, quick):
    assert "no site profile" in numfill("slurm", *quick, code=2).err


@pytest.mark.slow
def test_each_slurm_task_takes_its_own_rank(numfill, paper):
    script, _ = scripts_in(numfill("slurm", *paper, "--dry-run"))["train"]
    assert "RANK" not in script
    task = {"SLURM_PROCID": "9", "SLURM_LOCALID": "1", "SLURM_NTASKS": "64"}
    assert rank_variables(task) == {"RANK": "9", "LOCAL_RANK": "1", "WORLD_SIZE": "64"}


def test_each_job_has_a_port_of_its_own_below_the_ephemeral_range(monkeypatch):
    from numfill.training.distributed.launch import _rendezvous

    job = {"SLURM_JOB_ID": "98765432", "SLURM_CPUS_PER_TASK": "1"}
    for name, value in (job | {"NUMFILL_SRUN": "2", "NUMFILL_RENDEZVOUS": "127.0.0.1"}).items():
        monkeypatch.setenv(name, value)
    with (
        _rendezvous(cluster_environment()) as (_, first),
        _rendezvous(cluster_environment()) as (_, second),
    ):
        assert 25432 <= first < second < 32768
