"""Run `numfill check` on rows, as a user would, and count its flags at several thresholds."""

import hashlib
import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

DEFAULT_THRESHOLD = 0.5
THRESHOLDS = (0.2, DEFAULT_THRESHOLD, 0.8)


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
    return any(chance_right(line) < threshold for line in lines)


def chance_right(line: dict) -> float:
    return line["confidence"] if line["supported"] else 1 - line["confidence"]


def share(flags: list[bool]) -> str:
    return f"{sum(flags)}/{len(flags)} ({sum(flags) / len(flags):.1%})"


def rows_of(file: Path, *, set_aside: bool | None, one_in: int = 3) -> list[dict]:
    """A third of a labelled file's articles are set aside for reporting. With None, all rows."""

    def is_set_aside(row: dict) -> bool:
        return int(hashlib.sha256(str(row["article_id"]).encode()).hexdigest(), 16) % one_in == 0

    rows = map(json.loads, file.read_text(encoding="utf-8").splitlines())
    return [row for row in rows if set_aside in (None, is_set_aside(row))]
