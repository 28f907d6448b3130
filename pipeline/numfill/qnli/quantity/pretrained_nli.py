"""Score pairs of statements with a pretrained natural language inference (NLI) model."""

import math
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any

from numfill.corpora.records import RELATIONS, Relation
from numfill.encoders.entailment import Entailment
from numfill.encoders.session import thread_count
from numfill.errors import NumfillError
from numfill.inference.engine import batches_by_length
from numfill.models.source import ModelSource
from numfill.progress import progress
from numfill.recipe import ENTAILMENT_MODEL
from numfill.storage import formats
from numfill.storage.digests import digest
from numfill.storage.journal import Journal

# A premise and a hypothesis.
Statements = tuple[str, str]
LogProbs = dict[Relation, float]

_BATCH_SIZE = 16
_MAX_TOKENS = 512


class PretrainedNli:
    """The weights load only when a pair needs them.

    Scores are remembered, since every fold of cross-validation asks for the same ones. With a
    `cache` folder they also outlive the process.
    """

    def __init__(self, source: ModelSource, cache: Path | None = None) -> None:
        self.source = source
        id2label = source.config().get("id2label", {})
        labels = {str(name).lower(): int(index) for index, name in id2label.items()}
        if set(labels) != set(RELATIONS):
            raise NumfillError(
                f"{source.location}: model.name must be an inference model with the labels "
                f"{', '.join(RELATIONS)}, such as facebook/bart-large-mnli"
            )
        self._columns = {relation: labels[relation] for relation in RELATIONS}
        # `check`'s model has an int8 form, which is five times as quick on a CPU.
        has_int8 = source.identity() == {"content": ENTAILMENT_MODEL, "dtype": "auto"}
        self._int8 = (
            Entailment() if has_int8 and source.settings.device in ("auto", "cpu") else None
        )
        self._journal = (
            Journal(cache, formats.NLI_SCORES, source.identity(), LogProbs) if cache else None
        )
        self._scores: dict[str, LogProbs] = dict(self._journal.entries) if self._journal else {}

    def log_probs(self, pairs: Sequence[Statements]) -> list[LogProbs]:
        missing = list(dict.fromkeys(pair for pair in pairs if digest(pair) not in self._scores))
        if self._int8 and (short := [pair for pair in missing if self._int8.reads_whole(*pair)]):
            self._score_in_int8(short, self._int8)
        if rest := [pair for pair in missing if digest(pair) not in self._scores]:
            self._score_in_transformers(rest)
        return [self._scores[digest(pair)] for pair in pairs]

    def _score_in_int8(self, pairs: Sequence[Statements], model: Entailment) -> None:
        with progress("wording", len(pairs)) as advance, ThreadPoolExecutor(thread_count()) as pool:
            for start in range(0, len(pairs), _BATCH_SIZE):
                batch = pairs[start : start + _BATCH_SIZE]
                rows = pool.map(lambda pair: list(map(math.log, model.scores(*pair))), batch)
                self._keep(batch, rows)
                advance(len(batch))

    def _score_in_transformers(self, pairs: Sequence[Statements]) -> None:
        import torch

        from numfill.models.family import control_tokens_as_text

        tokenizer, model = self._tokenizer_and_model
        as_text = control_tokens_as_text(tokenizer)
        rows = [
            tokenizer(*map(as_text, pair), truncation=True, max_length=_MAX_TOKENS)
            for pair in pairs
        ]
        with progress("wording", len(pairs)) as advance, torch.no_grad():
            for indices in batches_by_length([row["input_ids"] for row in rows], _BATCH_SIZE):
                batch = tokenizer.pad([rows[index] for index in indices], return_tensors="pt")
                log_probs = model(**batch.to(model.device)).logits.float().log_softmax(1).tolist()
                self._keep([pairs[index] for index in indices], log_probs)
                advance(len(indices))

    def _keep(self, pairs: Sequence[Statements], rows: Iterable[Sequence[float]]) -> None:
        scores = {
            digest(pair): {name: round(row[column], 4) for name, column in self._columns.items()}
            for pair, row in zip(pairs, rows, strict=True)
        }
        self._scores |= scores
        if self._journal:
            self._journal.add(scores)

    @cached_property
    def _tokenizer_and_model(self) -> tuple[Any, Any]:
        import transformers

        from numfill.models.devices import require_device
        from numfill.models.loading import for_inference, load_tokenizer, load_weights

        require_device(self.source.settings)
        model_class = transformers.AutoModelForSequenceClassification
        model = for_inference(
            lambda dtype: load_weights(self.source, model_class, dtype), self.source
        )
        model.config.use_cache = False
        return load_tokenizer(self.source), model
