"""Download data and models ahead of a run, since compute nodes often have no internet."""

from collections.abc import Callable, Iterator
from pathlib import Path

from numfill.corpora.downloads import download, download_missing
from numfill.corpora.public import public_files
from numfill.corpora.sources import source_file
from numfill.discovery.labelling import local_classifier_model
from numfill.errors import NumfillError
from numfill.models.source import ModelSource, find_model
from numfill.qnli.settings import QnliRecipe
from numfill.qnli.splits import sources_of
from numfill.recipe import Recipe
from numfill.storage.json_files import read_json


def fetch_public_data() -> Iterator[Path]:
    for file in public_files():
        download(file)
        yield file.path


def fetch_for_recipe(recipe: Recipe) -> Iterator[Path]:
    """Download the recipe's data and models, and yield the path of each."""
    return _fetch(recipe.sources, lambda: models_of(recipe))


def fetch_for_qnli(recipe: QnliRecipe) -> Iterator[Path]:
    # The study's networks are trained from scratch, so they have no model to download.
    pretrained = [recipe.model.pretrained] if recipe.model.architecture == "quantity" else []
    return _fetch(sources_of(recipe.data), lambda: [find_model(model) for model in pretrained])


def _fetch(sources: list[str], find_models: Callable[[], list[ModelSource]]) -> Iterator[Path]:
    """The public files come first and the other sources last.

    A wrong model name, or a file that the user has yet to get by hand, then fails only after the
    earlier downloads are done.
    """
    download_missing(sources)
    yield from map(_fetch_model, find_models())
    yield from (source_file(source).path for source in sources)


def _fetch_model(model: ModelSource) -> Path:
    """If the Hub does not answer, its client returns what the cache has, without a word.

    That may lack some of the weights, which a job would find out only after its wait.
    """
    from numfill.models.weight_files import tensor_files

    folder = model.download()
    if any(folder.glob("*.safetensors")):
        try:
            tensor_files(folder)
        except NumfillError as error:
            raise NumfillError(
                f"{error}. Delete the file if it is there, and fetch again."
            ) from error
        return folder
    index = folder / "pytorch_model.bin.index.json"
    pickles = read_json(index)["weight_map"].values() if index.is_file() else ["pytorch_model.bin"]
    if not (model.settings.allow_pickle and all((folder / name).is_file() for name in pickles)):
        raise NumfillError(
            f"{model.location}: its weights were not downloaded. Try again where the Hub can be "
            "reached. If it has only a pickle, pytorch_model.bin, it needs model.allow_pickle=true."
        )
    return folder


def models_of(recipe: Recipe) -> list[ModelSource]:
    """The distinct models that the recipe loads."""
    models = [find_model(recipe.model)] if recipe.infer.enabled and not recipe.chat_model else []
    if recipe.reranks:
        models.append(find_model(recipe.reranker_model))
    if recipe.classes_problems and recipe.discover.classifier == "local":
        models.append(local_classifier_model(recipe))
    return list(dict.fromkeys(models))
