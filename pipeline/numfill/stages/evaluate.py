"""Score the evaluation and validation rows, before and after post-processing, and report."""

from collections import Counter
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any

from numfill.corpora.records import Headline, Prediction
from numfill.recipe import Recipe
from numfill.report.calibration import score_confidence
from numfill.report.parts import PartCounts, score_parts
from numfill.report.scoring import count_changes, score
from numfill.report.summaries import format_metrics
from numfill.stages.contract import Outcome, Stage, Workspace
from numfill.storage import formats
from numfill.storage.atomic import atomic_write
from numfill.storage.json_files import read_records
from numfill.storage.versioning import checked

_CHOOSER = "postprocess/chooser.json"
_SPLITS = ("eval", "validation")
_TRAINING_ROWS, _TRAINING_LOG = "prepare/train.jsonl", "train/log.jsonl"


def _reads(recipe: Recipe) -> list[str]:
    files = [f"{stage}/{split}.jsonl" for stage in ("prepare", "postprocess") for split in _SPLITS]
    files += [_CHOOSER, _TRAINING_ROWS]
    if recipe.train.enabled:
        files.append(_TRAINING_LOG)
    return files


def _run(work: Workspace) -> Outcome:
    gold, predictions = {}, {}
    for split in _SPLITS:
        gold[split] = list(work.read(f"prepare/{split}.jsonl", Headline))
        predictions[split] = list(work.read(f"postprocess/{split}.jsonl", Prediction))
    mode = formats.CHOOSER.read(work.path(_CHOOSER))["mode"]
    metrics = {split: _score_split(gold[split], predictions[split], mode) for split in _SPLITS}
    postprocess = work.manifests()["postprocess"]["details"]
    for split in _SPLITS:
        if counts := postprocess.get(f"{split}_parts"):
            parts = checked(counts, PartCounts, work.path("postprocess/manifest.json"))
            metrics[split] |= score_parts(parts, len(gold[split]))
    metrics["eval"]["overlap"] = _overlap(work)
    content = metrics["eval"] | {"validation": metrics["validation"]}
    formats.METRICS.write(work.out / "metrics.json", content)
    shown = "eval" if metrics["eval"]["total"] else "validation"
    _write_report(work, shown, metrics[shown], gold[shown], predictions[shown])
    # `export` takes this, as the recipe that the run remembers may be changed after these figures.
    formats.RECIPE.write(work.out / "recipe.json", {"recipe": _shown_recipe(work.recipe)})
    total = sum(map(len, gold.values()))
    return Outcome(total, total)


def count_overlap(prepare: Path) -> dict[str, int]:
    """How many evaluation rows have an article that is among the training or validation rows."""

    def articles(split: str) -> Iterator[str]:
        return (row.article_key() for row in read_records(prepare / f"{split}.jsonl", Headline))

    evaluated = Counter(articles("eval"))
    return {
        split: sum(evaluated[article] for article in evaluated.keys() & articles(split))
        for split in ("train", "validation")
    }


def _overlap(work: Workspace) -> dict[str, int]:
    return count_overlap(work.path(_TRAINING_ROWS).parent)


def _shown_recipe(recipe: Recipe) -> dict[str, Any]:
    """It leaves out endpoints' addresses: it gets passed around, and they may hold a password."""
    settings = recipe.resolved()
    del settings["run_dir"]
    for section in ("discover", "infer"):
        del settings[section]["endpoint"]["base_url"]
    return settings


def _score_split(gold: list[Headline], predictions: list[Prediction], mode: str) -> dict[str, Any]:
    before, after = [row.before for row in predictions], [row.answer for row in predictions]
    right = [answer == row.answer for answer, row in zip(after, gold, strict=True)]
    confidences = [row.confidence for row in predictions]
    return score(after, gold) | {
        "confidence": score_confidence(confidences, right) if gold else None,
        "before_postprocess": score(before, gold),
        "postprocess": {"mode": mode, **count_changes(predictions, gold)},
    }


def _write_report(
    work: Workspace,
    split: str,
    metrics: dict[str, Any],
    rows: list[Headline],
    predictions: list[Prediction],
) -> None:
    # This import loads matplotlib, which only the report needs.
    from numfill.report.run_page import RunRecord, render_report

    recipe = work.recipe
    record = RunRecord(
        name=work.run_dir.resolve().name,
        date=date.today(),
        split="evaluation" if split == "eval" else split,
        metrics=metrics,
        rows=rows,
        predictions=predictions,
        training_rows=list(work.read(_TRAINING_ROWS, Headline)),
        training_log=list(work.read(_TRAINING_LOG, dict)) if recipe.train.enabled else [],
        manifests=work.manifests(),
        recipe=_shown_recipe(recipe),
        model=recipe.chat_model or recipe.model.name,
    )
    with atomic_write(work.out / "report.html") as out:
        out.write(render_report(record))


def _show(folder: Path, _notes: list[str]) -> list[str]:
    metrics = formats.METRICS.read(folder / "metrics.json")
    return [format_metrics(metrics), f"report: {folder / 'report.html'}"]


STAGE = Stage(
    name="evaluate",
    summary="Score the answers.",
    version=3,
    kept_versions=(1, 2),
    was_wrong=lambda work: any(_overlap(work).values()),
    reads=_reads,
    settings=lambda _: {},
    run=_run,
    final=True,
    reads_manifests=True,
    shareable=False,
    show=_show,
)
