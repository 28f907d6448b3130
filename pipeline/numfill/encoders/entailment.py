"""Ask a pretrained model whether one text entails another. Loads no torch."""

import threading
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from tokenizers import Encoding, Tokenizer

from numfill.encoders.quantizing import encoder_for_answering
from numfill.encoders.session import DEBERTA_TOKENS, Encoder
from numfill.models.source import find_model
from numfill.recipe import ENTAILMENT_MODEL, ModelSettings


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
        ids = np.array(self._encoded(premise, hypothesis).ids, dtype=np.int64)
        (log_probs,) = self.load()[1].outputs(["log_probs"], {"ids": ids})
        return Scores(*np.exp(log_probs[0]).tolist())

    def reads_whole(self, premise: str, hypothesis: str) -> bool:
        return len(self._encoded(premise, hypothesis).ids) < DEBERTA_TOKENS

    def _encoded(self, premise: str, hypothesis: str) -> Encoding:
        # In square brackets, a user's `[SEP]` would be the model's own token.
        table = str.maketrans("[]", "()")
        return self.load()[0].encode(premise.translate(table), hypothesis.translate(table))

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
