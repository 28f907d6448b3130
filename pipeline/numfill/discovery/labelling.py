"""Label each distinct maths problem once, with the classifier that a recipe names."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Protocol

from numfill.discovery.prompt import DiscoverPrompt, Label
from numfill.errors import NumfillError
from numfill.models.source import ModelSource, find_model
from numfill.progress import progress
from numfill.recipe import Recipe
from numfill.storage import formats
from numfill.storage.digests import digest
from numfill.storage.journal import Journal

# After this many misses in a row, the model or the prompt is at fault, and going on wastes money.
_MAX_CONSECUTIVE_MISSES = 50


class Classifier(Protocol):
    def classify(self, problems: Sequence[str]) -> Iterator[tuple[int, Label | None]]:
        """Yield each problem's index and label, in any order. The label may be None."""
        ...


def problem_key(question: str) -> str:
    """Problems that differ only in whitespace share a key, and so are labelled once."""
    return digest(question.split())[:32]


def local_classifier_model(recipe: Recipe) -> ModelSource:
    name = recipe.discover.model
    if name in (None, recipe.model.name):
        return find_model(recipe.model)
    return find_model(recipe.model.model_copy(update={"name": name, "revision": None}))


def classifier_identity(recipe: Recipe) -> dict[str, Any]:
    """All that decides a label, besides the problem itself.

    An endpoint is identified by its model's name and not by its address, which changes whenever
    a server is restarted elsewhere. It makes no use of the calibration examples.
    """
    settings = recipe.discover
    prompt = DiscoverPrompt.load(settings.prompt).identity()
    if settings.classifier == "endpoint":
        served = settings.endpoint.identify(settings.model)
        return {"served": served, "prompt": prompt | {"calibration": None}}
    model = local_classifier_model(recipe).identity()
    return {"model": model, "engine": settings.engine, "prompt": prompt}


def open_classifier(recipe: Recipe) -> Classifier:
    """The imports are here because they are slow, and a fingerprint needs neither of them."""
    settings = recipe.discover
    prompt = DiscoverPrompt.load(settings.prompt)
    if settings.classifier == "endpoint":
        from numfill.discovery.endpoint_classifier import EndpointClassifier

        return EndpointClassifier(settings.model or "", prompt, settings.endpoint)
    from numfill.discovery.local_classifier import LocalClassifier

    return LocalClassifier(local_classifier_model(recipe), prompt, recipe)


def label_problems(recipe: Recipe, questions: dict[str, str], cache: Path) -> dict[str, Label]:
    """Both dictionaries are keyed by `problem_key`. A problem that gets no label is left out.

    Labels are cached as they arrive. Problems that got none in an earlier attempt are tried again,
    after the new ones, and missing them again does not count towards giving up.
    """
    journal = Journal(cache, formats.PROBLEM_LABELS, classifier_identity(recipe), Label | None)
    new = [key for key in questions if key not in journal.entries]
    missed = [key for key in questions if key in journal.entries and journal.entries[key] is None]
    pending = new + missed
    if pending:
        results = open_classifier(recipe).classify([questions[key] for key in pending])
        misses = 0
        with progress("discover", len(questions), len(questions) - len(pending)) as advance:
            for index, label in results:
                journal.add({pending[index]: label})
                advance(1)
                if label:
                    misses = 0
                elif index < len(new):
                    misses += 1
                if misses == _MAX_CONSECUTIVE_MISSES:
                    raise _no_labels_error(f"{misses} problems in a row had no label")
    labels = {key: label for key in questions if (label := journal.entries[key])}
    if questions and not labels:
        raise _no_labels_error(f"none of the {len(questions)} problems got a label")
    return labels


def _no_labels_error(symptom: str) -> NumfillError:
    return NumfillError(
        f"discover: {symptom}. Check discover.model and discover.prompt; a model that reasons "
        "first needs a higher discover.endpoint.max_tokens. The verdicts so far are kept."
    )
