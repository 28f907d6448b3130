"""How a stage is declared, what it is given when it runs, and what it returns."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from filecmp import cmpfiles
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from numfill.corpora.records import Candidate, Headline, Shortlist
from numfill.documents import Document, prose_of_blanked, read_document
from numfill.progress import progress
from numfill.recipe import Recipe
from numfill.storage import formats
from numfill.storage.json_files import Record, read_records
from numfill.training.distributed.cluster_environment import ClusterEnvironment

# The sets of rows that get answers. Each has a file, which is empty if the recipe has no such rows.
SPLITS = ("validation", "eval", "test")
# The training rows as `shortlist` restyled them, and their shortlists.
TRAINING_FILES = ("shortlist/train_rows.jsonl", "shortlist/train.jsonl")
# `shortlist` and `rerank` must hold the same articles out, so they share their number of folds.
FOLDS = 5
# This file beside some runs says that they share its folder as their cache. A link in each run
# would do the same, but on Windows making one takes a special right.
SHARED_CACHE = "cache/shared"
# The sections of a site profile that give the size of a Slurm job.
JobSizeName = Literal["data", "discover", "train", "infer"]


def row_files(recipe: Recipe) -> list[str]:
    """The inputs that a stage must declare in order to call `Workspace.rows_with_candidates`."""
    stages = ["prepare", "shortlist"] if recipe.shortlists else ["prepare"]
    return [f"{stage}/{split}.jsonl" for stage in stages for split in SPLITS]


@dataclass(frozen=True)
class Workspace:
    """What a running stage is given. It reads through `path` or `read`, and writes into `out`."""

    recipe: Recipe
    run_dir: Path
    # This becomes the stage's folder when it ends. After an interruption it is as it was left.
    out: Path
    # The digest of each file or folder that the stage has declared that it reads.
    inputs: dict[str, str]
    cluster: ClusterEnvironment
    # Yields this stage's intact folders from earlier settings and from sibling runs, each with its
    # manifest. The stage may take a part of one, if it would have made the very same part.
    earlier_results: Callable[[], Iterator[tuple[Path, dict[str, Any]]]]

    @property
    def cache(self) -> Path:
        """A folder for results that stay valid when the stage runs again, such as replies."""
        own, mark = self.run_dir / "cache", self.run_dir.resolve().parent / SHARED_CACHE
        return mark.parent if mark.is_file() and not own.exists() else own

    def path(self, name: str) -> Path:
        """An undeclared input is refused, since a change to it would not make the stage rerun."""
        if name not in self.inputs:
            raise LookupError(f"{name} is not among the stage's declared reads")
        return self.run_dir / name

    def read(self, name: str, record_type: Callable[..., Record]) -> Iterator[Record]:
        """Yield the records of a JSON Lines input, and show how many the caller has handled."""
        path = self.path(name)
        with path.open("rb") as lines:
            total = sum(1 for _ in lines)
        with progress(name, total) as advance:
            for record in read_records(path, record_type):
                yield record
                advance(1)

    def manifests(self) -> dict[str, dict[str, Any]]:
        """The manifests of earlier stages, in order. The stage must declare `reads_manifests`."""
        return {
            Path(name).parent.name: formats.MANIFEST.read(self.path(name))
            for name in self.inputs
            if name.endswith("/manifest.json")
        }

    def rows_with_candidates(self, split: str) -> list[tuple[Headline, list[Candidate]]]:
        """Each row of a split as a model reads it, with its shortlist if the recipe makes one."""
        rows = (in_prose(*each) for each in self.shortlisted_rows(split))
        return [(row, shortlist.candidates) for row, shortlist, _ in rows]

    def shortlisted_rows(self, split: str) -> list[tuple[Headline, Shortlist]]:
        """As they are stored. For the split `train`, the stage must declare `TRAINING_FILES`."""
        if not self.recipe.shortlists:
            unranked = self.read(f"prepare/{split}.jsonl", Headline)
            return [(row, Shortlist(row.id, [], [])) for row in unranked]
        files = f"prepare/{split}.jsonl", f"shortlist/{split}.jsonl"
        rows_file, shortlists_file = TRAINING_FILES if split == "train" else files
        rows = list(self.read(rows_file, Headline))
        return list(zip(rows, self.read(shortlists_file, Shortlist.from_json), strict=True))


def in_prose(row: Headline, shortlist: Shortlist) -> tuple[Headline, Shortlist, Document]:
    """A stored row without its markup, its shortlist with the evidence moved, and its article."""
    headline = prose_of_blanked(row.masked_headline)
    document = read_document(row.news, headline)
    if document.text != row.news:
        shortlist = shortlist.moved(document.prose_span)
    return replace(row, news=document.text, masked_headline=headline), shortlist, document


@dataclass
class Outcome:
    """What a stage reports, all of which goes into its manifest.

    `dropped` counts rows by the reason for dropping them. `notes` are also shown to the user.
    """

    rows_in: int = 0
    rows_out: int = 0
    dropped: Counter[str] = field(default_factory=Counter)
    details: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def gives_other_files(run: Callable[[Workspace], Outcome], work: Workspace) -> bool:
    """A `Stage.was_wrong` for a stage that is cheap: run it again aside, and compare the files."""
    with TemporaryDirectory(prefix="numfill-") as folder:
        run(replace(work, out=Path(folder)))
        names = [path.name for path in Path(folder).iterdir()]
        _, differing, _ = cmpfiles(folder, work.out, names, shallow=False)
    return bool(differing)


@dataclass(frozen=True, kw_only=True)
class Stage:
    """All that the rest of numfill knows about a stage.

    Its command, make target, line in `status`, fingerprint and Slurm job derive from this.
    """

    # The name of its module, its command and its folder in a run.
    name: str
    # One sentence for `--help`.
    summary: str
    # Raise this whenever the same inputs and settings would give different results.
    version: int
    # Earlier versions whose results a run keeps, until its inputs or settings change. List one
    # if the later stages can still use its files, and rerunning them would be costly.
    kept_versions: tuple[int, ...] = ()
    # Whether a folder of a kept version holds a result that is now known to be wrong. It is given
    # a workspace whose `out` is that folder, and only reads. The stage then runs again.
    was_wrong: Callable[[Workspace], bool] = lambda _: False
    # The files or folders of earlier stages that it reads, each as `STAGE/NAME`.
    reads: Callable[[Recipe], list[str]]
    # Everything else that affects its result. When any of it changes, the stage runs again.
    settings: Callable[[Recipe], dict[str, Any]]
    run: Callable[[Workspace], Outcome]
    # Raises NumfillError for whatever would make `run` fail. It is called before any stage starts.
    check: Callable[[Recipe], object] = lambda _: None
    # Deletes what `run` needed only until it had finished. A job without GPUs may do this.
    tidy: Callable[[Path], None] = lambda _: None
    # Whether `numfill run` asks for this stage. Other stages run when one of these reads them.
    final: bool = False
    # Whether it also reads the manifest of every stage that it depends on, however indirectly.
    reads_manifests: bool = False
    # Whether its folder is too costly to lose. When replaced, it is set aside and not deleted.
    precious: bool = False
    # Whether a sibling run may take its folder. If not, the folder says which run it belongs to.
    shareable: bool = True
    # Says why a finished folder does not suit the recipe, though its fingerprint matches. It is
    # given the manifest's details, and whether the folder is already in place in this run.
    objection: Callable[[Recipe, dict[str, Any], bool], str | None] = lambda *_: None
    # Whether it saves its work as it goes, so that a Slurm job out of time is worth requeueing.
    resumable: bool = False
    # Only for a stage that may load a model: the section of the site profile that sizes its Slurm
    # job. A `train` job is given the site's ranks, and must stop once the pause file appears.
    job_size: Callable[[Recipe], JobSizeName] | None = None
    # The lines that its command prints, from its folder and notes. By default, its row counts.
    show: Callable[[Path, list[str]], list[str]] | None = None

    @property
    def may_load_model(self) -> bool:
        return self.job_size is not None

    def job_size_name(self, recipe: Recipe) -> JobSizeName:
        return self.job_size(recipe) if self.job_size else "data"
