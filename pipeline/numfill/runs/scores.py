"""A finished run's rows, answers and scores."""

from pathlib import Path
from typing import Any

from numfill.corpora.records import Headline, Prediction
from numfill.runs.manifest import MANIFEST, read_manifest, unchanged_stage, whole_stage
from numfill.storage import formats
from numfill.storage.json_files import read_records


def answered_rows(run_dir: Path, split: str) -> tuple[list[Headline], list[Prediction]]:
    unchanged_stage(whole_stage(run_dir, "postprocess"), "prepare", run_dir)
    rows = list(read_records(run_dir / "prepare" / f"{split}.jsonl", Headline))
    return rows, list(read_records(run_dir / "postprocess" / f"{split}.jsonl", Prediction))


def cross_validated_accuracy(run_dir: Path, metrics: dict[str, Any]) -> float | None:
    """On the validation rows, each answered by a blend that was fitted without it.

    A run that asks no model has no blend to fit.
    """
    postprocess, score = whole_stage(run_dir, "postprocess"), metrics["validation"]
    if not score["total"]:
        return None
    counts = postprocess.details["cross_validated_correct"]
    asks_a_model = "infer/validation.jsonl" in postprocess.inputs
    return float(max(counts.values()) / score["total"] if asks_a_model else score["accuracy"])


def current_metrics(run_dir: Path) -> dict[str, Any] | None:
    """The run's `metrics.json`, unless it is missing or scores answers that have since changed.

    This needs neither the recipe nor the data. Answering a new test file changes no score.
    """
    evaluate, postprocess = (read_manifest(run_dir / name) for name in ("evaluate", "postprocess"))
    if not (evaluate and postprocess) or evaluate.altered_files(run_dir / "evaluate"):
        return None
    for name, expected_digest in evaluate.inputs.items():
        stage, _, file = name.partition("/")
        if (
            stage == "postprocess"
            and file != MANIFEST
            and postprocess.digest_of(file) != expected_digest
        ):
            return None
    return formats.METRICS.read(run_dir / "evaluate" / "metrics.json")
