"""Fill and check new headlines with the built-in model or a run.

This module is numfill's Python API.
"""

import datetime
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from numbers import Real
from os import PathLike, fspath
from typing import Any, Self

from numfill.checking.checker import Checked, check_claims
from numfill.checking.claims import claims_in
from numfill.corpora.cells import SURROGATE
from numfill.corpora.date_column import required_date
from numfill.corpora.limits import refuse_oversized
from numfill.corpora.questions import refuse_unanswerable
from numfill.corpora.readers import with_one_blank
from numfill.corpora.records import BLANK, Headline, Span
from numfill.errors import NumfillError
from numfill.grounding.case import Case
from numfill.process_setup import switch_off_telemetry
from numfill.runs.builtin import open_builtin
from numfill.runs.export_folder import model_folder
from numfill.runs.finished import open_finished_run
from numfill.text.dates import DatedArticle, with_date
from numfill.text.sentences import sentence_around

__all__ = ["Evidence", "Filled", "Filler", "NumfillError", "Verdict"]

# The most that an answer is trusted if its article is off topic, as an error page is. Calibration
# cannot learn this, since every training article holds its answer.
_OFF_TOPIC_CONFIDENCE = 0.25
_Date = str | datetime.date | None
_Pair = tuple[str, str] | tuple[str, str, _Date]


@dataclass(frozen=True)
class Evidence:
    """`text` is `news[start:end]`."""

    start: int
    end: int
    text: str
    sentence: str


@dataclass(frozen=True)
class Filled:
    """An answer that the article does not give has no calculation and no evidence."""

    answer: str
    headline: str
    calculation: str | None
    evidence: list[Evidence]
    confidence: float


@dataclass(frozen=True)
class Verdict:
    """`number` is `headline[start:end]`.

    The evidence is for the number if it is supported, else for what the article says in its place.
    """

    number: str
    supported: bool
    suggestion: str | None
    evidence: list[Evidence]
    # These have defaults so that a program may still make a Verdict from the first four alone.
    start: int = 0
    end: int = 0
    reason: str = ""
    explanation: str = ""
    confidence: float = 0.0
    fixed_headline: str | None = None


