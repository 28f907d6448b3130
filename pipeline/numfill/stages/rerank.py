"""Have a frozen masked model read the rows that the ranker is unsure of, and rerank them."""

from collections.abc import Callable, Sequence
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
# With fewer rows read, the model would doubt every article alike.
FEWEST_ROWS_FOR_ANSWERABILITY = 1000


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

    def read(rows: Sequence["ShortlistedRow"], label: str) -> list["Features"]:
        folder, key = work.cache / "rerank", [identity, max_tokens]
        return extractor.extract_with_cache(rows, folder, key, f"rerank: {label}")

    for split in ("train", *SPLITS):
        rows = work.shortlisted_rows(split)
        unsure = [in_prose(*each)[:2] for each in rows if reranker.reads(each[1])]
        features = read(unsure, split)
        if split == "train":
            originals = list(work.read(_ORIGINAL_ROWS, Headline))
            folds = [row.fold(FOLDS) for row in originals]
            of_fold, reranked = _fit_by_folds(reranker, rows, folds, features, recipe.seed)
            heads = [head for each in of_fold for head in each.heads]
            weights = _answerability(work, of_fold, rows, originals, features, read)
            reranker = replace(reranker, heads=heads, answerability=weights)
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
) -> tuple[list["Reranker"], list[Shortlist]]:
    """Return a reranker for each fold, with a head that is fitted on the others, and rerank `rows`.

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

    of_fold = []
    with progress("rerank: heads", FOLDS) as advance:
        for fold in range(FOLDS):
            kept = [examples[i] for i in unsure if folds[i] != fold and any(examples[i].is_right)]
            fitted = [fit_head(kept, seed + fold)] if kept else []
            of_this_fold = replace(untrained, heads=fitted)
            for i in (index for index in unsure if folds[index] == fold):
                (reranked[i],) = of_this_fold.rescore([reranked[i]], [examples[i].features])
            of_fold.append(of_this_fold)
            advance(1)
    return of_fold, reranked


def _answerability(
    work: Workspace,
    of_fold: Sequence["Reranker"],
    rows: Sequence["ShortlistedRow"],
    originals: Sequence[Headline],
    features: Sequence["Features"],
    read: Callable[[Sequence["ShortlistedRow"], str], list["Features"]],
) -> list[float]:
    """Learn to tell the training rows from copies that have lost their answer."""
    from numfill.grounding.ranker import Ranker
    from numfill.grounding.ranker_folds import rank_by_folds
    from numfill.grounding.shortlisting import shortlist_of
    from numfill.grounding.training_rows.unanswerable import unanswerable_rows
    from numfill.reranking.answerability import fit_answerability, summary_of

    if len(features) < FEWEST_ROWS_FOR_ANSWERABILITY:
        return []
    reads = of_fold[0].reads
    # It made the declared shortlists, so it cannot change unless they do.
    ranker = Ranker.load(work.path(TRAINING_FILES[1]).with_name("ranker.json"))
    indices, made = zip(*unanswerable_rows([row for row, _ in rows], work.recipe.seed), strict=True)
    rankings = rank_by_folds(ranker, made, [originals[index] for index in indices])
    unsure = {
        index: in_prose(row, shortlist)[:2]
        for index, row, ranking in zip(indices, made, rankings, strict=True)
        if reads(shortlist := shortlist_of(row.id, ranking, work.recipe.shortlist.size))
    }
    whole = [index for index, (_, shortlist) in enumerate(rows) if reads(shortlist)]
    summaries = (
        [
            summary_of(each, of_fold[originals[index].fold(FOLDS)].scores(each))
            for index, each in zip(*group, strict=True)
        ]
        for group in ((whole, features), (unsure, read([*unsure.values()], "unanswerable rows")))
    )
    return fit_answerability(*summaries)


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
    version=2,
    kept_versions=(1,),
    reads=_reads,
    settings=_settings,
    run=_run,
    check=_check,
    resumable=True,
)
