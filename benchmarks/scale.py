"""The time and peak memory of reading, augmenting and aligning many rows.

python benchmarks/scale.py FILE ROWS [ROWS ...]

FILE holds headlines or maths problems. Each row is repeated with a further, numbered sentence.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

from numfill.corpora.readers import read_any
from numfill.corpora.records import Headline, Problem


def varied(row: Headline | Problem, number: int) -> dict[str, str | None]:
    if isinstance(row, Problem):
        query = f"This is problem {number}. {row.question}"
        fields = {"query": query, "original_question": row.question, "response": row.solution}
        return {"type": "GSM_FOBAR"} | fields
    news = f"{row.news} This is story {number}."
    fields = {"masked headline": row.masked_headline, "calculation": row.calculation}
    return {"news": news, **fields, "ans": row.answer}


def measure(rows: list[Headline | Problem], count: int, folder: Path) -> dict[str, float]:
    file = folder / "rows.json"
    with file.open("w", encoding="utf-8") as out:
        for number, row in zip(range(count), cycle(rows)):
            out.write(",\n" if number else "[")
            out.write(json.dumps(varied(row, number), ensure_ascii=False))
        out.write("]")
    settings = [f"run_dir={folder / 'run'}", "data.max_train_rows=", "discover.max_problems="]
    role = "discover.sources" if isinstance(rows[0], Problem) else "data.train"
    command = ["numfill", "align", "demo", *settings, "discover.keep=all", f"{role}={file}"]
    started = time.monotonic()
    process = subprocess.Popen([sys.executable, "-m", *command], stdout=sys.stderr)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("the run failed")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    return {"rows": count, "seconds": round(time.monotonic() - started, 1), "gb": round(peak, 2)}


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("counts", type=int, nargs="+")
    options = parser.parse_args()
    rows = list(read_any(options.file))
    for count in options.counts:
        with tempfile.TemporaryDirectory() as folder:
            print(json.dumps(measure(rows, count, Path(folder))), flush=True)


if __name__ == "__main__":
    main()
