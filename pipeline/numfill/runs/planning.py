"""What training will need, worked out without loading weights."""

import math
import random
import shutil
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import mean
from typing import Any

import torch
import transformers
from huggingface_hub import try_to_load_from_cache

from numfill.corpora.public import DATA_DIR, TRAINING_ROWS, public_files
from numfill.corpora.readers import read_any
from numfill.corpora.records import Example
from numfill.corpora.sources import source_file
from numfill.errors import NumfillError
from numfill.models.encoding import PromptEncoder, open_encoder
from numfill.models.loading import empty_model
from numfill.models.source import find_model
from numfill.recipe import AugmentSettings, Recipe
from numfill.runs.inference_memory import InferenceMemory
from numfill.runs.run_folder import run_dir_of
from numfill.runs.runner import finished_stages, run_stages
from numfill.storage.json_files import read_records
from numfill.text.replies import reply_token_limit
from numfill.training.memory import MemoryModel, ModelShape

# Lengths are estimated from a sample of this many rows.
_SAMPLED_ROWS = 1000
# Its sizes are given here, since a user plans an allocation before downloading anything.
_PAPER_MODEL = "Qwen/Qwen-72B-Chat"
_PAPER_MODEL_SIZES: dict[str, Any] = {
    "num_hidden_layers": 80,
    "hidden_size": 8192,
    "intermediate_size": 24_576,
    "num_attention_heads": 64,
    "num_key_value_heads": 64,
    "vocab_size": 152_064,
}


@dataclass(frozen=True)
class Workload:
    """The training rows, and their lengths in tokens."""

    rows: int
    # True while a stage has yet to filter the rows, so that `rows` counts all that might be kept.
    is_upper_bound: bool
    # None until the data and the tokenizer have been fetched.
    mean_row_tokens: float | None
    longest_answer_tokens: int


@dataclass(frozen=True)
class Plan:
    recipe: Recipe
    workload: Workload
    memory: MemoryModel
    inference: InferenceMemory

    def steps(self, ranks: int) -> int:
        per_epoch = math.ceil(self.workload.rows / self.recipe.train.rows_per_step(ranks))
        return self.recipe.train.max_steps or math.ceil(self.recipe.train.epochs * per_epoch)


def memory_model(recipe: Recipe, model: Any, answer_tokens: int) -> MemoryModel:
    """Memory on GPUs for the largest possible batch, in which every prompt fills its budget."""
    return MemoryModel(
        ModelShape.of(model, recipe.train.lora.target_modules),
        recipe.train,
        width=4 if recipe.model.dtype == "float32" else 2,
        row_tokens=recipe.prompt.max_tokens + answer_tokens,
        answer_tokens=answer_tokens,
    )


def make_plan(recipe: Recipe) -> Plan:
    if recipe.chat_model or not recipe.infer.enabled:
        raise NumfillError("there is nothing to plan: this recipe trains and loads no model.name")
    model, encoder = _unfetched_paper_model(recipe), None
    if model is None:
        encoder = open_encoder(find_model(recipe.model), recipe.prompt)
        model = empty_model(encoder.family)
    unfetched = {file.path for file in public_files() if not file.path.exists()}
    if not recipe.train.enabled:
        workload = Workload(0, False, 0, 0)
    elif encoder and unfetched.isdisjoint(map(Path, recipe.sources)):
        workload = _workload(recipe, encoder)
    else:
        workload = _workload_before_fetching(recipe)
    if recipe.trains_to_choose:
        # This objective trains only on the headlines that the ranker finds hardest.
        rows = math.ceil(workload.rows * recipe.train.hardest_share)
        workload = replace(workload, rows=rows, is_upper_bound=True)
    memory = memory_model(recipe, model, workload.longest_answer_tokens)
    return Plan(recipe, workload, memory, InferenceMemory.of(recipe, model.config, memory))


def _unfetched_paper_model(recipe: Recipe) -> Any:
    """The paper's model without weights, if the recipe has it and its tokenizer is not cached."""
    name, revision = recipe.model.name, recipe.model.revision
    if name != _PAPER_MODEL or try_to_load_from_cache(name, "qwen.tiktoken", revision=revision):
        return None
    with torch.device("meta"):
        return transformers.Qwen2ForCausalLM(transformers.Qwen2Config(**_PAPER_MODEL_SIZES))


def _row_count(source: str) -> int:
    published = {DATA_DIR / name: count for name, count in TRAINING_ROWS.items()}
    return published.get(Path(source)) or sum(1 for _ in read_any(source_file(source)))


