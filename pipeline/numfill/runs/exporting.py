"""Write what a run has fitted into a folder that can be published. It holds none of the data."""

import shutil
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from numfill.corpora.formats.yaml_files import dump_yaml
from numfill.errors import NumfillError
from numfill.models.source import find_unchanged_model
from numfill.recipe import ModelSettings
from numfill.report.model_card import Manifests, render_model_card
from numfill.reranking.reranker import HEADS_FILE, SETTINGS_FILE
from numfill.runs.export_folder import EXPORT_FILE, EXPORTED_RECIPE, is_export
from numfill.runs.manifest import MANIFEST, hash_outputs, read_manifest, whole_stage
from numfill.runs.opening import (
    BUNDLED_MODEL,
    BUNDLED_RERANKER_MODEL,
    CHOOSER_FILE,
    INFERENCE_FILE,
    RANKER_FILE,
    TRAINED_MODEL,
    Contents,
    Export,
    check_trained_model,
    contents_of_run,
)
from numfill.runs.run_folder import RunFolder
from numfill.runs.scores import current_metrics
from numfill.runs.stored_recipe import change_paths
from numfill.stages.evaluate import count_overlap
from numfill.stages.pipeline import STAGES
from numfill.storage import formats
from numfill.storage.atomic import atomic_folder, atomic_write
from numfill.storage.json_files import read_json, write_json
from numfill.storage.versioning import checked

_CARD = "README.md"


@dataclass(frozen=True)
class _RowCounts:
    """What the model card needs from the manifest of `prepare`."""

    rows: dict[str, int]


def export_run(run_dir: Path, destination: Path) -> None:
    """The folder appears whole or not at all."""
    if is_export(run_dir):
        raise NumfillError(f"{run_dir}: this is an export already. Copy it as any other folder.")
    contents = contents_of_run(run_dir)
    if destination.exists() and (not destination.is_dir() or any(destination.iterdir())):
        raise NumfillError(f"{destination}: already exists. Name a new folder, or an empty one.")
    metrics, manifests = current_metrics(run_dir), _scored_manifests(run_dir)
    if metrics is None or manifests is None:
        raise NumfillError(
            f"{run_dir}: it has not been scored since it last changed, and the model card needs "
            f"the figures. Run: numfill evaluate {run_dir}"
        )
    if "overlap" not in metrics and "prepare" in manifests:
        metrics["overlap"] = count_overlap(run_dir / "prepare")
    with ExitStack() as stack:
        with suppress(OSError):  # A read-only run cannot be locked.
            stack.enter_context(RunFolder(run_dir).locked())
        draft = stack.enter_context(atomic_folder(destination))
        if contents.engine:
            _copy_model(run_dir, draft, contents)
        if contents.has_reranker:
            _copy_reranker(run_dir, draft)
        for name in [CHOOSER_FILE, *([RANKER_FILE] if contents.shortlist_size else [])]:
            _copy(run_dir / name, draft / name)
        formats.EXPORT.write(draft / EXPORT_FILE, asdict(Export(contents, hash_outputs(draft))))
        _write_card(run_dir, draft, destination.resolve().name, metrics, manifests)
        if _scored_manifests(run_dir) != manifests:  # Its owner may be able to write to it.
            raise NumfillError(f"{run_dir}: it changed while it was exported. Export it again.")


def _scored_manifests(run_dir: Path) -> Manifests | None:
    """The manifests of the stages that were scored, or None if a file that was scored has changed.

    Answering a new test file runs several stages again, but changes none of those files.
    """
    evaluate, manifests = read_manifest(run_dir / "evaluate"), {}
    for name, scored in evaluate.inputs.items() if evaluate else ():
        stage, _, file = name.partition("/")
        if manifest := read_manifest(run_dir / stage):
            may_differ = file == MANIFEST and stage != "train"
            if manifest.digest_of(file) != scored and not may_differ:
                return None
            manifests[stage] = asdict(manifest)
    return {stage: manifests[stage] for stage in STAGES if stage in manifests}


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)


