"""Get the features of many rows from the frozen model, on every core."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import safetensors.numpy

from numfill.corpora.records import Headline, Shortlist
from numfill.encoders.quantizing import GRAPH_VERSION
from numfill.encoders.session import Encoder, thread_count
from numfill.progress import progress
from numfill.reranking.features import FEATURES_VERSION, Features, features_of
from numfill.reranking.passages import PassageWriter
from numfill.reranking.token_scores import TokenScores
from numfill.storage import formats
from numfill.storage.atomic import atomic_write, remove_drafts
from numfill.storage.digests import digest

ShortlistedRow = tuple[Headline, Shortlist]

_ROWS_PER_FILE = 128


class Extractor:
    def __init__(self, encoder: Encoder, max_tokens: int) -> None:
        self._encoder = encoder
        self._writer = PassageWriter(encoder.metadata["tokenizer"], max_tokens)
        self._tokens = TokenScores(self._writer)

    def extract(self, rows: Iterable[ShortlistedRow]) -> Iterator[Features]:
        # ONNX Runtime releases Python's lock, so threads are enough.
        with ThreadPoolExecutor(thread_count()) as pool:
            yield from pool.map(self._features, rows)

    def extract_with_cache(
        self, rows: Sequence[ShortlistedRow], folder: Path, settings: object, label: str
    ) -> list[Features]:
        """`settings` is all that decides the features besides the rows, such as the model."""
        remove_drafts(folder)
        features: list[Features] = []
        with progress(label, len(rows)) as advance:
            for start in range(0, len(rows), _ROWS_PER_FILE):
                batch = rows[start : start + _ROWS_PER_FILE]
                key = digest(settings, GRAPH_VERSION, formats.reranked_batch_text(repr(batch)))[:16]
                path = folder / f"features-v{FEATURES_VERSION}-{key}.safetensors"
                try:
                    features += _read_features(path, len(batch))
                except (FileNotFoundError, safetensors.SafetensorError):  # New, or damaged.
                    features += self.extract(batch)
                    _write_features(path, features[start:])
                advance(len(batch))
        return features

    def _features(self, shortlisted: ShortlistedRow) -> Features:
        row, shortlist = shortlisted
        passage = self._writer.passage(row, shortlist)
        return features_of(
            shortlist,
            passage,
            self._encoder.read(passage.ids, passage.mask_index, passage.headline_length),
            self._tokens,
        )


def _write_features(path: Path, rows: Sequence[Features]) -> None:
    tensors = {
        f"{index}/{name}": values.copy(order="C")
        for index, row in enumerate(rows)
        for name, values in row._asdict().items()
    }
    with atomic_write(path, binary=True) as out:
        out.write(safetensors.numpy.save(tensors))


def _read_features(path: Path, row_count: int) -> list[Features]:
    tensors = safetensors.numpy.load(path.read_bytes())
    return [
        Features(*(tensors[f"{index}/{name}"] for name in Features._fields))
        for index in range(row_count)
    ]
