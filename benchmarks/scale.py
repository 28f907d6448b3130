"""The time and peak memory of reading, augmenting and aligning many rows.

python benchmarks/scale.py FILE ROWS [ROWS ...]

FILE holds headlines or maths problems. Its rows are repeated until there are ROWS of them.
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

from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.readers import read_any
from numfill.corpora.records import Headline, Problem


def distinct_copy(row: Headline | Problem, number: int) -> dict[str, str | None]:
    """The row with a numbered sentence added, so that it is not dropped as a duplicate."""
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
            out.write(json.dumps(distinct_copy(row, number), ensure_ascii=False))
        out.write("]")
    settings = [f"run_dir={folder / 'run'}", "data.max_train_rows=", "discover.max_problems="]
    source_key = "discover.sources" if isinstance(rows[0], Problem) else "data.train"
    command = ["numfill", "align", "demo", *settings, "discover.keep=all", f"{source_key}={file}"]
    started = time.monotonic()
    process = subprocess.Popen([sys.executable, "-m", *command], stdout=sys.stderr)
    # Unlike `wait`, this gives the peak memory of this one child.
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("the run failed")
    seconds = time.monotonic() - started
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024  # Linux reports kilobytes.
    peak_gb = usage.ru_maxrss * bytes_per_unit / 1e9
    return {"rows": count, "seconds": round(seconds, 1), "gb": round(peak_gb, 2)}


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("counts", type=int, nargs="+")
    options = parser.parse_args()
    rows = list(read_any(DataFile(options.file)))
    for count in options.counts:
        with tempfile.TemporaryDirectory() as folder:
            print(json.dumps(measure(rows, count, Path(folder))), flush=True)


if __name__ == "__main__":
    main()
