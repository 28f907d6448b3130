"""Requests to an OpenAI-compatible server, several at a time. The `openai` client retries them."""

import json
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial
from itertools import islice
from typing import Any, TypeVar

import openai

from numfill.errors import NumfillError
from numfill.recipe import EndpointSettings

Item = TypeVar("Item")
Result = TypeVar("Result")
# As OpenAI, vLLM, llama.cpp, Gemini and Anthropic say it.
_TOO_LONG = (
    "context length",
    "maximum model length",
    "context size",
    "exceeds the maximum number of tokens",
    "prompt is too long",
)


class Endpoint:
    """`stage` names the recipe section that the settings came from, for error messages."""

    def __init__(self, settings: EndpointSettings, stage: str) -> None:
        self._concurrency = settings.concurrency
        self._stage = stage
        self.extra_body = settings.extra_body
        self._key = os.environ.get(settings.api_key_env, "").strip()
        self._stopped = threading.Event()
        base_url = settings.base_url or os.environ.get("OPENAI_BASE_URL")
        if not self._key and not base_url:
            raise NumfillError(
                f"{stage}: set the key in ${settings.api_key_env}, or name a server that needs "
                f"none in {stage}.endpoint.base_url"
            )
        self.client = openai.OpenAI(
            api_key=self._key or "none",
            base_url=base_url,
            timeout=settings.timeout_seconds,
            max_retries=settings.retries,
            http_client=openai.DefaultHttpxClient(
                event_hooks={
                    "request": [self._cancel_if_stopped],
                    "response": [self._advise_on_retrying],
                }
            ),
        )

    def map(
        self, request: Callable[[Item], Result], items: Sequence[Item]
    ) -> Iterator[tuple[int, Result]]:
        """Yield each item's index and result as it arrives.

        After a request fails for good, no more are sent. The results of those already in flight
        are still yielded, as they have been paid for, and then the failure is raised.
        """
        unsent = enumerate(items)
        in_flight: dict[Future[Result], int] = {}
        failure: Exception | None = None
        self._stopped.clear()
        try:
            while True:
                free_slots = 0 if failure else self._concurrency - len(in_flight)
                for index, item in islice(unsent, free_slots):
                    in_flight[_run_in_daemon_thread(partial(request, item))] = index
                if not in_flight:
                    break
                for future in wait(in_flight, return_when=FIRST_COMPLETED).done:
                    index = in_flight.pop(future)
                    try:
                        result = future.result()
                    except (openai.OpenAIError, ValueError) as error:  # ValueError: a bad body.
                        failure = failure or error
                        self._stopped.set()
                    else:
                        yield index, result
        finally:
            self._stopped.set()
        if failure:
            # The original error is not chained, because its text may hold the key.
            raise NumfillError(self._describe(failure)) from None

    def without_key(self, text: str) -> str:
        return text.replace(self._key, "[key]") if self._key else text

    def close(self) -> None:
        self.client.close()

    def _cancel_if_stopped(self, _request: object) -> None:
        """Keep the client from retrying other requests after one has failed, or after Ctrl-C."""
        if self._stopped.is_set():
            raise openai.OpenAIError("the request was cancelled")

    def _advise_on_retrying(self, response: Any) -> None:
        """The client goes by the status alone, which misleads it in three cases."""
        body = response.read()
        if response.is_success and not _is_json(body):
            response.status_code = 502  # A proxy has cut the reply short, which may well pass.
        # A spent quota comes as status 429, like a rate limit, but waiting will not help.
        quota_is_spent = response.is_error and b"insufficient_quota" in body
        if quota_is_spent or self._stopped.is_set():
            response.headers["x-should-retry"] = "false"
        # The client's own waits add up to 15 seconds, and a quota may be for a whole minute.
        if response.status_code == 429 and "retry-after" not in response.headers:
            retries = int(response.request.headers.get("x-stainless-retry-count", 0))
            response.headers["retry-after"] = str(min(3 * 2**retries, 60))

    def _describe(self, error: Exception) -> str:
        cause = self.without_key(complaint_in(error))
        return (
            f"{self._stage}: the endpoint failed: {cause:.500}. The results so far are kept: "
            "check the server, the key and the quota, then run the same command again."
        )


def complaint_in(error: Exception) -> str:
    """The server's own words. The client's message leaves them out if they came as a list."""
    if isinstance(error, openai.APIStatusError):
        return f"status {error.status_code}: {' '.join(error.response.text.split())}"
    # The client says only "Connection error.", and leaves the reason to the error's cause.
    return f"{error} {error.__cause__ or ''}".strip().removesuffix(".")


def is_cut(finish_reason: object) -> bool:
    """Whether a limit or a filter ended a reply. Servers spell the reason in several ways."""
    return str(finish_reason).lower() in ("length", "max_tokens", "model_length", "content_filter")


def is_too_long(error: openai.APIStatusError) -> bool:
    """Whether the server has refused just this prompt, for its length."""
    complaint = complaint_in(error).lower().replace("_", " ")
    return any(words in complaint for words in _TOO_LONG)


def _is_json(body: bytes) -> bool:
    try:
        json.loads(body)
    except ValueError:
        return False
    return True


def _run_in_daemon_thread(call: Callable[[], Result]) -> Future[Result]:
    """Python waits for a thread pool at exit, so with one, Ctrl-C would wait for a hung server."""
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(call())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future
