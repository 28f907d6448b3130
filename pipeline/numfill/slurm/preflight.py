"""Find on the login node what would make a job fail, before it has waited in the queue."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from numfill.errors import NumfillError
from numfill.inference.settings import InferenceSettings
from numfill.models.source import find_model
from numfill.recipe import Recipe
from numfill.runs.run_folder import run_dir_of
from numfill.slurm.site import Site
from numfill.stages.contract import Stage

if TYPE_CHECKING:
    from numfill.training.memory import MemoryModel

# The job sizes in which one process runs a model, with its weights spread over the job's GPUs.
_INFERENCE_SIZES = ("discover", "infer")


def find_errors(recipe: Recipe, site: Site, stages: Sequence[Stage]) -> list[str]:
    """Every missing file or extra, and every setting that cannot work on this site."""
    errors = []
    for stage in stages:
        for step in (stage.settings, stage.check):
            try:
                step(recipe)
            except NumfillError as error:
                errors.append(str(error))
        errors += _size_errors(recipe, site, stage)
    return list(dict.fromkeys(errors))


def refuse_errors(recipe: Recipe, site: Site, stages: Sequence[Stage]) -> None:
    if errors := find_errors(recipe, site, stages):
        raise NumfillError("\n".join(errors))


def _size_errors(recipe: Recipe, site: Site, stage: Stage) -> Iterator[str]:
    size_name = stage.job_size_name(recipe)
    if size_name == "train" and site.train.ranks > 1 and not recipe.train.deepspeed:
        yield (
            f"the site gives training {site.train.ranks} ranks, but without train.deepspeed "
            "it uses one. Set train.deepspeed=zero2, or ask for one GPU."
        )
    gpus = site.job_size(size_name).gpus
    if size_name in _INFERENCE_SIZES and 0 < gpus < (recipe.vllm.tensor_parallel or 1):
        yield f"vllm.tensor_parallel is more than the site's {size_name}.gpus"


def capacity_warnings(recipe: Recipe, site: Site, stages: Sequence[Stage]) -> Iterator[str]:
    """Jobs that look too large for their GPUs, hosts or disk. Estimates must not stop a run."""
    if recipe.chat_model or not any(stage.may_load_model for stage in stages):
        return
    from numfill.models.encoding import open_encoder
    from numfill.runs.planning import memory_model

    encoder = open_encoder(find_model(recipe.model), recipe.prompt)
    memory = memory_model(recipe, encoder, InferenceSettings.of(recipe).decoding.max_new_tokens)
    gpus_to_infer = memory.fewest_to_infer(site.gpu_memory_gb * 1e9)
    for stage in stages:
        size_name = stage.job_size_name(recipe)
        if size_name == "discover" and recipe.discover.model not in (None, recipe.model.name):
            continue  # The estimate is for the recipe's model, and this job runs another.
        if size_name == "train":
            yield from _training_warnings(stage.name, memory, site, run_dir_of(recipe))
        elif size_name in _INFERENCE_SIZES and 0 < site.job_size(size_name).gpus < gpus_to_infer:
            yield f"{stage.name} cannot fit: the weights alone need {gpus_to_infer} GPUs"


def _training_warnings(
    name: str, memory: "MemoryModel", site: Site, run_dir: Path
) -> Iterator[str]:
    from numfill.runs.planning import gigabytes

    gpu_bytes, size = site.gpu_memory_gb * 1e9, site.train
    if size.gpus and not memory.fits(size.ranks, gpu_bytes):
        yield (
            f"{name} cannot fit: it needs {gigabytes(memory.per_gpu(size.ranks))} on each "
            f"of {size.ranks} GPUs. The fewest that fit: {memory.fewest_gpus(gpu_bytes)}."
        )
    per_host = memory.per_host(size.ranks, size.ranks_per_node)
    if size.memory_gb and per_host > size.memory_gb * 1e9:
        yield f"{name} cannot fit: it needs about {gigabytes(per_host)} on each host"
    free = _free_bytes(run_dir.absolute())
    if memory.disk > free:
        yield f"{name} needs about {gigabytes(memory.disk)} of disk; {gigabytes(free)} is free"


def _free_bytes(folder: Path) -> int:
    """The folder may not exist yet, so this measures its nearest ancestor that does."""
    existing = next(path for path in (folder, *folder.parents) if path.exists())
    return shutil.disk_usage(existing).free
