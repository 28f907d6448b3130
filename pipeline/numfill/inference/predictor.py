"""Get a model's replies for headlines. The infer stage and a finished run both use this."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from numfill.corpora.records import BLANK, Reply
from numfill.errors import NumfillError
from numfill.inference.collecting import Answerer, Rows, collect_replies
from numfill.inference.engine import EngineSetup, Generation
from numfill.inference.selection import select_engine
from numfill.inference.settings import InferenceSettings
from numfill.models.encoding import PromptEncoder
from numfill.models.source import ModelSource
from numfill.recipe import InferStageSettings, VllmSettings
from numfill.storage import formats
from numfill.storage.digests import digest
from numfill.storage.journal import Journal
from numfill.text.replies import answer_in_reply

# Headlines are never cut, so a prompt may exceed its budget. Beyond this much, it gets no reply.
EXTRA_TOKENS_FOR_A_LONG_HEADLINE = 256


class _Request(NamedTuple):
    prompt_ids: list[int]
    options: list[str]


class Predictor(Answerer):
    """Creating one refuses settings that cannot work. The weights load on the first `answer`."""

    def __init__(
        self,
        source: ModelSource,
        settings: InferenceSettings,
        infer: InferStageSettings,
        vllm: VllmSettings,
    ) -> None:
        self._settings = settings
        reply_tokens = settings.decoding.max_new_tokens
        self._encoder = PromptEncoder.for_model(
            source, settings.prompt, settings.max_tokens, reply_tokens
        )
        family = self._encoder.family
        spec = select_engine(infer.engine, source, family, settings.needs())
        # The most specific value of `infer.engine` that selects it.
        self.engine_name = spec.selected_by[-1]
        self._shots = self._encoder.shortened_shots(settings.shots)
        budget = settings.max_tokens + self._tokens_of_shots()
        if not family.fits(budget, reply_tokens):
            raise NumfillError(
                f"{source.location} holds {family.window} tokens, too few for {len(self._shots)} "
                f"examples and a row, which take {budget}. Lower prompt.shots or prompt.max_tokens."
            )
        self._max_prompt_length = budget + EXTRA_TOKENS_FOR_A_LONG_HEADLINE
        max_length = self._max_prompt_length + reply_tokens
        self._engine = spec.open(EngineSetup(source, family, max_length, infer, vllm))
        # A score's last digits depend on the other rows in its batch. Local results are saved in
        # whole batches, so that a resumed run forms the same batches as an unbroken one.
        self._rows_per_save = 1 if spec.remote else infer.batch_size

    def open_journal(self, folder: Path, settings: object) -> Journal:
        return Journal(folder, formats.REPLIES, settings, Generation)

    def _sample(
        self, sample: int, rows: Rows, journal: Journal | None, must_answer: bool
    ) -> tuple[list[Reply], Counter[str]]:
        warnings, decoding = Counter[str](), self._settings.decoding.for_sample(sample)
        keys, requests = [], {}
        for row, candidates in rows:
            prompt = self._encoder.encode(row.news, row.masked_headline, candidates)
            warnings["articles_shortened"] += prompt.shortened
            scored_candidates = candidates if decoding.scored and not sample else []
            options = [candidate.answer for candidate in scored_candidates]
            ids = prompt.ids
            if self._shots:
                ids = self._encoder.ids_after(self._shots, prompt.text, row.masked_headline)
            key = digest(ids, options, sample) if sample else digest(ids, options)
            keys.append(key)
            if self._fits(ids):
                requests[key] = _Request(ids, options)

        def generate(pending: list[str]) -> Iterator[tuple[int, Generation]]:
            asked = [requests[key] for key in pending]
            prompts, options = [each.prompt_ids for each in asked], [each.options for each in asked]
            return self._engine.generate(prompts, decoding, options)

        read = partial(answer_in_reply, worked=not self._settings.aligned)
        generations, answers = collect_replies(
            dict.fromkeys(requests, read),
            generate,
            Generation,
            journal,
            rows_per_save=self._rows_per_save,
            must_answer=must_answer,
        )
        replies = []
        for (row, _), key in zip(rows, keys, strict=True):
            generation = generations.get(key, Generation("", cut=False))
            answer, scores = answers.get(key, ""), list(generation.scores)
            replies.append(Reply(row.id, generation.text, answer, generation.log_prob, scores))
            warnings["over_context_window"] += key not in generations
            warnings["replies_cut"] += generation.cut
            warnings["replies_without_answer"] += not answer
        return replies, warnings

    def close(self) -> None:
        """Free the engine's weights or connections. Calling it again does no harm."""
        self._engine.close()

    def _tokens_of_shots(self) -> int:
        with_shots, without = (
            self._encoder.ids_after(each, "", BLANK) for each in (self._shots, ())
        )
        return len(with_shots) - len(without)

    def _fits(self, prompt_ids: Sequence[int]) -> bool:
        length, reply_tokens = len(prompt_ids), self._settings.decoding.max_new_tokens
        return length <= self._max_prompt_length and self._encoder.family.fits(length, reply_tokens)
