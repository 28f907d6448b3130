"""Every format that numfill stores, with the steps that upgrade its older versions.

To change a format, add one step to its `upgrades`; that also raises its version. A step describes
what an old release wrote, so it spells its values out and never takes them from today's code.
"""

from pathlib import Path
from typing import Any

from numfill.storage import ranker_format_1
from numfill.storage.json_files import read_json
from numfill.storage.versioning import Format


def _manifest_1_to_2(content: dict[str, Any]) -> dict[str, Any]:
    """Version 2 says what an earlier stage's details left unsaid. It may be anyone's JSON."""
    details, stage = content.get("details"), (content.get("stage"), content.get("version"))
    if not isinstance(details, dict):
        return content
    # Format 1 promised that a model is kept whatever the number of ranks.
    if stage[0] == "train" and "rows_per_step" not in details:
        return content | {"details": details | {"suits_any_ranks": True}}
    if stage in (("prepare", 1), ("prepare", 2)) and ".xls" in str(content.get("settings")).lower():
        return content | {"details": details | {"doubt": "it may have read a hidden sheet"}}
    return content


def _ranker_1_to_2(content: dict[str, Any]) -> dict[str, Any]:
    """Version 2 says which candidates and features it needs, and the version of each."""
    features = dict.fromkeys(ranker_format_1.FEATURE_NAMES, 1)
    return content | {"candidates_version": 1, "features": features}


def _chooser_1_to_2(content: dict[str, Any]) -> dict[str, Any]:
    """Version 2 says which version of the candidates it needs."""
    return content | {"candidates_version": 1}


def _ranker_2_to_3(content: dict[str, Any]) -> dict[str, Any]:
    """Version 3 asks for today's candidates, and for its features by name alone."""
    return {"features": list(content["features"]), "trees": content["trees"]}


def _chooser_2_to_3(content: dict[str, Any]) -> dict[str, Any]:
    """Version 3 takes today's candidates."""
    return {key: value for key, value in content.items() if key != "candidates_version"}


def _reranker_1_to_2(content: dict[str, Any]) -> dict[str, Any]:
    """Version 2 may hold the weights that say whether an article gives its answer."""
    return content | {"answerability": []}


def _qnli_model_1_to_2(content: dict[str, Any]) -> dict[str, Any]:
    """Version 2 names the version of the features (for a network, tokens) that it needs."""
    return content | {"features": 1}


def _qnli_model_2_to_3(content: dict[str, Any]) -> dict[str, Any]:
    """Version 3 takes today's features."""
    return {key: value for key, value in content.items() if key != "features"}


def _inference_1_to_2(content: dict[str, Any]) -> dict[str, Any]:
    """Version 2 renames `asking`, and records `model.packing`, which used to be always on."""
    return {"model": content["model"] | {"packing": True}, "inference": content["asking"]}


def _inference_2_to_3(content: dict[str, Any]) -> dict[str, Any]:
    """Version 3 may hold few-shot examples, name a chat API's model, or need an adapter's base."""
    inference = content["inference"] | {"shots": []}
    return content | {"inference": inference, "chat_model": None, "adapter_base": None}


# JSON files, which hold their version under the key `format`.
MANIFEST = Format("manifest", (_manifest_1_to_2,))
RANKER = Format("ranker", (_ranker_1_to_2, _ranker_2_to_3))
RERANKER = Format("reranker", (_reranker_1_to_2,))
CHECKPOINT = Format("checkpoint")
INFERENCE = Format("inference", (_inference_1_to_2, _inference_2_to_3))
CHOOSER = Format("chooser", (_chooser_1_to_2, _chooser_2_to_3))
METRICS = Format("metrics")
RECIPE = Format("recipe")
EXPORT = Format("export")
ENSEMBLE = Format("ensemble")
SLURM_JOBS = Format("jobs")
QNLI_MODEL = Format("qnli model", (_qnli_model_1_to_2, _qnli_model_2_to_3))
QNLI_METRICS = Format("qnli metrics")
QNLI_FINDINGS = Format("qnli findings")

# Journals, whose files are named NAME-vVERSION-DIGEST.jsonl. A step upgrades one entry's value.
PROBLEM_LABELS = Format("verdicts")
REPLIES = Format("replies")
CHAT_REPLIES = Format("chat")
NLI_SCORES = Format("wording")
SEARCH_TRIALS = Format("progress")


def shortlist_line(stored: dict[str, Any]) -> dict[str, Any]:
    """A line of a stage's shortlists has no version. Early ones lack these two fields."""
    return {"derivations": stored["candidates"], "answerable": 1.0} | stored


def reranked_batch_text(text: str) -> str:
    """The reranker's cached files are named for the `repr` of rows that had one more field."""
    return text.replace("], derivations=[", "], candidates_version=2, derivations=[")


def device_details(path: Path) -> dict[str, Any]:
    """What a finished training job says of its device. One from format 1 has no such file."""
    details: dict[str, Any] = read_json(path) if path.exists() else {}
    return details


# Settings that came after their stage did, each at the value which means what it did without them.
_LATER_SETTINGS: dict[str, dict[str, object]] = {
    "prepare": {"validation": []},
    "shortlist": {"restyled_share": 0.3},
    "train": {"optimizer": "adamw_torch_fused", "scheduler": "cosine", "max_grad_norm": 1.0},
    "train.lora": {"target_modules": [], "dropout": 0.0, "merge": True, "bits": None},
    "infer": {"shots": 0, "samples": 1, "has_set_limit": False},
}


def fingerprinted(section: str, settings: dict[str, Any]) -> dict[str, Any]:
    """Leave out a later setting while it has that value, so that earlier runs stay up to date."""
    unchanged = _LATER_SETTINGS[section].items()
    return {key: value for key, value in settings.items() if (key, value) not in unchanged}
