"""What the stages ask of an inference engine."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Protocol

from numfill.corpora.storage import digest

Prompts = Sequence[Sequence[int]]


@dataclass(frozen=True)
class Decoding:
    """Greedy at temperature 0. Above it, a row's draws depend only on the seed and its prompt."""

    max_new_tokens: int
    number_only: bool
    temperature: float
    seed: int | None

    def row_seed(self, prompt: Sequence[int]) -> int:
        return int(digest(self.seed, list(prompt))[:15], 16)


@dataclass(frozen=True)
class Generation:
    """`cut` says that the token limit ended the reply."""

    text: str
    cut: bool


class Engine(Protocol):
    def generate(self, prompts: Prompts, decoding: Decoding) -> Iterator[tuple[int, Generation]]:
        """Each generation with the index of its prompt, as they are ready, in any order."""
        ...

    def close(self) -> None: ...


class ScoringEngine(Engine, Protocol):
    def log_odds(
        self, prompts: Prompts, first: Sequence[int], second: Sequence[int]
    ) -> Iterator[float]:
        """For each prompt in turn: the first reply against the second, where their tokens part."""
        ...


def parting_place(rows: Prompts) -> int:
    """How many opening tokens all the rows share."""
    columns = zip(*rows, strict=False)
    return sum(1 for _ in takewhile(lambda column: len(set(column)) == 1, columns))
