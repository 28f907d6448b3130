"""numfill against TRL and `generate`. docs/results.md gives the method. The last line is JSON."""

import argparse
import json
import sys
from itertools import islice
from pathlib import Path
from statistics import median

import torch
from speed_inference import BATCH, Contest
from speed_masked import time_masked_training
from speed_training import time_training

from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.readers import read_gold, read_problems
from numfill.discovery.prompt import DiscoverPrompt
from numfill.errors import NumfillError
from numfill.models.encoding import open_encoder
from numfill.models.source import find_model
from numfill.recipe import DiscoverSettings, ModelSettings, PromptSettings

ROWS_A_ROUND, PROBLEMS_A_ROUND = 2 * BATCH, 40
RATIOS = {
    "train_vs_trl_default": ("ours", "trl_default"),
    "train_vs_trl_tuned": ("ours", "trl_tuned"),
    "train_share_of_peak": ("ours", "matrix_product"),
    "train_share_of_our_product": ("ours", "our_matrix_product"),
    "masked_train_share_of_peak": ("masked", "masked_matrix_product"),
    "infer_vs_generate": ("infer_ours", "infer_generate"),
    "discover_vs_generate": ("discover_ours", "discover_generate"),
}


def reference_or_fetched(reference: str, fetched: str) -> Path:
    path = Path("..", "shared", "data", reference)
    return path if path.is_file() else Path("data", fetched)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    headlines = reference_or_fetched("numhg/train.json", "numhg/fold-1/val.csv")
    problems = reference_or_fetched("maths/gsm8k_train.jsonl", "maths/gsm8k_train.parquet")
    parser.add_argument("--headlines", type=Path, default=headlines)
    parser.add_argument("--problems", type=Path, default=problems)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--rounds", type=int, default=3)
    return parser.parse_args()


def spread(values: list[float]) -> dict[str, float]:
    figures = {"median": median(values), "min": min(values), "max": max(values)}
    return {name: round(figure, 3) for name, figure in figures.items()}


def main() -> None:
    options = parse_options()
    rounds, source = options.rounds, find_model(ModelSettings(name=options.model))
    rows = read_gold(DataFile(options.headlines))[: rounds * ROWS_A_ROUND]
    problems = list(islice(read_problems(DataFile(options.problems)), rounds * PROBLEMS_A_ROUND))
    if (len(rows), len(problems)) != (rounds * ROWS_A_ROUND, rounds * PROBLEMS_A_ROUND):
        sys.exit(f"each round needs {ROWS_A_ROUND} headlines and {PROBLEMS_A_ROUND} problems")
    encoder = open_encoder(source, PromptSettings())
    family, few_shot = encoder.family, DiscoverPrompt.load(DiscoverSettings().prompt)

    contestants = ["ours", "trl_tuned", "trl_default"]
    rates, memory = time_training(source, encoder, rows, rounds, contestants)
    masked_rates, memory["masked"] = time_masked_training(rows, rounds)
    contest = Contest(source, family)
    for turn in range(rounds):
        part = rows[turn * ROWS_A_ROUND :][:ROWS_A_ROUND]
        contest.infer([encoder.encode(row.news, row.masked_headline).ids for row in part])
        contest.discover(
            [family.prompt_ids(few_shot.messages(p.question)) for p in problems[turn::rounds]],
            [family.target_ids(word) for word in few_shot.reply_words.values()],
        )
    rates |= masked_rates | contest.rates

    ratios = {
        name: spread([a / b for a, b in zip(rates[ours], rates[theirs], strict=True)])
        for name, (ours, theirs) in RATIOS.items()
    }
    for name, ratio in ratios.items():
        print(f"{name:<28}{ratio['median']:>7.2f}  ({ratio['min']:.2f} to {ratio['max']:.2f})")
    details = {
        "spread": ratios,
        "rates": {name: spread(values) for name, values in rates.items()},
        "peak_memory_gb": memory,
        "same_answers": f"{contest.agreed}/{contest.answered}",
        "device": torch.cuda.get_device_name() if torch.cuda.is_available() else "cpu",
        "threads": torch.get_num_threads(),
    }
    print(json.dumps({name: ratio["median"] for name, ratio in ratios.items()} | details))


if __name__ == "__main__":
    try:
        main()
    except NumfillError as error:
        sys.exit(f"{error}. `numfill fetch` downloads the data.")
