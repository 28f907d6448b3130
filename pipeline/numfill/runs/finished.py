"""Open a finished run from its folder alone, wherever it has been moved."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import TypeAdapter

from numfill.corpora.storage import read_versioned
from numfill.errors import NumfillError
from numfill.grounding.choosing import Chooser
from numfill.grounding.ranker import Ranker
from numfill.llm.asking import Asking
from numfill.llm.model_source import ModelSource, find_model
from numfill.recipe import InferSettings, ModelSettings, ShortlistSettings, VllmSettings
from numfill.runs.manifest import Manifest, read_manifest

if TYPE_CHECKING:
    from numfill.llm.answering import Answerer


@dataclass(frozen=True)
class FinishedRun:
    """A run that was not `shortlisted` has only the plain ranker."""

    answerer: "Answerer"
    shortlisted: bool
    ranker: Ranker
    shortlist_size: int
    chooser: Chooser


def open_finished_run(folder: Path) -> FinishedRun:
    postprocess = _whole_stage(folder, "postprocess")
    infer = _inputs_of(postprocess, "infer", folder)
    stored = read_versioned(folder / "infer" / "asking.json", 1)
    model = ModelSettings(**stored["model"])
    if "train/model" in infer.inputs:
        _inputs_of(infer, "train", folder)
        source = ModelSource(str(folder / "train" / "model"), None, model)
    else:
        source = find_model(model)
        if source.identity() != infer.settings["model"]:
            raise NumfillError(f"{model.name}: this model has changed since {folder} was run")
    shortlisted = any(name.startswith("shortlist/") for name in postprocess.inputs)
    ranker, size = Ranker(), ShortlistSettings().size
    if shortlisted:
        size = _inputs_of(postprocess, "shortlist", folder).settings["size"]
        ranker = Ranker.load(folder / "shortlist" / "ranker.json")
    chooser = Chooser(**read_versioned(folder / "postprocess" / "chooser.json", 1))

    from numfill.llm.answering import Answerer

    asking = TypeAdapter(Asking).validate_python(stored["asking"])
    engine = InferSettings(engine="vllm" if _needs_vllm(infer) else "transformers")
    answerer = Answerer(source, asking, engine, VllmSettings())
    return FinishedRun(answerer, shortlisted, ranker, size, chooser)


def _needs_vllm(infer: Manifest) -> bool:
    """A model that was run in vLLM may be too large for one device."""
    from numfill.llm.extras import is_installed

    return infer.settings["engine"] == "vllm" and is_installed("vllm")


def _whole_stage(folder: Path, stage: str) -> Manifest:
    manifest = read_manifest(folder / stage)
    if manifest is None:
        raise NumfillError(
            f"{folder}: not a finished run: it has no {stage}/manifest.json. "
            "Make one with: numfill run RECIPE"
        )
    if altered := manifest.altered_files(folder / stage):
        raise NumfillError(f"{folder / stage / altered[0]}: missing or altered. Run it again.")
    return manifest


def _inputs_of(later: Manifest, stage: str, folder: Path) -> Manifest:
    """The stage's manifest, if its files are still the ones that `later` was made from."""
    manifest = _whole_stage(folder, stage)
    for name, expected in later.inputs.items():
        owner, _, file = name.partition("/")
        if owner == stage and manifest.digest_of(file) != expected:
            raise NumfillError(
                f"{folder}: {stage} has changed since {later.stage} ran. Run it again."
            )
    return manifest
