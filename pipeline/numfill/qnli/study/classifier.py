"""A network together with its vocabulary, which can label pairs and be saved and loaded."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import safetensors.torch
import torch
from torch.nn.utils.rnn import pad_sequence

from numfill.corpora.records import RELATIONS, Pair
from numfill.qnli.decisions import MODEL_FILE, Decision
from numfill.qnli.settings import Architecture, NetworkSettings
from numfill.qnli.study.architectures import Network
from numfill.qnli.study.notation import PAD_ID, Token, Vocabulary, tokens_of
from numfill.qnli.study.torch_state import seeded_on_one_thread
from numfill.storage import formats
from numfill.storage.atomic import atomic_write

WEIGHTS_FILE = "model.safetensors"
_BATCH_SIZE = 128


@dataclass(frozen=True)
class EncodedPairs:
    """Pairs as tensors with one row each, padded on the right."""

    ids: torch.Tensor
    magnitudes: torch.Tensor
    lengths: torch.Tensor

    @classmethod
    def of(cls, rows: Sequence[list[Token]], vocabulary: Vocabulary) -> Self:
        ids = [torch.tensor(vocabulary.ids(row)) for row in rows]
        magnitudes = [torch.tensor([token.magnitude for token in row]) for row in rows]
        return cls(
            pad_sequence(ids, batch_first=True, padding_value=PAD_ID),
            pad_sequence(magnitudes, batch_first=True, padding_value=math.nan),
            torch.tensor([len(row) for row in rows]),
        )

    def batch(self, indices: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The ids and magnitudes of some rows, padded only to the longest of them."""
        width = int(self.lengths[indices].max())
        return self.ids[indices, :width], self.magnitudes[indices, :width]


class NetworkClassifier:
    def __init__(
        self, architecture: Architecture, settings: NetworkSettings, vocabulary: Vocabulary
    ) -> None:
        self._architecture = architecture
        self._settings = settings
        self._vocabulary = vocabulary
        self.network = Network(architecture, settings, len(vocabulary.words))

    def decide(self, pairs: Sequence[Pair]) -> Iterator[Decision]:
        for start in range(0, len(pairs), _BATCH_SIZE):
            batch = pairs[start : start + _BATCH_SIZE]
            rows = [tokens_of(pair, self._settings.notation) for pair in batch]
            yield from self.decide_encoded(EncodedPairs.of(rows, self._vocabulary))

    def decide_encoded(self, encoded: EncodedPairs) -> list[Decision]:
        self.network.eval()
        labels = torch.empty_like(encoded.lengths)
        with torch.no_grad():
            # Rows of similar length go together, so that little work is spent on padding.
            for indices in torch.split(encoded.lengths.argsort(), _BATCH_SIZE):
                labels[indices] = self.network(*encoded.batch(indices)).argmax(1)
        return [Decision(RELATIONS[label]) for label in labels.tolist()]

    def save(self, folder: Path) -> None:
        with atomic_write(folder / WEIGHTS_FILE, binary=True) as out:
            out.write(safetensors.torch.save(self.network.state_dict()))
        content = {
            "architecture": self._architecture,
            "network": self._settings.model_dump(),
            "vocabulary": self._vocabulary.words,
        }
        formats.QNLI_MODEL.write(folder / MODEL_FILE, content)

    @classmethod
    def load(cls, folder: Path, stored: dict[str, Any]) -> Self:
        settings = NetworkSettings(**stored["network"])
        # A new network draws random weights, which must not use up the host's random numbers.
        with seeded_on_one_thread(0):
            model = cls(stored["architecture"], settings, Vocabulary(stored["vocabulary"]))
        model.network.load_state_dict(safetensors.torch.load_file(folder / WEIGHTS_FILE))
        return model
