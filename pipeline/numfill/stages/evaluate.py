"""Score the evaluation and validation rows, before and after post-processing."""

from typing import Any

from numfill.corpora.records import Headline, Prediction
from numfill.corpora.storage import write_json
from numfill.report.scoring import count_changes, score
from numfill.stages.contract import Outcome, Stage, Workspace

_FORMAT = 1
_SCORED = ("eval", "validation")


def _run(work: Workspace) -> Outcome:
    evaluation, validation = (_score_split(work, split) for split in _SCORED)
    metrics = {"format": _FORMAT, **evaluation, "validation": validation}
    write_json(work.out / "metrics.json", metrics)
    total = evaluation["total"] + validation["total"]
    return Outcome(total, total)


def _score_split(work: Workspace, split: str) -> dict[str, Any]:
    gold = list(work.read(f"prepare/{split}.jsonl", Headline))
    predictions = list(work.read(f"postprocess/{split}.jsonl", Prediction))
    before, after = [row.before for row in predictions], [row.answer for row in predictions]
    return score(after, gold) | {
        "before_postprocess": score(before, gold),
        "postprocess": {"mode": work.recipe.postprocess.mode, **count_changes(before, after, gold)},
    }


STAGE = Stage(
    "evaluate",
    1,
    reads=lambda _: [
        f"{stage}/{split}.jsonl" for stage in ("prepare", "postprocess") for split in _SCORED
    ],
    settings=lambda recipe: recipe.postprocess.model_dump(),
    run=_run,
)
