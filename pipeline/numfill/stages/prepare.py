"""Read the data, keep evaluation articles out of training, and hold validation rows out."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from numfill.corpora.readers import each_headline, read_gold, read_headlines, read_problems
from numfill.corpora.records import Headline
from numfill.corpora.sources import source_file
from numfill.corpora.storage import digest, file_digest, record_writer, write_json, write_records
from numfill.corpora.submissions import submission_ids
from numfill.errors import NumfillError
from numfill.recipe import Recipe
from numfill.stages.contract import Outcome, Stage, Workspace
from numfill.text.numerals import is_answer

_LARGEST_VALIDATION_SHARE = 0.2


def _settings(recipe: Recipe) -> dict[str, Any]:
    def contents(*sources: str | None) -> list[list[str]]:
        named = _named_files([source for source in sources if source])
        return [[name, file_digest(path)] for name, path in named]

    data = recipe.data
    return data.model_dump(exclude={"require_test"}) | {
        "train": contents(*recipe.training_sources),
        "eval": contents(data.eval),
        "test": contents(data.test),
        "sample_submission": contents(data.sample_submission),
        "maths": contents(*recipe.maths_sources),
        "seed": recipe.seed,
    }


def _run(work: Workspace) -> Outcome:
    recipe, data = work.recipe, work.recipe.data
    evaluation = read_gold(source_file(data.eval)) if data.eval else []
    test = read_headlines(source_file(data.test)) if data.test else []
    sample = source_file(data.sample_submission) if data.sample_submission else None
    ids = submission_ids(test or evaluation, source_file(data.test or data.eval or ""), sample)

    pool, dropped = _training_pool(recipe, {row.article_key() for row in evaluation})
    validation, train = _hold_out(pool, data.validation_rows)
    if data.max_train_rows:
        dropped += [(row.id, "over_max_train_rows") for row in train[data.max_train_rows :]]
        train = train[: data.max_train_rows]
    reasons = Counter(reason for _, reason in dropped)
    if recipe.train.enabled and not train:
        causes = ", ".join(f"{count} {reason}" for reason, count in reasons.items())
        raise NumfillError(f"{', '.join(data.train)}: every training row was dropped ({causes})")

    splits = {"train": train, "validation": validation, "eval": evaluation, "test": test}
    for name, rows in splits.items():
        write_records(work.out / f"{name}.jsonl", rows)
    write_records(work.out / "dropped.jsonl", ({"id": i, "reason": why} for i, why in dropped))
    write_json(work.out / "submission_ids.json", ids)
    counts = {name: len(rows) for name, rows in splits.items()}
    counts["problems"] = _copy_problems(recipe.maths_sources, work.out / "problems.jsonl")

    answered = {row.article_key() for row in evaluation + test}
    trained_on = answered.intersection(row.article_key() for row in train)
    overlap = {
        name: sum(row.article_key() in trained_on for row in splits[name])
        for name in ("eval", "test")
    }
    kept = sum(counts.values())
    details = {"rows": counts, "rows_with_a_training_article": overlap}
    notes = [", ".join(f"{count} {name}" for name, count in counts.items())]
    notes += [
        f"{count} {name} rows have an article that is also trained on"
        for name, count in overlap.items()
        if count
    ]
    return Outcome(kept + len(dropped), kept, reasons, details, notes)


def _named_files(sources: list[str]) -> Iterator[tuple[str, Path]]:
    """Sources go by file name, so that moving the data changes nothing."""
    uses: Counter[str] = Counter()
    for path in map(source_file, sources):
        uses[path.name] += 1
        yield (path.name if uses[path.name] == 1 else f"{path.name}#{uses[path.name]}"), path


def _training_pool(
    recipe: Recipe, eval_articles: set[str]
) -> tuple[list[list[Headline]], list[tuple[int | str, str]]]:
    """Each article's usable rows, in an order that the seed alone decides, with ids unique across
    files; and the id and reason of each other row."""
    pool: dict[str, list[Headline]] = {}
    dropped: list[tuple[int | str, str]] = []
    seen: set[tuple[str, str, str]] = set()
    for name, path in _named_files(recipe.training_sources):
        for row in each_headline(path):
            if row.answer is None:
                raise NumfillError(f"{path}, id {row.id}: a training row needs an answer")
            row_id, article = f"{name}:{row.id}", row.article_key()
            place = digest(recipe.seed, article)
            content = (place, row.masked_headline, row.answer)
            if recipe.data.drop_eval_overlap and article in eval_articles:
                dropped.append((row_id, "article_in_eval"))
            elif content in seen:
                dropped.append((row_id, "duplicate"))
            else:
                seen.add(content)
                pool.setdefault(place, []).append(replace(row, id=row_id))
    return [pool[place] for place in sorted(pool)], dropped


def _hold_out(articles: list[list[Headline]], wanted: int) -> tuple[list[Headline], list[Headline]]:
    """Validation and training rows, whole articles at a time."""
    room = min(wanted, int(sum(map(len, articles)) * _LARGEST_VALIDATION_SHARE))
    validation: list[Headline] = []
    train: list[Headline] = []
    for rows in articles:
        fits = len(validation) + len(rows) <= room
        scorable = fits and all(is_answer(row.answer or "") for row in rows)
        (validation if scorable else train).extend(rows)
    return validation, train


def _copy_problems(sources: list[str], destination: Path) -> int:
    count = 0
    with record_writer(destination) as write:
        for name, path in _named_files(sources):
            for problem in read_problems(path):
                write(replace(problem, source=name))
                count += 1
    return count


STAGE = Stage("prepare", 1, reads=lambda _: [], settings=_settings, run=_run)
