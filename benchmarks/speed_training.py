"""Training speed and memory.

Each trainer has a process, and they take one step each in turn, so that all meet the same load.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import torch
from speed_training_worker import BATCH

from numfill.corpora.records import Headline
from numfill.models.devices import computes_in_bfloat16
from numfill.models.encoding import PromptEncoder
from numfill.models.loading import empty_model
from numfill.models.packing.matrix_products import linear, prefers_onednn
from numfill.models.source import ModelSource


def time_training(
    source: ModelSource, encoder: PromptEncoder, rows: list[Headline], rounds: int, names: list[str]
) -> tuple[dict[str, list[float]], dict[str, float]]:
    """Each trainer's useful GFLOP/s in each round, and its peak memory in GB."""
    encoded = [
        (encoder.encode(row.news, row.masked_headline).ids, encoder.family.target_ids(row.answer))
        for row in rows[: BATCH * (rounds + 1)]
    ]
    model = empty_model(encoder.family)
    weights = sum(p.numel() for p in model.get_decoder().parameters())
    weights -= model.get_input_embeddings().weight.numel()
    rates, memory = defaultdict(list), {}
    with ExitStack() as stack:
        file = Path(stack.enter_context(tempfile.TemporaryDirectory()), "rows.json")
        file.write_text(json.dumps(encoded))
        workers = {}
        for name in names:
            workers[name] = stack.enter_context(start_worker(name, source, file))
            step_result(workers[name], file)  # The first step only warms up.
        for step in range(1, rounds + 1):
            tokens = sum(len(p) + len(t) for p, t in encoded[BATCH * step : BATCH * (step + 1)])
            for name, rate in matrix_products(source, model.config, tokens).items():
                rates[name].append(rate)
            for name, worker in workers.items():
                print(file=worker.stdin, flush=True)  # An empty line starts its next step.
                seconds, peak = step_result(worker, file)
                # A forward and a backward pass take 6 operations for each weight and token.
                rates[name].append(6 * weights * tokens / seconds / 1e9)
                memory[name] = round(peak / 1e9, 2)
                print(f"train, round {step}: {name} {rates[name][-1]:.1f} GFLOP/s", file=sys.stderr)
    return rates, memory


def start_worker(name: str, source: ModelSource, file: Path) -> subprocess.Popen:
    script = Path(__file__).with_name("speed_training_worker.py")
    with file.with_suffix(".log").open("a") as log:
        command = [sys.executable, script, name, source.location, file]
        pipe = subprocess.PIPE
        return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=log, text=True)


def step_result(worker: subprocess.Popen, file: Path) -> list[float]:
    line = worker.stdout.readline()
    if not line:
        sys.exit(file.with_suffix(".log").read_text())
    return [float(number) for number in line.split()]


def matrix_products(source: ModelSource, config, tokens: int) -> dict[str, float]:
    """GFLOP/s for a step's tokens through one feed-forward matrix, by torch.mm and by numfill."""
    tensor_options = {
        "device": "cuda" if torch.cuda.is_available() else "cpu",
        "dtype": torch.bfloat16 if computes_in_bfloat16(source.settings) else torch.float32,
    }
    inputs = torch.randn(tokens, config.hidden_size, **tensor_options)
    weight = torch.randn(config.intermediate_size, config.hidden_size, **tensor_options)
    outputs = inputs @ weight.T
    gigaflops = 2 * tokens * weight.numel() / 1e9
    plain = ours = _calls_per_second(lambda: torch.mm(inputs, weight.T, out=outputs))
    if inputs.is_cpu and inputs.dtype == torch.float32 and prefers_onednn():
        ours = _calls_per_second(lambda: linear(inputs, weight))
    return {"matrix_product": gigaflops * plain, "our_matrix_product": gigaflops * ours}


def _calls_per_second(product: Callable[[], torch.Tensor]) -> float:
    product()
    calls, started = 0, time.perf_counter()
    while (seconds := time.perf_counter() - started) < 2:
        for _ in range(10):
            outputs = product()
        calls += 10
        outputs[0, 0].item()  # Reading a value waits for a GPU to finish.
    return calls / seconds
