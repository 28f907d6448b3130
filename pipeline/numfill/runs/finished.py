"""Open a finished run from its folder alone, wherever it has been moved."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import TypeAdapter

from numfill.corpora.storage import read_versioned
from numfill.grounding.choosing import Chooser
from numfill.grounding.ranker import Ranker
from numfill.llm.asking import Asking
from numfill.llm.model_source import ModelSource, find_unchanged_model
from numfill.recipe import InferSettings, ModelSettings, ShortlistSettings, VllmSettings
from numfill.runs.manifest import Manifest, unchanged_stage, whole_stage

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
    postprocess = whole_stage(folder, "postprocess")
    infer = unchanged_stage(postprocess, "infer", folder)
    stored = read_versioned(folder / "infer" / "asking.json", 1)
    if "train/model" in infer.inputs:
        unchanged_stage(infer, "train", folder)
        source = ModelSource(
            str(folder / "train" / "model"), None, ModelSettings(**stored["model"])
        )
    else:
        source = find_unchanged_model(stored["model"], infer.settings["model"], folder)
    shortlisted = any(name.startswith("shortlist/") for name in postprocess.inputs)
    ranker, size = Ranker(), ShortlistSettings().size
    if shortlisted:
        size = unchanged_stage(postprocess, "shortlist", folder).settings["size"]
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
