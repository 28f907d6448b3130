"""Fill and check new headlines with the built-in model or a run.

This module is numfill's Python API.
"""

import datetime
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from numbers import Real
from os import PathLike, fspath
from typing import Any, Self

from numfill.checking.checker import Checked, Checker
from numfill.checking.explanations import explain
from numfill.corpora.cells import SURROGATE
from numfill.corpora.date_column import required_date
from numfill.corpora.questions import read_question
from numfill.corpora.readers import with_one_blank
from numfill.corpora.records import BLANK, Span
from numfill.documents import Document
from numfill.encoders.entailment import Entailment
from numfill.errors import NumfillError
from numfill.grounding.case import Case
from numfill.grounding.mentions import Article
from numfill.process_setup import switch_off_telemetry
from numfill.runs.builtin import open_builtin
from numfill.runs.export_folder import model_folder
from numfill.runs.opening import open_finished_run

__all__ = ["Alternative", "Evidence", "Filled", "Filler", "NumfillError", "Verdict"]

# The most that an answer is trusted if its article is off topic, as an error page is. A reranker
# would notice, but not every model has one, and it does not read every row.
_OFF_TOPIC_CONFIDENCE = 0.25
_ALTERNATIVES = 2
_Date = str | datetime.date | None
# One source, or several. Each is plain text, Markdown or HTML.
_News = str | Sequence[str]
_Pair = tuple[_News, str] | tuple[_News, str, _Date]


@dataclass(frozen=True)
class Evidence:
    """`text` is `news[start:end]`, or `news[source][start:end]` if the news is a list."""

    start: int
    end: int
    text: str
    sentence: str
    source: int


@dataclass(frozen=True)
class Alternative:
    answer: str
    calculation: str | None
    probability: float


@dataclass(frozen=True)
class Filled:
    """An answer that no number of the article gives has no calculation and no evidence."""

    answer: str
    headline: str
    calculation: str | None
    evidence: list[Evidence]
    confidence: float
    # The next likeliest answers, the likelier first.
    alternatives: list[Alternative]
    # False if the article does not seem to give the answer, which is then only a best guess.
    in_article: bool


@dataclass(frozen=True)
class Verdict:
    """`number` is `headline[start:end]`.

    The evidence is for the number if it is supported, else for what the article says in its place.
    """

    number: str
    supported: bool
    suggestion: str | None
    evidence: list[Evidence]
    start: int
    end: int
    reason: str
    explanation: str
    confidence: float
    fixed_headline: str | None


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
        self._checker = Checker(self._model.rank, None if ranker_only else Entailment())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def load(self) -> None:
        """Load every model now, so that the first call is as quick as the rest."""
        if self._checker.entailment:
            self._checker.entailment.load()
        self.fill("The fire hurt 14 people.", "Fire Hurts ____")

    def close(self) -> None:
        """Free the model's memory. A later call loads it again."""
        self._model.close()
        if self._checker.entailment:
            self._checker.entailment.close()

    def fill(self, news: _News, headline: str, date: _Date = None) -> Filled:
        """The headline has one blank: three or more underscores. `date` wins over a dateline."""
        return self.fill_many([(news, headline, date)])[0]

    def fill_many(self, pairs: Iterable[_Pair], date: _Date = None) -> list[Filled]:
        """Fill pairs of an article and a headline. This is quicker than one at a time.

        A pair may have its date as a third item. `date` is for those that do not.
        """
        asked = list(_read_pairs(pairs, date, has_blank=True))
        blanks = [(article, headline.text) for article, headline in asked]
        cases = self._model.cases(blanks, with_shortlists=self._model.has_shortlists)
        return [
            self._filled(case, headline) for case, (_, headline) in zip(cases, asked, strict=True)
        ]

    def check(
        self, news: _News, headline: str, date: _Date = None, *, threshold: float = 0.5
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
        asked = list(_read_pairs(pairs, date, has_blank=False))
        checked = self._checker.check(asked, threshold)
        return [
            _verdicts(article.document, headline, claims)
            for (article, headline), claims in zip(asked, checked, strict=True)
        ]

    def _filled(self, case: Case, headline: Document) -> Filled:
        best = self._model.chooser.predict(case)
        filled = headline.sources[0].replace(BLANK, best.answer or BLANK)
        evidence = _evidence(case.article.document, best.evidence)
        answerable = min(case.answerable, _OFF_TOPIC_CONFIDENCE if case.is_off_topic else 1.0)
        confidence = min(best.confidence, answerable)
        in_article = best.calculation is not None and answerable >= 0.5
        blended = self._model.chooser.answer_probabilities(case) if case.shortlist else {}
        alternatives = [
            Alternative(each.answer, each.calculation, round(float(blended[each.answer]), 4))
            for each in sorted(case.candidates, key=lambda each: -blended[each.answer])
            if each.answer != best.answer
        ][:_ALTERNATIVES]
        return Filled(
            best.answer, filled, best.calculation, evidence, confidence, alternatives, in_article
        )


def _verdicts(article: Document, headline: Document, checked: list[Checked]) -> list[Verdict]:
    fixed_headline = headline.edited(each.fix.edit for each in checked if each.fix.edit)
    verdicts = []
    for claim, judgement, fix in checked:
        start, end = headline.source_span(claim.span)
        is_supported, shown = judgement.is_supported, judgement.rival or judgement.agreement
        verdicts.append(
            Verdict(
                headline.sources[0][start:end],
                is_supported,
                fix.suggestion,
                _evidence(article, shown.evidence if shown else []),
                start,
                end,
                judgement.reason,
                explain(claim, judgement, article),
                round(judgement.support if is_supported else 1 - judgement.support, 4),
                fixed_headline if fix.edit else None,
            )
        )
    return verdicts


def _read_pairs(pairs: Any, date: object, *, has_blank: bool) -> Iterator[tuple[Article, Document]]:
    """Each article and its headline, read once. A caller may pass anything."""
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
        sources = list(news) if isinstance(news, list | tuple) else [news]
        for name, text in [*(("article", source) for source in sources), ("headline", headline)]:
            if not isinstance(text, str):
                raise NumfillError(f"{location}: the {name} must be text, not {text!r:.40}")
            if SURROGATE.search(text):
                raise NumfillError(f"{location}: the {name} holds half of a Unicode character")
        if has_blank:
            headline = with_one_blank(headline, location)
        elif "___" in headline:
            raise NumfillError(f"{location}: a finished headline cannot hold a blank")
        its_date = required_date(own_date, location) or common_date
        document, its_headline = read_question(sources, headline, its_date, location)
        yield Article(document), its_headline


def _evidence(article: Document, spans: Sequence[Span]) -> list[Evidence]:
    """A date that the user gave is not in the user's article, so it is no evidence."""
    found = []
    for span in spans:
        if place := article.place_of(span):
            sentence = article.place_of(article.sentence_at(span[0])) or place
            # A column's label is written far from the cell whose sentence repeats it.
            is_around = sentence.start <= place.start and place.end <= sentence.end
            text, around = (
                article.written_at(place),
                article.written_at(sentence if is_around else place),
            )
            found.append(Evidence(place.start, place.end, text, around, place.source))
    return found
