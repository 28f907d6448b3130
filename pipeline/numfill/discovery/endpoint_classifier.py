"""Classify maths problems through an OpenAI-compatible chat endpoint."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import closing

from numfill.discovery.prompt import DiscoverPrompt, Label
from numfill.inference.api_client import Endpoint, complaint_in
from numfill.inference.chat_client import REFUSALS, ChatClient
from numfill.recipe import DiscoverEndpointSettings

log = logging.getLogger(__name__)


class EndpointClassifier:
    def __init__(self, model: str, prompt: DiscoverPrompt, settings: DiscoverEndpointSettings):
        self._prompt = prompt
        self._max_tokens = settings.max_tokens
        self._endpoint = Endpoint(settings, "discover")
        self._client = ChatClient(self._endpoint, model)

    def classify(self, problems: Sequence[str]) -> Iterator[tuple[int, Label | None]]:
        """The first reply that holds no label is logged, to show the user what went wrong."""
        has_warned = False
        with closing(self._endpoint):
            for index, (label, reply) in self._endpoint.map(self._request_label, problems):
                if label is None and not has_warned:
                    has_warned = True
                    shown = self._endpoint.without_key(repr(reply))
                    log.warning("discover: no label in %.300s", shown)
                yield index, label

    def _request_label(self, problem: str) -> tuple[Label | None, str | None]:
        """Return the label, if there is one, and the server's reply or complaint."""
        messages = self._prompt.messages(problem)
        try:
            reply = self._client.ask(messages, max_tokens=self._max_tokens, temperature=0)
        except REFUSALS as error:
            # No option is at fault, so this one problem is too long or was filtered.
            return None, complaint_in(error)
        return self._prompt.label_in(reply.text or "", cut=reply.cut), reply.text