def _workload_before_fetching(recipe: Recipe) -> Workload:
    """Every row is counted, since which are dropped, and how long they are, cannot be known yet."""

    def capped(count: int, cap: int | None) -> int:
        return min(count, cap or count)

    rows = capped(sum(map(_row_count, recipe.training_sources)), recipe.data.max_train_rows)
    rows += sum(
        capped(_row_count(each), recipe.discover.max_problems) for each in recipe.maths_sources
    )
    if recipe.augment.enabled and not recipe.trains_to_choose:
        rows *= 1 + recipe.augment.copies
    return Workload(rows, True, None, reply_token_limit(worked=not recipe.align.enabled))


def _workload(recipe: Recipe, encoder: PromptEncoder) -> Workload:
    """Measure the examples that `align` gives to training."""
    if manifest := finished_stages(recipe).get("align"):
        return _measure(run_dir_of(recipe), manifest.rows_out, encoder, is_upper_bound=False)
    with tempfile.TemporaryDirectory(prefix="numfill-plan-") as scratch:
        rows = run_stages(_scratch_recipe(recipe, scratch), ["align"])["align"].rows_out
        return _measure(Path(scratch), rows, encoder, is_upper_bound=recipe.classes_problems)


def _scratch_recipe(recipe: Recipe, run_dir: str) -> Recipe:
    """A recipe that makes the training examples without loading a model or touching the run."""
    changes: dict[str, object] = {
        "run_dir": run_dir,
        "reuse_siblings": False,
        # Keeping every maths problem needs no classifier.
        "discover": recipe.discover.model_copy(update={"keep": "all"}),
    }
    if recipe.trains_to_choose:
        # That objective sees each headline once, without shuffled copies.
        changes["augment"] = AugmentSettings(enabled=False)
    if recipe.data.eval:
        # A user can then plan before they have the test file.
        changes["data"] = recipe.data.model_copy(update={"test": None, "sample_submission": None})
    return recipe.model_copy(update=changes)


def _measure(run_dir: Path, rows: int, encoder: PromptEncoder, *, is_upper_bound: bool) -> Workload:
    if not rows:
        raise NumfillError("there are no training rows with a numeric answer")
    chosen = set(random.Random(0).sample(range(rows), min(rows, _SAMPLED_ROWS)))
    examples = read_records(run_dir / "align" / "examples.jsonl", Example)
    sample = [example for index, example in enumerate(examples) if index in chosen]
    answer_lengths = [len(encoder.family.target_ids(example.target)) for example in sample]
    prompt_lengths = [len(encoder.encode(example.text, example.headline).ids) for example in sample]
    mean_row_tokens = mean(prompt_lengths) + mean(answer_lengths)
    return Workload(rows, is_upper_bound, mean_row_tokens, max(answer_lengths))


def describe_plan(plan: Plan, gpus: int | None, gpu_gb: float, gpus_per_host: int) -> str:
    """The plan as a table, for `gpus` GPUs, or for the fewest that fit if that is None."""
    memory, workload = plan.memory, plan.workload
    fewest = memory.fewest_gpus(gpu_gb * 1e9)
    ranks = gpus or fewest or 1
    bound = " at most" if workload.is_upper_bound else ""
    fit = "" if memory.fits(ranks, gpu_gb * 1e9) else ": does not fit"
    lines = {
        "parameters": f"{memory.shape.parameters:,} ({memory.trained:,} trained)",
        "rows": f"{workload.rows:,}{bound}",
        "tokens": "not known until `numfill fetch`"
        if workload.mean_row_tokens is None
        else f"about {round(workload.rows * workload.mean_row_tokens):,} an epoch",
        "state": gigabytes(memory.state),
        "fewest GPUs": f"{fewest or 'no number'} of {gpu_gb:g} GB to train, "
        f"{plan.inference.fewest_gpus(gpu_gb * 1e9) or 'no number'} to infer",
        "KV cache": f"{plan.inference.cache_per_token / 1e6:.2g} MB a token, in inference",
        "planned GPUs": str(ranks),
        "steps": f"{plan.steps(ranks):,} of {plan.recipe.train.rows_per_step(ranks)} rows",
        "memory per GPU": gigabytes(memory.per_gpu(ranks)) + fit,
        "memory per host": gigabytes(memory.per_host(ranks, gpus_per_host)),
        "disk": f"{gigabytes(memory.disk)} for checkpoints and the model",
    }
    return "\n".join(f"{name:<16} {value}" for name, value in lines.items())


def free_disk_bytes(folder: Path) -> int:
    """The folder may not exist yet, so this measures its nearest ancestor that does."""
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    return shutil.disk_usage(existing).free


def gigabytes(count: float) -> str:
    return f"{count / 1e9:,.1f} GB"
