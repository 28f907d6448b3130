"""The files through which the launching process hands a job and its rows to the ranks."""

from array import array
from collections.abc import Sequence
from pathlib import Path

from pydantic import TypeAdapter

from numfill.storage.atomic import atomic_write
from numfill.storage.json_files import read_records, write_records
from numfill.training.job import QuestionRow, TrainingJob, TrainingRow


def write_job(
    folder: Path,
    job: TrainingJob,
    rows: Sequence[TrainingRow],
    validation_rows: Sequence[QuestionRow],
) -> None:
    with atomic_write(folder / "job.json", binary=True) as out:
        out.write(TypeAdapter(TrainingJob).dump_json(job))
    records = ({"prompt": list(row.prompt), "target": list(row.target)} for row in rows)
    write_records(folder / "rows.jsonl", records)
    write_records(folder / "validation.jsonl", validation_rows)


def read_job(folder: Path) -> tuple[TrainingJob, list[TrainingRow], list[QuestionRow]]:
    def make_row(prompt: list[int], target: list[int]) -> TrainingRow:
        return TrainingRow(array("i", prompt), array("i", target))

    job = TypeAdapter(TrainingJob).validate_json((folder / "job.json").read_bytes())
    rows = list(read_records(folder / "rows.jsonl", make_row))
    return job, rows, list(read_records(folder / "validation.jsonl", QuestionRow))
