"""Open a finished run from its folder alone, wherever it has been moved."""

from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import TypeAdapter

from numfill.errors import NumfillError
from numfill.extras import is_installed
from numfill.grounding.chooser import Chooser
from numfill.grounding.ranker import Ranker
from numfill.grounding.versions import FeatureSet
from numfill.inference.settings import InferenceSettings
from numfill.models.source import ModelSource, find_unchanged_model
from numfill.recipe import InferStageSettings, ModelSettings, ShortlistSettings, VllmSettings
from numfill.reranking.reranker import Reranker
from numfill.runs.fitted import FittedModel
from numfill.runs.manifest import Manifest, unchanged_stage, whole_stage
from numfill.storage import formats

if TYPE_CHECKING:
    from numfill.inference.predictor import Predictor


def open_finished_run(folder: Path, *, ranker_only: bool = False) -> FittedModel:
    """Raises if a stage has run again since `postprocess`, whose weights would then not fit it."""
    postprocess = whole_stage(folder, "postprocess")
    stages = dict.fromkeys(name.partition("/")[0] for name in postprocess.inputs)
    # Answering needs none of the run's rows, so a user may have deleted `prepare`.
    used = {
        name: unchanged_stage(postprocess, name, folder) for name in stages if name != "prepare"
    }
    chooser = Chooser.load(folder / "postprocess" / "chooser.json")
    if "shortlist" in used:
        size = used["shortlist"].settings["size"]
        ranker = Ranker.load(folder / "shortlist" / "ranker.json")
    elif ranker_only:
        raise NumfillError(f"{folder}: this run fitted no ranker, so --ranker-only cannot be used")
    else:
        size = ShortlistSettings().size
        ranker = Ranker(FeatureSet(chooser.candidates_version))
    if ranker_only and used.keys() & {"rerank", "infer"}:
        return FittedModel.of_ranker(ranker, size)
    return FittedModel(
        ranker,
        size,
        chooser,
        reranker=Reranker.load(folder / "rerank") if "rerank" in used else None,
        predictor=_open_predictor(folder, used["infer"]) if "infer" in used else None,
        has_shortlists="shortlist" in used,
    )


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
