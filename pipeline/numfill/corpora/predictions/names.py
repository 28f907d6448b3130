"""What the name of a column in a predictions file says about it."""

from collections.abc import Sequence
from typing import Literal

import regex

from numfill.corpora.fields import field_named
from numfill.corpora.formats.rows import column_key
from numfill.quantities.numerals import is_answer

# `pred` is a prediction, and `model_pred` likely one. An `answer` may be the system's or the gold
# one, and `model_answer` is likely one too. A detail, such as `pred_prob`, is never an answer.
Role = Literal[
    "prediction", "likely prediction", "answer", "likely answer", "question", "detail", "unknown"
]
TOP_HEADER_RANK = 4

_WORD = regex.compile(r"\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})|\p{N}+")
_PREDICTION = regex.compile(r"pred(?:s|icted|ictions?)?(?:ans|answer|value|num|number)?")
_DETAIL_WORD = regex.compile(
    r"(?:pred)?(?:conf|confidence|(?:log)?prob|proba|probabilit(?:y|ie)|score|logit|likelihood"
    r"|entropy|margin|correct|calculation|evidence|alternative|explanation|before|time|latency|token|id)s?"
    r"|gold|gt|true|truth|target|ref|reference|expected|actual"
)
# Alone, these say nothing about an answer, but `pred_seed1` holds one.
_SETTING_WORDS = {"seed", "fold", "rank", "length", "count", "seconds"}
# A system that gives no answer may write `no_answer` or `prediction failed` in its place.
_EXCUSE_WORDS = {"no", "not", "cannot", "none", "failed", "error", "invalid", "missing", "unknown"}
_IN_A_SENTENCE = regex.compile(r"[\s:*>][-\p{Sc}]*\d")
_ID = regex.compile(r"(?<!val)ids?$|identifier$|key$")
_POSITION = regex.compile(
    r"(?:index|idx|position)$|^(?:unnamed\d*|q?no|(?:row|line|example|item|q)(?:number|num|no)?)?$"
)


def role_of(name: str) -> Role:
    key, words = column_key(name), [word.lower() for word in _WORD.findall(name)]
    if _PREDICTION.fullmatch(key):
        return "prediction"
    if key in ("answer", "ans", "value"):
        return "answer"
    if any(map(_DETAIL_WORD.fullmatch, words)) or may_hold_ids(name):
        return "detail"
    if _EXCUSE_WORDS.isdisjoint(words):
        if key.startswith("pred") or any(map(_PREDICTION.fullmatch, words)):
            return "likely prediction"
        if "answer" in words or "ans" in words:
            return "likely answer"
    if field_named(name) in ("news", "headline"):
        return "question"
    return "detail" if key == "date" or _SETTING_WORDS.intersection(words) else "unknown"


def header_rank(names: Sequence[str]) -> int:
    """How surely a row is the header, from 0. A title above it may speak of predictions too."""
    filled = [name.strip() for name in names if name.strip()]
    roles = set(map(role_of, filled))
    is_plain = bool(roles & {"prediction", "answer"})
    if not is_plain and not roles & {"likely prediction", "likely answer"}:
        return 0
    if not is_plain and "likely prediction" not in roles and _IN_A_SENTENCE.search(",".join(names)):
        return 0  # This is a chat model's reply, such as `Sure, the answer is 12.`
    if len(filled) == 1:
        return 3 if is_plain else int(" " not in filled[0])
    if any(map(is_answer, filled)):  # This is more likely a row of data.
        return 1
    return TOP_HEADER_RANK if is_plain or any(map(may_hold_ids, filled)) else 2


def may_hold_ids(name: str) -> bool:
    return may_hold_positions(name) or _ID.search(column_key(name)) is not None


def may_hold_positions(name: str) -> bool:
    """pandas gives its index no name, and calls it `Unnamed: 0` when it reads that back."""
    return name.strip() == "#" or _POSITION.search(column_key(name)) is not None
