"""Read the data, keep evaluation articles out of training, and hold validation rows out."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from numfill.corpora.parsing import SkippedRow, offering_to_skip
from numfill.corpora.readers import read_gold, read_headlines, read_problems, read_training_rows
from numfill.corpora.records import Headline, RowId
from numfill.corpora.sources import named_contents, named_files, source_file
from numfill.corpora.submissions import submission_ids
from numfill.errors import NumfillError
from numfill.quantities.numerals import is_answer
from numfill.recipe import Recipe
from numfill.stages.contract import Outcome, Stage, Workspace, gives_other_files
from numfill.storage import formats
from numfill.storage.digests import digest
from numfill.storage.json_files import record_writer, write_json, write_records

# However many validation rows are asked for, a small training set keeps most of its rows.
_MAX_VALIDATION_FRACTION = 0.2


@dataclass(frozen=True)
class _DroppedRow:
    id: RowId
    reason: str


def _settings(recipe: Recipe) -> dict[str, Any]:
    """Files count by name and content, so editing one reruns the stage and moving it does not."""
    data = recipe.data
    settings = data.model_dump(exclude={"require_test"}) | {
        "validation": named_contents(data.validation),
        "validation_rows": None if data.validation else data.validation_rows,
        "train": named_contents(*recipe.training_sources),
        "eval": named_contents(data.eval),
        "test": named_contents(data.test),
        "sample_submission": named_contents(data.sample_submission),
        "maths": named_contents(*recipe.maths_sources),
        "seed": recipe.seed,
    }
    return formats.fingerprinted("prepare", settings)


def _run(work: Workspace) -> Outcome:
    recipe, data = work.recipe, work.recipe.data
    evaluation = read_gold(source_file(data.eval)) if data.eval else []
    validation = read_gold(source_file(data.validation)) if data.validation else []
    test = read_headlines(source_file(data.test)) if data.test else []
    # The submission's IDs are settled now, so that a fault in them shows before any training.
    sample = source_file(data.sample_submission) if data.sample_submission else None
    ids = submission_ids(test or evaluation, source_file(data.test or data.eval or ""), sample)

    skipped: list[SkippedRow] | None = [] if data.skip_bad_rows else None
    with offering_to_skip():
        articles, dropped = _read_training_articles(recipe, evaluation, validation, skipped)
        problem_count = _copy_problems(recipe.maths_sources, work.out / "problems.jsonl", skipped)
    if data.drop_eval_overlap:
        # Validation rows choose the model and fit the blend, so they leak as training rows do.
        eval_articles = {row.article_key() for row in evaluation}
        leaks = [row for row in validation if row.article_key() in eval_articles]
        dropped += [_DroppedRow(row.id, "validation_article_in_eval") for row in leaks]
        validation = [row for row in validation if row.article_key() not in eval_articles]
        if leaks and not validation:
            raise NumfillError(
                f"{data.validation}: every validation row has an article of data.eval, so none is "
                "left. Set data.validation=null to hold some out of the training rows."
            )
    held_out, train = _hold_out_validation(articles, 0 if data.validation else data.validation_rows)
    validation += held_out
    if data.max_train_rows:
        excess = train[data.max_train_rows :]
        dropped += [_DroppedRow(row.id, "over_max_train_rows") for row in excess]
        train = train[: data.max_train_rows]

    reasons = Counter(row.reason for row in dropped)
    if skipped:
        reasons["bad_row"] = len(skipped)
    if not train and (recipe.train.enabled or not recipe.infer.enabled):
        causes = ", ".join(f"{count} {reason}" for reason, count in reasons.items())
        raise NumfillError(f"{', '.join(data.train)}: every training row was dropped ({causes})")

    splits = {"train": train, "validation": validation, "eval": evaluation, "test": test}
    for name, rows in splits.items():
        write_records(work.out / f"{name}.jsonl", rows)
    write_records(work.out / "dropped.jsonl", dropped)
    write_records(work.out / "skipped.jsonl", skipped or [])
    write_json(work.out / "submission_ids.json", ids)

    outcome = _summarise(splits, problem_count, reasons)
    if skipped:
        outcome.notes.append(f"bad rows are kept in skipped.jsonl. The first: {skipped[0].reason}")
    return outcome


def _read_training_articles(
    recipe: Recipe,
    evaluation: list[Headline],
    validation: list[Headline],
    skipped: list[SkippedRow] | None,
) -> tuple[list[list[Headline]], list[_DroppedRow]]:
    """The usable training rows, grouped by article and shuffled, and the rows that were dropped.

    Articles are shuffled by sorting on a hash of the seed and the text. Their order, and so the
    validation set, then does not depend on the order of the files.
    """
    eval_articles = {row.article_key() for row in evaluation}
    validation_articles = {row.article_key() for row in validation}
    rows_by_hash: dict[str, list[Headline]] = {}
    dropped: list[_DroppedRow] = []
    seen: set[tuple[str, str, str]] = set()
    for name, file in named_files(recipe.training_sources):
        for row in read_training_rows(file, skipped):
            row_id = f"{name}:{row.id}"  # Two files may use the same ids.
            article = row.article_key()
            article_hash = digest(recipe.seed, article)
            content = (article_hash, row.masked_headline, row.answer or "")
            if recipe.data.drop_eval_overlap and article in eval_articles:
                dropped.append(_DroppedRow(row_id, "article_in_eval"))
            elif article in validation_articles:
                dropped.append(_DroppedRow(row_id, "article_in_validation"))
            elif content in seen:
                dropped.append(_DroppedRow(row_id, "duplicate"))
            else:
                seen.add(content)
                rows_by_hash.setdefault(article_hash, []).append(replace(row, id=row_id))
    return [rows_by_hash[article_hash] for article_hash in sorted(rows_by_hash)], dropped


def _hold_out_validation(
    articles: list[list[Headline]], wanted: int
) -> tuple[list[Headline], list[Headline]]:
    """Split into validation and training rows.

    An article's rows stay together, since one of its headlines can show another's answer.
    """
    row_count = sum(len(rows) for rows in articles)
    limit = min(wanted, int(row_count * _MAX_VALIDATION_FRACTION))
    validation: list[Headline] = []
    train: list[Headline] = []
    for rows in articles:
        fits = len(validation) + len(rows) <= limit
        # A row whose answer is not a number could not be scored.
        if fits and all(is_answer(row.answer or "") for row in rows):
            validation += rows
        else:
            train += rows
    return validation, train


def _summarise(
    splits: dict[str, list[Headline]], problem_count: int, reasons: Counter[str]
) -> Outcome:
    counts = {name: len(rows) for name, rows in splits.items()} | {"problems": problem_count}
    notes = [", ".join(f"{count} {name}" for name, count in counts.items() if count)]

    # Overlap with the test rows is only reported, so that adding a test file never retrains.
    # The intersection avoids holding a second copy of every training article in memory.
    answered = {row.article_key() for row in splits["eval"] + splits["test"]}
    also_trained_on = answered.intersection(row.article_key() for row in splits["train"])
    overlap = {}
    for name in ("eval", "test"):
        overlap[name] = sum(row.article_key() in also_trained_on for row in splits[name])
        if overlap[name]:
            notes.append(f"{overlap[name]} {name} rows have an article that is also trained on")

    kept = sum(counts.values())
    return Outcome(
        rows_in=kept + reasons.total(),
        rows_out=kept,
        dropped=reasons,
        details={"rows": counts, "rows_with_a_training_article": overlap},
        notes=notes,
    )


def _copy_problems(sources: list[str], destination: Path, skipped: list[SkippedRow] | None) -> int:
    """Write the maths problems of all sources to one file, and return how many there are."""
    count = 0
    with record_writer(destination) as write:
        for name, file in named_files(sources):
            for problem in read_problems(file, skipped):
                write(replace(problem, source=name))
                count += 1
    return count


STAGE = Stage(
    name="prepare",
    summary="Read the data, drop leaks and hold validation rows out.",
    version=3,
    kept_versions=(1, 2),
    was_wrong=partial(gives_other_files, _run),
    reads=lambda _: [],
    settings=_settings,
    run=_run,
)
