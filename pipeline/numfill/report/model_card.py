"""The model card of an export, in the Hugging Face Hub's form: Markdown, after a YAML header."""

from collections.abc import Mapping
from typing import Any

import regex

from numfill.corpora.formats.yaml_files import dump_yaml
from numfill.report.parts import PART_LABELS, describe_gain
from numfill.report.rendering import load_template
from numfill.report.summaries import describe_overlap
from numfill.report.table_formats import as_markdown, escape_markdown

# A stage's manifest, by the stage's name.
Manifests = Mapping[str, Mapping[str, Any]]

_ROLES = {"train": "training", "maths": "maths", "validation": "validation", "eval": "evaluation"}


def render_model_card(
    name: str, metrics: dict[str, Any], manifests: Manifests, recipe: dict[str, Any] | None
) -> str:
    """A run from before recipes were stored has none, so its stages' settings are shown."""
    models = _pretrained_models(manifests)
    header = {"library_name": "numfill", "language": "en", "tags": ["numfill", "numhg"]}
    if on_hub := sorted({model.partition("@")[0] for model in models.values() if "@" in model}):
        header["base_model"] = on_hub
    stage_settings = {stage: manifest["settings"] for stage, manifest in manifests.items()}
    settings = dump_yaml(recipe or stage_settings, for_people=True)
    shown = metrics if metrics["total"] else metrics["validation"]
    return load_template("model_card.md.j2", escape=False).render(
        header=dump_yaml(header),
        name=escape_markdown(" ".join(name.split())),
        models=as_markdown([["part", "pretrained model"], *map(list, models.items())])
        if models
        else "",
        figures=_figures(metrics),
        gain=describe_gain(shown["model_gain"]) if shown.get("model_gain") else None,
        overlap=describe_overlap(metrics),
        data=_data(manifests["prepare"]) if "prepare" in manifests else None,
        has_recipe=recipe is not None,
        settings=settings,
        # A longer fence than any that the settings hold keeps them inside their code block.
        fence="`" * max([3, *(len(run) + 1 for run in regex.findall("`+", settings))]),
        versions=manifests["postprocess"]["versions"],
    )


def _pretrained_models(manifests: Manifests) -> dict[str, str]:
    """Each as `NAME@COMMIT` if it came from the Hub, or else by the digest of its files."""
    parts = {"rerank": "the reranker", "train": "fine-tuned", "infer": "used as it came"}
    identities = {
        part: manifests[stage]["settings"].get("model")
        for stage, part in parts.items()
        if stage in manifests
    }
    return {
        part: model["content"] if "@" in model["content"] else f"a local folder, {model['content']}"
        for part, model in identities.items()
        if model
    }


def _figures(metrics: dict[str, Any]) -> str:
    table = [["rows", "answers", "right", "accuracy", "95% interval"]]
    for split, scores in {"evaluation": metrics, "validation": metrics["validation"]}.items():
        parts = {PART_LABELS[name]: part for name, part in scores.get("parts", {}).items()}
        parts = parts or {"before post-processing": scores["before_postprocess"]}
        for label, score in ({"this model": scores} | parts).items():
            if score["total"]:
                right, interval = f"{score['correct']} of {score['total']}", score["interval"]
                figures = [right, f"{score['accuracy']:.3f}", "{:.3f} to {:.3f}".format(*interval)]
                table.append([split, label, *figures])
    return as_markdown(table) if len(table) > 1 else ""


def _data(prepare: Mapping[str, Any]) -> dict[str, Any]:
    files = [
        [label, name, sha256]
        for role, label in _ROLES.items()
        for name, sha256 in prepare["settings"].get(role, [])
    ]
    return {
        "files": as_markdown([["role", "file", "SHA-256"], *files]) if files else "",
        "rows": prepare["details"]["rows"],
    }
