"""Every format that numfill stores, with the steps that upgrade its older versions.

To change a format, add one step to its `upgrades`; that also raises its version. A step describes
what an old release wrote, so it spells its values out and never takes them from today's code.
"""

from typing import Any

from numfill.storage import ranker_format_1
from numfill.storage.versioning import Format


def _ranker_1_to_2(content: dict[str, Any]) -> dict[str, Any]:
    """Version 2 says which candidates and features it needs, and the version of each."""
    features = dict.fromkeys(ranker_format_1.FEATURE_NAMES, 1)
    return content | {"candidates_version": 1, "features": features}


def _chooser_1_to_2(content: dict[str, Any]) -> dict[str, Any]:
    """Version 2 says which version of the candidates it needs."""
    return content | {"candidates_version": 1}


def _qnli_model_1_to_2(content: dict[str, Any]) -> dict[str, Any]:
    """Version 2 names the version of the features (for a network, tokens) that it needs."""
    return content | {"features": 1}


def _inference_1_to_2(content: dict[str, Any]) -> dict[str, Any]:
    """Version 2 renames `asking`, and records `model.packing`, which used to be always on."""
    return {"model": content["model"] | {"packing": True}, "inference": content["asking"]}


def _inference_2_to_3(content: dict[str, Any]) -> dict[str, Any]:
    """Version 3 may hold few-shot examples, name a chat API's model, or need an adapter's base."""
    inference = content["inference"] | {"shots": []}
    return content | {"inference": inference, "chat_model": None, "adapter_base": None}


# JSON files, which hold their version under the key `format`.
MANIFEST = Format("manifest")
RANKER = Format("ranker", (_ranker_1_to_2,))
RERANKER = Format("reranker")
CHECKPOINT = Format("checkpoint")
INFERENCE = Format("inference", (_inference_1_to_2, _inference_2_to_3))
CHOOSER = Format("chooser", (_chooser_1_to_2,))
METRICS = Format("metrics")
RECIPE = Format("recipe")
EXPORT = Format("export")
ENSEMBLE = Format("ensemble")
SLURM_JOBS = Format("jobs")
QNLI_MODEL = Format("qnli model", (_qnli_model_1_to_2,))
QNLI_METRICS = Format("qnli metrics")
QNLI_FINDINGS = Format("qnli findings")

# Journals, whose files are named NAME-vVERSION-DIGEST.jsonl. A step upgrades one entry's value.
PROBLEM_LABELS = Format("verdicts")
REPLIES = Format("replies")
CHAT_REPLIES = Format("chat")
NLI_SCORES = Format("wording")
SEARCH_TRIALS = Format("progress")
