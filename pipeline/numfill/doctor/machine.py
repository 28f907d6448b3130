"""What this machine has: devices, memory, disk, packages and cached models."""

import platform
import shutil
from collections.abc import Iterator
from contextlib import suppress
from importlib import metadata
from pathlib import Path

import psutil
import torch
from huggingface_hub import CacheNotFound, constants, scan_cache_dir

from numfill.encoders.session import thread_count
from numfill.extras import is_installed
from numfill.models.devices import why_no_cuda
from numfill.runs.manifest import installed_versions
from numfill.runs.planning import free_disk_bytes, gigabytes
from numfill.storage.cache import cache_dir


def describe_machine(run_dir: Path) -> Iterator[tuple[str, str]]:
    """Each line's label and text."""
    yield "host", f"{platform.node()}, {platform.system()} {platform.machine()}"
    versions = installed_versions().items()
    yield "versions", ", ".join(f"{name} {version}" for name, version in versions)
    yield "cpu", f"{thread_count()} threads, {torch.backends.cpu.get_cpu_capability()}"
    yield from (("gpu", line) for line in _gpus())
    memory = psutil.virtual_memory()
    yield "memory", f"{gigabytes(memory.available)} free of {gigabytes(memory.total)}"
    folders = {"runs": run_dir, "cache": cache_dir(), "models": Path(constants.HF_HUB_CACHE)}
    for purpose, folder in folders.items():
        yield "disk", f"{gigabytes(free_disk_bytes(folder))} free for {purpose}, in {folder}"
    extras = (f"{name} {_version(name)}" for name in ("deepspeed", "vllm"))
    slurm = "found" if shutil.which("sbatch") else "not found"
    yield "extras", f"{', '.join(extras)}, Slurm {slurm}"
    yield "cached models", ", ".join(_cached_models()) or "none"


def _gpus() -> Iterator[str]:
    if torch.backends.mps.is_available():
        yield "Apple's, through MPS"
        return
    if not torch.cuda.is_available():
        yield f"none: {why_no_cuda()}"
        return
    for index in range(torch.cuda.device_count()):
        gpu = torch.cuda.get_device_properties(index)
        yield f"{gpu.name}, {gigabytes(gpu.total_memory)}, CUDA {torch.version.cuda}"


def _version(extra: str) -> str:
    """A rebuild of an extra may have another name than the module that it provides."""
    if not is_installed(extra):
        return "not installed"
    return metadata.version(metadata.packages_distributions()[extra][0])


def _cached_models() -> list[str]:
    with suppress(CacheNotFound):
        repos = (repo for repo in scan_cache_dir().repos if repo.repo_type == "model")
        return sorted(f"{repo.repo_id} ({gigabytes(repo.size_on_disk)})" for repo in repos)
    return []
