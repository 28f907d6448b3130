"""All that is known about one row once the ranker and the model have both seen it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from numfill.corpora.records import Candidate, Headline, Reply, Shortlist
from numfill.grounding.mentions import Article
from numfill.grounding.ranker import Ranker
from numfill.grounding.shortlisting import ranked_answers
from numfill.grounding.softmax import Table
from numfill.quantities.numerals import same_number
from numfill.text.lexicon import senses_in
from numfill.text.rounding import nearest_in_article

# Log probabilities are clipped to this, so that one extreme score cannot decide alone.
_MIN_LOG_PROB = -12.0
# Stands in for the ranker's log probability of a reply that is not on the shortlist.
_UNLISTED_LOG_PROB = -6.0


def reply_of_ranker(row: Headline, shortlist: Sequence[Candidate]) -> Reply:
    """In a run that asks no model, the ranker's first answer stands in for the model's reply."""
    return Reply(row.id, "", shortlist[0].answer)


@dataclass(frozen=True)
class Case:
    # Its `news` is the article's prose, in which all evidence lies.
    row: Headline
    article: Article
    reply: Reply
    # Likeliest first. It is empty in a run without shortlists.
    shortlist: Sequence[Candidate]
    # The shortlist's answers in the reranker's order, if the run has a reranker.
    reranked: Sequence[Candidate] = ()
    # The likeliest derivations of `candidates`, each with its own log probability.
    listed_derivations: Sequence[Candidate] = ()
    # The reranker's chance that the article gives the answer at all.
    answerable: float = 1.0

    @classmethod
    def of(
        cls,
        row: Headline,
        article: Article,
        reply: Reply,
        ranked: Shortlist,
        reranked: Shortlist | None,
    ) -> Self:
        new_order = reranked.candidates if reranked else ()
        best = reranked or ranked
        return cls(
            row, article, reply, ranked.candidates, new_order, best.derivations, best.answerable
        )

    @property
    def candidates(self) -> Sequence[Candidate]:
        """The shortlist, in the best order and with the best evidence that the run has."""
        return self.reranked or self.shortlist

    @cached_property
    def answers(self) -> list[str]:
        """The shortlist's answers, then the model's reply if that is a different one."""
        answers = [candidate.answer for candidate in self.shortlist]
        if self.reply.answer and self.reply.answer not in answers:
            answers.append(self.reply.answer)
        return answers

    @cached_property
    def blend_features(self) -> Table:
        """A row for each of `answers`, and four or five columns.

        They are the ranker's log probability, the model's (normalized over these answers), whether
        the answer is the model's reply (or its share of a vote), whether it is unlisted, and the
        reranker's log probability if there is one.
        """
        unlisted = len(self.answers) - len(self.shortlist)  # 0 or 1
        listed_log_probs = [candidate.log_prob for candidate in self.shortlist]
        by_ranker = np.array(listed_log_probs + [_UNLISTED_LOG_PROB] * unlisted)
        by_model = np.zeros(len(self.answers))
        # `scores` has the model's log probability of each shortlisted answer, if its engine scores.
        if self.reply.scores:
            reply_log_prob = _MIN_LOG_PROB if self.reply.log_prob is None else self.reply.log_prob
            by_model = np.array(self.reply.scores + [reply_log_prob] * unlisted)
            by_model -= np.logaddexp.reduce(by_model)
        share = self.reply.vote_share or 1.0
        is_reply = [share * (answer == self.reply.answer) for answer in self.answers]
        is_unlisted = np.arange(len(self.answers)) >= len(self.shortlist)
        by_ranker, by_model = by_ranker.clip(min=_MIN_LOG_PROB), by_model.clip(min=_MIN_LOG_PROB)
        columns: list[Any] = [by_ranker, by_model, is_reply, is_unlisted]
        if self.reranked:
            log_probs = {candidate.answer: candidate.log_prob for candidate in self.reranked}
            by_reranker = [log_probs.get(answer, _UNLISTED_LOG_PROB) for answer in self.answers]
            columns.append(np.clip(by_reranker, _MIN_LOG_PROB, None))
        return np.column_stack(columns)

    @cached_property
    def nearest_in_article(self) -> str:
        """The article's number that is closest to the reply, if within 0.5. Else the reply."""
        return nearest_in_article(self.reply.answer, self.row.news)

    @property
    def is_off_topic(self) -> bool:
        """Whether the article has none of the headline's words, nor any that means the same."""
        senses = set(senses_in(self.row.masked_headline))
        return bool(senses) and senses.isdisjoint(self.article.sense_counts)

    def derivation_of(self, answer: str) -> Candidate | None:
        """How the article gives this answer, or None if it does not."""
        found = next((c for c in self.candidates if c.answer == answer), None)
        if found is None:
            # The model wrote this answer itself, perhaps as `1500` where the article has `1,500`.
            found = next(
                (c for c in self._ranked_without_training if same_number(c.answer, answer)), None
            )
        # A guess is a candidate too, but it has no calculation.
        return found if found and found.calculation else None

    @cached_property
    def _ranked_without_training(self) -> list[Candidate]:
        return ranked_answers(Ranker().rank(self.article, self.row.masked_headline))
