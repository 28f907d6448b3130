"""Save what training made: a plain model or an adapter, and its log."""

import shutil
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
import transformers

from numfill.models.devices import computes_in_bfloat16
from numfill.models.family import Family
from numfill.models.loading import load_model
from numfill.storage.json_files import write_records
from numfill.training.distributed.deepspeed_config import uses_zero3
from numfill.training.job import TrainingJob
from numfill.training.trained_parameters import TrainedParameters
from numfill.training.trainers.loss import divergence_error
from numfill.training.validation_curve import ACCURACY, ValidationCurve


def save_results(job: TrainingJob, trainer: transformers.Trainer, family: Family) -> None:
    """Every rank must call this, since ZeRO-3 gathers weights from them all. Only one writes."""
    model: Any = trainer.model
    is_writer = trainer.args.should_save
    # Each loss is checked during training, but no loss follows the last update.
    if not all(parameter.isfinite().all() for parameter in model.parameters()):
        raise divergence_error()
    if is_writer:
        shutil.rmtree(job.model_folder, ignore_errors=True)  # A killed run may have left a part.
    if job.settings.saves_adapter:
        _save_adapter(job, model, is_writer=is_writer)
    elif job.settings.lora.bits:
        _save_merged_into_unquantized(job, model, family)
    elif uses_zero3(job.settings):
        _save_zero3_model(job, model)
    else:
        _save_unpartitioned_model(job, model, is_writer=is_writer)
    if is_writer:
        family.tokenizer.save_pretrained(job.model_folder)
        _write_log(job, trainer.state.log_history)


def _save_adapter(job: TrainingJob, model: Any, *, is_writer: bool) -> None:
    from numfill.training.lora import save_adapters

    weights = dict(TrainedParameters(job, model).tensors())
    if is_writer:
        save_adapters(model, job.model_folder, weights, job.source.commit)


def _save_merged_into_unquantized(job: TrainingJob, model: Any, family: Family) -> None:
    """Merging into the 4-bit weights would round most of the adapter away."""
    with TemporaryDirectory(prefix="numfill-adapter-") as folder:
        _save_adapter(replace(job, folder=Path(folder)), model, is_writer=True)
        source = replace(job.source, adapter=str(Path(folder, job.model_folder.name)))
        dtype = torch.bfloat16 if computes_in_bfloat16(source.settings) else torch.float32
        load_model(source, family, dtype).save_pretrained(job.model_folder)


def _save_unpartitioned_model(job: TrainingJob, model: Any, *, is_writer: bool) -> None:
    if job.settings.lora.enabled:
        from numfill.training.lora import merge_adapters

        model = merge_adapters(model)
    model.config.use_cache = True  # Trainer switched it off.
    if not is_writer:
        return
    if job.settings.deepspeed:
        # ZeRO-2 makes every weight a view of one buffer, which transformers takes for tied weights.
        for parameter in model.parameters():
            parameter.data = parameter.data.to("cpu", copy=True)
    model.save_pretrained(job.model_folder)


def _save_zero3_model(job: TrainingJob, model: Any) -> None:
    from numfill.training.distributed.zero3 import gathered_for_editing, save_partitioned

    if job.settings.lora.enabled:
        from numfill.training.lora import merge_adapters

        model = merge_adapters(model, gather=gathered_for_editing)
    model.config.use_cache = True  # Trainer switched it off.
    save_partitioned(model, job.model_folder)


def _write_log(job: TrainingJob, history: list[dict[str, float]]) -> None:
    accuracies = ValidationCurve.of(history).accuracies
    lines = {int(entry["step"]): entry for entry in history if "loss" in entry}
    for step, accuracy in accuracies.items():
        lines[step] = lines[step] | {ACCURACY: accuracy}
    # Entries restored from a checkpoint have sorted keys. Sorting them all gives a resumed run
    # the same file as an uninterrupted one.
    write_records(job.log_file, (dict(sorted(line.items())) for line in lines.values()))
