"""Time `check` beside its entailment model in transformers, and beside a release. JSON comes last.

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
from pathlib import Path

from altered_headlines import stated_numbers
from fill import dev_file

from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.readers import read_gold
from numfill.corpora.records import BLANK
from numfill.encoders.session import thread_count
from numfill.recipe import ENTAILMENT_MODEL

ROOT = Path(__file__).parents[1]
# One headline in this many has a wrong number, which costs more passes of the model.
ONE_WRONG_IN = 5
# Both numfills run this, through the Python API that they share.
WORKER = """
import json, sys, time
from numfill.filler import Filler
pairs, filler = json.load(sys.stdin), Filler()
filler.check("The fire hurt 14 or 15 people, and cost $9.", "Fire Hurts 14")
started = time.perf_counter()
numbers = sum(map(len, filler.check_many(pairs)))
print(json.dumps({"seconds": time.perf_counter() - started, "numbers": numbers}))
"""


def time_numfill(pairs: list[tuple[str, str]], source: Path) -> dict[str, float]:
    """The first call fills the caches, whose making is not measured."""
    for asked in (pairs[:1], pairs):
        child = subprocess.Popen(
            [sys.executable, "-c", WORKER],
            env=os.environ | {"PYTHONPATH": str(source / "pipeline")},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        with child.stdin:
            child.stdin.write(json.dumps(asked).encode())
        figures = json.load(child.stdout)
        _, _, usage = os.wait4(child.pid, 0)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)  # Linux counts kilobytes.
    return figures | {"gb": round(peak / 1e9, 2)}


def time_transformers(pairs: list[tuple[str, str]]) -> float:
    """Seconds for one pass over an article and its headline."""
    import torch
    from transformers import pipeline

    torch.set_num_threads(thread_count())
    name, revision = ENTAILMENT_MODEL.split("@")
    classify = pipeline(
        "text-classification", name, revision=revision, dtype="float32", device="cpu"
    )
    classify({"text": "It rose.", "text_pair": "It fell."})
    started = time.perf_counter()
    for news, headline in pairs:
        classify({"text": news, "text_pair": headline}, truncation="only_first", max_length=512)
    return (time.perf_counter() - started) / len(pairs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100)
    parser.add_argument("--release", default="542d451", help="the commit to compare with")
    options = parser.parse_args()
    rng, pairs = random.Random(0), []
    for index, row in enumerate(rng.sample(read_gold(DataFile(dev_file())), options.rows)):
        numbers = stated_numbers(row, rng)
        number = numbers.get("true" if index % ONE_WRONG_IN else "swapped", row.answer)
        pairs.append((row.news, row.masked_headline.replace(BLANK, number)))

    ours = time_numfill(pairs, ROOT)
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", options.release, "pipeline"], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        release = time_numfill(pairs, Path(folder))
    seconds = {
        "ours": ours["seconds"] / ours["numbers"],
        "release": release["seconds"] / ours["numbers"],
        # One pass serves all of a headline's numbers. It is slow, so a sample is timed.
        "transformers": time_transformers(pairs[::5]) * len(pairs) / ours["numbers"],
    }
    figures = {
        "check_vs_transformers": round(seconds["transformers"] / seconds["ours"], 2),
        "times_as_long_as_release": round(seconds["ours"] / seconds["release"], 2),
        "seconds_a_number": {name: round(each, 3) for name, each in seconds.items()},
        "gb": {"ours": ours["gb"], "release": release["gb"]},
        "numbers": ours["numbers"],
        "threads": thread_count(),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
