"""Which column of a predictions file holds the answers, and which may hold ids."""

import logging
from collections.abc import Collection, Sequence
from typing import Literal

import regex

from numfill.corpora.cells import text_cell
from numfill.corpora.fields import field_named
from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.formats.rows import Row, column_key
from numfill.corpora.records import Headline
from numfill.errors import NumfillError
from numfill.text.numerals import same_number

log = logging.getLogger(__name__)

# `pred` is a prediction, and `model_pred` likely one. An `answer` may be the system's or the gold
# one, and `model_answer` is likely one too. A detail, such as `pred_prob`, is never an answer.
Role = Literal["prediction", "likely prediction", "answer", "likely answer", "detail", "unknown"]
ANSWER_COLUMNS = "`Pred`, `prediction` or `answer`"

_WORD = regex.compile(r"\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})|\p{N}+")
_PREDICTION = regex.compile(r"pred(?:s|icted|ictions?)?(?:ans|answer|value|num|number)?")
_ANSWER_WORDS = ("answer", "ans", "value")
_GOLD_WORD = regex.compile(r"gold|gt|true|truth|target|ref|reference|expected|right|actual")
_DETAIL_WORD = regex.compile(
    r"(?:conf|confidence|(?:log)?prob|proba|probabilit(?:y|ie)|p|score|logit|likelihood|entropy"
    r"|margin|rank|correct|calculation|evidence|explanation|before|time|second|latency|token"
    r"|length|count|seed|fold)s?"
)
_ID_WORDS = ("id", "ids", "uid", "uuid", "guid", "qid", "key")
_POSITION_WORDS = ("index", "idx", "row", "line", "no", "unnamed")
_NUMBER = regex.compile(r"(?<![\w.-])-?\d")
# A spreadsheet changes a few gold answers, such as 9/11, so a copy of them need not be exact.
_SHARE_OF_A_COPY = 0.98


def role_of(name: str) -> Role:
    key, words = column_key(name), _words(name)
    if _PREDICTION.fullmatch(key):
        return "prediction"
    if key in _ANSWER_WORDS:
        return "answer"
    if any(_DETAIL_WORD.fullmatch(word) or _GOLD_WORD.fullmatch(word) for word in words):
        return "detail"
    if words and words[-1] in _ID_WORDS:
        return "detail"
    if key.startswith("pred") or any(map(_PREDICTION.fullmatch, words)):
        return "likely prediction"
    if {"answer", "ans"}.intersection(words):
        return "likely answer"
    is_the_question = field_named(name) in ("news", "headline", "date")
    return "detail" if is_the_question or may_hold_ids(name) else "unknown"


def may_hold_ids(name: str) -> bool:
    is_joined = regex.fullmatch(r"(?:row|example|sample|item|doc)id", column_key(name))
    return bool(is_joined) or may_hold_positions(name) or _words(name)[-1] in _ID_WORDS


def may_hold_positions(name: str) -> bool:
    """pandas gives its index no name, and calls it `Unnamed: 0` when it reads that back."""
    words = [word for word in _words(name) if not word.isdecimal()]
    return not words or words[-1] in _POSITION_WORDS


def answer_column(
    file: DataFile, names: Collection[str], rows: Sequence[Row], gold: Sequence[Headline]
) -> str:
    """The one column that can be the system's answers. `rows` are in the order of `gold`."""

    def named(*roles: Role) -> list[str]:
        return [name for name in names if role_of(name) in roles]

    answers = named("answer", "likely answer")
    copies = [name for name in answers if _repeats_gold(name, rows, gold)]
    candidates = named("prediction", "likely prediction")
    if not named("prediction"):
        candidates += [name for name in answers if name not in copies]
    if not candidates and copies:
        # Either the system is perfect, or these are the gold answers and it has another column.
        candidates = copies[:1] + [name for name in named("unknown") if _holds_numbers(name, rows)]
        if len(candidates) == 1:
            log.warning("warning: %s: `%s` may be a copy of the gold answers", file, copies[0])
    if len(candidates) == 1:
        return candidates[0]
    problem = "more than one column may hold" if candidates else f"no {ANSWER_COLUMNS} column has"
    listed = ", ".join(f"`{name}`" for name in candidates or names)
    raise NumfillError(
        f"{file}: {problem} the predictions ({listed:.400}). "
        "Name the one to score, with --column NAME or as FILE#answer=NAME"
    )


def _repeats_gold(name: str, rows: Sequence[Row], gold: Sequence[Headline]) -> bool:
    same = sum(
        same_number(_text(row, name), right.answer or "")
        for row, right in zip(rows, gold, strict=True)
    )
    return same >= _SHARE_OF_A_COPY * len(gold)


def _holds_numbers(name: str, rows: Sequence[Row]) -> bool:
    return any(_NUMBER.search(_text(row, name)) for row in rows)


def _text(row: Row, name: str) -> str:
    """A bad cell is an error only in the column that is scored."""
    try:
        return text_cell(row, [column_key(name)]) or ""
    except NumfillError:
        return ""


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]
