"""Check and time numfill on one GPU, and write one JSON file: `make test-gpu`.

It needs no network and no data: the models are random, in the shapes of real ones. With `--tiny` it
runs on any machine, which CI does so that the script keeps working. Its timings then mean nothing.
"""

import argparse
import json
import os
import shutil
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Any

import torch
from gpu_models import Bench, Skipped
from gpu_speed import check_memory_plan, time_training

from numfill.errors import NumfillError, Paused
from numfill.extras import is_installed
from numfill.inference.engine import Decoding, EngineSetup
from numfill.inference.selection import select_engine
from numfill.models.devices import announce_device, device_of, require_device
from numfill.models.family import to_device
from numfill.models.loading import free_memory, load_family, load_model
from numfill.models.packing.segments import Segment, packed_inputs, use_packed_attention
from numfill.quantities.numerals import is_answer
from numfill.recipe import InferStageSettings, VllmSettings
from numfill.storage.json_files import read_records, write_json
from numfill.training.distributed.cluster_environment import ClusterEnvironment
from numfill.training.distributed.launch import train_on_ranks
from numfill.training.fine_tuning import fine_tune
from numfill.training.job import ChoiceRow, QuestionRow
from numfill.training.trainers.loss import answer_loss


def check_packing(bench: Bench) -> dict[str, Any]:
    """In bfloat16, packing must come about as close to float32's results as padding does."""
    source = bench.source("chat")
    family, device = load_family(source), torch.device(device_of(source.settings))
    model, rows = load_model(source, family, torch.float32).to(device), bench.rows("chat", 4)
    padded = to_device(
        family.training_batch([r.prompt for r in rows], [r.target for r in rows]), device
    )
    padded_labels = padded.pop("labels")
    segments = [Segment([*r.prompt, *r.target[:-1]], logit_count=len(r.target)) for r in rows]
    packed_labels = torch.tensor([[token for r in rows for token in r.target]], device=device)

    def loss_and_gradient(inputs: Any, labels: Any, *, bfloat16: bool) -> tuple[float, Any]:
        with torch.autocast(device.type, torch.bfloat16, enabled=bfloat16):
            loss = answer_loss(model(**inputs), labels, packed_labels.numel())
        gradients = torch.autograd.grad(loss, list(model.parameters()))
        return loss.item(), torch.cat([gradient.flatten() for gradient in gradients])

    exact_loss, exact_gradient = loss_and_gradient(padded, padded_labels, bfloat16=False)

    def errors(inputs: Any, labels: Any) -> dict[str, float]:
        loss, gradient = loss_and_gradient(inputs, labels, bfloat16=True)
        distance = (gradient - exact_gradient).norm() / exact_gradient.norm()
        return {"loss": abs(loss / exact_loss - 1), "gradient": distance.item()}

    of_padded = errors(padded, padded_labels)
    use_packed_attention(model)
    of_packed = errors(packed_inputs(segments, device), packed_labels)
    passed = of_packed["loss"] < 0.01 and of_packed["gradient"] < 2 * of_padded["gradient"]
    return {"passed": passed, "padded_errors": of_padded, "packed_errors": of_packed}


def check_family(
    bench: Bench, name: str, deepspeed: str | None = None, bits: int | None = None
) -> dict[str, Any]:
    """Train one step in bfloat16, stop, resume to the end with validation, and answer."""
    if deepspeed and not is_installed("deepspeed"):
        raise Skipped("needs the extra `deepspeed`")
    if bits and not is_installed("bitsandbytes"):
        raise Skipped("needs the extra `bitsandbytes`")
    source, rows = bench.source(name), bench.rows(name, 8)
    family = load_family(source)
    settings = {"max_steps": 3, "batch_size": 4, "eval_steps": 3, "objective": family.objective}
    settings["lora"] = {"enabled": bool(bits), "bits": bits, "merge": False}
    job = bench.job(name, **settings, deepspeed=deepspeed, ranks=1)
    if family.objective == "choose":
        choices = [family.first_token_ids(answer) for answer in ("1", "2")]
        training = validation = [ChoiceRow(row.prompt, choices, [-0.7, -0.7], 0) for row in rows]
    else:
        training, validation = rows, [QuestionRow(rows[0].prompt, "1", worked=False)]
    train = partial(train_on_ranks, cluster=ClusterEnvironment()) if deepspeed else fine_tune

    job.pause_file.touch()
    try:
        train(job, training, validation)
    except Paused:
        job.pause_file.unlink()
    paused = (job.folder / "checkpoint-1").is_dir() and not job.is_finished()
    train(job, training, validation)
    losses = [entry["loss"] for entry in read_records(job.log_file, dict)]
    with_adapter = replace(source, adapter=str(job.model_folder), bits=bits)
    trained = with_adapter if bits else bench.source_at(job.model_folder)
    replies = _replies(trained, "transformers", rows)
    # Every row has the same answer, so even three steps must bring the loss down.
    passed = paused and len(losses) == 3 and losses[-1] < losses[0] and all(map(_is_sound, replies))
    return {"passed": passed, "losses": losses}


