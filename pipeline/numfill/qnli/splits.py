"""Read a recipe's pairs into splits, keeping the dev and test pairs out of training."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from numfill.corpora.pairs import read_pairs
from numfill.corpora.parsing import SkippedRow, offering_to_skip
from numfill.corpora.public import NATURAL_PAIR_SETS
from numfill.corpora.records import Pair
from numfill.corpora.sources import named_contents, named_files, source_file
from numfill.errors import NumfillError
from numfill.qnli.settings import PairFiles
from numfill.storage.json_files import write_records
from numfill.text.sentences import letters_and_digits


@dataclass
class Splits:
    """`natural` holds sets of real text, by name. They are trained on, and also cross-validated.

    `dropped` counts the rows that were left out, by reason.
    """

    train: list[Pair] = field(default_factory=list)
    natural: dict[str, list[Pair]] = field(default_factory=dict)
    dev: list[Pair] = field(default_factory=list)
    test: list[Pair] = field(default_factory=list)
    dropped: Counter[str] = field(default_factory=Counter)

    def held_out_keys(self) -> set[tuple[str, ...]]:
        return set(map(_pair_key, self.dev + self.test))

    def without_held_out(self, pairs: Iterable[Pair]) -> list[Pair]:
        held_out = self.held_out_keys()
        return [pair for pair in pairs if _pair_key(pair) not in held_out]

    @property
    def all_training(self) -> list[Pair]:
        return [*self.train, *(pair for pairs in self.natural.values() for pair in pairs)]


def with_standard_files(files: PairFiles) -> PairFiles:
    """Fill the recipe's unset keys with the files in `folder`, unless it has `train`."""
    if files.train:
        return files

    def in_folder(name: str) -> str:
        return str(Path(files.folder, f"{name}.json"))

    standard = {
        "train": [in_folder("stress_train")],
        "natural": list(map(in_folder, NATURAL_PAIR_SETS)),
        "dev": in_folder("stress_dev"),
        "test": in_folder("stress_test"),
    }
    given = files.model_fields_set - {"train"}
    return files.model_copy(update={key: standard[key] for key in standard if key not in given})


def sources_of(files: PairFiles) -> list[str]:
    files = with_standard_files(files)
    return [*files.train, *files.natural, *filter(None, [files.dev, files.test])]


def identity_of(files: PairFiles) -> dict[str, Any]:
    """The part of a cache key that changes whenever the data does."""
    files = with_standard_files(files)
    return {
        "train": named_contents(*files.train),
        "natural": named_contents(*files.natural),
        "dev": named_contents(files.dev),
        "test": named_contents(files.test),
        "skip_bad_rows": files.skip_bad_rows,
    }


def load_splits(files: PairFiles, out: Path | None = None) -> Splits:
    """Read every split. Bad rows that were skipped are listed in the folder `out`.

    The published training file repeats the natural sets, so a pair that any other split holds is
    dropped from `train`.
    """
    files, splits = with_standard_files(files), Splits()
    if files.dev:
        splits.dev = read_pairs(source_file(files.dev), "required")
    if files.test:
        splits.test = read_pairs(source_file(files.test), "required")
    # The dev pairs choose the model, so one that is in the test set too would raise its score.
    in_test, dev_count = set(map(_pair_key, splits.test)), len(splits.dev)
    splits.dev = [pair for pair in splits.dev if _pair_key(pair) not in in_test]
    if len(splits.dev) < dev_count:
        splits.dropped["dev_pair_in_test"] = dev_count - len(splits.dev)
    if dev_count and not splits.dev:
        raise NumfillError("every pair of data.dev is in data.test too. Give it other pairs.")
    for name, file in named_files(files.natural):
        splits.natural[name] = read_pairs(file, "required")
    held_out = splits.held_out_keys()
    natural = set(map(_pair_key, splits.all_training))
    if held_out & natural:
        raise NumfillError(
            "data.natural is trained on, but shares pairs with data.dev or data.test"
        )
    skipped: list[SkippedRow] | None = [] if files.skip_bad_rows else None
    with offering_to_skip():
        train = [
            pair
            for name in files.train
            for pair in read_pairs(source_file(name), "required", skipped)
        ]
    for pair in train:
        if _pair_key(pair) in held_out:
            splits.dropped["in_dev_or_test"] += 1
        elif _pair_key(pair) in natural:
            splits.dropped["in_a_natural_set"] += 1
        else:
            splits.train.append(pair)
    if skipped:
        splits.dropped["bad_row"] = len(skipped)
    if not splits.all_training:
        raise NumfillError(f"every training pair was dropped: {dict(splits.dropped)}")
    if out and skipped:
        write_records(out / "skipped.jsonl", skipped)
    return splits


def premise_key(pair: Pair) -> str:
    """A key that is equal for premises which differ only in case, spacing or punctuation."""
    return letters_and_digits(pair.premise)


def _pair_key(pair: Pair) -> tuple[str, ...]:
    """A key that is equal for pairs which differ only in case and spacing."""
    return tuple("".join(text.split()).casefold() for text in (pair.premise, pair.hypothesis))
