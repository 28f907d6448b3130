"""Write the competition's files: one answer for each test row, in order."""

from collections.abc import Sequence
from pathlib import Path

from numfill.corpora.records import Headline, Prediction, RowId
from numfill.corpora.submissions import write_kaggle_csv, write_semeval_json
from numfill.quantities.numerals import value_of
from numfill.recipe import Recipe
from numfill.stages.contract import Outcome, Stage, Workspace
from numfill.storage.json_files import read_json
from numfill.text.rounding import fallback_answer


def _split(recipe: Recipe) -> str:
    """The rows to answer. Without a test file, the evaluation rows stand in for it."""
    return "test" if recipe.data.test else "eval"


def _reads(recipe: Recipe) -> list[str]:
    split = _split(recipe)
    return [f"prepare/{split}.jsonl", f"postprocess/{split}.jsonl", "prepare/submission_ids.json"]


def _run(work: Workspace) -> Outcome:
    rows_file, predictions_file, ids_file = _reads(work.recipe)
    rows = list(work.read(rows_file, Headline))
    predictions = list(work.read(predictions_file, Prediction))
    ids, numeric = read_json(work.path(ids_file)), work.recipe.submit.answers == "numeric"
    return write_submission(work.out, _split(work.recipe), rows, predictions, ids, numeric=numeric)


def write_submission(
    folder: Path,
    split: str,
    rows: Sequence[Headline],
    predictions: Sequence[Prediction],
    ids: Sequence[RowId],
    *,
    numeric: bool,
) -> Outcome:
    """`numfill ensemble` writes its submission with this too."""
    # The competition needs an answer in every row, so an empty one is replaced by a guess.
    answers = [
        prediction.answer or fallback_answer(row.news)
        for prediction, row in zip(predictions, rows, strict=True)
    ]
    calculations = [prediction.calculation or "" for prediction in predictions]
    write_semeval_json(folder / "submission.json", rows, answers, calculations)
    without_commas = [answer.replace(",", "") for answer in answers]
    csv_answers = without_commas if numeric else answers
    write_kaggle_csv(folder / "submission.csv", ids, csv_answers)
    write_kaggle_csv(folder / "submission-written.csv", ids, answers)
    write_kaggle_csv(folder / "submission-numeric.csv", ids, without_commas)

    fallbacks = sum(not prediction.answer for prediction in predictions)
    not_numeric = [answer for answer in csv_answers if "," in answer or value_of(answer) is None]
    notes = []
    if split != "test":
        notes.append("there is no data.test, so this answers data.eval")
    if fallbacks:
        notes.append(f"{fallbacks} empty answers were replaced by a number from the article")
    if with_commas := sum("," in answer for answer in answers):
        notes.append(
            f"{with_commas} answers have thousands commas. submission-written.csv keeps them, for "
            "NumHG's scorer, which compares text. submission-numeric.csv drops them, for a scorer "
            f"that reads numbers. submission.csv is the {'numeric' if numeric else 'written'} one"
        )
    if not_numeric:
        examples = " and ".join(list(dict.fromkeys(not_numeric))[:2])
        notes.append(f"{len(not_numeric)} answers, such as {examples}, do not convert to a number")
    details = {"split": split, "fallbacks": fallbacks, "not_numeric": len(not_numeric)}
    return Outcome(rows_in=len(rows), rows_out=len(rows), details=details, notes=notes)


def _show(folder: Path, notes: list[str]) -> list[str]:
    return [*notes, f"submission: {folder / 'submission.csv'}"]


STAGE = Stage(
    name="submit",
    summary="Write the submission.",
    version=2,
    kept_versions=(1,),
    reads=_reads,
    settings=lambda recipe: recipe.submit.model_dump(),
    run=_run,
    final=True,
    show=_show,
)
