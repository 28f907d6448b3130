"""Join several runs' answers to the same rows into one submission, and score it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from numfill.corpora.records import Headline, Prediction
from numfill.errors import NumfillError
from numfill.report.scoring import accuracy_of, score
from numfill.runs.manifest import read_manifest
from numfill.runs.scores import answered_rows
from numfill.runs.stored_recipe import has_stored_recipe, stored_settings
from numfill.stages.submit import write_submission
from numfill.storage import formats
from numfill.storage.atomic import atomic_folder
from numfill.storage.json_files import read_json, write_records

Method = Literal["vote", "confidence"]

ENSEMBLE_FILE = "ensemble.json"
_SPLITS = ("test", "eval")


def make_ensemble(run_dirs: Sequence[Path], method: Method, output: Path) -> dict[str, Any]:
    """Write the ensemble into `output`, and return its record: the runs, scores and notes."""
    if len({run_dir.resolve() for run_dir in run_dirs}) < max(2, len(run_dirs)):
        raise NumfillError("an ensemble needs two runs or more, each named once")
    _refuse_other_files(output)
    rows: dict[str, list[Headline]] = {}
    joined, by_run = {}, {}
    for split in _SPLITS:
        rows[split], by_run[split] = _answers_to_same_rows(
            run_dirs, split, needed=not rows.get("test")
        )
        joined[split] = [join(each, method) for each in zip(*by_run[split], strict=True)]

    submitted = "test" if rows["test"] else "eval"
    ids, numeric = read_json(run_dirs[0] / "prepare/submission_ids.json"), _is_numeric(run_dirs[0])
    with atomic_folder(output) as draft:
        for split in _SPLITS:
            write_records(draft / f"{split}.jsonl", joined[split])
        outcome = write_submission(
            draft, submitted, rows[submitted], joined[submitted], ids, numeric=numeric
        )
        record = {
            "method": method,
            "runs": {
                str(run_dir): _accuracy(rows["eval"], predictions)
                for run_dir, predictions in zip(run_dirs, by_run["eval"], strict=True)
            },
            **score([prediction.answer for prediction in joined["eval"]], rows["eval"]),
            "notes": outcome.notes,
        }
        formats.ENSEMBLE.write(draft / ENSEMBLE_FILE, record)
    return record


def join(predictions: Sequence[Prediction], method: Method) -> Prediction:
    """The answer with the most votes, or with the most confidence in all. Each breaks the other's
    ties, and after that the earlier run wins.

    It keeps the evidence of the run that is surest of it. Its confidence is the mean over all the
    runs, in which a run that gave another answer counts as 0.
    """
    by_answer: dict[str, list[Prediction]] = defaultdict(list)
    for prediction in predictions:
        if prediction.answer:
            by_answer[prediction.answer].append(prediction)

    def confidence(voters: list[Prediction]) -> float:
        return round(sum(voter.confidence for voter in voters) / len(predictions), 4)

    def merit(voters: list[Prediction]) -> tuple[float, float]:
        votes = len(voters)
        return (votes, confidence(voters)) if method == "vote" else (confidence(voters), votes)

    winners = max(by_answer.values(), key=merit, default=[predictions[0]])
    surest = max(winners, key=lambda voter: voter.confidence)
    return replace(surest, confidence=confidence(winners))


def _refuse_other_files(output: Path) -> None:
    holds_files = output.is_file() or any(output.glob("[!.]*"))
    if holds_files and not (output / ENSEMBLE_FILE).is_file():
        raise NumfillError(f"{output}: holds other files. Name a new folder, or an ensemble's.")


def _answers_to_same_rows(
    run_dirs: Sequence[Path], split: str, *, needed: bool
) -> tuple[list[Headline], list[list[Prediction]]]:
    """Runs on different folds share only their test rows, and so get no rows unless `needed`."""
    answered = [answered_rows(run_dir, split) for run_dir in run_dirs]
    rows, _ = answered[0]
    for run_dir, (its_rows, _) in zip(run_dirs, answered, strict=True):
        if its_rows != rows and not needed:
            return [], [[] for _ in run_dirs]
        if its_rows != rows:
            raise NumfillError(
                f"{run_dirs[0]} and {run_dir} answered different rows as data.{split}. To have a "
                f"run answer another file: numfill run RUN_DIR data.{split}=FILE"
            )
    return rows, [predictions for _, predictions in answered]


def _accuracy(rows: Sequence[Headline], predictions: Sequence[Prediction]) -> dict[str, Any]:
    pairs = zip(rows, predictions, strict=True)
    return accuracy_of(sum(row.answer == prediction.answer for row, prediction in pairs), len(rows))


def _is_numeric(run_dir: Path) -> bool:
    """Whether the run's recipe has `submit.answers=numeric`."""
    if has_stored_recipe(run_dir):
        settings = stored_settings(run_dir)["submit"]
    else:
        manifest = read_manifest(run_dir / "submit")
        settings = manifest.settings if manifest else {}
    return bool(settings.get("answers") == "numeric")
