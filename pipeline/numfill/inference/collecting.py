"""Collect a model's replies, from the cache and from the model, whichever way it is asked."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, TypeVar

from numfill.errors import NumfillError
from numfill.progress import progress
from numfill.storage.journal import Journal

if TYPE_CHECKING:
    from numfill.inference.chat_client import ChatReply
    from numfill.inference.engine import Generation

log = logging.getLogger(__name__)

Result = TypeVar("Result", "Generation", "ChatReply")
# A model that answers even one row in four fails this many in a row about once in 300 runs.
_REPLIES_BEFORE_GIVING_UP = 20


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
