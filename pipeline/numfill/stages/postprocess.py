"""Mend rounding: move an answer to the article's number, and count what that fixed and broke."""

from numfill.corpora.records import Headline, Prediction, Reply
from numfill.corpora.storage import write_records
from numfill.report.scoring import count_changes
from numfill.stages.contract import SPLITS, Outcome, Stage, Workspace
from numfill.text.rounding import nearest_in_article


def _run(work: Workspace) -> Outcome:
    outcome = Outcome()
    mend = work.recipe.postprocess.mode == "nearest"
    for split in SPLITS:
        rows = list(work.read(f"prepare/{split}.jsonl", Headline))
        before = [reply.answer for reply in work.read(f"infer/{split}.jsonl", Reply)]
        after = [
            nearest_in_article(answer, row.news) if mend else answer
            for answer, row in zip(before, rows, strict=True)
        ]
        ids = [row.id for row in rows]
        write_records(work.out / f"{split}.jsonl", map(Prediction, ids, after, before))
        if rows:
            changes = outcome.details[split] = count_changes(before, after, rows)
            counted = (f"{count} {what}" for what, count in changes.items() if count is not None)
            outcome.notes.append(f"{split}: {', '.join(counted)}")
        outcome.rows_in += len(rows)
    outcome.rows_out = outcome.rows_in
    return outcome


STAGE = Stage(
    "postprocess",
    1,
    reads=lambda _: [
        f"{stage}/{split}.jsonl" for stage in ("prepare", "infer") for split in SPLITS
    ],
    settings=lambda recipe: recipe.postprocess.model_dump(),
    run=_run,
)
