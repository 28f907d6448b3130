"""Class maths problems through an OpenAI-compatible endpoint."""

import os
import random
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import Any

import openai

from numfill.errors import NumfillError
from numfill.llm.prompts import DiscoverPrompt, Label
from numfill.recipe import EndpointSettings

_PASSING_STATUSES = {408, 409, 429}
_FIRST_WAIT_SECONDS = 0.5
_LONGEST_WAIT_SECONDS = 60
_UNLABELLED_IN_A_ROW = 50


class EndpointClassifier:
    def __init__(self, model: str, prompt: DiscoverPrompt, settings: EndpointSettings) -> None:
        self._model = model
        self._prompt = prompt
        self._settings = settings
        self._key = os.environ.get(settings.api_key_env, "").strip()
        base_url = settings.base_url or os.environ.get("OPENAI_BASE_URL")
        if not self._key and not base_url:
            raise NumfillError(
                f"discover: set the key in ${settings.api_key_env}, or name a server that needs "
                "none in discover.endpoint.base_url"
            )
        # The client's own retries cannot tell a spent quota from a rate limit.
        self._client = openai.OpenAI(
            api_key=self._key or "none",
            base_url=base_url,
            timeout=settings.timeout_seconds,
            max_retries=0,
        )
        self._options: dict[str, Any] = {"max_tokens": settings.max_tokens, "temperature": 0}
        self._options_lock = threading.Lock()
        self._stopping = threading.Event()
        self._last_miss = ""

    def classify(self, problems: Sequence[str]) -> Iterator[tuple[int, Label | None]]:
        """Labels as they arrive. After a fatal error, those in flight are still yielded."""
        waiting = iter(enumerate(problems))
        in_flight: dict[Future[Label | None], int] = {}
        failure: NumfillError | None = None
        misses = 0
        with ThreadPoolExecutor(self._settings.concurrency) as pool:
            try:
                while True:
                    free = 0 if failure else self._settings.concurrency - len(in_flight)
                    for index, problem in islice(waiting, free):
                        in_flight[pool.submit(self._label, problem)] = index
                    if not in_flight:
                        break
                    for future in wait(in_flight, return_when=FIRST_COMPLETED).done:
                        index = in_flight.pop(future)
                        try:
                            label = future.result()
                            misses = 0 if label else misses + 1
                            yield index, label
                            if misses == _UNLABELLED_IN_A_ROW:
                                raise self._stopped(
                                    f"{misses} replies in a row had no label ({self._last_miss})"
                                )
                        except NumfillError as error:
                            failure = failure or error
                            self._stopping.set()
            finally:
                self._stopping.set()
        self._stopping.clear()
        if failure:
            raise failure

    def _label(self, problem: str) -> Label | None:
        messages: Any = self._prompt.messages(problem)
        retries = 0
        while True:
            with self._options_lock:
                options = dict(self._options)
            try:
                return self._read(
                    self._client.chat.completions.create(
                        model=self._model, messages=messages, **options
                    )
                )
            except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                if not self._adapt(error, options):
                    self._last_miss = str(error)  # Too long, or filtered: this problem only.
                    return None
            except (openai.APIError, ValueError) as error:  # ValueError: a body that is not JSON.
                if not _may_pass(error) or retries == self._settings.retries:
                    raise self._stopped(str(error)) from None
                if self._stopping.wait(_wait_seconds(error, retries)):
                    raise self._stopped(str(error)) from None
                retries += 1

    def _read(self, completion: Any) -> Label | None:
        choices = getattr(completion, "choices", None)
        message = getattr(choices[0], "message", None) if choices else None
        reply = getattr(message, "content", None)
        label = self._prompt.label_in(reply) if isinstance(reply, str) else None
        if label is None:
            self._last_miss = (
                f"the last was {reply!r:.80}; a model that reasons first needs a higher "
                "discover.endpoint.max_tokens"
            )
        return label

    def _adapt(self, error: openai.APIStatusError, sent: dict[str, Any]) -> bool:
        """Stop sending an option that the server rejects. True if it is worth asking again."""
        complaint = f"{error.param} {error.message}".lower()
        if "context length" in complaint:
            return False  # Such a message may mention max_tokens too.
        rejected = next(
            (n for n in ("max_tokens", "temperature") if n in sent and n in complaint), ""
        )
        with self._options_lock:
            self._options.pop(rejected, None)
            if rejected == "max_tokens":
                self._options["max_completion_tokens"] = self._settings.max_tokens
        return bool(rejected)

    def _stopped(self, cause: str) -> NumfillError:
        if self._key:
            cause = cause.replace(self._key, "[key]")
        return NumfillError(
            f"discover: the endpoint failed: {cause:.500}. The verdicts so far are kept: check "
            "the server, the key and the quota, then run the same command again."
        )


def _may_pass(error: Exception) -> bool:
    if not isinstance(error, openai.APIStatusError):
        return True
    if "insufficient_quota" in (error.code, error.type):
        return False
    return error.status_code in _PASSING_STATUSES or error.status_code >= 500


def _wait_seconds(error: Exception, retries: int) -> float:
    backoff: float = _FIRST_WAIT_SECONDS * 2 ** min(retries, 16) * random.uniform(1, 1.5)
    if isinstance(error, openai.APIStatusError):
        asked = error.response.headers.get("retry-after", "")
        backoff = float(asked) if asked.replace(".", "", 1).isdecimal() else backoff
    return min(backoff, _LONGEST_WAIT_SECONDS)
