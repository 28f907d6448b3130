"""Every setting of `numfill qnli`, validated. docs/qnli.md describes each key."""

from typing import Annotated, Literal, TypeVar, get_args

from pydantic import AfterValidator, BeforeValidator, Field, PositiveFloat, PositiveInt

from numfill.recipe import (
    ENTAILMENT_MODEL,
    ModelSettings,
    Name,
    Names,
    PretrainedSettings,
    RunSettings,
    Section,
    as_list,
)

Architecture = Literal["ffnn", "rnn", "birnn", "transformer"]
Swap = Literal["none", "published", "contradictions"]
Notation = Literal["whole", "digits", "scientific", "scientific_digits", "magnitude"]
Value = TypeVar("Value")


def _check_low_to_high(ends: tuple[float, float]) -> tuple[float, float]:
    if ends[0] > ends[1]:
        raise ValueError("write the range as [lowest, highest]")
    return ends


Range = Annotated[tuple[Value, Value], AfterValidator(_check_low_to_high)]
# A recipe may give one value where a list is expected.
OneOrMore = Annotated[list[Value], BeforeValidator(as_list), Field(min_length=1)]


class PairFiles(Section):
    folder: Name = "data/qnli"
    train: Names = []
    natural: Names = []
    dev: Name | None = None
    test: Name | None = None
    folds: Annotated[int, Field(ge=2)] = 10
    skip_bad_rows: bool = False


class PairModelSettings(PretrainedSettings):
    """Every key but `architecture` describes the quantity-aware model's pretrained NLI model."""

    architecture: Literal["quantity", Architecture] = "quantity"
    name: Name = ENTAILMENT_MODEL

    @property
    def pretrained(self) -> ModelSettings:
        return ModelSettings(**self.model_dump(exclude={"architecture"}))


class NetworkSettings(Section):
    swap: Swap = "none"
    notation: Notation = "whole"
    optimizer: Literal["adam", "sgd"] = "adam"
    clip: PositiveFloat | None = 1
    epochs: PositiveInt = 30
    patience: PositiveInt | None = 6
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.2
    learning_rate: PositiveFloat = 0.004
    batch_size: PositiveInt = 64
    embedding_size: PositiveInt = 32
    hidden_size: PositiveInt = 48
    layers: PositiveInt = 1
    blocks: PositiveInt = 1
    heads: PositiveInt = 2


class Ranges(Section):
    learning_rate: Range[PositiveFloat] = (0.002, 0.008)
    batch_size: Range[PositiveInt] = (48, 96)
    embedding_size: Range[PositiveInt] = (24, 48)
    hidden_size: Range[PositiveInt] = (32, 64)
    layers: Range[PositiveInt] = (1, 2)
    blocks: Range[PositiveInt] = (1, 2)
    heads: Range[PositiveInt] = (1, 4)


class SearchSettings(Section):
    architectures: OneOrMore[Architecture] = list(get_args(Architecture))
    swaps: OneOrMore[Swap] = ["none", "published"]
    notations: OneOrMore[Notation] = ["whole", "digits"]
    draws: OneOrMore[PositiveInt] = [2, 1]
    prune: bool = True
    ranges: Ranges = Field(default_factory=Ranges)
    workers: PositiveInt | None = None


class QnliRecipe(RunSettings):
    data: PairFiles = Field(default_factory=PairFiles)
    model: PairModelSettings = Field(default_factory=PairModelSettings)
    network: NetworkSettings = Field(default_factory=NetworkSettings)
    search: SearchSettings = Field(default_factory=SearchSettings)
