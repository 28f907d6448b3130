"""The engine that sends token ids to a server's completions API."""

from collections.abc import Iterator, Sequence
from typing import Any

from numfill.llm.endpoint import Endpoint
from numfill.llm.engine import Decoding, Generation, Options, Prompts
from numfill.llm.families import Family
from numfill.recipe import InferSettings
from numfill.text.numerals import REPLY_PATTERN


class EndpointEngine:
    """Stop tokens, the constraint and neutral sampling use vLLM's additions to the API."""

    def __init__(self, family: Family, settings: InferSettings) -> None:
        self._family = family
        self._model = settings.served_model or ""
        self._endpoint = Endpoint(settings.endpoint, "infer")

    def generate(
        self, prompts: Prompts, decoding: Decoding, options: Options = ()
    ) -> Iterator[tuple[int, Generation]]:
        """It cannot score, so it gives just its reply."""
        extras: dict[str, Any] = {
            "stop_token_ids": self._family.stop_ids,
            "repetition_penalty": 1.0,
            "top_k": -1,
            "min_p": 0.0,
        }
        if decoding.number_only:
            extras["structured_outputs"] = {"regex": REPLY_PATTERN}

        def complete(prompt: Sequence[int]) -> Generation:
            completion = self._endpoint.client.completions.create(
                model=self._model,
                prompt=list(prompt),
                max_tokens=decoding.max_new_tokens,
                temperature=decoding.temperature,
                top_p=1.0,
                seed=decoding.row_seed(prompt),
                extra_body=extras,
            )
            if not getattr(completion, "choices", None):
                raise ValueError("the reply holds no completion")
            choice = completion.choices[0]
            return Generation(choice.text or "", cut=choice.finish_reason == "length")

        return self._endpoint.map(complete, prompts)

    def close(self) -> None:
        self._endpoint.client.close()
