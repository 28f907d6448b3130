"""The command as users get it: from make, a wheel or git."""

import json
import subprocess
import sys
import sysconfig
import tomllib
import venv
from pathlib import Path

import pytest

from numfill.stages.pipeline import STAGES
from support.files import ROOT, RUN, load
from support.server import served
from support.stories import pdf_file, web_page, word_file

ONE_HEADLINE = ["--news", "Fire hurt 14 people and burnt 61 cars.", "--headline", "____ Cars Burn"]


def call(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def imported_by(*arguments):
    timings = call(sys.executable, "-X", "importtime", "-m", "numfill", *arguments).stderr
    return {line.rpartition("|")[2].strip() for line in timings.splitlines()}


@pytest.mark.slow
def test_help_and_a_run_with_nothing_to_do_load_no_torch(numfill, quick):
    numfill("run", *quick)
    for arguments in (["--help"], ["run", *quick]):
        modules = imported_by(*arguments)
        assert "typer" in modules
        assert not modules & {"torch", "transformers", "datasets", "openai"}


def test_the_built_in_model_answers_without_torch(builtin_cache):
    modules = imported_by("predict", *ONE_HEADLINE)
    assert "onnxruntime" in modules
    assert not modules & {"torch", "transformers", "datasets", "openai"}


def test_every_stage_is_a_command_and_a_make_target():
    for stage in STAGES:
        assert f"numfill {stage} " in call("make", "-C", ROOT, "-n", stage).stdout


def test_make_passes_settings_as_text(tmp_path):
    folder = tmp_path / "a b;$(echo c)"
    use_this_install = ["INSTALLED=", f"BIN={sysconfig.get_path('scripts')}"]
    settings = f'SET=run_dir="{folder}" data.train=[data/sample/train.json]'
    call("make", "-C", ROOT, "prepare", settings, *use_this_install)
    assert (folder / "prepare" / "manifest.json").is_file()


@pytest.fixture(scope="module")
def install(tmp_path_factory):
    """Into an environment that starts empty, so it has only the dependencies that numfill names."""
    folder = tmp_path_factory.mktemp("env")
    venv.create(folder)
    pip = [sys.executable, "-m", "pip", "--python", folder / "bin" / "python"]

    def installed(requirement, replacing=("numfill", "numfill-lite")):
        call(*pip, "uninstall", "--yes", *replacing)
        call(*pip, "install", "--no-compile", "--constraint", ROOT / "constraints.txt", requirement)
        return folder / "bin" / "numfill"

    return installed


def test_lite_has_numfills_own_ranges():
    whole, lite = (
        set(tomllib.loads((ROOT / name).read_text("utf-8"))["project"]["dependencies"])
        for name in ("pyproject.toml", "lite/pyproject.toml")
    )
    assert lite < whole


@pytest.mark.slow
def test_lite_is_small_and_checks_a_word_file_and_serves(tmp_path, install, builtin_cache):
    """This comes first, while the environment is empty."""
    call(sys.executable, "-m", "build", "--outdir", tmp_path, ROOT / "lite")
    Path("story.docx").write_bytes(word_file())
    one_file = ["--news-file", "story.docx", "--headline", "Ferry Fire Hurts 41"]
    for requirement in (f"git+{ROOT.as_uri()}#subdirectory=lite", next(tmp_path.glob("*.whl"))):
        command = install(requirement)
        assert json.loads(call(command, "check", *one_file).stdout)["suggestion"] == "14"
    files = [path for path in command.parents[1].rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) < 600e6
    assert not list(command.parents[1].glob("lib/*/site-packages/torch*"))
    with served(tmp_path, "--ranker-only", command=[command]) as server:
        assert "Try an example" in server.ask("/")[1]
        assert "14 people" in server.ask("/read?name=a.pdf", pdf_file())[1]["news"]
        assert "14 people" in server.ask("/read?name=a.html", web_page().encode())[1]["news"]
    refused = subprocess.run([command, "run", "demo"], capture_output=True, text=True)
    assert refused.returncode == 2 and "pip install ." in refused.stderr


@pytest.mark.slow
def test_a_wheel_answers_and_runs_the_real_demo_outside_the_checkout(
    tmp_path, install, builtin_cache
):
    call(sys.executable, "-m", "build", "--outdir", tmp_path, ROOT)
    command = install(next(tmp_path.glob("*.whl")), replacing=["numfill"])  # On top of lite.
    assert json.loads(call(command, "predict", *ONE_HEADLINE).stdout)["answer"] == "61"
    printed = call(command, "run", "demo").stdout
    assert "accuracy: " in printed
    assert len(Path(printed.split("submission: ")[1].strip()).read_text().splitlines()) == 13
    metrics = load(RUN / "evaluate/metrics.json")
    # It gets about 17 of 24. The margin is for other processors' arithmetic.
    assert metrics["correct"] >= 15 and metrics["by_kind"]["reasoning"]["correct"] >= 4


@pytest.mark.slow
def test_a_git_install_answers_and_runs_the_demo_elsewhere(install, quick, builtin_cache):
    command = install(f"git+{ROOT.as_uri()}")
    assert json.loads(call(command, "predict", *ONE_HEADLINE).stdout)["answer"] == "61"
    assert "submission: " in call(command, "run", *quick).stdout


@pytest.mark.slow
def test_the_vllm_and_deepspeed_extras_resolve_together(tmp_path):
    """With the makers' packages. uv reads only their metadata, where pip would download them."""
    command = [sys.executable, "-m", "uv", "pip", "compile", ROOT / "pyproject.toml", "--quiet"]
    options = ["--extra=vllm", "--extra=deepspeed", "--python-platform=x86_64-manylinux_2_35"]
    pins = call(*command, *options, f"--python={sys.executable}").stdout.splitlines()
    assert {"vllm", "deepspeed", "torch", "transformers"} <= {p.partition("==")[0] for p in pins}
