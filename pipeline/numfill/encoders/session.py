"""Run the frozen model in ONNX Runtime. Loads no torch."""

import os
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from numfill.process_setup import switch_off_telemetry

Array = NDArray[np.float32]
# DeBERTa's graph holds a vector for each distance between two tokens, so it has a longest input.
DEBERTA_TOKENS = 192


class Reading(NamedTuple):
    """What the model made of one passage. `heads` counts the attention heads of every layer."""

    # For each token of the vocabulary, its log probability at the mask.
    log_probs: Array
    # tokens x width
    states: Array
    # Each of these is heads x tokens: how much the mask attends to each token, and how much each
    # token attends to the mask and to the whole headline.
    from_mask: Array
    to_mask: Array
    to_headline: Array


class Encoder:
    """Reads one passage on one thread, so callers run several at once.

    That is quicker than sharing a passage between threads, and no row can affect another's result.
    """

    def __init__(self, model: Path | bytes) -> None:
        switch_off_telemetry()
        import onnxruntime  # It starts its telemetry as it is imported.

        # Windows ignores the variable, and so does a host program that has imported it already.
        if os.environ["ORT_DISABLE_TELEMETRY"] == "1":
            onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map

    def read(self, ids: list[int], mask_index: int, headline_length: int) -> Reading:
        """The headline comes first in `ids`, and holds the mask."""
        names = ["log_probs", "states", "from_mask", "to_targets"]
        inputs = masked_inputs(ids, mask_index, headline_length)
        log_probs, states, from_mask, to_targets = self.outputs(names, inputs)
        to_mask, to_headline = to_targets.transpose(2, 0, 1)
        return Reading(log_probs[0], states, from_mask[:, 0], to_mask, to_headline)

    def outputs(self, names: list[str], inputs: dict[str, Any]) -> list[Array]:
        return list(self._session.run(names, inputs))


def masked_inputs(ids: list[int], mask_index: int, headline_length: int) -> dict[str, Any]:
    targets = np.zeros((len(ids), 2), dtype=np.float32)
    targets[mask_index, 0] = 1
    # The start token and the line break are left out: heads with nothing to find rest there.
    targets[1 : headline_length - 1, 1] = 1
    return {
        "ids": np.array(ids, dtype=np.int64),
        "mask_index": np.array([mask_index], dtype=np.int64),
        "targets": targets,
    }


def thread_count() -> int:
    """As for torch: OMP_NUM_THREADS, or else the cores that this process may use."""
    chosen = os.environ.get("OMP_NUM_THREADS", "")
    if chosen.isdecimal() and int(chosen):
        return int(chosen)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
