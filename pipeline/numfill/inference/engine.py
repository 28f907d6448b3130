"""What an inference engine is given, and what it provides. The engines are in `engines/`.

This module loads no torch, because fingerprints are computed from `Decoding`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from typing import TYPE_CHECKING, Protocol, Self

from numfill.models.source import ModelSource
from numfill.models.token_ids import Prompts
from numfill.recipe import InferStageSettings, VllmSettings
from numfill.storage.digests import seed_from

if TYPE_CHECKING:
    from numfill.models.family import Family

# For each prompt, the answers whose log probabilities are wanted: its shortlist.
Options = Sequence[Sequence[str]]


class Ability(Enum):
    """Something that a recipe may need of an engine. Each value completes "it cannot ..."."""

    SAMPLE = "sample. Set infer.temperature=0"
    CONSTRAIN = "restrict a reply to a number. Set infer.constrain=false"
    WRITE_WORKING = "write its working. Set align.enabled=true"
    FOLLOW_EXAMPLES = "follow examples. Set prompt.shots=0"
    SCORE = "score answers. Set infer.engine to one that can"
    COMPARE_REPLIES = "reply to discover.prompt. Set discover.model"


@dataclass(frozen=True)
class Decoding:
    """How replies are generated. Runs store these field names.

    Temperature 0 is greedy. Above it, a reply depends only on the seed and on its prompt.
    """

    max_new_tokens: int
    number_only: bool
    temperature: float
    seed: int | None
    # Whether to give the log probabilities of the reply and of the options.
    scored: bool = False

    def for_sample(self, sample: int) -> Self:
        """The first sample is the one that a run without a vote draws."""
        return replace(self, seed=seed_from(self.seed, sample)) if sample else self

    def row_seed(self, prompt: Sequence[int]) -> int:
        return seed_from(self.seed, list(prompt))


@dataclass(frozen=True)
class Generation:
    """One prompt's result. The cache of replies stores these field names."""

    text: str
    # Whether the token limit ended the reply.
    cut: bool
    # If decoding is `scored`: the log probability of the reply, and that of each option.
    log_prob: float | None = None
    scores: Sequence[float] = ()


@dataclass(frozen=True)
class EngineSetup:
    """All that an engine may need in order to open."""

    source: ModelSource
    family: "Family"
    # No prompt and its reply will together take more tokens than this.
    max_length: int
    infer: InferStageSettings
    vllm: VllmSettings


class Engine(Protocol):
    @classmethod
    def open(cls, setup: EngineSetup) -> Self:
        """Raise NumfillError if the setup cannot work. Weights must load only on first use."""
        ...

    def generate(
        self, prompts: Prompts, decoding: Decoding, options: Options = ()
    ) -> Iterator[tuple[int, Generation]]:
        """Yield each prompt's index and generation as soon as it is ready, in any order."""
        ...

    def close(self) -> None:
        """Free the weights or the connections. Calling it again does no harm."""
        ...


class LogOddsEngine(Engine, Protocol):
    """An engine that declares `Ability.COMPARE_REPLIES`."""

    def log_odds(
        self, prompts: Prompts, first: Sequence[int], second: Sequence[int]
    ) -> Iterator[float]:
        """For each prompt in order, the log odds of the first reply against the second.

        The replies are compared at the first token in which they differ.
        """
        ...


def batches_by_length(prompts: Prompts, size: int) -> Iterator[list[int]]:
    """Group the indices of prompts of similar length, so that batches need little padding.

    The longest come first, so that running out of memory happens at the start and not hours in.
    """
    order = sorted(range(len(prompts)), key=lambda index: -len(prompts[index]))
    return (order[start : start + size] for start in range(0, len(order), size))
