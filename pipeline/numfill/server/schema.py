"""The bodies of requests and replies, as the OpenAPI schema shows them."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Discriminator, Field, StrictInt, StrictStr, Tag

from numfill.filler import Filled, Verdict

# docs/server.md states it.
MAX_ROWS = 256


def _shape(value: Any) -> str:
    """With this, a mistake is reported once, and not for each shape that the value might have."""
    return "list" if isinstance(value, list) else "one"


class Row(BaseModel):
    model_config = ConfigDict(extra="forbid")

    news: Annotated[
        Annotated[str, Tag("one")] | Annotated[list[str], Tag("list")], Discriminator(_shape)
    ] = Field(description="One source or several, each as plain text, Markdown or HTML.")
    headline: str = Field(description="For /predict, with `____` in place of its number.")
    date: str | None = Field(None, description="The article's date. It wins over a dateline.")
    id: StrictInt | StrictStr | None = Field(None, description="By default, the row's position.")


Rows = Annotated[
    Annotated[Row, Tag("one")] | Annotated[list[Row], Field(max_length=MAX_ROWS), Tag("list")],
    Discriminator(_shape),
]


@dataclass(frozen=True)
class FilledRow(Filled):
    id: int | str


@dataclass(frozen=True)
class NumberVerdict(Verdict):
    """It has `fixed_headline` only with `?fix=true`."""

    fixed_headline: str | None = None


class CheckedRow(BaseModel):
    id: int | str
    headline: str
    supported: bool
    score: float = Field(description="The chance that all its numbers are right.")
    verdicts: list[NumberVerdict]
    fixed_headline: str | None = Field(None, description="Only with `?fix=true`.")


class Story(BaseModel):
    news: str
    warnings: list[str]


class Health(BaseModel):
    status: Literal["loading", "ready"]


class Refusal(BaseModel):
    detail: str
