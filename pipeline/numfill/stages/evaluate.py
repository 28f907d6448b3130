"""Score the evaluation and validation rows, before and after post-processing."""

from typing import Any

from numfill.corpora.records import Headline, Prediction
from numfill.corpora.storage import read_json, write_versioned
from numfill.report.calibration import score_confidence
from numfill.report.scoring import count_changes, score
from numfill.stages.contract import Outcome, Stage, Workspace

_FORMAT = 1
_CHOOSER = "postprocess/chooser.json"
_SCORED = ("eval", "validation")


def _run(work: Workspace) -> Outcome:
    evaluation, validation = (_score_split(work, split) for split in _SCORED)
    write_versioned(work.out / "metrics.json", _FORMAT, evaluation | {"validation": validation})
    total = evaluation["total"] + validation["total"]
    return Outcome(total, total)


def _score_split(work: Workspace, split: str) -> dict[str, Any]:
    gold = list(work.read(f"prepare/{split}.jsonl", Headline))
    predictions = list(work.read(f"postprocess/{split}.jsonl", Prediction))
    before, after = [row.before for row in predictions], [row.answer for row in predictions]
    right = [answer == row.answer for answer, row in zip(after, gold, strict=True)]
    confidences = [row.confidence for row in predictions]
    mode = read_json(work.path(_CHOOSER))["mode"]
    return score(after, gold) | {
        "confidence": score_confidence(confidences, right) if gold else None,
        "before_postprocess": score(before, gold),
        "postprocess": {"mode": mode, **count_changes(predictions, gold)},
    }


STAGE = Stage(
    "evaluate",
    1,
    reads=lambda _: [
        *(f"{stage}/{split}.jsonl" for stage in ("prepare", "postprocess") for split in _SCORED),
        _CHOOSER,
    ],
    settings=lambda _: {},
    run=_run,
)
