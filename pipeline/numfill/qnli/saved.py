"""Open a saved model of any architecture."""

from pathlib import Path

from numfill.corpora.storage import read_versioned
from numfill.llm.model_source import find_unchanged_model
from numfill.qnli.decisions import MODEL_FILE, MODEL_FORMAT, PairModel
from numfill.qnli.quantity_model import QuantityModel
from numfill.qnli.wording import Wording


def load_model(folder: Path) -> PairModel:
    stored = read_versioned(folder / MODEL_FILE, MODEL_FORMAT)
    if stored["architecture"] == "quantity":
        source = find_unchanged_model(stored["model"], stored["identity"], folder)
        return QuantityModel.load(Wording(source), stored)
    from numfill.qnli.network_model import NetworkModel

    return NetworkModel.load(folder, stored)
