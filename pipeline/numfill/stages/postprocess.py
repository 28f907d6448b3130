"""Settle each answer, with its calculation and confidence. Count what was fixed and broken."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from numfill.corpora.records import Reply, Shortlist
from numfill.progress import progress
from numfill.recipe import Recipe
from numfill.report.parts import count_parts
from numfill.report.scoring import count_changes
from numfill.stages.contract import (
    SPLITS,
    TRAINING_FILES,
    Outcome,
    Stage,
    Workspace,
    in_prose,
    row_files,
)
from numfill.storage.json_files import write_records

if TYPE_CHECKING:
    from numfill.grounding.case import Case
    from numfill.grounding.chooser import Chooser


def _reads(recipe: Recipe) -> list[str]:
    if recipe.infer.enabled:
        splits, files = list(SPLITS), [f"infer/{split}.jsonl" for split in SPLITS]
    else:
        splits, files = ["train", *SPLITS], list(TRAINING_FILES)
    reranked = [f"rerank/{split}.jsonl" for split in splits if recipe.reranks]
    return [*row_files(recipe), *files, *reranked]


def _cases(work: Workspace, split: str) -> list["Case"]:
    from numfill.grounding.case import Case, reply_of_ranker
    from numfill.grounding.mentions import Article

    recipe = work.recipe
    rows = work.shortlisted_rows(split)
    if recipe.infer.enabled:
        replies = list(work.read(f"infer/{split}.jsonl", Reply))
    else:
        replies = [reply_of_ranker(row, shortlist.candidates) for row, shortlist in rows]
    reranked: list[Shortlist | None] = [None] * len(rows)
    if recipe.reranks:
        reranked = list(work.read(f"rerank/{split}.jsonl", Shortlist.from_json))
    cases = []
    for stored, reply, new_order in zip(rows, replies, reranked, strict=True):
        row, shortlist, document = in_prose(*stored)
        if new_order and row.news != stored[0].news:
            new_order = new_order.moved(document.prose_span)
        cases.append(Case.of(row, Article(document), reply, shortlist, new_order))
    return cases


def _answers_by_part(
    recipe: Recipe, chooser: "Chooser", cases: list["Case"]
) -> dict[str, list[str]]:
    """What each part of the run would answer by itself, whichever mode was chosen."""
    answers = {}
    if recipe.shortlists:
        answers["ranker"] = [case.shortlist[0].answer for case in cases]
    if recipe.reranks:
        answers["reranker"] = [case.reranked[0].answer for case in cases]
    if recipe.infer.enabled:
        answers["model"] = [case.reply.answer for case in cases]
    if recipe.infer.enabled and "nearest" in recipe.postprocess.mode:
        answers["nearest"] = [case.nearest_in_article for case in cases]
    if recipe.infer.enabled and recipe.shortlists:
        answers["blend"] = list(map(replace(chooser, mode="grounded").answer, cases))
    return answers


def _run(work: Workspace) -> Outcome:
    from numfill.grounding.chooser import MODES, Chooser, Mode, fit_chooser

    recipe, validation = work.recipe, _cases(work, "validation")
    # A tie goes to the first mode. That is `none`, which keeps the model's reply, unless the model
    # was trained only to correct the ranker and so cannot answer alone.
    in_order = MODES[::-1] if recipe.train.objective == "choose" else MODES
    allowed = [mode for mode in in_order if recipe.postprocess.allows(mode)]
    modes: Sequence[Mode] = allowed if recipe.infer.enabled else ["grounded"]
    start = Chooser.unfitted(model=recipe.infer.enabled, reranker=recipe.reranks)
    # Each training row was ranked and reranked by models that never saw it. So unless a model's
    # reply is needed too, they are as good as validation rows, and there are many more of them.
    unseen = validation if recipe.infer.enabled else validation + _cases(work, "train")
    chooser, correct = fit_chooser(unseen, modes, start)
    chooser.save(work.out / "chooser.json")
    outcome = Outcome(details={"mode": chooser.mode, "cross_validated_correct": correct})
    if not unseen:
        outcome.notes.append(f"no validation rows: mode {chooser.mode}, confidence not calibrated")
    elif len(modes) > 1:
        counts = ", ".join(f"{mode} {count}" for mode, count in correct.items())
        who = "auto" if "auto" in recipe.postprocess.mode else "the validation rows"
        outcome.notes.append(f"{who} chose {chooser.mode} (right of {len(validation)}: {counts})")
    for split in SPLITS:
        cases = validation if split == "validation" else _cases(work, split)
        predictions = []
        with progress(f"postprocess: {split}", len(cases)) as advance:
            for case in cases:
                best = chooser.predict(case)
                evidence = list(map(case.article.document.source_span, best.evidence))
                predictions.append(replace(best, evidence=evidence))
                advance(1)
        write_records(work.out / f"{split}.jsonl", predictions)
        if cases:
            changes = count_changes(predictions, [case.row for case in cases])
            counted = (f"{count} {what}" for what, count in changes.items() if count is not None)
            outcome.details[split] = changes
            outcome.notes.append(f"{split}: {', '.join(counted)}")
        if cases and split != "test":
            answers, by_part = (
                [p.answer for p in predictions],
                _answers_by_part(recipe, chooser, cases),
            )
            counts_by_part = count_parts([case.row for case in cases], answers, by_part)
            outcome.details[f"{split}_parts"] = counts_by_part
        outcome.rows_in += len(cases)
    outcome.rows_out = outcome.rows_in
    return outcome


STAGE = Stage(
    name="postprocess",
    summary="Settle each answer, with its evidence and confidence.",
    version=1,
    reads=_reads,
    settings=lambda recipe: recipe.postprocess.model_dump(),
    run=_run,
)
