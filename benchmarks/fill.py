"""The built-in model against two plain ways of asking the same model. The last line is JSON.

docs/results.md gives the method.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import median

from numfill.corpora.downloads import download_missing
from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.readers import read_gold
from numfill.encoders.session import thread_count
from numfill.filler import Filler
from numfill.runs.builtin import open_builtin

DEV_FILE = "numhg/Dev_Numerical_Reasoning.json"
RATIOS = {"fill_vs_pipeline": "pipeline", "fill_vs_onnx_int8": "onnx_int8"}
# The ranker is unsure of this one, so the language model has to read it.
ONE_HEADLINE = [
    *("--headline", "Ferry Repairs to Cost $____K"),
    *("--news", "A ferry fire hurt 14 people. Repairs will cost $48,700, and the tow $9,000."),
]


def dev_file() -> Path:
    reference, fetched = Path("..", "shared", "data", DEV_FILE), Path("data", DEV_FILE)
    if reference.is_file():
        return reference
    download_missing([str(fetched)])
    return fetched


def time_one_headline() -> dict[str, float]:
    """This goes first, since on Linux a child's peak memory starts at its parent's."""
    command, seconds = [sys.executable, "-m", "numfill", "predict", *ONE_HEADLINE], []
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)  # This fills the cache.
    for _ in range(3):
        started = time.perf_counter()
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, _, usage = os.wait4(child.pid, 0)
        seconds.append(time.perf_counter() - started)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)  # Linux counts kilobytes.
    return {"seconds": round(median(seconds), 2), "gb": round(peak / 1e9, 2)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=50, help="rows in each round")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    one_headline = time_one_headline()

    from fill_peers import OnnxPeer, PipelinePeer

    count = options.rows * options.rounds
    rows = random.Random(0).sample(read_gold(DataFile(dev_file())), count)
    model, filler = open_builtin().reranker.model, Filler()
    with tempfile.TemporaryDirectory() as folder:
        sides = {
            "ours": lambda pairs: [filled.answer for filled in filler.fill_many(pairs)],
            "pipeline": PipelinePeer(model["name"], model["revision"]),
            "onnx_int8": OnnxPeer(model["name"], model["revision"], Path(folder)),
        }
    seconds, correct = {name: [] for name in sides}, Counter()
    for fill in sides.values():
        fill([("The fire hurt 14 or 15.", "Fire Hurts ____")] * 2)  # Each side warms up.
    for turn in range(options.rounds):
        part = rows[turn :: options.rounds]
        for name, fill in sides.items():
            started = time.perf_counter()
            answers = fill([(row.news, row.masked_headline) for row in part])
            seconds[name].append(time.perf_counter() - started)
            correct[name] += sum(a == row.answer for a, row in zip(answers, part, strict=True))
            print(f"round {turn + 1}: {name} took {seconds[name][-1]:.1f} s", file=sys.stderr)

    by_round = {
        name: [round(a / b, 2) for a, b in zip(seconds[peer], seconds["ours"], strict=True)]
        for name, peer in RATIOS.items()
    }
    figures = {
        **{name: median(ratios) for name, ratios in by_round.items()},
        "by_round": by_round,
        "seconds_a_row": {name: round(sum(each) / count, 3) for name, each in seconds.items()},
        "accuracy": {name: round(correct[name] / count, 3) for name in sides},
        "one_headline": one_headline,
        "rows": count,
        "threads": thread_count(),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