def _copy_model(run_dir: Path, draft: Path, contents: Contents) -> None:
    stored = formats.INFERENCE.read(run_dir / INFERENCE_FILE)
    if stored["chat_model"]:
        raise NumfillError(f"{run_dir}: its model is behind a chat API, so it cannot be exported")
    if stored["inference"]["shots"]:
        raise NumfillError(
            f"{run_dir}: its prompt holds training rows (prompt.shots), and an export may hold none"
        )
    if contents.is_trained:
        check_trained_model(run_dir)
        for name in whole_stage(run_dir, "train").outputs:
            if name.startswith("model/"):
                _copy(run_dir / "train" / name, draft / "train" / name)
    if identity := stored["adapter_base"] or contents.untrained_model:
        stored["model"] = _portable(stored["model"], identity, run_dir, draft, BUNDLED_MODEL)
    formats.INFERENCE.write(draft / INFERENCE_FILE, stored)
    if stored["adapter_base"]:
        # peft has written the path that it loaded from, which means nothing on another machine.
        config = draft / TRAINED_MODEL / "adapter_config.json"
        write_json(config, read_json(config) | {"base_model_name_or_path": stored["model"]["name"]})


def _copy_reranker(run_dir: Path, draft: Path) -> None:
    stored = formats.RERANKER.read(run_dir / "rerank" / SETTINGS_FILE)
    model = _portable(stored["model"], stored["identity"], run_dir, draft, BUNDLED_RERANKER_MODEL)
    formats.RERANKER.write(draft / "rerank" / SETTINGS_FILE, stored | {"model": model})
    _copy(run_dir / "rerank" / HEADS_FILE, draft / "rerank" / HEADS_FILE)


def _portable(
    settings: dict[str, Any], identity: object, run_dir: Path, draft: Path, bundled: str
) -> dict[str, Any]:
    """Settings that find a model on any machine. Unless it is on the Hub, it is copied in."""
    if settings["allow_pickle"]:
        raise NumfillError(
            f"{run_dir}: it loads {settings['name']} with model.allow_pickle, which no export may"
        )
    if settings["revision"]:
        return settings
    source = find_unchanged_model(ModelSettings(**settings), identity, run_dir)
    for file in source.local_files():
        _copy(file, draft / bundled / file.name)
    return settings | {"name": bundled}


def _pin_models(recipe: dict[str, Any], manifests: Manifests) -> None:
    """Name each Hub model by the commit that the run used, since its branch may move."""
    settings = [manifest["settings"] for manifest in manifests.values()]
    models = (each.get("model") or (each.get("classifier") or {}).get("model") for each in settings)
    commits = dict(model["content"].partition("@")[::2] for model in models if model)
    model = recipe["model"]
    for section in (recipe["rerank"], recipe["discover"]):
        name = (section["model"] or "").partition("@")[0]
        if section["model"] == model["name"] and commits.get(name):
            section["model"] = None
        elif commits.get(name):
            section["model"] = f"{name}@{commits[name]}"
    if commits.get(name := model["name"].partition("@")[0]):
        model |= {"name": name, "revision": commits[name]}


def _write_card(
    run_dir: Path, draft: Path, name: str, metrics: dict[str, Any], manifests: Manifests
) -> None:
    if "prepare" in manifests:
        checked(manifests["prepare"]["details"], _RowCounts, run_dir / "prepare" / MANIFEST)
    recipe = None
    if (scored_recipe := run_dir / "evaluate" / "recipe.json").is_file():
        recipe = formats.RECIPE.read(scored_recipe)["recipe"]
        # The folders of this machine mean nothing to a reader, and may name its user.
        change_paths(recipe, lambda path: Path(path).name if Path(path).is_absolute() else path)
        _pin_models(recipe, manifests)
        with atomic_write(draft / EXPORTED_RECIPE) as out:
            out.write(dump_yaml(recipe, for_people=True))
    with atomic_write(draft / _CARD) as out:
        out.write(render_model_card(name, metrics, manifests, recipe))
