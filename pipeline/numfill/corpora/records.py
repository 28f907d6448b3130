"""The rows that pass between stages."""

from dataclasses import dataclass

import regex

from numfill.text.sentences import split_dateline

BLANK = "____"
RowId = int | str

_NOT_LETTERS_OR_DIGITS = regex.compile(r"[\W_]+")


@dataclass(frozen=True, slots=True)
class Headline:
    """An article and a headline with one number blanked."""

    id: RowId
    news: str
    masked_headline: str
    calculation: str | None = None
    answer: str | None = None
    has_own_id: bool = False

    def article_key(self) -> str:
        """Equal for two copies of an article that differ in dateline, case or punctuation."""
        return _NOT_LETTERS_OR_DIGITS.sub("", split_dateline(self.news)[1]).casefold()


@dataclass(frozen=True, slots=True)
class Problem:
    """A maths problem. `type` is MetaMathQA's, such as `GSM_FOBAR`."""

    id: RowId
    question: str
    solution: str
    type: str | None = None
    source: str = ""


@dataclass(frozen=True, slots=True)
class Sample:
    """A training row before its target is chosen.

    A maths problem has no headline, and its answer is still inside its `working`.
    """

    text: str
    headline: str
    working: str
    answer: str


@dataclass(frozen=True, slots=True)
class Example:
    """What the model reads and must write. A maths problem has an empty headline."""

    text: str
    headline: str
    target: str


@dataclass(frozen=True, slots=True)
class Reply:
    """What the model wrote for one row, and the number read from it (empty if none)."""

    id: RowId
    reply: str
    answer: str


@dataclass(frozen=True, slots=True)
class Prediction:
    """A row's answer after post-processing, and before."""

    id: RowId
    answer: str
    before: str
