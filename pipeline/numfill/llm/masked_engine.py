"""The engine for masked models, which fill the blank in place, in one pass."""

from collections.abc import Iterator

import torch

from numfill.llm.engine import Decoding, Generation, Options, Prompts, batches_by_length
from numfill.llm.local_engine import LocalEngine
from numfill.llm.masked_family import MaskedFamily


class MaskedEngine(LocalEngine[MaskedFamily]):
    def generate(
        self, prompts: Prompts, decoding: Decoding, options: Options = ()
    ) -> Iterator[tuple[int, Generation]]:
        """The reply is the likeliest number that takes a single token."""
        family = self._family
        for indices in batches_by_length(prompts, self._batch_size):
            batch = family.prompt_batch([prompts[index] for index in indices])
            model = self._model
            with torch.no_grad():
                at_gaps = family.gap_log_probs(model, batch).cpu()
            for index, at_gap in zip(indices, at_gaps, strict=True):
                reply = family.decode(
                    [family.number_ids[at_gap[family.number_ids].argmax()]]
                ).strip()
                own, *scores = (
                    float(at_gap[family.opening_ids(answer)].logsumexp(0))
                    for answer in [reply, *(options[index] if options else [])]
                )
                yield index, Generation(reply, False, own, scores)
