"""The competition's files: which IDs a submission carries, and its two layouts."""

import csv
from collections.abc import Sequence
from pathlib import Path

from numfill.corpora.cells import id_cell
from numfill.corpora.fields import has_column, read_fields
from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.formats.tables import Layout
from numfill.corpora.readers import refuse_repeated_ids
from numfill.corpora.records import Headline, RowId
from numfill.errors import NumfillError
from numfill.storage.atomic import atomic_write
from numfill.storage.json_files import write_json
from numfill.text.formulas import may_open_a_formula


def submission_ids(
    rows: Sequence[Headline], source: DataFile, sample: DataFile | None
) -> list[RowId]:
    """The IDs given in `source`, else the sample submission's by position, else a count from 0."""
    ids = [row.id for row in rows]
    rows_with_id = sum(row.has_own_id for row in rows)
    if 0 < rows_with_id < len(rows):
        number = next(n for n, row in enumerate(rows, start=1) if not row.has_own_id)
        raise NumfillError(f"{source}: data row {number} has no ID, though other rows do")
    if sample is not None:
        sample_ids = _sample_ids(sample)
        if len(sample_ids) != len(rows):
            raise NumfillError(
                f"{sample} has {len(sample_ids)} rows but {source} has {len(rows)}. "
                "data.sample_submission must be the sample for that file."
            )
        if not rows_with_id:
            ids, source = sample_ids, sample
    refuse_repeated_ids(source, ids)
    _refuse_unsafe_ids(source, ids)
    return ids


def _refuse_unsafe_ids(origin: DataFile | Path, ids: Sequence[RowId]) -> None:
    """An ID cannot be escaped, as a scorer must find it unchanged."""
    for number, row_id in enumerate(map(str, ids), start=1):
        location = f"{origin}, data row {number}"
        if may_open_a_formula(row_id):
            raise NumfillError(
                f"{location}: a spreadsheet would run the ID {row_id!r} as a formula"
            )
        if "\r" in row_id:  # The csv module does not quote it, so it would end the row.
            raise NumfillError(f"{location}: the ID {row_id!r} holds a carriage return")


def _sample_ids(file: DataFile) -> list[RowId]:
    ids = []
    for row in read_fields(file, Layout(lambda names: has_column(names, ["id"]), "`ID`")):
        row_id = id_cell(row)
        if row_id is None:
            raise NumfillError(f"{row.location}: no ID")
        ids.append(row_id)
    return ids


def write_kaggle_csv(path: Path, ids: Sequence[RowId], answers: Sequence[str]) -> None:
    with atomic_write(path) as out:
        writer = csv.writer(out, lineterminator="\n")
        writer.writerow(["ID", "Pred"])
        writer.writerows(zip(ids, answers, strict=True))


def write_semeval_json(
    path: Path, rows: Sequence[Headline], answers: Sequence[str], calculations: Sequence[str]
) -> None:
    entries = []
    for row, answer, calculation in zip(rows, answers, calculations, strict=True):
        entry: dict[str, RowId] = {"id": row.id} if row.has_own_id else {}
        entry["news"] = row.news
        entry["masked headline"] = row.masked_headline
        entry["calculation"] = calculation
        entry["ans"] = answer
        entries.append(entry)
    write_json(path, entries)
