"""Sample each row's reply from a seed made for that row."""

import torch

from numfill.inference.engine import Decoding
from numfill.models.token_ids import Prompts


class RowSampler:
    """Adds Gumbel noise to the logits, so that taking the largest draws a sample from them.

    transformers would sample a whole batch from one generator, which makes a row's reply depend
    on the other rows. Here each row has a generator to itself.
    """

    def __init__(self, prompts: Prompts, decoding: Decoding) -> None:
        self._temperature = decoding.temperature
        self._generators = [
            torch.Generator().manual_seed(decoding.row_seed(prompt)) for prompt in prompts
        ]

    def __call__(self, _ids: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        vocabulary_size = scores.shape[1]
        uniform = torch.stack(
            [torch.rand(vocabulary_size, generator=generator) for generator in self._generators]
        )
        gumbel = -torch.log(-torch.log(uniform))
        return scores / self._temperature + gumbel.to(scores.device)
