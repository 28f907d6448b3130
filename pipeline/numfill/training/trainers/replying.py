"""Have a model in training write its replies to the validation rows, and count the right ones."""

import math
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

import torch

from numfill.models.family import GenerativeFamily, to_device
from numfill.models.number_constraint import NumberConstraint
from numfill.text.replies import answer_in_reply, reply_token_limit
from numfill.training.job import QuestionRow


def count_right_replies(
    model: Any,
    family: GenerativeFamily,
    rows: Sequence[QuestionRow],
    arguments: Any,
    *,
    in_lockstep: bool,
) -> int:
    """How many of this rank's share of the rows the model answers rightly, by greedy decoding.

    Under ZeRO-3 every forward pass needs all the ranks, so they must go `in_lockstep`: each runs
    the same number of batches, and decodes until the slowest has finished.
    """
    size, ranks = arguments.per_device_train_batch_size, arguments.world_size
    longest_first = sorted(rows, key=lambda row: -len(row.prompt))
    share = longest_first[arguments.process_index :: ranks]
    constraint = NumberConstraint(family)
    right = 0
    for start in range(0, math.ceil(len(rows) / ranks), size):
        batch = share[start : start + size]
        # A rank that has run out of rows answers one that it does not count.
        answers = _answers(model, family, batch or longest_first[-1:], constraint, in_lockstep)
        right += sum(answer == row.answer for row, answer in zip(batch, answers, strict=False))
    return right


def _answers(
    model: Any,
    family: GenerativeFamily,
    rows: Sequence[QuestionRow],
    constraint: NumberConstraint,
    in_lockstep: bool,
) -> list[str]:
    worked = rows[0].worked
    batch = to_device(family.prompt_batch([row.prompt for row in rows]), model.device)
    reply_start = family.reply_start(batch["input_ids"].shape[1])
    with torch.no_grad():
        sequences = model.generate(
            **batch,
            max_new_tokens=reply_token_limit(worked=worked),
            prefix_allowed_tokens_fn=None if worked else constraint.for_generate(reply_start),
            use_cache=True,
            synced_gpus=in_lockstep,
        )
    stop_ids, answers = family.stop_ids, []
    for ids in sequences[:, reply_start:].tolist():
        reply = list(takewhile(lambda token: token not in stop_ids, ids))
        is_cut = len(reply) == len(ids)
        answers.append("" if is_cut else answer_in_reply(family.decode(reply), worked=worked))
    return answers
