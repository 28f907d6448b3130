"""Train with one trainer, for speed_training.py: `speed_training_worker.py NAME MODEL ROWS_FILE`.

NAME is `ours`, `masked`, a key of `TRL_SETTINGS`, or other settings for TRL as JSON. After each
step, the worker prints its seconds and the peak memory, then waits for a line on standard input.
"""

import json
import os
import resource
import sys
import time
from pathlib import Path

BATCH = 8
TRL_SETTINGS = {
    "trl_default": {},
    "trl_tuned": {
        "gradient_checkpointing": False,
        "per_device_train_batch_size": 1,
        "gradient_accumulation_steps": BATCH,
        "pad_to_multiple_of": None,
    },
}


def train_ours(model: str, rows: list, folder: Path) -> None:
    from numfill.models.source import find_model
    from numfill.recipe import ModelSettings, TrainSettings
    from numfill.training.fine_tuning import fine_tune
    from numfill.training.job import TrainingJob, TrainingRow
    from numfill.training.trainers.sampler import EpochSampler

    # The rows are arranged so that numfill's shuffle takes them in the file's order, as TRL does.
    order = EpochSampler(len(rows), BATCH, seed=0, steps_done=lambda: 0, pad_last_step=False)
    row_at = dict(zip(order, rows, strict=True))
    source, settings = find_model(ModelSettings(name=model)), TrainSettings(batch_size=BATCH)
    job = TrainingJob(source, settings, 0, folder, "bench")
    fine_tune(job, [TrainingRow(*row_at[index]) for index in range(len(rows))])


def train_masked(rows: list, folder: Path) -> None:
    from numfill.models.source import find_model
    from numfill.runs.recipe_files import load_recipe
    from numfill.training.fine_tuning import fine_tune
    from numfill.training.job import ChoiceRow, TrainingJob

    recipe = load_recipe("cpu")
    job = TrainingJob(find_model(recipe.model), recipe.train, 0, folder, "bench")
    fine_tune(job, [ChoiceRow(**row) for row in rows])


def train_trl(model: str, rows: list, folder: Path, settings: dict) -> None:
    import datasets
    import torch
    import trl

    from numfill.models.devices import computes_in_bfloat16
    from numfill.recipe import ModelSettings

    config = trl.SFTConfig(
        output_dir=str(folder),
        use_cpu=not torch.cuda.is_available(),
        bf16=computes_in_bfloat16(ModelSettings(name=model)),
        model_init_kwargs={"dtype": torch.float32},
        completion_only_loss=True,
        report_to=[],
        **{"train_sampling_strategy": "sequential"} | settings,
    )
    records = [
        {"input_ids": prompt + target, "completion_mask": [0] * len(prompt) + [1] * len(target)}
        for prompt, target in rows
    ]
    trl.SFTTrainer(model, config, train_dataset=datasets.Dataset.from_list(records)).train()


def main() -> None:
    import torch
    from torch.optim.optimizer import register_optimizer_step_post_hook

    from numfill.models.allocator import keep_freed_memory
    from numfill.process_setup import claim_process

    claim_process()
    name, model, file = sys.argv[1:]
    results = sys.stdout
    sys.stdout = sys.stderr  # The trainers print too, and only results may reach the parent.
    started = time.perf_counter()

    def after_step(*_: object) -> None:
        nonlocal started
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        peak *= 1 if sys.platform == "darwin" else 1024  # Linux counts in kilobytes.
        if torch.cuda.is_available():
            torch.cuda.synchronize()
            peak = torch.cuda.max_memory_allocated()
        print(time.perf_counter() - started, peak, file=results, flush=True)
        if not sys.stdin.readline():
            os._exit(0)  # The parent has finished, and wants no model saved.
        started = time.perf_counter()

    register_optimizer_step_post_hook(after_step)
    rows, folder = json.loads(Path(file).read_text()), Path(file).with_name("output")
    if name == "ours":
        train_ours(model, rows, folder)
    elif name == "masked":
        train_masked(rows, folder)
    else:
        if name != "trl_default":  # TRL has no such setting, but its users could do the same.
            keep_freed_memory()
        settings = TRL_SETTINGS[name] if name in TRL_SETTINGS else json.loads(name)
        train_trl(model, rows, folder, settings)


if __name__ == "__main__":
    main()
