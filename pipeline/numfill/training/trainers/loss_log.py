"""Log the mean loss since the last line, even if training was stopped and resumed in between.

Trainer keeps its running sum out of checkpoints. So it is made to report every step, and the
losses that are not logged yet wait in its `log_history`, which a checkpoint does hold.
"""

from statistics import fmean
from typing import Any

import transformers

_WAITING = "unlogged_loss"


class ReportEveryStep(transformers.TrainerCallback):
    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        control.should_log = True


def mean_loss_if_due(loss: float, state: Any, control: Any) -> float | None:
    """Take one step's loss. Returns None unless that step gets a line of the log."""
    step, history = state.global_step, state.log_history
    history.append({"step": step, _WAITING: loss})
    # The manifest reports the last step's loss, and a validation accuracy goes on its step's line.
    is_due = step % state.logging_steps == 0 or step in (1, state.max_steps)
    if not (is_due or control.should_evaluate):
        return None
    losses = []
    while history and _WAITING in history[-1]:
        losses.append(history.pop()[_WAITING])
    return fmean(losses)
