"""Write a first-generation Qwen checkpoint as a native one. None of its code is run."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
import transformers

from numfill.errors import NumfillError
from numfill.models.qwen1.layout import native_names, native_settings
from numfill.models.qwen1.tokenizer import END_OF_TEXT, END_OF_TURN, build_tokenizer
from numfill.models.weight_files import read_tensor, tensor_files, write_weights
from numfill.progress import progress
from numfill.storage.atomic import atomic_folder
from numfill.storage.json_files import read_json

# Control tokens are numbered after the ordinary ones, so a truncated vocabulary shifts this id.
_FIRST_CONTROL_ID = 151643


def convert(source: Path, destination: Path, *, weights: bool = True) -> None:
    """The destination appears whole or not at all. Memory holds one output shard at a time."""
    if destination.exists() and (destination.is_file() or any(destination.iterdir())):
        raise NumfillError(f"{destination}: already exists. Name a new folder.")
    config = native_config(source)
    files = tensor_files(source) if weights else {}
    shapes = check_names(config, list(files), source) if weights else {}
    tokenizer = build_tokenizer(source / "qwen.tiktoken", config.max_position_embeddings)
    end_of_turn, end_of_text = tokenizer.convert_tokens_to_ids([END_OF_TURN, END_OF_TEXT])
    if end_of_text != _FIRST_CONTROL_ID:
        raise NumfillError(f"{source / 'qwen.tiktoken'}: cut off, or not Qwen's own vocabulary")
    config.eos_token_id = end_of_turn
    with atomic_folder(destination) as draft:
        if weights:
            config.dtype = write_weights(draft, _native_tensors(files, shapes))
        config.save_pretrained(draft)
        tokenizer.save_pretrained(draft)
        generation = transformers.GenerationConfig(
            eos_token_id=[end_of_turn, end_of_text], pad_token_id=end_of_text
        )
        generation.save_pretrained(draft)


def native_config(source: Path) -> Any:
    settings = native_settings(read_json(source / "config.json"), str(source))
    return transformers.Qwen2Config(**settings)


def check_names(config: Any, names: list[str], source: Path) -> dict[str, torch.Size]:
    """Refuse unless the tensors map one to one onto the native model's. Return their shapes."""
    with torch.device("meta"):
        native = transformers.Qwen2ForCausalLM(config)
    shapes = {name: tensor.shape for name, tensor in native.state_dict().items()}
    for name in names:
        if not native_names(name) or not set(native_names(name)) <= set(shapes):
            raise NumfillError(f"{source}: cannot be converted: `{name}` has no native counterpart")
    if missing := set(shapes) - {part for name in names for part in native_names(name)}:
        raise NumfillError(f"{source}: cannot be converted: it has nothing for `{min(missing)}`")
    return shapes


def _native_tensors(
    files: dict[str, Path], shapes: dict[str, torch.Size]
) -> Iterator[tuple[str, torch.Tensor]]:
    with progress("convert", len(files)) as advance:
        for name, file in files.items():
            tensor, names = read_tensor(file, name), native_names(name)
            for native, part in zip(names, tensor.chunk(len(names)), strict=True):
                if part.shape != shapes[native] or not part.is_floating_point():
                    raise NumfillError(
                        f"{file}: `{name}` is quantized, or does not fit config.json"
                    )
                # safetensors refuses to save views that share memory, as chunks do.
                yield native, part.clone()
            advance(1)
