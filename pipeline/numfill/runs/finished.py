"""Open a finished run from its folder alone, wherever it has been moved."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import TypeAdapter

from numfill.corpora.records import Candidate, Headline
from numfill.extras import is_installed
from numfill.grounding.chooser import Chooser
from numfill.grounding.ranker import Ranker
from numfill.grounding.versions import FeatureSet
from numfill.inference.settings import InferenceSettings
from numfill.models.source import ModelSource, find_unchanged_model
from numfill.recipe import InferStageSettings, ModelSettings, ShortlistSettings, VllmSettings
from numfill.runs.manifest import Manifest, unchanged_stage, whole_stage
from numfill.storage import formats

if TYPE_CHECKING:
    from numfill.inference.predictor import Predictor


@dataclass(frozen=True)
class FinishedRun:
    predictor: "Predictor"
    # Whether the run had the `shortlist` stage. If it did not, `ranker` is an untrained one.
    has_shortlists: bool
    ranker: Ranker
    shortlist_size: int
    chooser: Chooser

    def shortlist(self, row: Headline) -> list[Candidate]:
        return self.ranker.shortlist(row, self.shortlist_size).candidates


def open_finished_run(folder: Path) -> FinishedRun:
    """Raises if a stage has run again since `postprocess`, whose weights would then not fit it."""
    postprocess = whole_stage(folder, "postprocess")
    infer = unchanged_stage(postprocess, "infer", folder)
    chooser = Chooser.load(folder / "postprocess" / "chooser.json")
    has_shortlists = any(name.startswith("shortlist/") for name in postprocess.inputs)
    if has_shortlists:
        size = unchanged_stage(postprocess, "shortlist", folder).settings["size"]
        ranker = Ranker.load(folder / "shortlist" / "ranker.json")
    else:
        size = ShortlistSettings().size
        ranker = Ranker(FeatureSet(chooser.candidates_version))
    return FinishedRun(_open_predictor(folder, infer), has_shortlists, ranker, size, chooser)


def _open_predictor(folder: Path, infer: Manifest) -> "Predictor":
    stored = formats.INFERENCE.read(folder / "infer" / "asking.json")
    model_settings = ModelSettings(**stored["model"])
    if "train/model" in infer.inputs:
        unchanged_stage(infer, "train", folder)
        source = ModelSource(str(folder / "train" / "model"), None, model_settings)
    else:
        source = find_unchanged_model(model_settings, infer.settings["model"], folder)

    # This import loads torch, so it waits until the folder has passed every check.
    from numfill.inference.predictor import Predictor

    settings = TypeAdapter(InferenceSettings).validate_python(stored["inference"])
    # A model that ran in vLLM may be too large for one device, so it stays there if it can.
    use_vllm = infer.settings["engine"] == "vllm" and is_installed("vllm")
    engine = InferStageSettings(engine="vllm" if use_vllm else "transformers")
    return Predictor(source, settings, engine, VllmSettings())
