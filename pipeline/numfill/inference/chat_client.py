"""Ask an OpenAI-compatible chat API, adapting to the options that its model takes."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import openai

from numfill.inference.api_client import Endpoint, complaint_in, is_cut, is_too_long
from numfill.models.prompts import Message

# Servers of reasoning models reject these request options, and we can do without them.
_DROPPABLE_OPTIONS = ("max_tokens", "temperature", "seed")
# What the client raises when a server turns down the request itself.
REFUSALS = (openai.BadRequestError, openai.UnprocessableEntityError)


@dataclass(frozen=True)
class ChatReply:
    """The cache of chat replies stores these field names. A server may leave any of them out."""

    text: str | None
    # Whether the token limit, or a filter, ended the reply.
    cut: bool
    prompt_tokens: int | None
    completion_tokens: int | None

    @property
    def was_cut_while_thinking(self) -> bool:
        """Most servers keep a model's thoughts out of the text, which is then empty."""
        text = (self.text or "").strip()
        return self.cut and (not text or "<think>" in text)


class ChatClient:
    """Threads may share it."""

    def __init__(self, endpoint: Endpoint, model: str) -> None:
        self._endpoint = endpoint
        self._model = model
        self._rejected: set[str] = set()
        self._lock = threading.Lock()

    @property
    def rejected_options(self) -> set[str]:
        """Those that the server has turned down, and that are no longer sent."""
        with self._lock:
            return set(self._rejected)

    def ask(self, messages: Sequence[Message], **options: Any) -> ChatReply:
        """Raises one of `REFUSALS` if the server turns the request down for any other reason."""
        rejected = self.rejected_options
        sent = {name: value for name, value in options.items() if name not in rejected}
        if "max_tokens" in rejected:
            sent["max_completion_tokens"] = options["max_tokens"]
        turns: Any = messages
        try:
            completion = self._endpoint.client.chat.completions.create(
                model=self._model, messages=turns, extra_body=self._endpoint.extra_body, **sent
            )
        except REFUSALS as error:
            if not (name := _rejected_option(error, sent)):
                raise
            with self._lock:
                self._rejected.add(name)
            return self.ask(messages, **options)
        return _read(completion)


def _rejected_option(error: openai.APIStatusError, sent: dict[str, Any]) -> str | None:
    if is_too_long(error):
        return None  # A complaint about the prompt's length may mention max_tokens too.
    complaint = complaint_in(error).lower()
    return next((name for name in _DROPPABLE_OPTIONS if name in sent and name in complaint), None)


def _read(completion: object) -> ChatReply:
    """The client does not validate a response, so any level of it may be missing."""
    choice = next(iter(getattr(completion, "choices", None) or []), None)
    text = getattr(getattr(choice, "message", None), "content", None)
    usage = getattr(completion, "usage", None)
    return ChatReply(
        text if isinstance(text, str) else None,
        cut=is_cut(getattr(choice, "finish_reason", None)),
        prompt_tokens=getattr(usage, "prompt_tokens", None),
        completion_tokens=getattr(usage, "completion_tokens", None),
    )
