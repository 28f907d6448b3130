"""Load a model's family and weights through transformers."""

import gc
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import Any

import torch
import transformers
from transformers.activations import NewGELUActivation

from numfill.errors import NumfillError
from numfill.extras import require_extra
from numfill.host import SharedContext
from numfill.models.devices import computes_in_bfloat16, device_of
from numfill.models.families import family_classes
from numfill.models.family import Family
from numfill.models.native import native_source
from numfill.models.source import ModelSource
from numfill.process_setup import process_is_claimed


@contextmanager
def _quietened() -> Iterator[None]:
    # `disable_progress_bar` would also overwrite the Hub client's settings, which cannot be
    # read back and restored. A hook can be.
    previous = transformers.logging.set_tqdm_hook(
        lambda make_bar, args, kwargs: make_bar(*args, **kwargs | {"disable": True})
    )
    loading_log = logging.getLogger("transformers.modeling_utils")
    loading_log.addFilter(_is_not_about_tied_weights)
    try:
        yield
    finally:
        loading_log.removeFilter(_is_not_about_tied_weights)
        transformers.logging.set_tqdm_hook(previous)


def _is_not_about_tied_weights(record: logging.LogRecord) -> bool:
    """transformers rightly leaves Flan-T5's output head untied, and warns of it at every load."""
    return "so we will NOT tie them" not in record.getMessage()


# transformers draws a bar whenever it loads or saves weights, which would clutter our logs.
quiet_transformers = SharedContext(_quietened)


def load_tokenizer(source: ModelSource) -> Any:
    """A run asks in several stages. In someone else's program, threads could not share one."""
    if not process_is_claimed():
        return _load_pretrained(source, transformers.AutoTokenizer)
    files = sorted(path.resolve() for path in source.folder().iterdir() if path.is_file())
    key = tuple((path, path.stat().st_mtime_ns, path.stat().st_size) for path in files)
    loaded = _tokenizer_slot(key)
    if not loaded:
        loaded.append(_load_pretrained(source, transformers.AutoTokenizer))
    return loaded[0]


@lru_cache(maxsize=4)
def _tokenizer_slot(files: object) -> list[Any]:
    """Where the tokenizer of these files is kept, once it is loaded."""
    return []


def load_family(source: ModelSource) -> Family:
    """This reads the config and the tokenizer, but no weights."""
    source = native_source(source, weights=False)
    config = _load_pretrained(source, transformers.AutoConfig)
    tokenizer = load_tokenizer(source)
    for family_class in family_classes():
        if family_class.recognises(tokenizer, config):
            return family_class(tokenizer, config)
    supported = "; or ".join(family_class.description for family_class in family_classes())
    raise NumfillError(f"{source.location}: numfill needs {supported}")


def _load_pretrained(source: ModelSource, auto_class: Any) -> Any:
    try:
        return auto_class.from_pretrained(**source.pretrained_arguments())
    except (OSError, ValueError) as error:
        raise NumfillError(f"{source.location}: cannot be loaded: {error}") from error


def load_model(source: ModelSource, family: Family, dtype: torch.dtype) -> Any:
    """A family's model, converted first if it needs that. It is on the CPU, unless quantized."""
    source = native_source(source, weights=True)
    model = load_weights(source, family.model_class, dtype)
    if source.adapter:
        import peft

        adapted = peft.PeftModel.from_pretrained(model, source.adapter)
        # Merging into 4-bit weights would round most of the adapter away.
        model = adapted.get_base_model() if source.bits else adapted.merge_and_unload()
    return configure_model(model, family)


def load_weights(source: ModelSource, auto_class: Any, dtype: torch.dtype) -> Any:
    """Any transformers model as it was saved. It is refused if some of its weights are missing."""
    quantization = _in_4_bits(source, dtype) if source.bits else {}
    try:
        with quiet_transformers():
            model, loading_info = auto_class.from_pretrained(
                **source.pretrained_arguments(),
                dtype=dtype,
                use_safetensors=None if source.settings.allow_pickle else True,
                output_loading_info=True,
                **quantization,
            )
    except Exception as error:  # safetensors, torch and the Hub client share no error class.
        raise NumfillError(
            f"{source.location}: its weights cannot be loaded: {error} "
            "(a pickle, pytorch_model.bin, needs model.allow_pickle=true; "
            "`numfill fetch RECIPE` downloads a model ahead of a run)"
        ) from error
    if missing := sorted(loading_info["missing_keys"]):
        raise NumfillError(f"{source.location}: weights are missing, such as {missing[0]}")
    return model


def _in_4_bits(source: ModelSource, dtype: torch.dtype) -> dict[str, Any]:
    """QLoRA's format (arXiv:2305.14314). Each layer is quantized as it reaches its device."""
    require_extra("bitsandbytes", "train.lora.bits")
    config = transformers.BitsAndBytesConfig(
        load_in_4bit=True,
        bnb_4bit_quant_type="nf4",
        bnb_4bit_use_double_quant=True,
        bnb_4bit_compute_dtype=dtype,
    )
    return {"quantization_config": config, "device_map": {"": device_of(source.settings)}}


def load_for_inference(source: ModelSource, family: Family) -> Any:
    return for_inference(partial(load_model, source, family), source)


def for_inference(load: Callable[[torch.dtype], Any], source: ModelSource) -> Any:
    """Call `load` with the precision that `source` asks for, and move the model to its device."""
    model = load(torch.bfloat16 if computes_in_bfloat16(source.settings) else torch.float32)
    return model.to(device_of(source.settings)).eval()


def empty_model(family: Family) -> Any:
    """The model on the meta device, where its tensors have shapes but take no memory."""
    with torch.device("meta"):
        return family.model_class.from_config(family.config)


def free_memory() -> None:
    gc.collect()
    torch.cuda.empty_cache()


def configure_model(model: Any, family: Family) -> Any:
    """Make the changes that every model gets after loading, however its weights were read."""
    _fuse_gelu(model)
    return family.configure(model)


def _fuse_gelu(model: torch.nn.Module) -> None:
    """Replace T5's GELU by torch's equal one, which is a single operation.

    T5's takes eight tensor operations, and training would keep the result of each in memory.
    """
    for name, module in list(model.named_modules()):
        if isinstance(module, NewGELUActivation):
            model.set_submodule(name, torch.nn.GELU(approximate="tanh"))
