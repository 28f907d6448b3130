"""Open a finished run or an export from its folder alone, wherever it has been moved."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import TypeAdapter

from numfill.errors import NumfillError
from numfill.extras import is_installed, require_whole_numfill
from numfill.grounding.chooser import Chooser
from numfill.grounding.ranker import Ranker
from numfill.inference.settings import InferenceSettings
from numfill.models.source import ModelSource, find_unchanged_model
from numfill.recipe import (
    EndpointSettings,
    InferStageSettings,
    ModelSettings,
    ShortlistSettings,
    VllmSettings,
)
from numfill.reranking.reranker import Reranker
from numfill.runs.export_folder import EXPORT_FILE, is_export
from numfill.runs.fitted_model import FittedModel
from numfill.runs.manifest import OutputFile, is_intact, unchanged_stage, whole_stage
from numfill.runs.stored_recipe import has_stored_recipe, stored_settings
from numfill.storage import formats
from numfill.storage.versioning import DamagedError

if TYPE_CHECKING:
    from numfill.inference.chat_predictor import ChatPredictor
    from numfill.inference.predictor import Predictor

RANKER_FILE, CHOOSER_FILE = "shortlist/ranker.json", "postprocess/chooser.json"
INFERENCE_FILE, TRAINED_MODEL = "infer/asking.json", "train/model"
# Where an export holds a copy of a model that was a local folder, as it is not on the Hub.
BUNDLED_MODEL, BUNDLED_RERANKER_MODEL = "infer/model", "rerank/model"


@dataclass(frozen=True)
class Contents:
    """Which parts a folder has. A run's manifests tell, and an export stores these fields."""

    # It is None if there is no ranker.
    shortlist_size: int | None
    has_reranker: bool
    # The `infer.engine` that the model ran on. It is None if no model replies.
    engine: str | None
    is_trained: bool
    # The identity of a model that is used as it came.
    untrained_model: dict[str, str] | None


@dataclass(frozen=True)
class Export:
    contents: Contents
    # The files that answering reads. A user may edit the others, such as the model card.
    files: dict[str, OutputFile]


def contents_of_run(folder: Path) -> Contents:
    """Raises if a stage has run again since `postprocess`, whose weights would then not fit it."""
    postprocess = whole_stage(folder, "postprocess")
    stages = dict.fromkeys(name.partition("/")[0] for name in postprocess.inputs)
    # Answering needs none of the run's rows, so a user may have deleted `prepare`.
    used = {
        name: unchanged_stage(postprocess, name, folder) for name in stages if name != "prepare"
    }
    infer = used.get("infer")
    return Contents(
        shortlist_size=used["shortlist"].settings["size"] if "shortlist" in used else None,
        has_reranker="rerank" in used,
        engine=infer.settings["engine"].split()[0] if infer else None,
        is_trained=infer is not None and TRAINED_MODEL in infer.inputs,
        untrained_model=infer.settings["model"] if infer else None,
    )


def check_trained_model(folder: Path) -> None:
    """Raises unless the run's model is still the one that gave its replies."""
    unchanged_stage(whole_stage(folder, "infer"), "train", folder)


def _contents_of_export(folder: Path) -> Contents:
    try:
        export = formats.EXPORT.read_as(folder / EXPORT_FILE, Export)
    except DamagedError as error:
        raise NumfillError(f"{folder / EXPORT_FILE}: damaged. Copy the export again.") from error
    altered = [name for name, file in export.files.items() if not is_intact(folder / name, file)]
    if altered:
        raise NumfillError(f"{folder / altered[0]}: missing or altered. Copy the export again.")
    return export.contents


def open_finished_run(folder: Path, *, ranker_only: bool = False) -> FittedModel:
    contents = _contents_of_export(folder) if is_export(folder) else contents_of_run(folder)
    chooser = Chooser.load(folder / CHOOSER_FILE)
    if contents.shortlist_size:
        ranker = Ranker.load(folder / RANKER_FILE)
    elif ranker_only:
        raise NumfillError(f"{folder}: this run fitted no ranker, so --ranker-only cannot be used")
    else:
        ranker = Ranker()
    size = contents.shortlist_size or ShortlistSettings().size
    if ranker_only and (contents.has_reranker or contents.engine):
        return FittedModel.of_ranker(ranker, size)
    return FittedModel(
        ranker,
        size,
        chooser,
        reranker=_open_reranker(folder) if contents.has_reranker else None,
        predictor=_open_predictor(folder, contents) if contents.engine else None,
        has_shortlists=bool(contents.shortlist_size),
    )


def _model_settings(folder: Path, stored: dict[str, Any], bundled: str) -> dict[str, Any]:
    if not is_export(folder):
        return stored
    # An export may come from anyone, so it cannot give itself leave to load a pickle.
    in_export = {"name": str(folder.absolute() / bundled)} if stored["name"] == bundled else {}
    return stored | in_export | {"allow_pickle": False}


def _open_reranker(folder: Path) -> Reranker:
    reranker = Reranker.load(folder / "rerank")
    return replace(reranker, model=_model_settings(folder, reranker.model, BUNDLED_RERANKER_MODEL))


def _open_predictor(folder: Path, contents: Contents) -> "Predictor | ChatPredictor":
    require_whole_numfill(f"{folder}: without --ranker-only, its language model")
    stored = formats.INFERENCE.read(folder / INFERENCE_FILE)
    settings = TypeAdapter(InferenceSettings).validate_python(stored["inference"])
    if stored["chat_model"]:
        return _open_chat_predictor(folder, stored["chat_model"], settings)
    if contents.is_trained and not is_export(folder):
        check_trained_model(folder)
    model = ModelSettings(**_model_settings(folder, stored["model"], BUNDLED_MODEL))
    if stored["adapter_base"]:
        base = find_unchanged_model(model, stored["adapter_base"], folder)
        source = replace(base, adapter=str(folder / TRAINED_MODEL), bits=stored.get("base_bits"))
    elif contents.is_trained:
        source = ModelSource(str(folder / TRAINED_MODEL), None, model)
    else:
        source = find_unchanged_model(model, contents.untrained_model, folder)

    # This import loads torch, so it waits until the folder has passed every check.
    from numfill.inference.predictor import Predictor

    # A model that ran in vLLM may be too large for one device, so it stays there if it can.
    engine = contents.engine if contents.engine in ("auto", "vllm") else "transformers"
    if engine == "vllm" and not is_installed("vllm"):
        engine = "transformers"
    infer, vllm = {"engine": engine}, VllmSettings()
    if has_stored_recipe(folder) and not is_export(folder):
        recipe = stored_settings(folder)
        infer["batch_size"], vllm = recipe["infer"]["batch_size"], VllmSettings(**recipe["vllm"])
        # A run may have moved off its GPUs, but a user who chose the CPU will have had a reason.
        if recipe["model"].get("device") == "cpu":
            source = replace(source, settings=source.settings.model_copy(update={"device": "cpu"}))
    return Predictor(source, settings, InferStageSettings.model_validate(infer), vllm)


def _open_chat_predictor(folder: Path, model: str, settings: InferenceSettings) -> "ChatPredictor":
    from numfill.inference.chat_predictor import ChatPredictor

    if is_export(folder):  # It could send the user's key and articles to anyone's server.
        raise NumfillError(f"{folder}: an export may not ask a chat API")
    # The address is no part of a fingerprint, so it is the stored recipe that has the latest.
    endpoint = EndpointSettings(**stored_settings(folder)["infer"]["endpoint"])
    return ChatPredictor(model, settings, endpoint)
