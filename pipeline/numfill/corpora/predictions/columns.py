"""Which column of a predictions file holds the system's answers, by its name and its values."""

import logging
from collections.abc import Collection, Sequence

import regex

from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.formats.rows import Row, column_key
from numfill.corpora.predictions.names import Role, role_of
from numfill.corpora.records import Headline
from numfill.errors import NumfillError
from numfill.quantities.numerals import is_answer, same_number

log = logging.getLogger(__name__)

ANSWER_COLUMNS = "`Pred`, `prediction` or `answer`"
_ADVICE = "Name the one to score, with --column NAME or as FILE#answer=NAME"
_NUMBER = regex.compile(r"(?<![\w.-])-?\d")
# A probability or its logarithm. Few headlines hold such a number.
_PROBABILITY = regex.compile(r"(?:0?|-\d+)\.\d+|1\.0+|-?[\d.]+e-\d+")
# A spreadsheet changes a few gold answers, such as 9/11, so a copy of them need not be exact.
_SHARE_OF_A_COPY = 0.98


def answer_column(
    file: DataFile, names: Collection[str], rows: Sequence[Row], gold: Sequence[Headline]
) -> str:
    """The one column that can be the system's answers. `rows` are in the order of `gold`."""
    texts = {name: _texts(name, rows) for name in names}

    def named(*roles: Role) -> list[str]:
        return [name for name in names if role_of(name) in roles]

    def share_right(name: str) -> float:
        return sum(map(same_number, texts[name], (row.answer or "" for row in gold))) / len(gold)

    candidates = named("prediction")
    candidates += [
        name for name in named("likely prediction") if not _are_probabilities(texts[name])
    ]
    # Columns of other names, which may hold the system's answers for all that numfill knows.
    others = [name for name in named("unknown") if _hold_numbers(texts[name])]
    others += [name for name in named("question") if all(map(is_answer, texts[name]))]
    if not named("prediction"):
        candidates += named("answer", "likely answer")
        # Of two equal columns, the gold one is that with NumHG's name.
        closest = max(named("answer"), key=lambda n: (share_right(n), _is_ans(n)), default=None)
        is_copy = closest is not None and share_right(closest) >= _SHARE_OF_A_COPY
        if closest and is_copy and len(candidates) > 1:
            candidates.remove(closest)
        elif closest and candidates == [closest] and (is_copy or _is_ans(closest)):
            candidates += others
            if is_copy and not others:
                log.warning("warning: %s: `%s` may be a copy of the gold answers", file, closest)
        if len(candidates) == 1 and others:
            # A column that is hardly ever right, beside one that is, holds something else.
            candidates += [n for n in others if share_right(n) > 10 * share_right(candidates[0])]
        if len(candidates) == 1 and others:
            log.warning("warning: %s: %s may hold answers too. %s", file, _listed(others), _ADVICE)
    if len(candidates) == 1:
        return candidates[0]
    problem = "more than one column may hold" if candidates else f"no {ANSWER_COLUMNS} column has"
    raise NumfillError(
        f"{file}: {problem} the predictions ({_listed(candidates or names)}). {_ADVICE}"
    )


def _is_ans(name: str) -> bool:
    return column_key(name) == "ans"


def _are_probabilities(texts: Sequence[str]) -> bool:
    return sum(_PROBABILITY.fullmatch(text) is not None for text in texts) > len(texts) / 2


def _hold_numbers(texts: Sequence[str]) -> bool:
    """A formula with no saved value may stand for a number."""
    return any(
        _NUMBER.search(text) or text[:1] == "=" for text in texts
    ) and not _are_probabilities(texts)


def _texts(name: str, rows: Sequence[Row]) -> list[str]:
    """A bad cell is an error only in the column that is scored, so none is checked here."""
    values = (row.cells.get(column_key(name)) for row in rows)
    return ["" if value is None else str(value).strip() for value in values]


def _listed(names: Collection[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)[:400]