class Filler:
    """The model loads on first use, and stays loaded until `close` or the end of a `with` block.

    Threads may share a Filler. They take turns with its model.
    """

    def __init__(
        self, run_dir: str | PathLike[str] | None = None, *, ranker_only: bool = False
    ) -> None:
        """`run_dir` is a run, an export or an export's Hub id. Without it, the built-in model.

        With `ranker_only`, no language model is downloaded or run, and fewer answers are right.
        """
        switch_off_telemetry()
        if not isinstance(run_dir, str | PathLike | None):
            raise NumfillError(f"run_dir must be a path, not {run_dir!r:.40}")
        if run_dir is None:
            self._model = open_builtin(ranker_only=ranker_only)
        else:
            self._model = open_finished_run(model_folder(fspath(run_dir)), ranker_only=ranker_only)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Free the model's memory. A later call loads it again."""
        self._model.close()

    def fill(self, news: str, headline: str, date: _Date = None) -> Filled:
        """The headline has one blank: three or more underscores. `date` wins over a dateline."""
        return self.fill_many([(news, headline, date)])[0]

    def fill_many(self, pairs: Iterable[_Pair], date: _Date = None) -> list[Filled]:
        """Fill pairs of an article and a headline. This is quicker than one at a time.

        A pair may have its date as a third item. `date` is for those that do not.
        """
        rows, articles = [], []
        for index, (article, headline) in enumerate(_checked_pairs(pairs, date)):
            articles.append(article)
            rows.append(Headline(index, article.text, with_one_blank(headline, f"row {index}")))
        cases = self._model.cases(rows, with_shortlists=self._model.has_shortlists)
        return [self._filled(*each) for each in zip(cases, articles, strict=True)]

    def check(
        self, news: str, headline: str, date: _Date = None, *, threshold: float = 0.5
    ) -> list[Verdict]:
        """One verdict for each quantity in a finished headline or summary.

        A number passes if its chance of being right is `threshold` or more.
        """
        return self.check_many([(news, headline, date)], threshold=threshold)[0]

    def check_many(
        self, pairs: Iterable[_Pair], date: _Date = None, *, threshold: float = 0.5
    ) -> list[list[Verdict]]:
        """Check pairs, which are as for `fill_many`. This is quicker than one at a time."""
        if not isinstance(threshold, Real) or not 0 <= threshold <= 1:
            raise NumfillError(f"the threshold must be from 0 to 1, not {threshold!r:.40}")
        asked = []
        for index, (article, headline) in enumerate(_checked_pairs(pairs, date)):
            if "___" in headline:
                raise NumfillError(f"row {index}: a finished headline cannot hold a blank")
            asked.append((headline, article, claims_in(headline)))

        # Drafts of one headline often differ only in their number, and then share a blank.
        blanks = dict.fromkeys(
            (article.text, claim.masked_sentence)
            for _, article, claims in asked
            for claim in claims
        )
        rows = [Headline(index, *blank) for index, blank in enumerate(blanks)]
        # Support is judged among candidates, so even a run that fills without them needs them here.
        cases = dict(zip(blanks, self._model.cases(rows, with_shortlists=True), strict=True))
        verdicts = []
        for headline, article, claims in asked:
            with_cases = [(claim, cases[article.text, claim.masked_sentence]) for claim in claims]
            checked = check_claims(headline, with_cases, self._model.chooser, threshold)
            verdicts.append([_verdict(each, headline, article) for each in checked])
        return verdicts

    def _filled(self, case: Case, article: DatedArticle) -> Filled:
        best = self._model.chooser.predict(case)
        headline = case.row.masked_headline.replace(BLANK, best.answer or BLANK)
        evidence = _evidence(article, best.evidence)
        confidence = min(best.confidence, _OFF_TOPIC_CONFIDENCE if case.is_off_topic else 1.0)
        return Filled(best.answer, headline, best.calculation, evidence, confidence)


def _verdict(checked: Checked, headline: str, article: DatedArticle) -> Verdict:
    start, end = checked.span
    return Verdict(
        headline[start:end],
        checked.supported,
        checked.suggestion,
        _evidence(article, checked.evidence),
        start,
        end,
        checked.reason,
        checked.explanation,
        checked.confidence,
        checked.fixed_headline,
    )


def _checked_pairs(pairs: Any, date: object) -> Iterator[tuple[DatedArticle, str]]:
    """Each article, with its date written in, and its headline. A caller may pass anything."""
    if isinstance(pairs, str | bytes | Mapping) or not isinstance(pairs, Iterable):
        raise NumfillError(f"expected a list of (article, headline) pairs, not {pairs!r:.40}")
    common_date = required_date(date, "date")
    for index, pair in enumerate(pairs):
        location = f"row {index}"
        is_ordered = isinstance(pair, Iterable) and not isinstance(
            pair, str | bytes | Mapping | Set
        )
        items = tuple(pair) if is_ordered else ()
        if len(items) not in (2, 3):
            raise NumfillError(f"{location}: expected (article, headline), not {pair!r:.40}")
        news, headline, own_date = items[0], items[1], items[2] if len(items) == 3 else None
        for name, text in {"article": news, "headline": headline}.items():
            if not isinstance(text, str):
                raise NumfillError(f"{location}: the {name} must be text, not {text!r:.40}")
            if SURROGATE.search(text):
                raise NumfillError(f"{location}: the {name} holds half of a Unicode character")
            refuse_oversized(name, [text], location)
        if not news.strip():
            raise NumfillError(f"{location}: the article is empty")
        refuse_unanswerable(news, headline, location)
        yield with_date(news, required_date(own_date, location) or common_date), headline


def _evidence(article: DatedArticle, spans: Sequence[Span]) -> list[Evidence]:
    """A date that the user gave is not in the user's article, so it is no evidence."""
    text, shift = article.text, article.shift
    return [
        Evidence(start - shift, end - shift, text[start:end], sentence_around(text, start))
        for start, end in spans
        if start >= article.body_start
    ]
