"""`numfill check` and two peers, on labelled text that played no part in making it.

python benchmarks/check_labelled.py REFERENCE_FOLDER [--sets NAME ...] [--no-peer] [--ranker-only]

Of each file it takes only the articles that are set aside. The digit rule flags a number whose
digits the article lacks. The entailment model alone flags every number of a sentence that it does
not find entailed by the four sentences that share most words with it.
"""

import argparse
import json
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import NamedTuple

from check_command import THRESHOLDS, chance_right, check, is_flagged, lines_at, rows_of, share

from numfill.encoders.entailment import Entailment
from numfill.encoders.session import thread_count
from numfill.quantities.numerals import numbers_in, same_number
from numfill.text.lexicon import senses_in
from numfill.text.sentences import sentence_starts, split_sentences

SETS = ("meaning", "meaning_as_one", "summedits", "xsum_cliff", "ragtruth", "published")
PREMISE_SENTENCES, PREMISE_WORDS = 4, 100
CALIBRATION_BINS = 10


class Item(NamedTuple):
    """A span of a row's headline that has a label. It may be the whole headline."""

    row: dict
    start: int
    end: int
    group: str


def items_of(name: str, folder: Path) -> list[Item]:
    if name.startswith("meaning"):
        file = folder.parent / "cases/meaning.jsonl"
        rows = rows_of(file, set_aside=True)
        if name == "meaning_as_one":
            articles = dict.fromkeys(row["news"] for row in rows_of(file, set_aside=None))
            rows = [row | {"news": "\n\n".join(articles)} for row in rows]
        labels = {"flagged": "wrong", "supported": "right"}
        return [Item(row, 0, len(row["headline"]), labels[row["expect"]]) for row in rows]
    if name == "published":
        rows = rows_of(folder / "newsrooms/published.jsonl", set_aside=True, one_in=2)
        kept = [
            {"news": r["news"], "date": r.get("date"), "headline": r["published"]} for r in rows
        ]
        return [
            Item(k, 0, len(k["headline"]), r["outlet"]) for k, r in zip(kept, rows, strict=True)
        ]
    if name == "xsum_cliff":
        rows = rows_of(folder / "checking/labelled_numbers_test.jsonl", set_aside=None)
    else:
        rows = rows_of(folder / f"checking/{name}.jsonl", set_aside=True)
    items, seen = [], set()
    for row in (row for row in rows if row.get("dataset") != "ragtruth_qa"):
        for number in row["numbers"]:
            key = row["article_id"], number["text"], number["label"]
            if name != "summedits" or key not in seen:  # It repeats one summary many times.
                group = "right" if number["label"] == "supported" else "wrong"
                items.append(Item(row, number["start"], number["end"], group))
            seen.add(key)
        if name == "ragtruth" and row["clean"]:
            items.append(Item(row, 0, len(row["headline"]), "clean summaries"))
    return items


def lacks_digits(item: Item) -> bool:
    held = numbers_in(item.row["news"])
    held += [part for each in held for part in each.replace("/", ":").split(":")]
    return not all(
        any(same_number(number.lstrip("-"), each.lstrip("-")) for each in held)
        for number in numbers_in(item.row["headline"][item.start : item.end])
    )


def pair_of(item: Item) -> tuple[str, str]:
    def words(text: str) -> set[str]:
        return {*senses_in(text), *numbers_in(text)}

    headline, sentences = item.row["headline"], split_sentences(item.row["news"])
    starts = [0, *sentence_starts(headline), len(headline)]
    start = max(each for each in starts if each <= item.start)
    claim = headline[start : min(each for each in starts if each >= item.end)]
    claimed = words(claim)
    best = sorted(sentences, key=lambda each: -len(words(each) & claimed))[:PREMISE_SENTENCES]
    while len(best) > 1 and len(" ".join(best).split()) > PREMISE_WORDS:
        best.pop()
    return " ".join(sorted(best, key=sentences.index)), claim


def calibration_error(outcomes: list[tuple[float, bool]]) -> float:
    """Each outcome is the chance given that a span is right, and whether it is."""
    gaps: dict[int, float] = defaultdict(float)
    for chance, is_right in outcomes:
        gaps[min(int(chance * CALIBRATION_BINS), CALIBRATION_BINS - 1)] += chance - is_right
    return round(sum(map(abs, gaps.values())) / len(outcomes), 3)


def measure(items: list[Item], arguments: list[str], peer: Entailment | None) -> tuple[dict, list]:
    rows = list({id(item.row): item.row for item in items}.values())
    index_of = {id(row): index for index, row in enumerate(rows)}
    asked = (
        {"id": index, "news": row["news"], "headline": row["headline"], "date": row.get("date")}
        for index, row in enumerate(rows)
    )
    lines = check(asked, "--fix", *arguments)
    flags: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    outcomes, fixes = [], []
    for item in items:
        its_lines = lines_at(lines[index_of[id(item.row)]], item.start, item.end)
        for threshold in THRESHOLDS:
            flags[f"check at {threshold}"][item.group].append(is_flagged(its_lines, threshold))
        flags["digit rule"][item.group].append(lacks_digits(item))
        fixed = next(filter(None, (line["fixed_headline"] for line in its_lines)), None)
        flags["given a fix"][item.group].append(fixed is not None)
        if fixed and "expect" in item.row:
            fixes.append(fixed == item.row.get("fixed"))
        if its_lines and item.group in ("right", "wrong"):
            outcomes.append((min(map(chance_right, its_lines)), item.group == "right"))
    if peer:
        labelled = [item for item in items if item.group in ("right", "wrong")]
        scores = cache(peer.scores)
        with ThreadPoolExecutor(thread_count()) as pool:
            found = pool.map(lambda item: scores(*pair_of(item)), labelled)
            for item, each in zip(labelled, found, strict=True):
                flags["entailment alone"][item.group].append(each.entailment < 0.5)
    figures: dict = {
        side: {group: share(groups[group]) for group in sorted(groups)}
        for side, groups in flags.items()
    }
    if fixes:
        figures["fixes that are the case's own"] = share(fixes)
        figures["cases that have a fix"] = sum(bool(row.get("fixed")) for row in rows)
    if outcomes:
        figures["calibration error"] = calibration_error(outcomes)
    return figures, outcomes


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    parser.add_argument("--no-peer", action="store_true")
    parser.add_argument("--ranker-only", action="store_true")
    options = parser.parse_args()
    peer, pooled = None if options.no_peer else Entailment(), []
    for name in options.sets:
        arguments = ["--ranker-only"] * options.ranker_only
        figures, outcomes = measure(items_of(name, options.folder), arguments, peer)
        pooled += outcomes if name != "meaning_as_one" else []
        print(json.dumps({name: figures}), flush=True)
    if pooled:
        print(json.dumps({"calibration error": calibration_error(pooled), "of": len(pooled)}))


if __name__ == "__main__":
    main()
