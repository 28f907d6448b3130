"""Pick the engine for a recipe and a model, or refuse the recipe before any work starts.

Throughout, `setting` is the value of `infer.engine` or `discover.engine`. One setting can stand
for several engines: `transformers` means the packed, the padded or the masked one. `chat` stands
for none, as an engine takes token ids: see `chat_predictor.py`.
"""

from collections.abc import Set
from typing import TYPE_CHECKING

from numfill.errors import NumfillError
from numfill.inference.engine import Ability
from numfill.inference.engines import ENGINES, EngineSpec
from numfill.models.source import ModelSource

if TYPE_CHECKING:
    from numfill.models.family import Family


def select_engine(
    setting: str, source: ModelSource, family: "Family", needs: Set[Ability]
) -> EngineSpec:
    """The first of the family's engines that the setting allows and that can do all of `needs`."""
    allowed = [name for name in family.engines if name in _engines_for(setting)]
    if not allowed:
        raise NumfillError(
            f"{source.location}: the {setting} engine runs only {_families_run_by(setting)} "
            f"models. Use {ENGINES[family.engines[0]].selected_by[-1]}."
        )
    able = [ENGINES[name] for name in allowed if needs <= ENGINES[name].abilities]
    if not able:
        name = allowed[0]
        lacking = [ability for ability in Ability if ability in needs - ENGINES[name].abilities]
        reasons = " ".join(f"It cannot {ability.value}." for ability in lacking)
        raise NumfillError(f"{source.location}: this model runs on the {name} engine. {reasons}")
    *preferred, last_resort = able
    return next((spec for spec in preferred if spec.suits(source, family)), last_resort)


def can_score(setting: str) -> bool:
    return any(Ability.SCORE in spec.abilities for spec in _engines_for(setting).values())


def is_remote(setting: str) -> bool:
    return setting == "chat" or all(spec.remote for spec in _engines_for(setting).values())


def _engines_for(setting: str) -> dict[str, EngineSpec]:
    return {name: spec for name, spec in ENGINES.items() if setting in spec.selected_by}


def _families_run_by(setting: str) -> str:
    from numfill.models.families import family_classes

    engines = set(_engines_for(setting))
    return " or ".join(family.name for family in family_classes() if engines & set(family.engines))
