"""Which Slurm jobs a run's stages become."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from numfill.models.native import conversion_folder
from numfill.models.source import ModelSource
from numfill.recipe import Recipe
from numfill.runs.fetching import models_of
from numfill.runs.runner import awaits_hashing
from numfill.slurm.chain import frozen_recipe_path
from numfill.slurm.jobs import Job, make_job
from numfill.slurm.queue import slurm_folder
from numfill.slurm.site import Site
from numfill.stages.contract import JobSizeName, Stage

CONVERSION_JOB = "convert"
# It hashes what a training job has saved, and deletes the checkpoints. That needs no GPU.
_FINISHING_JOB = "finish"
_DOCTOR_JOB, _DOCTOR_TIME = "doctor", "00:30:00"


def work_of(job_name: str) -> list[str]:
    """The stages that are done once the job of this name has ended, or else `CONVERSION_JOB`."""
    if job_name.startswith(CONVERSION_JOB):
        return [CONVERSION_JOB]
    return ["train"] if job_name == _FINISHING_JOB else job_name.split("+")


def stage_jobs(recipe: Recipe, site: Site, stages: Sequence[Stage]) -> list[Job]:
    """Neighbouring stages of one size share a job, since each job is another wait in the queue."""
    jobs, folder, frozen = [], slurm_folder(recipe), str(frozen_recipe_path(recipe))
    for size_name, neighbours in groupby(stages, lambda stage: stage.job_size_name(recipe)):
        group = list(neighbours)
        names = [stage.name for stage in group]
        command = (
            [names[0], frozen]
            if len(names) == 1
            else ["run", frozen, f"--stages={','.join(names)}"]
        )
        is_training = size_name == "train"
        finish = make_job(_FINISHING_JOB, command, site, folder, resumable=True, takes_over=True)
        if is_training and awaits_hashing(recipe, group[0]):
            jobs.append(finish)
            continue
        hands_over = is_training and (site.train.gpus > 0 or site.train.nodes > 1)
        jobs.append(
            make_job(
                "+".join(names),
                command,
                site,
                folder,
                size_name=size_name,
                resumable=any(stage.resumable for stage in group),
                distributed=is_training and recipe.train.deepspeed is not None,
                hands_over=hands_over,
            )
        )
        if hands_over:
            jobs.append(finish)
    return jobs


def doctor_job(recipe: Recipe, site: Site) -> Job:
    """A short job of the largest size that the run uses. Two nodes show as much as eighty."""
    size_name: JobSizeName = "train" if recipe.train.enabled else "infer"
    if not recipe.train.enabled and (recipe.chat_model or not recipe.infer.enabled):
        size_name = "data"
    size = site.job_size(size_name)
    changes: dict[str, object] = {"time": _DOCTOR_TIME} if size.seconds > 30 * 60 else {}
    if size_name == "train":
        changes["nodes"] = min(2, site.train.nodes)
    small_site = site.model_copy(update={size_name: size.model_copy(update=changes)})
    command = ["doctor", str(frozen_recipe_path(recipe))]
    # The process that starts ranks stays outside any container, so it cannot be the one to infer.
    distributed = recipe.train.enabled and recipe.train.deepspeed is not None
    return make_job(
        _DOCTOR_JOB,
        [*command, "--part=train"] if distributed else command,
        small_site,
        slurm_folder(recipe),
        size_name=size_name,
        distributed=distributed,
        then=[*command, "--part=infer"] if distributed else (),
    )


def conversion_jobs(recipe: Recipe, site: Site, stages: Sequence[Stage]) -> list[Job]:
    """A first-generation Qwen is converted in a separate job, so that no GPU waits for it."""
    if not any(stage.may_load_model for stage in stages):
        return []
    unconverted: dict[Path, ModelSource] = {}
    for model in models_of(recipe):
        destination = conversion_folder(model)
        if destination and not destination.is_dir():
            unconverted[destination] = model
    jobs = []
    for number, (destination, model) in enumerate(unconverted.items(), start=1):
        name = CONVERSION_JOB if number == 1 else f"{CONVERSION_JOB}-{number}"
        arguments = ["convert", str(model.folder()), str(destination)]
        jobs.append(make_job(name, arguments, site, slurm_folder(recipe)))
    return jobs
