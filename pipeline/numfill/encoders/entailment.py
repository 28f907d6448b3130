"""Ask a pretrained model whether one text entails another. Loads no torch."""

import threading
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from numfill.encoders.quantizing import encoder_for_answering
from numfill.encoders.session import DEBERTA_TOKENS, Encoder
from numfill.models.source import find_model
from numfill.recipe import ModelSettings

ENTAILMENT_MODEL = (
    "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
    "@b3546ea6b0346eb6f8d5d68b13c7dc6d0376b3d7"
)


class Scores(NamedTuple):
    """Probabilities, in the order of the model's labels."""

    entailment: float
    neutral: float
    contradiction: float


@dataclass
class Entailment:
    """The model loads on first use. Threads may share it, and each pair is read alone."""

    model: str = ENTAILMENT_MODEL
    _loaded: tuple[Tokenizer, Encoder] | None = field(default=None, init=False)
    _lock: threading.Lock = field(default_factory=threading.Lock, init=False)

    def scores(self, premise: str, hypothesis: str) -> Scores:
        tokenizer, encoder = self.load()
        # In square brackets, a user's `[SEP]` would be the model's own token.
        table = str.maketrans("[]", "()")
        encoded = tokenizer.encode(premise.translate(table), hypothesis.translate(table))
        ids = np.array(encoded.ids, dtype=np.int64)
        (log_probs,) = encoder.outputs(["log_probs"], {"ids": ids})
        return Scores(*np.exp(log_probs[0]).tolist())

    def load(self) -> tuple[Tokenizer, Encoder]:
        with self._lock:
            if self._loaded is None:
                name, settings = self.model.partition("@")[0], ModelSettings(name=self.model)
                encoder = encoder_for_answering(
                    name, {"content": self.model}, lambda: find_model(settings)
                )
                tokenizer = Tokenizer.from_str(encoder.metadata["tokenizer"])
                tokenizer.enable_truncation(DEBERTA_TOKENS)
                self._loaded = tokenizer, encoder
            return self._loaded

    def close(self) -> None:
        with self._lock:
            self._loaded = None
