"""Match each row of a predictions file to its gold row, by an id or else by position."""

import logging
from collections.abc import Collection, Sequence
from decimal import Decimal
from typing import NamedTuple

from numfill.corpora.cells import id_cell
from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.formats.decoding import read_text
from numfill.corpora.formats.rows import Row, column_key
from numfill.corpora.formats.tables import NoHeaderError
from numfill.corpora.predictions.names import may_hold_ids, may_hold_positions, role_of
from numfill.corpora.readers import read_gold_rows, refuse_repeated_ids
from numfill.corpora.records import BLANK, Headline
from numfill.errors import NumfillError
from numfill.quantities.numerals import is_answer

log = logging.getLogger(__name__)

_ADVICE = "with --id-column NAME or as FILE#id=NAME"


class Gold(NamedTuple):
    headlines: Sequence[Headline]
    # The same rows as their file has them. A run's rows have no file at hand.
    rows: Sequence[Row] = ()


def read_gold_to_match(file: DataFile) -> Gold:
    """The file holds headlines with their answers, or just one answer a line."""
    try:
        return Gold(*zip(*read_gold_rows(file), strict=True))
    except NoHeaderError:
        answers = [line.strip().strip('"') for line in read_text(file).rstrip().split("\n")]
        if file.columns or not is_answer(answers[0]):
            raise
    for number, answer in enumerate(answers, start=1):
        if not is_answer(answer):
            raise NumfillError(f"{file}, line {number}: the answer {answer!r:.40} is not a number")
    return Gold([Headline(n, "", BLANK, answer=answer) for n, answer in enumerate(answers)])


def in_gold_order(
    file: DataFile, names: Collection[str], rows: list[Row], gold: Gold
) -> tuple[list[Row], str | None]:
    """The rows, and the name of the column that matched them. It is None if their order did."""
    key = column_key(file.columns.get("id", "id"))
    if name := next((name for name in names if column_key(name) == key), None):
        if matched := _by_declared_id(file, name, rows, gold):
            return matched, name
    elif found := _by_other_ids(file, names, rows, gold):
        return found
    elif any(row.has_own_id for row in gold.headlines):
        log.warning("warning: %s: no column matches the gold rows' ids, so they are ignored", file)
    return rows, None


def _by_declared_id(file: DataFile, name: str, rows: list[Row], gold: Gold) -> list[Row] | None:
    """This column is named `id`, or by the user, so ids that do not match are an error."""
    cells = [id_cell(row, column_key(name)) for row in rows]
    if cells.count(None) == len(rows) and "id" not in file.columns:
        return None
    if None in cells:
        raise NumfillError(f"{rows[cells.index(None)].location}: no ID")
    ids, gold_ids = list(map(str, cells)), _gold_ids(name, gold)
    refuse_repeated_ids(file, ids)
    if order := _order(ids, gold_ids):
        return [rows[index] for index in order]
    # A submission's IDs rise with gaps. If the gold rows have no IDs, their order is the only link.
    rising = all(map(str.isdecimal, ids)) and ids == sorted(ids, key=Decimal)
    has_gold_ids = gold_ids != _positions(rows) or any(row.has_own_id for row in gold.headlines)
    if rising and not has_gold_ids:
        log.warning("warning: %s: `%s` is ignored, since the gold rows have no ids", file, name)
        return None
    refuse_repeated_ids("the gold file", gold_ids)
    known = set(ids)
    missing = next(row_id for row_id in gold_ids if row_id not in known)
    advice = "" if has_gold_ids else ". If the gold file has a column of ids, name it: GOLD#id=NAME"
    raise NumfillError(f"{file}: no answer for the gold row with id {missing}{advice}")


def _by_other_ids(
    file: DataFile, names: Collection[str], rows: list[Row], gold: Gold
) -> tuple[list[Row], str] | None:
    """A column such as `row_id` is used if it holds exactly the gold rows' ids."""
    orders: dict[tuple[int, ...], str] = {}
    ignored, shuffled, positions = [], [], _positions(rows)
    counted_from_1 = [*positions[1:], str(len(rows))]
    for name in names:
        if not may_hold_ids(name) and role_of(name) != "unknown":
            continue
        ids = _ids_in(name, rows)
        if may_hold_positions(name) and ids == positions and not _gold_has(name, gold):
            continue  # pandas numbers every table like this, so it says nothing.
        targets = [_gold_ids(name, gold)]
        if may_hold_positions(name) and not _gold_has(name, gold):
            targets.append(positions)
        found = [order for target in targets if (order := _order(ids, target))]
        if may_hold_ids(name):
            ignored.append(name)
            orders |= dict.fromkeys(found, name)
            if ids != counted_from_1 and _order(ids, counted_from_1):
                shuffled.append(name)
        elif found and ids != targets[0] and name != file.columns.get("answer"):
            shuffled.append(name)  # It may hold ids, or as well a rank.
    if len(orders) > 1:
        raise NumfillError(
            f"{file}: its rows match the gold rows in more than one way, by "
            f"{_listed(dict.fromkeys(orders.values()))} or by position. Name its ids, {_ADVICE}"
        )
    for order, name in orders.items():
        return [rows[index] for index in order], name
    if shuffled:
        raise NumfillError(
            f"{file}: by {_listed(shuffled)}, its rows are not in the gold rows' order. Sort them, "
            f"or name their ids {_ADVICE}. If they are in order, delete that column."
        )
    if ignored:
        log.warning(
            "warning: %s: %s is ignored, and the rows are matched by position. If it holds ids, "
            "name it %s",
            *(file, _listed(ignored), _ADVICE),
        )
    return None


def _gold_ids(name: str, gold: Gold) -> list[str]:
    """A gold column of the same name comes first, since both files may call their ids that."""
    if column_key(name) != "id" and _gold_has(name, gold):
        return _ids_in(name, gold.rows)
    return [str(row.id) for row in gold.headlines]


def _gold_has(name: str, gold: Gold) -> bool:
    return bool(gold.rows) and all(column_key(name) in row.cells for row in gold.rows)


def _ids_in(name: str, rows: Sequence[Row]) -> list[str]:
    """The column is found among the row's own, as one with no name is not among its cells."""
    key, ids = column_key(name), []
    for row in rows:
        value = next((value for each, value in row.columns if column_key(each) == key), None)
        try:
            ids.append(str(id_cell(Row(row.location, {"id": value}))))
        except NumfillError:  # Most columns hold no ids, and a bad cell in those does no harm.
            ids.append("")
    return ids


def _order(ids: list[str], gold_ids: list[str]) -> tuple[int, ...] | None:
    """The index in `ids` of each gold id, if the two lists pair off exactly."""
    index_of = {row_id: index for index, row_id in enumerate(ids)}
    if len(index_of) < len(ids) or index_of.keys() != set(gold_ids):
        return None
    return tuple(index_of[row_id] for row_id in gold_ids)


def _positions(rows: Sequence[Row]) -> list[str]:
    return [str(position) for position in range(len(rows))]


def _listed(names: Collection[str]) -> str:
    return " or ".join(f"`{name}`" if name.strip() else "the unnamed column" for name in names)
