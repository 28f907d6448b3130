"""The checks of `gpu_checks.py` that measure training: its memory and its speed."""

import logging
import time
from contextlib import suppress
from dataclasses import replace
from typing import Any

import torch
import transformers
from gpu_models import Bench, Skipped

from numfill.extras import is_installed
from numfill.models.devices import device_of
from numfill.models.family import IGNORED
from numfill.models.loading import empty_model, free_memory, load_family, load_weights
from numfill.training.fine_tuning import fine_tune
from numfill.training.job import TrainingJob, TrainingRow
from numfill.training.memory import GPU_OVERHEAD_BYTES, MemoryModel, ModelShape

_BATCH_SIZE = 8


class _Enough(Exception):
    """The last step has been timed, and saving the model would only take time."""


class _StepClock(logging.Handler, transformers.TrainerCallback):
    """Notes when each step's loss is logged, by numfill or by a Trainer. That waits for the GPU."""

    def __init__(self, steps: int) -> None:
        super().__init__()
        self._steps = steps
        self.times: list[float] = []

    def emit(self, record: logging.LogRecord) -> None:
        if ", loss " in record.getMessage():
            self.on_log()

    def on_log(self, *_args: Any, **_kwargs: Any) -> None:
        self.times.append(time.perf_counter())
        if len(self.times) == self._steps:
            raise _Enough


def _numfill_step_times(job: TrainingJob, rows: list[TrainingRow], steps: int) -> list[float]:
    clock, log = _StepClock(steps), logging.getLogger("numfill")
    log.setLevel(logging.INFO)
    log.addHandler(clock)
    try:
        with suppress(_Enough):
            fine_tune(replace(job, pause_file=None), rows)
    finally:
        log.removeHandler(clock)
    return clock.times


def _plain_step_times(job: TrainingJob, rows: list[TrainingRow], steps: int) -> list[float]:
    """A Trainer as its docs set one up: padded batches, and the model's own loss."""
    family, clock = load_family(job.source), _StepClock(steps)
    dataset = [
        {
            "input_ids": [*row.prompt, *row.target],
            "labels": [*[IGNORED] * len(row.prompt), *row.target],
        }
        for row in rows
    ]
    arguments = transformers.TrainingArguments(
        str(job.folder),
        max_steps=steps,
        per_device_train_batch_size=_BATCH_SIZE,
        bf16=True,
        use_cpu=device_of(job.source.settings) == "cpu",
        optim="adamw_torch_fused",
        logging_steps=1,
        save_strategy="no",
        disable_tqdm=True,
        report_to=[],
    )
    model = load_weights(job.source, family.model_class, torch.float32)
    collator = transformers.DataCollatorForSeq2Seq(family.tokenizer)
    trainer = transformers.Trainer(model, arguments, collator, dataset, callbacks=[clock])
    trainer.remove_callback(transformers.PrinterCallback)
    with suppress(_Enough):
        trainer.train()
    return clock.times


def _matrix_peak(device: str, size: int) -> float:
    """The operations a second of a large bfloat16 product."""
    matrix, best = torch.randn(size, size, device=device, dtype=torch.bfloat16), 0.0
    for _ in range(3):
        started = time.perf_counter()
        for _ in range(20):
            product = matrix @ matrix
        product[0, 0].item()  # This waits for the GPU.
        best = max(best, 20 * 2 * size**3 / (time.perf_counter() - started))
    return best


def time_training(bench: Bench) -> dict[str, Any]:
    """Both take the same rows twice, and the second epoch is timed. No speed fails the check."""
    epoch = 2 if bench.tiny else 20
    rows = bench.rows("chat", epoch * _BATCH_SIZE)
    job = bench.job("chat", max_steps=2 * epoch, batch_size=_BATCH_SIZE)
    tokens, speeds = sum(len(row.prompt) + len(row.target) for row in rows), {}
    for name, step_times in {"numfill": _numfill_step_times, "plain": _plain_step_times}.items():
        times = step_times(job, rows, 2 * epoch)
        speeds[name] = tokens / (times[2 * epoch - 1] - times[epoch - 1])
        free_memory()
    model = empty_model(load_family(job.source))
    # A token takes 6 operations for each weight. Embeddings and the head hardly count here.
    operations = 6 * model.num_parameters(exclude_embeddings=True) * speeds["numfill"]
    peak = _matrix_peak(device_of(job.source.settings), 256 if bench.tiny else 8192)
    return {
        "passed": True,
        "tokens_per_second": speeds,
        "speedup": speeds["numfill"] / speeds["plain"],
        "matrix_peak_tflops": peak / 1e12,
        "share_of_peak": operations / peak,
    }


def check_memory_plan(bench: Bench) -> dict[str, Any]:
    """`plan` is for a batch of the longest rows, and must not promise less than that takes."""
    longest = max(bench.rows("chat", 64), key=lambda row: len(row.prompt))
    on_cuda, figures = device_of(bench.settings) == "cuda", {}
    variants = {"plain": {}, "activation_checkpointing": {"activation_checkpointing": True}}
    if on_cuda and is_installed("bitsandbytes"):
        variants["qlora"] = {"activation_checkpointing": True, "lora": {"enabled": True, "bits": 4}}
    for name, settings in variants.items():
        job = bench.job("chat", max_steps=3, batch_size=_BATCH_SIZE, **settings)
        shape, tokens = ModelShape.of(empty_model(load_family(job.source))), len(longest.target)
        planned = MemoryModel(shape, job.settings, 2, len(longest.prompt) + tokens, tokens).per_gpu(
            1
        )
        free_memory()
        if on_cuda:
            torch.cuda.reset_peak_memory_stats()
        _numfill_step_times(job, [longest] * _BATCH_SIZE, 2)
        measured = torch.cuda.max_memory_reserved() if on_cuda else 0
        # The plan's overhead is for CUDA and NCCL, which torch's count leaves out.
        figures[name] = {
            "planned_gb": (planned - GPU_OVERHEAD_BYTES) / 1e9,
            "peak_gb": measured / 1e9,
        }
    if not on_cuda:
        raise Skipped("needs CUDA, to measure the peak")
    # The plan leaves a tenth of the card free for fragmentation.
    passed = all(0.9 * each["peak_gb"] <= each["planned_gb"] for each in figures.values())
    return {"passed": passed, **figures}
