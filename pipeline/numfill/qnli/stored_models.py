"""Open a stored model with the code that computes the features it was fitted on.

A model's file names its feature version: for the quantity-aware model, that of everything which
`quantity/` works out about a pair, and for a network, that of its tokens. The reader of
quantities is not part of it: features compare amounts, so a number read rightly only mends them.
To change the features:

1. Copy the package to a frozen one, with `numfill.text.lexicon` if that will change.
2. Point the old version's loader below at that copy.
3. Raise `FEATURE_VERSION` in the live package, and add the new version to `_LOADERS`.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from numfill.errors import NumfillError
from numfill.qnli.decisions import MODEL_FILE, PairModel
from numfill.storage import formats


def _load_quantity_v1(folder: Path, stored: dict[str, Any]) -> PairModel:
    from numfill.qnli.quantity.model import QuantityModel

    return QuantityModel.load(folder, stored)


def _load_network_v1(folder: Path, stored: dict[str, Any]) -> PairModel:
    from numfill.qnli.study.classifier import NetworkClassifier

    return NetworkClassifier.load(folder, stored)


# A loader imports its code only when it is called, so no model pays for another version's code.
_LOADERS: dict[tuple[str, int], Callable[[Path, dict[str, Any]], PairModel]] = {
    ("quantity", 1): _load_quantity_v1,
    ("network", 1): _load_network_v1,
}


def load_model(folder: Path) -> PairModel:
    path = folder / MODEL_FILE
    stored = formats.QNLI_MODEL.read(path)
    kind = "quantity" if stored["architecture"] == "quantity" else "network"
    version = stored["features"]
    if (kind, version) not in _LOADERS:
        known = ", ".join(str(number) for name, number in _LOADERS if name == kind)
        raise NumfillError(
            f"{path}: this {kind} model needs version {version} of its features, but this numfill "
            f"has only version {known}. Upgrade numfill, or train the model again."
        )
    return _LOADERS[kind, version](folder, stored)