def check_vllm(bench: Bench) -> dict[str, Any]:
    if not is_installed("vllm"):
        raise Skipped("needs the extra `vllm`")
    source, rows = bench.source("chat"), bench.rows("chat", 4)
    ours, theirs = (_replies(source, engine, rows) for engine in ("vllm", "transformers"))
    pairs = (
        pair
        for a, b in zip(ours, theirs, strict=True)
        for pair in zip(a.scores, b.scores, strict=True)
    )
    difference = max(abs(a / b - 1) for a, b in pairs)
    return {
        "passed": difference < 0.05 and all(map(_is_sound, ours)),
        "score_difference": difference,
    }


def _replies(source: Any, engine_name: str, rows: Any) -> list[Any]:
    family, decoding = load_family(source), Decoding(4, True, 0, None, scored=True)
    setup = EngineSetup(
        source, family, 1024, InferStageSettings(), VllmSettings(gpu_memory_share=0.3)
    )
    engine = select_engine(engine_name, source, family, set()).open(setup)
    try:
        replies = dict(
            engine.generate([row.prompt for row in rows], decoding, [["1", "25"]] * len(rows))
        )
    finally:
        engine.close()
    return [replies[index] for index in range(len(rows))]


def _is_sound(reply: Any) -> bool:
    has_scores = len(reply.scores) == 2 and all(-1e4 < score <= 0 for score in reply.scores)
    return has_scores and (reply.cut or is_answer(reply.text.strip()))


CHECKS: dict[str, Callable[[Bench], dict[str, Any]]] = {
    "packed_equals_padded": check_packing,
    **{name: partial(check_family, name=name) for name in ("chat", "encoder_decoder", "masked")},
    "planned_memory": check_memory_plan,
    "training_speed": time_training,
    "qlora": partial(check_family, name="chat", bits=4),
    "zero3": partial(check_family, name="chat", deepspeed="zero3"),
    "vllm": check_vllm,
}


def run_check(name: str, bench: Bench) -> dict[str, Any]:
    """One check's failure must not cost the others their turn on a GPU that was hard to get."""
    started = time.monotonic()
    try:
        result = CHECKS[name](bench)
        result["status"] = "passed" if result.pop("passed") else "failed"
    except Skipped as reason:
        result = {"status": "skipped", "reason": str(reason)}
    except Exception:
        result = {"status": "failed", "error": traceback.format_exc()}
    shutil.rmtree(bench.work_folder, ignore_errors=True)
    free_memory()
    return result | {"seconds": round(time.monotonic() - started, 1)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tiny", action="store_true", help="use tiny models, on any device")
    parser.add_argument("--only", nargs="+", choices=CHECKS, default=list(CHECKS))
    parser.add_argument("--output", type=Path, default=Path("gpu-checks.json"))
    arguments = parser.parse_args()
    # A plain Trainer would take every GPU that it sees.
    os.environ["CUDA_VISIBLE_DEVICES"] = os.environ.get("CUDA_VISIBLE_DEVICES", "0").split(",")[0]
    with tempfile.TemporaryDirectory(prefix="numfill-gpu-") as folder:
        bench = Bench(Path(folder), tiny=arguments.tiny)
        try:
            require_device(bench.settings)
        except NumfillError as error:
            sys.exit(f"{str(error).partition('. To use')[0]}. With --tiny, this needs no GPU.")
        report = announce_device("gpu checks", bench.settings) | {
            "tiny": arguments.tiny,
            "versions": {name: metadata.version(name) for name in ("torch", "transformers")},
            "checks": {},
        }
        for name in arguments.only:
            result = report["checks"][name] = run_check(name, bench)
            print(name, json.dumps(result), flush=True)
            write_json(arguments.output, report)  # A time limit then loses only the checks to come.
    sys.exit(any(result["status"] == "failed" for result in report["checks"].values()))


if __name__ == "__main__":
    main()
