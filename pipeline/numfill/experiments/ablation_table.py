"""The figures of finished ladders, as one table."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from numfill.experiments.ablation import RUNGS, Ladder
from numfill.experiments.comparison import evaluated_answers
from numfill.report.paired import paired_difference
from numfill.report.scoring import accuracy_of
from numfill.runs.manifest import MANIFEST, whole_stage
from numfill.runs.run_folder import run_dir_of
from numfill.storage.json_files import read_records
from numfill.storage.versioning import checked


def ablation_table(ladders: Sequence[Ladder]) -> list[list[str]]:
    """A header, and then one row for each rung. Figures are means over the seeds."""
    seeds = len(ladders)
    # For each rung and each evaluation row, the number of seeds that answered it correctly.
    times_correct: dict[str, list[int]] = {}
    rows = []
    for rung in RUNGS:
        folders = [run_dir_of(ladder[rung]) for ladder in ladders]
        correct_by_seed = [_is_correct_by_row(folder) for folder in folders]
        counts = [sum(outcomes) for outcomes in zip(*correct_by_seed, strict=True)]
        times_correct[rung.name] = counts
        score = accuracy_of(sum(counts) / seeds, len(counts))
        row = {
            "rung": rung.name,
            "accuracy": f"{score['accuracy']:.3f}",
            "95% interval": "{:.3f} to {:.3f}".format(*score["interval"]),
        }
        if seeds > 1:
            accuracies = [fmean(correct) for correct in correct_by_seed]
            row[f"range of {seeds} seeds"] = f"{min(accuracies):.3f} to {max(accuracies):.3f}"
        row |= {"against": rung.parent or "", "gain": "", "p": ""}
        if rung.parent:
            difference = paired_difference(times_correct[rung.parent], counts, seeds)
            row |= {"gain": f"{difference.gain:.3f}", "p": f"{difference.p:.2g}"}
        costs = [_costs(folder) for folder in folders]
        row |= {name: f"{fmean(cost[name] for cost in costs):.0f}" for name in costs[0]}
        rows.append(row | {"paper (private / public)": rung.paper_scores})
    return [list(rows[0]), *(list(row.values()) for row in rows)]


def _is_correct_by_row(run_dir: Path) -> list[bool]:
    rows, answers = evaluated_answers(run_dir)
    return [answer == row.answer for row, answer in zip(rows, answers, strict=True)]


def _costs(run_dir: Path) -> dict[str, float]:
    last_log: dict[str, Any] = list(read_records(run_dir / "train" / "log.jsonl", dict))[-1]
    tokens = whole_stage(run_dir, "train").details.get("tokens")
    tokens_per_epoch = checked(tokens, int, run_dir / "train" / MANIFEST)
    return {
        "steps": last_log["step"],
        "training tokens": tokens_per_epoch * last_log["epoch"],
        "inference seconds": whole_stage(run_dir, "infer").seconds,
    }
