"""Small input files, and reading a run's results."""

import json
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SAMPLE = ROOT / "data" / "sample"
RUN = Path("runs/demo")


def headline(number, **changes):
    return {
        "news": f"(May 1, 2020  9:05 AM) Farm {number} sold 31.1 tons. It rained. Prices rose.",
        "masked headline": "Farm Sells ____ Tons",
        "calculation": "Round(31.1,0)",
        "ans": "31",
    } | changes


def save(name, rows):
    Path(name).write_text(json.dumps(rows), encoding="utf-8")
    return name


def load(path):
    return json.loads(Path(path).read_text(encoding="utf-8"))


def lines(path):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def manifest(stage, run=RUN):
    return load(Path(run) / stage / "manifest.json")


def edit_json(path, **changes):
    save(path, load(path) | changes)


def files_in(folder):
    paths = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
