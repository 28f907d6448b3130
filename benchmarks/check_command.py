"""Run `numfill check` on rows, as a user would, and count its flags at several thresholds."""

import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

DEFAULT_THRESHOLD = 0.5
THRESHOLDS = (0.1, 0.3, DEFAULT_THRESHOLD, 0.7, 0.9)


def check(rows: Iterable[dict], *arguments: str) -> dict[object, list[dict]]:
    """The lines for each row's `id`."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "rows.jsonl")
        file.write_text("".join(json.dumps(row) + "\n" for row in rows))
        command = [sys.executable, "-m", "numfill", "check", *arguments, str(file)]
        printed = subprocess.run(command, stdout=subprocess.PIPE, check=True, text=True).stdout
    lines = defaultdict(list)
    for line in map(json.loads, printed.splitlines()):
        lines[line["id"]].append(line)
    return lines


def lines_at(lines: list[dict], start: int, end: int) -> list[dict]:
    return [line for line in lines if line["start"] < end and start < line["end"]]


def is_flagged(lines: list[dict], threshold: float = DEFAULT_THRESHOLD) -> bool:
    """Another threshold's verdict follows from the confidence, so the command runs only once."""
    if threshold == DEFAULT_THRESHOLD:
        return not all(line["supported"] for line in lines)
    chances = (
        line["confidence"] if line["supported"] else 1 - line["confidence"] for line in lines
    )
    return any(chance < threshold for chance in chances)


def share(flags: list[bool]) -> str:
    return f"{sum(flags)}/{len(flags)} ({sum(flags) / len(flags):.1%})"
