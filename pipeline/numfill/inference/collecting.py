"""Collect a model's replies, from the cache and from the model, whichever way it is asked."""

import logging
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, TypeVar

from numfill.corpora.records import Candidate, Headline, Reply
from numfill.errors import NumfillError
from numfill.inference.settings import InferenceSettings
from numfill.progress import progress
from numfill.storage.journal import Journal

if TYPE_CHECKING:
    from numfill.inference.chat_client import ChatReply
    from numfill.inference.engine import Generation

log = logging.getLogger(__name__)

Result = TypeVar("Result", "Generation", "ChatReply")
# A model that answers even one row in four fails this many in a row about once in 300 runs.
_REPLIES_BEFORE_GIVING_UP = 20
Rows = Sequence[tuple[Headline, Sequence[Candidate]]]


class Answerer(ABC):
    """What a local model and a chat API have in common: they answer by a vote of their samples."""

    _settings: InferenceSettings

    def answer(
        self, rows: Rows, journal: Journal | None = None, *, must_answer: bool = False
    ) -> tuple[list[Reply], Counter[str]]:
        """Return a reply for every row, and counts of what went wrong.

        Results that the journal already holds are reused, and new ones are added to it.
        """
        replies, counts = self._sample(0, rows, journal, must_answer)
        samples = [replies]
        for sample in range(1, self._settings.samples):
            replies, more = self._sample(sample, rows, journal, False)
            samples.append(replies)
            del more["articles_shortened"], more["over_context_window"]
            counts.update(more)
        return list(map(_winner, zip(*samples, strict=True))), counts

    @abstractmethod
    def _sample(
        self, sample: int, rows: Rows, journal: Journal | None, must_answer: bool
    ) -> tuple[list[Reply], Counter[str]]:
        """One reply for each row. Only sample 0 need score the candidates."""


def _winner(samples: Sequence[Reply]) -> Reply:
    """The first reply with the commonest answer. A reply without one has no vote, but counts."""
    votes = Counter(reply.answer for reply in samples if reply.answer)
    if len(samples) == 1 or not votes:
        return samples[0]
    reply = max(samples, key=lambda reply: votes[reply.answer])
    return replace(reply, scores=samples[0].scores, vote_share=votes[reply.answer] / len(samples))


def collect_replies(
    readers: Mapping[str, Callable[[str], str]],
    ask: Callable[[list[str]], Iterable[tuple[int, Result | None]]],
    result_type: type[Result],
    journal: Journal | None,
    *,
    rows_per_save: int = 1,
    must_answer: bool = False,
) -> tuple[dict[str, Result], dict[str, str]]:
    """The result and the answer for each request's key, if it has them.

    `readers` finds the answer in each request's reply. `ask` is given the keys that are not cached,
    and yields each one's index and result. With `must_answer`, a model that gives no answer at all
    is an error, since the ranker's answers or guesses would be published as the model's.
    """
    results: dict[str, Result] = {}
    answers: dict[str, str] = {}

    def take(key: str, result: Result) -> None:
        results[key] = result
        # A cut reply is no answer: its `12` may be the start of `120`.
        if not result.cut and (answer := readers[key](result.text or "")):
            answers[key] = answer

    saved = journal.entries if journal else {}
    for key in filter(saved.__contains__, readers):
        take(key, result_type(**saved[key]))
    if must_answer and not answers:
        results.clear()  # Ask again, as the fault may have been a server's, and been mended.
    pending = [key for key in readers if key not in results]
    if results:
        log.info("infer: %d replies are cached, and %d are to ask", len(results), len(pending))
    unsaved: dict[str, object] = {}
    with progress("infer", len(readers), len(results)) as advance:
        for count, (index, result) in enumerate(ask(pending), start=1):
            if result:
                take(pending[index], result)
                unsaved[pending[index]] = asdict(result)
            if journal and unsaved and (len(unsaved) == rows_per_save or count == len(pending)):
                journal.add(unsaved)
                unsaved.clear()
            advance(1)
            if must_answer and not answers and len(results) == _REPLIES_BEFORE_GIVING_UP:
                break
    if must_answer and not answers:
        raise NumfillError(f"infer: the model gives no answers: {_why_none([*results.values()])}")
    return results, answers


def _why_none(results: Sequence[Result]) -> str:
    if not results:
        return (
            "every prompt was too long, or was filtered. Lower prompt.max_tokens or prompt.shots."
        )
    cut = sum(result.cut for result in results)
    blank = sum(not result.cut and not (result.text or "").strip() for result in results)
    return (
        f"of {len(results)} replies, {cut} were cut at the token limit, {blank} were blank, and "
        f"{len(results) - cut - blank} held no answer. Raise infer.max_new_tokens: a model that "
        "thinks first may need thousands. If that does not help, check model.name and the prompt."
    )
