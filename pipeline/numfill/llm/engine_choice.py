"""Pick the engine that a recipe asks for, or refuse it up front."""

import torch

from numfill.errors import NumfillError
from numfill.llm.engine import Engine, ScoringEngine
from numfill.llm.extras import is_installed, require_extra
from numfill.llm.families import ChatFamily, Family
from numfill.llm.model_source import ModelSource
from numfill.llm.transformers_engine import TransformersEngine
from numfill.llm.vllm_engine import VllmEngine, import_vllm
from numfill.recipe import Recipe


def open_engine(recipe: Recipe, source: ModelSource, family: Family, longest: int) -> Engine:
    """The engine for `infer`. No engine loads weights until it is first asked something."""
    if recipe.infer.engine != "endpoint":
        return open_local_engine(recipe.infer.engine, recipe, source, family, longest)
    _require_chat_model("endpoint", source, family)
    from numfill.llm.endpoint_engine import EndpointEngine

    return EndpointEngine(family, recipe.infer)


def open_local_engine(
    name: str, recipe: Recipe, source: ModelSource, family: Family, longest: int
) -> ScoringEngine:
    if name == "transformers" or (name == "auto" and not _vllm_suits(family)):
        return TransformersEngine(source, family, recipe.infer.batch_size)
    _require_chat_model("vllm", source, family)
    require_extra("vllm", "the vllm engine")
    heads = family.config.get_text_config().num_attention_heads
    if heads % (recipe.vllm.tensor_parallel or 1):
        raise NumfillError(f"vllm.tensor_parallel must divide the model's {heads} attention heads")
    return VllmEngine(source, family, recipe.vllm, longest)


def _require_chat_model(engine: str, source: ModelSource, family: Family) -> None:
    if not isinstance(family, ChatFamily):
        raise NumfillError(
            f"{source.location}: the {engine} engine runs only chat models. Use transformers."
        )


def _vllm_suits(family: Family) -> bool:
    if not (isinstance(family, ChatFamily) and torch.cuda.is_available() and is_installed("vllm")):
        return False
    supported = import_vllm().ModelRegistry.get_supported_archs()
    return bool(set(family.config.architectures or []) & set(supported))
