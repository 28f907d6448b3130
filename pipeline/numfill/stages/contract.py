"""What a stage is given, and what it gives back."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from numfill.corpora.records import Candidate, Headline, Shortlist
from numfill.corpora.storage import Record, read_records
from numfill.llm.launcher import Launcher
from numfill.progress import progress
from numfill.recipe import Recipe

# The rows that get answers. Each has a file, empty if the recipe has no such rows.
SPLITS = ("validation", "eval", "test")


def row_files(recipe: Recipe) -> list[str]:
    """What `Workspace.rows_with_candidates` reads."""
    stages = ["prepare"] + ["shortlist"] * recipe.shortlists
    return [f"{stage}/{split}.jsonl" for stage in stages for split in SPLITS]


@dataclass(frozen=True)
class Workspace:
    """`out` becomes the stage's folder. After an interruption it comes back as it was left.

    `inputs` maps what the stage reads to its digest.
    """

    recipe: Recipe
    run_dir: Path
    out: Path
    inputs: dict[str, str]
    launcher: Launcher

    @property
    def cache(self) -> Path:
        """For results that stay good when the stage reruns."""
        return self.run_dir / "cache"

    def path(self, name: str) -> Path:
        if name not in self.inputs:
            raise LookupError(f"{name} is not among the stage's declared reads")
        return self.run_dir / name

    def read(self, name: str, record_type: Callable[..., Record]) -> Iterator[Record]:
        """Shows progress, as the time goes on what is done with each record."""
        path = self.path(name)
        with path.open("rb") as lines:
            total = sum(1 for _ in lines)
        with progress(name, total) as advance:
            for record in read_records(path, record_type):
                yield record
                advance(1)

    def rows_with_candidates(self, split: str) -> list[tuple[Headline, list[Candidate]]]:
        rows = list(self.read(f"prepare/{split}.jsonl", Headline))
        if not self.recipe.shortlists:
            return [(row, []) for row in rows]
        lists = self.read(f"shortlist/{split}.jsonl", Shortlist.from_json)
        return [(row, own.candidates) for row, own in zip(rows, lists, strict=True)]


@dataclass
class Outcome:
    """Counts for the manifest, and `notes` for the user."""

    rows_in: int = 0
    rows_out: int = 0
    dropped: Counter[str] = field(default_factory=Counter)
    details: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Stage:
    """Raise `version` whenever the same inputs and settings would give other files.

    `reads` names earlier stages' files or folders, as `STAGE/NAME`. `settings` gives all else
    that affects the result. `check` refuses what would fail, before any stage starts.
    The folder of a `precious` stage is set aside when replaced, never deleted.
    """

    name: str
    version: int
    reads: Callable[[Recipe], list[str]]
    settings: Callable[[Recipe], dict[str, Any]]
    run: Callable[[Workspace], Outcome]
    check: Callable[[Recipe], object] = lambda _: None
    precious: bool = False
