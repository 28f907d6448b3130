"""The engine for a chat model on a CPU. It gives the padded engine's replies and scores."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch

from numfill.inference.engine import Decoding, Generation, Options
from numfill.inference.in_process import InProcessEngine
from numfill.inference.sampling import RowSampler
from numfill.models.family import Family
from numfill.models.packing.lean_layers import use_lean_layers
from numfill.models.packing.segments import (
    KVCache,
    Segment,
    group_by_token_budget,
    packed_logits,
    shared_prefix_length,
    use_packed_attention,
)
from numfill.models.token_ids import Prompts, common_prefix_length

_TOKENS_PER_PASS = 1024


@dataclass
class _Reply:
    """A reply that is being generated. Its cache covers the prompt and the reply so far."""

    prompt_index: int
    cache: KVCache
    next_logits: torch.Tensor
    sampler: RowSampler | None
    option_scores: list[float]
    ids: list[int] = field(default_factory=list)
    log_prob: float = 0.0


class PackedEngine(InProcessEngine[Family]):
    """Runs prompts without padding, and computes the prefix that they share only once."""

    def generate(
        self, prompts: Prompts, decoding: Decoding, options: Options = ()
    ) -> Iterator[tuple[int, Generation]]:
        for start in range(0, len(prompts), self._batch_size):
            batch = prompts[start : start + self._batch_size]
            prefix_length, prefix_cache = self._run_shared_prefix(batch)
            segments = [
                Segment(prompt[prefix_length:], prefix_cache, new_cache={}) for prompt in batch
            ]
            replies = []
            for index, (segment, logits) in enumerate(self._run(segments), start):
                cache, next_logits = segment.new_cache or {}, logits[0]
                sampler = RowSampler([prompts[index]], decoding) if decoding.temperature else None
                scores = self._score_options(options[index] if options else [], cache, next_logits)
                replies.append(_Reply(index, cache, next_logits, sampler, scores))
            yield from self._decode(replies, decoding)

    def log_odds(
        self, prompts: Prompts, first: Sequence[int], second: Sequence[int]
    ) -> Iterator[float]:
        """Compare two replies at the first token in which they differ."""
        differ_at = common_prefix_length([first, second])
        prefix_length, prefix_cache = self._run_shared_prefix(prompts)
        segments = [
            Segment([*prompt[prefix_length:], *first[:differ_at]], prefix_cache)
            for prompt in prompts
        ]
        for _, logits in self._run(segments):
            yield float(logits[0, first[differ_at]] - logits[0, second[differ_at]])

    def _load(self) -> Any:
        model = super()._load()
        use_packed_attention(model)
        if model.dtype == torch.float32:
            use_lean_layers(model)
        return model

    def _run(self, segments: Sequence[Segment]) -> Iterator[tuple[Segment, torch.Tensor]]:
        """Yield each segment with its logits, which are [its `logit_count`, vocabulary]."""
        for group in group_by_token_budget(segments, _TOKENS_PER_PASS):
            model = self._model
            with torch.no_grad():
                logits = packed_logits(model, group).float()
            logit_counts = [segment.logit_count for segment in group]
            yield from zip(group, torch.split(logits, logit_counts), strict=True)

    def _run_shared_prefix(self, prompts: Prompts) -> tuple[int, KVCache]:
        """The length and the cache of the prompts' common prefix, which holds any examples."""
        cache: KVCache = {}
        length = shared_prefix_length(prompts)
        if length:
            next(self._run([Segment(prompts[0][:length], logit_count=0, new_cache=cache)]))
        return length, cache

    def _score_options(
        self, options: Sequence[str], prompt_cache: KVCache, first_logits: torch.Tensor
    ) -> list[float]:
        """The log-probability of each option as the whole reply.

        It includes the token that ends the reply. Without that, `3` would always beat `3.5`.
        """
        targets = [self._family.target_ids(option) for option in options]
        # The prompt gave the logits for a target's first token. These give those for the rest.
        segments = [Segment(ids[:-1], prompt_cache, logit_count=len(ids) - 1) for ids in targets]
        scores = []
        for ids, (_, later_logits) in zip(targets, self._run(segments), strict=True):
            log_probs = torch.cat([first_logits[None], later_logits]).log_softmax(1)
            scores.append(float(log_probs[range(len(ids)), ids].sum()))
        return scores

    def _decode(
        self, replies: list[_Reply], decoding: Decoding
    ) -> Iterator[tuple[int, Generation]]:
        """Extend all replies by one token at a time. A finished reply leaves the batch at once."""
        while replies:
            unfinished = []
            for reply in replies:
                token = self._next_token(reply, decoding)
                reply.log_prob += float(reply.next_logits.log_softmax(0)[token])
                stopped = token in self._family.stop_ids
                if not stopped:
                    reply.ids.append(token)
                if stopped or len(reply.ids) == decoding.max_new_tokens:
                    yield reply.prompt_index, self._generation(reply, decoding, cut=not stopped)
                else:
                    unfinished.append(reply)
            replies = unfinished
            segments = [Segment(reply.ids[-1:], reply.cache, new_cache={}) for reply in replies]
            for reply, (segment, logits) in zip(replies, self._run(segments), strict=True):
                reply.cache, reply.next_logits = segment.new_cache or {}, logits[0]

    def _next_token(self, reply: _Reply, decoding: Decoding) -> int:
        scores = reply.next_logits
        if reply.sampler:
            # The sampler adds noise to the scores, so that taking their maximum draws a sample.
            scores = reply.sampler(torch.empty(0), scores[None])[0]
        if not decoding.number_only:
            return int(scores.argmax())
        allowed = self._constraint.allowed_after(reply.ids)
        return allowed[int(scores[allowed].argmax())]

    def _generation(self, reply: _Reply, decoding: Decoding, *, cut: bool) -> Generation:
        log_prob = reply.log_prob if decoding.scored else None
        return Generation(self._family.decode(reply.ids), cut, log_prob, reply.option_scores or ())
