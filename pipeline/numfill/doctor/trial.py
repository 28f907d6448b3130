"""Run a recipe on a tiny, random model of its architecture, with its real dtype, ranks and engine.

The trial is an ordinary run on the shipped sample, so it takes the same code as the real one.
"""

import math
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from numfill.errors import NumfillError, Paused
from numfill.inference.selection import is_remote
from numfill.models.loading import load_family
from numfill.models.shrinking import HEADS, save_tiny_model
from numfill.models.source import find_model
from numfill.recipe import Recipe
from numfill.runs.recipe_files import with_values
from numfill.runs.run_folder import run_dir_of
from numfill.runs.runner import run_stages
from numfill.training.distributed.cluster_environment import ClusterEnvironment

_STEPS = 2
_MAX_PROMPT_TOKENS = 256


def try_recipe(recipe: Recipe, cluster: ClusterEnvironment, part: str | None) -> Iterator[str]:
    """Yield a line for each step that works, and raise at the first that does not.

    A job may take the `train` part and then the `infer` part in separate processes.
    """
    # Every node must see this folder, so it is in the run and not in a temporary one.
    folder = run_dir_of(recipe) / "doctor"
    trial = _trial_recipe(recipe, folder)
    if part != "infer":
        _clear(folder)
        yield from _make_models(recipe, folder)
        if recipe.train.enabled:
            yield from _train(trial, replace(cluster, pause_file=folder.absolute() / "pause"))
    if part != "train":
        yield from _answer(trial)
        _clear(folder)


def _clear(folder: Path) -> None:
    """Only what a trial writes, as a user may have a folder of this name."""
    for name in ("run", "model", "reranker"):
        shutil.rmtree(folder / name, ignore_errors=True)
    for pause_file in folder.glob("pause*"):
        pause_file.unlink()
    with suppress(OSError):  # It is removed only if it is now empty.
        folder.rmdir()


def _make_models(recipe: Recipe, folder: Path) -> Iterator[str]:
    models = {"model": recipe.model} if recipe.infer.enabled and not recipe.chat_model else {}
    models |= {"reranker": recipe.reranker_model} if recipe.reranks else {}
    for name, settings in models.items():
        family = load_family(find_model(settings))
        save_tiny_model(family, folder / name)
        yield f"made a tiny {family.config.model_type} in the shape of {settings.name}"


def _trial_recipe(recipe: Recipe, folder: Path) -> Recipe:
    train, parallel = recipe.train, recipe.vllm.tensor_parallel
    values: dict[str, Any] = {
        "run_dir": str(folder / "run"),
        "reuse_siblings": False,
        "model": {"name": str(folder / "model"), "revision": None},
        "data": {
            "train": "numfill:data/sample/train.json",
            **dict.fromkeys(("validation", "eval", "sample_submission")),
            "test": "numfill:data/sample/test.json",
            "validation_rows": 2,
            "max_train_rows": 16,
        },
        "prompt": {
            "max_tokens": min(recipe.prompt.max_tokens, _MAX_PROMPT_TOKENS),
            "shots": min(recipe.prompt.shots, 1),
        },
        "discover.enabled": False,
        "rerank.model": str(folder / "reranker"),
        "train": {
            "max_steps": _STEPS,
            "accumulation": min(train.accumulation, 2),
            "eval_steps": train.eval_steps and _STEPS,
            "frozen_layers": train.frozen_layers and 1,
            "report_to": [],
        },
        "infer.max_new_tokens": 4,
        "vllm.tensor_parallel": parallel and math.gcd(parallel, HEADS),
    }
    return with_values(recipe, values)


def _train(trial: Recipe, cluster: ClusterEnvironment) -> Iterator[str]:
    assert cluster.pause_file
    cluster.pause_file.touch()
    try:
        run_stages(trial, ["train"], cluster)
    except Paused:
        yield "trained one step, and saved a checkpoint"
    else:
        raise NumfillError("doctor: training did not pause. Do all the nodes see the run's folder?")
    finally:
        cluster.pause_file.unlink()
    details = run_stages(trial, ["train"], cluster)["train"].details
    ranks = (
        f"{details['ranks']} ranks of {trial.train.deepspeed}"
        if trial.train.deepspeed
        else "one process"
    )
    yield f"resumed, and saved the model: {ranks}, on {details['device']}, in {details['dtype']}"


def _answer(trial: Recipe) -> Iterator[str]:
    if trial.infer.enabled and is_remote(trial.infer.engine):
        yield f"did not try infer.engine={trial.infer.engine}, which asks a server"
        return
    # The ranks that trained the model are not this process's to count.
    trial = with_values(trial, {"train.ranks": None})
    manifests = run_stages(trial, ["postprocess"], ClusterEnvironment(is_trial=True))
    if trial.reranks:
        yield "reranked in ONNX Runtime"
    if infer := manifests.get("infer"):
        where = "{engine}, on {device}, in {dtype}".format_map(infer.details)
        yield f"answered {infer.rows_out} rows: {where}"
