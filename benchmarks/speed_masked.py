"""Training speed of the `cpu` recipe's masked model, against a matrix product of its shape.

`make bench` includes it. To run it alone: python benchmarks/speed_masked.py HEADLINES_FILE
"""

import json
import operator
import sys
import tempfile
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path
from statistics import median

from speed_training import matrix_products, start_worker, step_result

from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.readers import read_gold
from numfill.corpora.records import Headline
from numfill.grounding.features.table import table_of_row
from numfill.grounding.ranker import Ranker
from numfill.grounding.shortlisting import ranked_answers
from numfill.models.encoding import open_encoder
from numfill.models.source import find_model
from numfill.runs.recipe_files import load_recipe
from numfill.training.dataset import encode_choices
from numfill.training.trainers.sampler import EpochSampler


def time_masked_training(rows: list[Headline], rounds: int) -> tuple[dict[str, list[float]], float]:
    """Useful GFLOP/s and the product's in each round, and the peak memory in GB."""
    recipe = load_recipe("cpu")
    source, batch = find_model(recipe.model), recipe.train.batch_size
    encoder = open_encoder(source, recipe.prompt)
    ranked = (ranked_answers(Ranker().score_table(table_of_row(row))) for row in rows)
    shortlisted = [
        (row, each[: recipe.shortlist.size]) for row, each in zip(rows, ranked, strict=True)
    ]
    encoded = encode_choices(shortlisted, 1, encoder).rows[: batch * (rounds + 1)]
    order = list(EpochSampler(len(encoded), batch, 0, steps_done=lambda: 0, pad_last_step=False))

    config = encoder.family.config
    weights_per_layer = 2 * config.hidden_size * (2 * config.hidden_size + config.intermediate_size)
    # A weight costs 2 operations a token going forward, and 4 more if its layer is trained.
    trained_layers = config.num_hidden_layers - recipe.train.frozen_layers
    operations_per_token = weights_per_layer * (2 * config.num_hidden_layers + 4 * trained_layers)
    rates = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "rows.json")
        file.write_text(json.dumps([asdict(row) for row in encoded], default=list))
        with start_worker("masked", source, file) as worker:
            step_result(worker, file)  # The first step only warms up.
            for step in range(1, rounds + 1):
                tokens = sum(len(encoded[index].prompt) for index in order[batch * step :][:batch])
                product = matrix_products(source, config, tokens)["our_matrix_product"]
                rates["masked_matrix_product"].append(product)
                print(file=worker.stdin, flush=True)  # An empty line starts its next step.
                seconds, peak = step_result(worker, file)
                rates["masked"].append(operations_per_token * tokens / seconds / 1e9)
                print(f"masked, round {step}: {rates['masked'][-1]:.1f} GFLOP/s", file=sys.stderr)
    return rates, round(peak / 1e9, 2)


if __name__ == "__main__":
    rates, memory = time_masked_training(read_gold(DataFile(Path(sys.argv[1])))[:100], rounds=3)
    shares = map(operator.truediv, rates["masked"], rates["masked_matrix_product"])
    print(json.dumps({"masked_train_share_of_peak": median(shares), "gb": memory, **rates}))
