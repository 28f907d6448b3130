"""Get replies for headlines from a chat API. It is sent text, so it needs no tokenizer."""

import logging
import math
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from numfill.corpora.records import BLANK, Reply
from numfill.errors import NumfillError
from numfill.inference.api_client import Endpoint, is_too_long
from numfill.inference.chat_client import REFUSALS, ChatClient, ChatReply
from numfill.inference.collecting import Answerer, Rows, collect_replies
from numfill.inference.settings import InferenceSettings
from numfill.models.prompts import Message
from numfill.recipe import EndpointSettings
from numfill.storage import formats
from numfill.storage.digests import digest, seed_from
from numfill.storage.journal import Journal
from numfill.text.replies import answer_in_chat_reply
from numfill.text.shortening import shorten

log = logging.getLogger(__name__)

# The server's tokenizer is unknown, so `prompt.max_tokens` is kept by this estimate for English.
_CHARACTERS_PER_TOKEN = 4
_FILTERED_CODES = ("content_filter", "content_policy_violation", "invalid_prompt")
_NO_REPLY = ChatReply(None, cut=False, prompt_tokens=0, completion_tokens=0)


class ChatPredictor(Answerer):
    """It answers as `Predictor` does, but the API can neither constrain a reply nor score one."""

    engine_name = "chat"

    def __init__(self, model: str, settings: InferenceSettings, endpoint: EndpointSettings) -> None:
        self._model = model
        self._settings = settings
        self._endpoint_settings = endpoint
        self._token_limit = settings.decoding.max_new_tokens
        Endpoint(endpoint, "infer").close()  # This refuses a missing key before any work starts.
        if self._article_budget(BLANK) <= 0:
            raise NumfillError(
                f"prompt.max_tokens={settings.max_tokens} leaves no room for an article"
            )
        self._shots = [
            replace(shot, text=self._shortened(shot.text, shot.headline)) for shot in settings.shots
        ]

    def open_journal(self, folder: Path, settings: object) -> Journal:
        return Journal(folder, formats.CHAT_REPLIES, settings, ChatReply)

    def _sample(
        self, sample: int, rows: Rows, journal: Journal | None, must_answer: bool
    ) -> tuple[list[Reply], Counter[str]]:
        counts, worked = Counter[str](), not self._settings.aligned
        keys, requests, readers = [], {}, {}
        for row, _ in rows:
            article = self._shortened(row.news, row.masked_headline)
            counts["articles_shortened"] += article != row.news
            messages = self._settings.prompt.messages(article, row.masked_headline, self._shots)
            keys.append(key := digest(messages, sample) if sample else digest(messages))
            requests[key], halves = messages, row.masked_headline.split(BLANK)
            readers[key] = partial(answer_in_chat_reply, around_blank=halves, worked=worked)
        saved = journal.entries if journal else {}
        for key in saved.keys() & requests:
            # The cache does not say what a reply's limit was, but its count of tokens shows it.
            cached = ChatReply(**saved[key])
            if self._deserves_room(cached, cached.completion_tokens or 0):
                del saved[key]
        results, answers = collect_replies(
            readers,
            partial(self._ask_all, sample, requests),
            ChatReply,
            journal,
            must_answer=must_answer,
        )

        replies = []
        for (row, _), key in zip(rows, keys, strict=True):
            result = results.get(key, _NO_REPLY)
            replies.append(Reply(row.id, result.text or "", answers.get(key, "")))
            counts["prompts_refused"] += key not in results
            counts["replies_cut"] += result.cut
            counts["replies_without_answer"] += key not in answers
        for result in results.values():
            counts["prompt_tokens"] += result.prompt_tokens or 0
            counts["completion_tokens"] += result.completion_tokens or 0
            counts["replies_without_usage"] += result.prompt_tokens is None
        return replies, counts

    def close(self) -> None:
        """It holds no connection between calls."""

    def _deserves_room(self, reply: ChatReply, limit: int) -> bool:
        return reply.was_cut_while_thinking and limit < (self._settings.thinking_tokens or 0)

    def _article_budget(self, headline: str) -> int:
        without_article = [turn["content"] for turn in self._settings.prompt.messages("", headline)]
        return self._settings.max_tokens - sum(_estimate_tokens(without_article))

    def _shortened(self, article: str, headline: str) -> str:
        budget = self._article_budget(headline)
        fits = _estimate_tokens([article])[0] <= budget
        return article if fits else shorten(article, headline, budget, _estimate_tokens)

    def _ask_all(
        self, sample: int, requests: dict[str, list[Message]], keys: list[str]
    ) -> Iterator[tuple[int, ChatReply | None]]:
        """A prompt that the server turns down gets no result, and so is not cached."""
        with closing(Endpoint(self._endpoint_settings, "infer")) as endpoint:
            client = ChatClient(endpoint, self._model)
            yield from endpoint.map(lambda key: self._ask(client, requests[key], sample), keys)
        if ignored := sorted(client.rejected_options - {"max_tokens"}):
            log.warning("infer: the model takes no %s, so replies may vary", " or ".join(ignored))

    def _ask(self, client: ChatClient, messages: list[Message], sample: int) -> ChatReply | None:
        decoding, limit = self._settings.decoding.for_sample(sample), self._token_limit
        options = {"max_tokens": limit, "temperature": decoding.temperature}
        if decoding.temperature:
            options["seed"] = seed_from(decoding.seed, messages) % 2**31
        try:
            reply = client.ask(messages, **options)
        except REFUSALS as error:
            # Any other complaint is about the settings, and would come back for every row.
            if is_too_long(error) or error.code in _FILTERED_CODES:
                return None
            raise
        if not self._deserves_room(reply, limit):
            return reply
        room = self._settings.thinking_tokens or 0
        if self._token_limit < room:
            log.info("infer: the model thinks first, so its replies may take %d tokens", room)
        self._token_limit = room
        return self._ask(client, messages, sample)


def _estimate_tokens(texts: list[str]) -> list[int]:
    return [math.ceil(len(text) / _CHARACTERS_PER_TOKEN) for text in texts]
