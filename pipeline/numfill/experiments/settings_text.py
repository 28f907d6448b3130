"""A recipe's settings one by one, as the tables of several runs show them."""

import json
from typing import Any

from numfill.recipe import Recipe
from numfill.runs.recipe_files import flattened


def settings_by_key(recipe: Recipe) -> dict[str, Any]:
    return {"train.epochs": recipe.train.epochs} | dict(flattened("", recipe.resolved()))


def setting_text(value: object) -> str:
    """The value as an override would spell it."""
    if isinstance(value, list):
        texts = list(map(setting_text, value))
        return texts[0] if len(texts) == 1 else f"[{', '.join(texts)}]"
    return value if isinstance(value, str) else json.dumps(value)
