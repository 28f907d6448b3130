"""Download ahead of a run."""

from collections.abc import Iterator
from pathlib import Path

from numfill.corpora.public import download, public_files
from numfill.corpora.sources import source_file
from numfill.llm.classifying import local_classifier_model
from numfill.llm.model_source import ModelSource, find_model
from numfill.recipe import Recipe
from numfill.shipped import locate


def fetch_public_data() -> Iterator[Path]:
    for file in public_files():
        download(file)
        yield file.path


def fetch_for_recipe(recipe: Recipe) -> Iterator[Path]:
    """The recipe's data and models. A file that must be placed by hand fails last."""
    data = recipe.data
    named = [*recipe.training_sources, data.eval, data.test, data.sample_submission]
    sources = [*filter(None, named), *recipe.maths_sources]
    for file in public_files():
        if any(locate(source).resolve() == file.path.resolve() for source in sources):
            download(file)
    yield from (model.download() for model in models_of(recipe))
    yield from map(source_file, sources)


def models_of(recipe: Recipe) -> list[ModelSource]:
    models = [find_model(recipe.model)]
    if recipe.classes_problems and recipe.discover.classifier == "local":
        models.append(local_classifier_model(recipe))
    return list(dict.fromkeys(models))
