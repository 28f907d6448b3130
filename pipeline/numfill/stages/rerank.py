"""Have a frozen masked model read the rows that the ranker is unsure of, and rerank them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from numfill.corpora.records import Headline, Shortlist
from numfill.models.source import find_model, stored_model
from numfill.progress import progress
from numfill.recipe import Recipe
from numfill.stages.contract import (
    FOLDS,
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
    from numfill.reranking.extracting import ShortlistedRow
    from numfill.reranking.features import Features
    from numfill.reranking.reranker import Reranker

# The rows before `shortlist` restyled them. An article is in the same fold for both stages.
_ORIGINAL_ROWS = "prepare/train.jsonl"


def _reads(recipe: Recipe) -> list[str]:
    return [_ORIGINAL_ROWS, *TRAINING_FILES, *row_files(recipe)] if recipe.reranks else []


def _settings(recipe: Recipe) -> dict[str, Any]:
    if not recipe.reranks:
        return {"enabled": False}
    model = find_model(recipe.reranker_model).identity()
    return recipe.rerank.model_dump() | {"model": model, "seed": recipe.seed}


def _check(recipe: Recipe) -> None:
    if recipe.reranks:
        from numfill.encoders.quantizing import require_roberta

        require_roberta(find_model(recipe.reranker_model), recipe.rerank.max_tokens)


def _run(work: Workspace) -> Outcome:
    recipe, settings = work.recipe, work.recipe.rerank
    if not recipe.reranks:
        return Outcome(notes=["switched off: the ranker's order stands"])
    from numfill.encoders.quantizing import quantized_encoder
    from numfill.reranking.extracting import Extractor
    from numfill.reranking.reranker import Reranker

    source = find_model(recipe.reranker_model)
    identity, max_tokens = source.identity(), settings.max_tokens
    reranker = Reranker(stored_model(source), identity, max_tokens, settings.threshold)
    extractor = Extractor(quantized_encoder(identity, lambda: source), max_tokens)
    outcome = Outcome()

    for split in ("train", *SPLITS):
        rows = work.shortlisted_rows(split)
        unsure = [in_prose(*each)[:2] for each in rows if reranker.reads(each[1])]
        cache_key, label = [identity, max_tokens], f"rerank: {split}"
        features = extractor.extract_with_cache(unsure, work.cache / "rerank", cache_key, label)
        if split == "train":
            folds = [row.fold(FOLDS) for row in work.read(_ORIGINAL_ROWS, Headline)]
            reranker, reranked = _fit_by_folds(reranker, rows, folds, features, recipe.seed)
            reranker.save(work.out)
        else:
            reranked = reranker.rescore([shortlist for _, shortlist in rows], features)
        write_records(work.out / f"{split}.jsonl", reranked)
        _record(outcome, split, rows, reranked, len(unsure))
    return outcome


def _fit_by_folds(
    untrained: "Reranker",
    rows: Sequence["ShortlistedRow"],
    folds: Sequence[int],
    features: Sequence["Features"],
    seed: int,
) -> tuple["Reranker", list[Shortlist]]:
    """Return the reranker for new rows, which averages one head for each fold, and rerank `rows`.

    Each of `rows` is reranked by the head that never saw its article, so its score is a fair one.
    """
    from numfill.reranking.head_fitting import Example, fit_head

    reranked = [shortlist for _, shortlist in rows]
    unsure = [index for index, shortlist in enumerate(reranked) if untrained.reads(shortlist)]
    examples = {}
    for index, row_features in zip(unsure, features, strict=True):
        row, shortlist = rows[index]
        is_right = [derivation.answer == row.answer for derivation in shortlist.derivations]
        examples[index] = Example(row_features, is_right)

    heads = []
    with progress("rerank: heads", FOLDS) as advance:
        for fold in range(FOLDS):
            kept = [examples[i] for i in unsure if folds[i] != fold and any(examples[i].is_right)]
            fitted = [fit_head(kept, seed + fold)] if kept else []
            of_this_fold = replace(untrained, heads=fitted)
            for i in (index for index in unsure if folds[index] == fold):
                (reranked[i],) = of_this_fold.rescore([reranked[i]], [examples[i].features])
            heads += fitted
            advance(1)
    return replace(untrained, heads=heads), reranked


def _record(
    outcome: Outcome,
    split: str,
    rows: Sequence["ShortlistedRow"],
    reranked: Sequence[Shortlist],
    rows_read: int,
) -> None:
    outcome.rows_in += len(rows)
    outcome.rows_out += len(rows)
    if rows and all(row.answer for row, _ in rows):
        pairs = zip(rows, reranked, strict=True)
        first = sum(new.candidates[0].answer == row.answer for (row, _), new in pairs) / len(rows)
        read = rows_read / len(rows)
        outcome.details[split] = {"read": read, "first": first}
        outcome.notes.append(
            f"{split}: the model read {read:.1%} of rows, and the answer is first for {first:.1%}"
        )


STAGE = Stage(
    name="rerank",
    summary="Rerank the shortlists with a frozen masked model.",
    version=1,
    reads=_reads,
    settings=_settings,
    run=_run,
    check=_check,
    resumable=True,
)
