"""What int8 costs a run's reranker: its validation rows, read again by the model in float32.

python benchmarks/quantization.py RUN_DIR
"""

import argparse
import json
from pathlib import Path

from numfill.corpora.records import Headline, Shortlist
from numfill.encoders.quantizing import build_graph
from numfill.encoders.session import Encoder
from numfill.models.source import find_model
from numfill.recipe import ModelSettings
from numfill.reranking.extracting import Extractor
from numfill.reranking.reranker import Reranker
from numfill.storage.json_files import read_records


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("run_dir", type=Path)
    run_dir = parser.parse_args().run_dir

    rows = list(read_records(run_dir / "prepare/validation.jsonl", Headline))
    ranked = read_records(run_dir / "shortlist/validation.jsonl", Shortlist.from_json)
    reranker = Reranker.load(run_dir / "rerank")
    graph = build_graph(find_model(ModelSettings(**reranker.model)), quantized=False)
    extractor = Extractor(Encoder(graph), reranker.max_tokens)
    shortlists = {
        "int8": read_records(run_dir / "rerank/validation.jsonl", Shortlist.from_json),
        "float32": reranker.rerank(list(zip(rows, ranked, strict=True)), extractor),
    }
    answers = {name: [s.candidates[0].answer for s in each] for name, each in shortlists.items()}
    right = {
        name: sum(answer == row.answer for answer, row in zip(each, rows, strict=True))
        for name, each in answers.items()
    }
    changed = sum(a != b for a, b in zip(*answers.values(), strict=True))
    print(json.dumps({"rows": len(rows), "right": right, "answers_changed": changed}))


if __name__ == "__main__":
    main()
