"""Score pairs of statements with a pretrained natural language inference (NLI) model."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from numfill.corpora.records import RELATIONS, Relation
from numfill.errors import NumfillError
from numfill.inference.engine import batches_by_length
from numfill.models.source import ModelSource
from numfill.progress import progress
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
        self._journal = (
            Journal(cache, formats.NLI_SCORES, source.identity(), LogProbs) if cache else None
        )
        self._scores: dict[str, LogProbs] = dict(self._journal.entries) if self._journal else {}

    def log_probs(self, pairs: Sequence[Statements]) -> list[LogProbs]:
        missing = list(dict.fromkeys(pair for pair in pairs if digest(pair) not in self._scores))
        if missing:
            self._score(missing)
        return [self._scores[digest(pair)] for pair in pairs]

    def _score(self, pairs: Sequence[Statements]) -> None:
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
                scores = {
                    digest(pairs[index]): self._by_relation(row)
                    for index, row in zip(indices, log_probs, strict=True)
                }
                self._scores |= scores
                if self._journal:
                    self._journal.add(scores)
                advance(len(indices))

    def _by_relation(self, log_probs: Sequence[float]) -> LogProbs:
        return {relation: round(log_probs[column], 4) for relation, column in self._columns.items()}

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
