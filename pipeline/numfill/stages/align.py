"""Answer alignment: reduce each training target to its bare number.

A maths solution is a paragraph of working, and a headline's answer is one number. Aligned, both
teach the model to reply with the number alone. With `align.enabled=false`, the paper's baseline,
the target is the working and then the answer.
"""

from functools import partial

from numfill.corpora.records import Example, Sample
from numfill.quantities.numerals import is_answer
from numfill.stages.contract import Outcome, Stage, Workspace, gives_other_files
from numfill.storage.json_files import record_writer
from numfill.text.replies import worked_reply
from numfill.text.solutions import final_number, working

_SAMPLES = "augment/samples.jsonl"


def _run(work: Workspace) -> Outcome:
    outcome = Outcome()
    with (
        record_writer(work.out / "examples.jsonl") as keep,
        record_writer(work.out / "dropped.jsonl") as drop,
    ):
        for sample in work.read(_SAMPLES, Sample):
            outcome.rows_in += 1
            if target := _target(sample, aligned=work.recipe.align.enabled):
                keep(Example(sample.text, sample.headline, target))
                outcome.rows_out += 1
            else:
                drop(sample)
                outcome.dropped["answer_not_a_number"] += 1
    return outcome


def _target(sample: Sample, *, aligned: bool) -> str | None:
    """What the model must write, or None if the sample's answer is not a number."""
    is_maths = not sample.headline
    answer = final_number(sample.working) if is_maths else sample.answer
    if answer is None or not is_answer(answer):
        return None
    if aligned:
        return answer
    steps = working(sample.working) if is_maths else sample.working
    return worked_reply(steps, answer)


STAGE = Stage(
    name="align",
    summary="Reduce each target to its number.",
    version=2,
    kept_versions=(1,),
    was_wrong=partial(gives_other_files, _run),
    reads=lambda _: [_SAMPLES],
    settings=lambda recipe: recipe.align.model_dump(),
    run=_run,
)
