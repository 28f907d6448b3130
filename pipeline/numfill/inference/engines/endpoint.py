"""The engine that sends token ids to a server's completions API."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, Self

import openai
from openai.types import Completion

from numfill.inference.api_client import Endpoint, is_cut, is_too_long
from numfill.inference.engine import Decoding, EngineSetup, Generation, Options
from numfill.models.family import Family
from numfill.models.token_ids import Prompts
from numfill.quantities.numerals import REPLY_PATTERN
from numfill.recipe import InferStageSettings


class EndpointEngine:
    def __init__(self, family: Family, settings: InferStageSettings) -> None:
        self._family = family
        self._served_model = settings.served_model or ""
        self._endpoint = Endpoint(settings.endpoint, "infer")

    @classmethod
    def open(cls, setup: EngineSetup) -> Self:
        return cls(setup.family, setup.infer)

    def generate(
        self, prompts: Prompts, decoding: Decoding, options: Options = ()
    ) -> Iterator[tuple[int, Generation]]:
        """A prompt that the server finds too long gets no generation."""
        for index, generation in self._endpoint.map(partial(self._complete, decoding), prompts):
            if generation is not None:
                yield index, generation

    def close(self) -> None:
        self._endpoint.close()

    def _complete(self, decoding: Decoding, prompt: Sequence[int]) -> Generation | None:
        body = self._request_body(decoding, prompt)
        try:
            # Only this API takes token ids. The client's method for it is deprecated.
            completion = self._endpoint.client.post("/completions", body=body, cast_to=Completion)
        except openai.BadRequestError as error:
            if is_too_long(error):
                return None
            raise
        if not getattr(completion, "choices", None):
            raise ValueError("the reply holds no completion")
        choice = completion.choices[0]
        return Generation(choice.text or "", cut=is_cut(choice.finish_reason))

    def _request_body(self, decoding: Decoding, prompt: Sequence[int]) -> dict[str, Any]:
        body = {
            "model": self._served_model,
            "prompt": list(prompt),
            "max_tokens": decoding.max_new_tokens,
            "temperature": decoding.temperature,
            "seed": decoding.row_seed(prompt),
            # Neutral values, so that the served model's generation config cannot set others.
            "top_p": 1.0,
            # From here on, the fields are vLLM's additions to the API.
            "top_k": -1,
            "min_p": 0.0,
            "repetition_penalty": 1.0,
            "stop_token_ids": self._family.stop_ids,
        }
        if decoding.number_only:
            body["structured_outputs"] = {"regex": REPLY_PATTERN}
        return body | self._endpoint.extra_body
