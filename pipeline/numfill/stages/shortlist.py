"""List the answers that each article supports, and keep those that a light ranker likes best."""

import logging
import operator
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from numfill.corpora.records import Candidate, Headline
from numfill.progress import progress
from numfill.quantities.calculations import gives
from numfill.recipe import Recipe
from numfill.stages.contract import FOLDS, SPLITS, Outcome, Stage, Workspace
from numfill.storage import formats
from numfill.storage.json_files import read_records, write_records

log = logging.getLogger(__name__)

_TRAIN, _RANKER, _TRAINING_ROWS = "prepare/train.jsonl", "ranker.json", "train_rows.jsonl"
_COUNTS_OF_ROWS = ("second_numbers_added", "rows_restyled")


def _settings(recipe: Recipe) -> dict[str, Any]:
    return formats.fingerprinted("shortlist", recipe.shortlist.model_dump() | {"seed": recipe.seed})


def _run(work: Workspace) -> Outcome:
    from numfill.grounding.features.table import table_of_row
    from numfill.grounding.ranker import Ranker
    from numfill.grounding.ranker_folds import fit_by_folds, rank_by_folds

    outcome = Outcome()
    originals = list(work.read(_TRAIN, Headline))
    earlier, manifest = _earlier_fit(work) or (None, {})
    if earlier:
        log.info("shortlist: the ranker is taken from %s", earlier)
        for name in (_RANKER, _TRAINING_ROWS):
            shutil.copyfile(earlier / name, work.out / name)
        ranker = Ranker.load(work.out / _RANKER)
        training_rows = list(read_records(work.out / _TRAINING_ROWS, Headline))
        _describe_rows(training_rows, manifest["details"], outcome)
        if manifest["settings"]["size"] == work.recipe.shortlist.size:
            shutil.copyfile(earlier / "train.jsonl", work.out / "train.jsonl")
            _record(outcome, "train", len(training_rows), manifest["details"].get("train"))
        else:
            rankings = rank_by_folds(ranker, training_rows, originals)
            _write_shortlists(work, "train", training_rows, rankings, outcome)
    else:
        training_rows = _training_rows(work, originals, outcome)
        ranker, rankings = fit_by_folds(training_rows, originals, FOLDS, work.recipe.seed)
        ranker.save(work.out / _RANKER)
        _write_shortlists(work, "train", training_rows, rankings, outcome)
    for split in SPLITS:
        rows, rankings = [], []
        for row in work.read(f"prepare/{split}.jsonl", Headline):
            rows.append(row)
            rankings.append(ranker.score_table(table_of_row(row, ranker.features)))
        _write_shortlists(work, split, rows, rankings, outcome)
    outcome.rows_out = outcome.rows_in
    return outcome


def _earlier_fit(work: Workspace) -> tuple[Path, dict[str, Any]] | None:
    """A finished folder with the ranker for these rows and settings.

    Neither the size of the shortlists nor the rows to be answered have any part in fitting. A run
    also keeps its own ranker of a kept version, since its model may be trained on that one's lists.
    """

    def fitted_from(settings: dict[str, Any], inputs: dict[str, str]) -> object:
        return settings | {"size": None}, inputs[_TRAIN]

    wanted = fitted_from(_settings(work.recipe), work.inputs)
    for folder, manifest in work.earlier_results():
        is_own = folder == work.run_dir / STAGE.name
        if manifest["version"] != STAGE.version and not is_own:
            continue
        if fitted_from(manifest["settings"], manifest["inputs"]) == wanted:
            is_resized = manifest["settings"]["size"] != work.recipe.shortlist.size
            # With very few rows a fold has no booster, and it is then unknown which fold has which.
            if not is_resized or len(formats.RANKER.read(folder / _RANKER)["trees"]) == FOLDS:
                return folder, manifest
    return None


def _training_rows(work: Workspace, originals: list[Headline], outcome: Outcome) -> list[Headline]:
    """Some gain a second number or another style. They are saved, as `train` must see the same."""
    from numfill.grounding.training_rows.restyled import restyled
    from numfill.grounding.training_rows.second_numbers import with_second_numbers

    settings, seed = work.recipe.shortlist, work.recipe.seed
    numbered, rows = with_second_numbers(originals, settings.second_number_share, seed), []
    with progress("shortlist: styles", len(numbered)) as advance:
        for row in numbered:
            rows.append(restyled(row, settings.restyled_share, seed))
            advance(1)
    write_records(work.out / _TRAINING_ROWS, rows)
    changed = (sum(map(operator.ne, *pair)) for pair in ((originals, numbered), (numbered, rows)))
    _describe_rows(rows, dict(zip(_COUNTS_OF_ROWS, changed, strict=True)), outcome)
    return rows


def _describe_rows(rows: list[Headline], counts: dict[str, Any], outcome: Outcome) -> None:
    outcome.details |= {name: count for name, count in counts.items() if name in _COUNTS_OF_ROWS}
    consistent = [gives(row.calculation, row.answer or "") for row in rows if row.calculation]
    if consistent:
        fraction = sum(consistent) / len(consistent)
        outcome.details["calculations_giving_their_answer"] = fraction
        outcome.notes.append(f"{fraction:.1%} of the training calculations give their own answer")


def _write_shortlists(
    work: Workspace,
    split: str,
    rows: Sequence[Headline],
    rankings: list[list[Candidate]],
    outcome: Outcome,
) -> None:
    from numfill.grounding.shortlisting import ranked_answers, shortlist_of

    size = work.recipe.shortlist.size
    shortlists = (
        shortlist_of(row.id, ranking, size) for row, ranking in zip(rows, rankings, strict=True)
    )
    write_records(work.out / f"{split}.jsonl", shortlists)
    has_answers = rows and all(row.answer for row in rows)
    coverage = _coverage(rows, [*map(ranked_answers, rankings)], size) if has_answers else None
    _record(outcome, split, len(rows), coverage)


def _record(outcome: Outcome, split: str, rows: int, coverage: dict[str, float] | None) -> None:
    outcome.rows_in += rows
    if coverage:
        outcome.details[split] = coverage
        outcome.notes.append(
            f"{split}: the answer is derived for {coverage['derived']:.1%} of rows, "
            f"shortlisted for {coverage['shortlisted']:.1%} and first for {coverage['first']:.1%}"
        )


def _coverage(
    rows: Sequence[Headline], rankings: list[list[Candidate]], size: int
) -> dict[str, float]:
    def recall(lists: list[list[Candidate]]) -> float:
        """The fraction of rows whose list holds the right answer."""
        hits = sum(
            any(candidate.answer == row.answer for candidate in candidates)
            for row, candidates in zip(rows, lists, strict=True)
        )
        return hits / len(rows)

    without_guesses = [[c for c in ranking if c.calculation] for ranking in rankings]
    return {
        "candidates_per_row": sum(map(len, rankings)) / len(rows),
        "listed": recall(rankings),
        "derived": recall(without_guesses),
        "shortlisted": recall([ranking[:size] for ranking in rankings]),
        "first": recall([ranking[:1] for ranking in rankings]),
    }


STAGE = Stage(
    name="shortlist",
    summary="Rank the answers that each article supports.",
    version=3,
    kept_versions=(1, 2),
    reads=lambda _: [_TRAIN, *(f"prepare/{split}.jsonl" for split in SPLITS)],
    settings=_settings,
    run=_run,
)
