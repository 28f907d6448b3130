"""`numfill check` and two peers, against people's labels for the numbers in generated summaries.

python benchmarks/check_labelled.py LABELLED_FILE [--no-nli]

The digit rule flags a number whose digits the article lacks. The NLI model flags every number of a
sentence that it does not find entailed. Its premise is the article's sentences that share most
words with that one, in their own order.
"""

import argparse
import json
from pathlib import Path

from check_command import THRESHOLDS, check, is_flagged, lines_at, share

from numfill.models.source import find_model
from numfill.qnli.quantity.pretrained_nli import PretrainedNli
from numfill.quantities.numerals import numbers_in, same_number
from numfill.recipe import ModelSettings
from numfill.text.lexicon import senses_in
from numfill.text.sentences import split_sentences

NLI_MODEL = "facebook/bart-large-mnli"
PREMISE_SENTENCES = 4


def premise_for(row: dict) -> str:
    def words(text: str) -> set[str]:
        return {*senses_in(text), *numbers_in(text)}

    claimed, sentences = words(row["headline"]), split_sentences(row["news"])
    best = sorted(sentences, key=lambda each: -len(words(each) & claimed))[:PREMISE_SENTENCES]
    return " ".join(sorted(best, key=sentences.index))


def is_entailed(rows: list[dict]) -> list[bool]:
    model = PretrainedNli(find_model(ModelSettings(name=NLI_MODEL, dtype="fastest")))
    scores = model.log_probs([(premise_for(row), row["headline"]) for row in rows])
    return [max(each, key=each.get) == "entailment" for each in scores]


def lacks_digits(row: dict, number: dict) -> bool:
    held = numbers_in(row["news"])
    held += [part for each in held for part in each.replace("/", ":").split(":")]
    return not any(same_number(number["text"], each.lstrip("-")) for each in held)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--no-nli", action="store_true")
    options = parser.parse_args()
    rows = [json.loads(line) for line in options.file.read_text().splitlines()]
    lines = check(rows)
    entailed = [None] * len(rows) if options.no_nli else is_entailed(rows)

    flags: dict[str, dict[str, list[bool]]] = {}
    for row, by_nli in zip(rows, entailed, strict=True):
        for number in row["numbers"]:
            its_lines = lines_at(lines[row["id"]], number["start"], number["end"])
            sides = {f"check at {at}": is_flagged(its_lines, at) for at in THRESHOLDS}
            sides["digit rule"] = lacks_digits(row, number)
            if by_nli is not None:
                sides["NLI"] = not by_nli
            for side, flagged in sides.items():
                for outlet in ("all", row["outlet"]):
                    group = f"{outlet}, {number['label']}"
                    flags.setdefault(side, {}).setdefault(group, []).append(flagged)
    shares = {
        side: {group: share(groups[group]) for group in sorted(groups)}
        for side, groups in flags.items()
    }
    print(json.dumps(shares, indent=1))


if __name__ == "__main__":
    main()
