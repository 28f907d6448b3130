"""The inference engines, one file each, and the table that says what each can do.

The table loads no torch, and an engine's file is imported only when that engine is opened. So a
recipe can be checked against the table cheaply, and an unused engine's packages need not work.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from numfill.inference.engine import Ability, Engine, EngineSetup
from numfill.models.source import ModelSource

if TYPE_CHECKING:
    from numfill.models.family import Family


@dataclass(frozen=True, kw_only=True)
class EngineSpec:
    # Its class in this package, as `module:Class`.
    implementation: str
    # The values of `infer.engine` and `discover.engine` that may select it. Error messages
    # recommend the last, so put the most specific one there.
    selected_by: tuple[str, ...]
    abilities: frozenset[Ability]
    # Whether the model runs on a server, so that numfill needs no GPU.
    remote: bool = False
    # Whether it suits this model on this machine. It is asked only if another engine could serve.
    suits: Callable[[ModelSource, "Family"], bool] = lambda _source, _family: True

    def open(self, setup: EngineSetup) -> Engine:
        engine_class: type[Engine] = resolve_name(f"{__name__}.{self.implementation}")
        return engine_class.open(setup)


def _vllm_suits(source: ModelSource, family: "Family") -> bool:
    from numfill.inference.engines.vllm import runs_on_gpu

    return source.settings.device in ("auto", "cuda") and not source.bits and runs_on_gpu(family)


def _packing_suits(source: ModelSource, family: "Family") -> bool:
    from numfill.models.devices import device_of

    # Packing attends to one row at a time, which would leave a GPU idle while it decodes.
    if not source.settings.packing or device_of(source.settings) != "cpu":
        return False
    from numfill.models.packing.segments import can_pack

    return can_pack(family)


ENGINES = {
    "vllm": EngineSpec(
        implementation="vllm:VllmEngine",
        selected_by=("auto", "vllm"),
        abilities=frozenset(Ability),
        suits=_vllm_suits,
    ),
    "packed": EngineSpec(
        implementation="packed:PackedEngine",
        selected_by=("auto", "transformers"),
        abilities=frozenset(Ability),
        suits=_packing_suits,
    ),
    "padded": EngineSpec(
        implementation="padded:PaddedEngine",
        selected_by=("auto", "transformers"),
        abilities=frozenset(Ability),
    ),
    "masked": EngineSpec(
        implementation="masked:MaskedEngine",
        selected_by=("auto", "transformers"),
        abilities=frozenset({Ability.CONSTRAIN, Ability.SCORE}),
    ),
    "endpoint": EngineSpec(
        implementation="endpoint:EndpointEngine",
        selected_by=("endpoint",),
        abilities=frozenset(Ability) - {Ability.SCORE, Ability.COMPARE_REPLIES},
        remote=True,
    ),
}
