"""The device and the precision that a model runs in."""

import logging
import os
from pathlib import Path

import torch

from numfill.errors import NumfillError
from numfill.recipe import PretrainedSettings

log = logging.getLogger(__name__)

# Slurm sets one of these in a job that has GPUs. The first is a count, and the others list ids.
_SLURM_GPU_COUNT, _SLURM_GPU_IDS = "SLURM_GPUS_ON_NODE", ("SLURM_JOB_GPUS", "SLURM_STEP_GPUS")
_NVIDIA_DRIVER = Path("/dev/nvidiactl")


def device_of(settings: PretrainedSettings) -> str:
    """This never raises, as a login node must check recipes for GPUs that it does not have."""
    if settings.device != "auto":
        return settings.device
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def require_device(settings: PretrainedSettings) -> None:
    """Call this before work that would take days on a CPU, where a GPU was meant."""
    if settings.device == "mps" and not torch.backends.mps.is_available():
        raise NumfillError("model.device=mps, but torch finds no Apple GPU here")
    if settings.device in ("cpu", "mps") or torch.cuda.is_available():
        return
    advice = f"{why_no_cuda()}. To use the CPU, set model.device=cpu."
    if settings.device == "cuda":
        raise NumfillError(f"model.device=cuda, but {advice}")
    if _job_has_gpus():
        raise NumfillError(f"this job was given GPUs, but {advice}")
    if _NVIDIA_DRIVER.exists() and os.environ.get("CUDA_VISIBLE_DEVICES") != "":
        log.warning("warning: this machine has NVIDIA's driver, but %s", advice)


def _job_has_gpus() -> bool:
    has_count = os.environ.get(_SLURM_GPU_COUNT, "0") != "0"
    return has_count or any(os.environ.get(name) for name in _SLURM_GPU_IDS)


def why_no_cuda() -> str:
    if torch.version.cuda is None:
        return f"torch {torch.__version__} was built without CUDA"
    try:
        torch.cuda.init()  # type: ignore[no-untyped-call]
    except RuntimeError as error:  # This names the cause, such as a driver that is too old.
        return f"torch cannot start CUDA {torch.version.cuda} ({str(error).splitlines()[0]})"
    return "torch sees no GPU"


def computes_in_bfloat16(settings: PretrainedSettings) -> bool:
    """On a CPU without instructions for it, bfloat16 is several times slower than float32."""
    if settings.dtype not in ("auto", "fastest"):
        return settings.dtype == "bfloat16"
    device = device_of(settings)
    if device == "cuda":
        return torch.cuda.is_available() and torch.cuda.is_bf16_supported(including_emulation=False)
    # The oldest versions of torch that numfill admits cannot say, and so stay in float32.
    capabilities: dict[str, object] = getattr(torch.cpu, "get_capabilities", dict)()
    return (device, settings.dtype) == ("cpu", "fastest") and bool(capabilities.get("avx512_bf16"))


def announce_device(label: str, settings: PretrainedSettings) -> dict[str, str]:
    """Log where a model runs, and return the same for its stage's manifest."""
    device = device_of(settings)
    if device == "cuda":
        device = f"cuda ({torch.cuda.get_device_name()})"
    dtype = "bfloat16" if computes_in_bfloat16(settings) else "float32"
    log.info("%s on %s, in %s", label, device, dtype)
    return {"device": device, "dtype": dtype}
