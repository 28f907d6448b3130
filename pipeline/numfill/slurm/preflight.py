"""Find on the login node what would make a job fail, before it has waited in the queue."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from numfill.errors import NumfillError
from numfill.extras import is_installed
from numfill.inference.settings import InferenceSettings
from numfill.models.source import find_model
from numfill.recipe import Recipe
from numfill.runs.run_folder import run_dir_of
from numfill.slurm.site import Site
from numfill.stages.contract import Stage

if TYPE_CHECKING:
    from numfill.models.family import Family
    from numfill.training.memory import MemoryModel

# The job sizes in which one process runs a model, with its weights spread over the job's GPUs.
_INFERENCE_SIZES = ("discover", "infer")
_SLURM_GIGABYTE = 2**30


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
        with suppress(NumfillError):  # A model that is missing has been listed above.
            errors += _inference_errors(recipe, site, stage)
            errors += _host_errors(recipe, site, stage)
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


def _inference_errors(recipe: Recipe, site: Site, stage: Stage) -> Iterator[str]:
    """Unlike training's, this memory is plain arithmetic, and `infer` would fail days later."""
    size_name = stage.job_size_name(recipe)
    gpus = site.job_size(size_name).gpus
    # The figures are for the recipe's model, and `discover` may run another.
    is_other_model = size_name == "discover" and recipe.discover.model not in (
        None,
        recipe.model.name,
    )
    if (
        size_name not in _INFERENCE_SIZES
        or not gpus
        or is_other_model
        or recipe.model.device == "cpu"
    ):
        return
    from numfill.runs.inference_memory import InferenceMemory
    from numfill.runs.planning import gigabytes

    family, training = _memory(recipe)
    if size_name == "discover":  # The classifier is never quantized.
        recipe = recipe.model_copy(
            update={"train": recipe.train.model_copy(update={"enabled": False})}
        )
    memory, gpu_bytes = (
        InferenceMemory.of(recipe, family.config, training),
        site.gpu_memory_gb * 1e9,
    )
    engine = recipe.discover.engine if size_name == "discover" else recipe.infer.engine
    spreads = engine == "vllm" or (
        engine == "auto" and "vllm" in family.engines and is_installed("vllm")
    )
    most = max(count for count in memory.usable_counts if count <= gpus)
    used = (recipe.vllm.tensor_parallel or most) if spreads else 1
    if not memory.fits(used, gpu_bytes):
        rule = "vLLM must share its heads out evenly" if spreads else "only vLLM takes more"
        yield (
            f"{stage.name} cannot fit: it would use {used} of its GPUs ({rule}), and need "
            f"{gigabytes(memory.per_gpu(used))} on each. With gpu_memory_gb: "
            f"{site.gpu_memory_gb:g}, the fewest that fit: {memory.fewest_gpus(gpu_bytes)}."
        )


def _host_errors(recipe: Recipe, site: Site, stage: Stage) -> Iterator[str]:
    """This too is arithmetic, and the job would be killed only at its first requeue."""
    size = site.train
    if stage.job_size_name(recipe) != "train" or not size.memory_gb:
        return
    from numfill.runs.planning import gigabytes

    memory, ranks = _memory(recipe)[1], (size.ranks, size.ranks_per_node)
    if memory.tensors_per_host(*ranks) > size.memory_gb * _SLURM_GIGABYTE:
        yield (
            f"{stage.name} cannot fit: to save and resume, it needs about "
            f"{gigabytes(memory.per_host(*ranks))} on each host, and the site's train.memory_gb is "
            f"{size.memory_gb}. Raise that, or use more nodes."
        )


def _memory(recipe: Recipe) -> tuple["Family", "MemoryModel"]:
    from numfill.models.encoding import open_encoder
    from numfill.models.loading import empty_model
    from numfill.runs.planning import memory_model

    encoder = open_encoder(find_model(recipe.model), recipe.prompt)
    reply_tokens = InferenceSettings.of(recipe).decoding.max_new_tokens
    return encoder.family, memory_model(recipe, empty_model(encoder.family), reply_tokens)


def capacity_warnings(recipe: Recipe, site: Site, stages: Sequence[Stage]) -> Iterator[str]:
    """Whether training looks too large for its GPUs, hosts or disk. An estimate stops no run."""
    for stage in stages:
        if stage.job_size_name(recipe) == "train":
            yield from _training_warnings(stage.name, _memory(recipe)[1], site, run_dir_of(recipe))


def _training_warnings(
    name: str, memory: "MemoryModel", site: Site, run_dir: Path
) -> Iterator[str]:
    from numfill.runs.planning import free_disk_bytes, gigabytes

    gpu_bytes, size = site.gpu_memory_gb * 1e9, site.train
    if size.gpus and not memory.fits(size.ranks, gpu_bytes):
        yield (
            f"{name} cannot fit: it needs {gigabytes(memory.per_gpu(size.ranks))} on each "
            f"of {size.ranks} GPUs. The fewest that fit: {memory.fewest_gpus(gpu_bytes)}."
        )
    per_host = memory.per_host(size.ranks, size.ranks_per_node)
    if size.memory_gb and per_host > size.memory_gb * _SLURM_GIGABYTE:
        yield f"{name} may not fit: it needs about {gigabytes(per_host)} on each host"
    free = free_disk_bytes(run_dir)
    if memory.disk > free:
        yield f"{name} needs about {gigabytes(memory.disk)} of disk; {gigabytes(free)} is free"
