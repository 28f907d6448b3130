"""The engine that runs padded batches through transformers' `generate`, on any device."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

import torch
import transformers

from numfill.inference.engine import Decoding, Generation, Options, batches_by_length
from numfill.inference.in_process import InProcessEngine
from numfill.inference.sampling import RowSampler
from numfill.models.family import IGNORED, Batch, GenerativeFamily, Prefill, run_model, to_device
from numfill.models.token_ids import Prompts, common_prefix_length


class PaddedEngine(InProcessEngine[GenerativeFamily]):
    def generate(
        self, prompts: Prompts, decoding: Decoding, options: Options = ()
    ) -> Iterator[tuple[int, Generation]]:
        if any(options):
            yield from self._generate_and_score(prompts, decoding, options)
            return
        for indices in batches_by_length(prompts, self._batch_size):
            batch = [prompts[index] for index in indices]
            yield from zip(indices, self._generate_batch(batch, decoding, {}), strict=True)

    def log_odds(
        self, prompts: Prompts, first: Sequence[int], second: Sequence[int]
    ) -> Iterator[float]:
        shared = common_prefix_length([first, second])
        for logits in self._family.next_token_logits(self._model, prompts, first[:shared]):
            yield float(logits[first[shared]] - logits[second[shared]])

    def _generate_and_score(
        self, prompts: Prompts, decoding: Decoding, options: Options
    ) -> Iterator[tuple[int, Generation]]:
        """Rows go one at a time, so that one prefill serves the reply and all of its options."""
        for index, (prompt, answers) in enumerate(zip(prompts, options, strict=True)):
            prefill = self._family.prefill(self._model, prompt)
            (generation,) = self._generate_batch([prompt], decoding, prefill.cached_inputs(1))
            scores = self._score(prefill, answers) if answers else ()
            yield index, replace(generation, scores=scores)

    def _generate_batch(
        self, prompts: Prompts, decoding: Decoding, cached_inputs: Batch
    ) -> Iterator[Generation]:
        batch = to_device(self._family.prompt_batch(prompts), self._model.device)
        reply_start = self._family.reply_start(batch["input_ids"].shape[1])
        allowed_tokens = (
            self._constraint.for_generate(reply_start) if decoding.number_only else None
        )
        samplers = [RowSampler(prompts, decoding)] if decoding.temperature else []
        output = self._model.generate(
            **batch,
            **cached_inputs,
            max_new_tokens=decoding.max_new_tokens,
            prefix_allowed_tokens_fn=allowed_tokens,
            logits_processor=transformers.LogitsProcessorList(samplers),
            output_logits=decoding.scored,
            use_cache=True,
            return_dict_in_generate=True,
        )
        stop_ids = self._family.stop_ids
        for row, ids in enumerate(output.sequences[:, reply_start:].tolist()):
            reply = list(takewhile(lambda token: token not in stop_ids, ids))
            log_prob = None
            if decoding.scored:
                # The stop token counts towards the reply's probability. Padding after it does not.
                steps = zip(output.logits, ids[: len(reply) + 1], strict=False)
                log_prob = sum(
                    float(logits[row].float().log_softmax(0)[token]) for logits, token in steps
                )
            yield Generation(self._family.decode(reply), len(reply) == len(ids), log_prob)

    def _score(self, prefill: Prefill, answers: Sequence[str]) -> list[float]:
        """Each answer's log probability includes its end token, or `3` would always beat `3.5`."""
        batch = prefill.scoring_batch([self._family.target_ids(answer) for answer in answers])
        labels = batch["labels"].to(self._model.device)
        logits = run_model(self._model, batch).logits[:, -labels.shape[1] :]
        losses = torch.nn.functional.cross_entropy(
            logits.float().flatten(0, 1), labels.flatten(), ignore_index=IGNORED, reduction="none"
        )
        return (-losses.view_as(labels).sum(1)).tolist()
