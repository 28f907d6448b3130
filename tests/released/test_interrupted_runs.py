"""Runs that the release left unfinished continue where they stopped, to the release's result."""

import json

from released.stored import FORMAT1, answers, assert_same, journal_keys, restore_stopped
from support.files import lines

RECIPE = "recipes/generative.yaml"
FINISHED = FORMAT1 / "runs/generative"


def replace_values(run, journal, change):
    """Put values in a journal that no model would give, to show later that they were used."""
    (path,) = run.glob(f"cache/{journal}-*")
    entries = [json.dumps([key, change(value)]) + "\n" for key, value in lines(path)]
    path.write_text("".join(entries), encoding="utf-8")
    return len(entries)


def test_discover_labels_only_the_remaining_problems(numfill):
    run = restore_stopped("discover")
    assert numfill("align", RECIPE).ran == ["discover", "augment", "align"]
    assert journal_keys(run, "verdicts") == journal_keys(FINISHED, "verdicts")
    for file in ("discover/verdicts.jsonl", "discover/problems.jsonl", "align/examples.jsonl"):
        assert_same(lines(run / file), lines(FINISHED / file), file)


def test_discover_takes_the_stored_labels_as_they_are(numfill):
    run = restore_stopped("discover")
    opposite = {"application": "calculation", "calculation": "application"}
    stored = replace_values(run, "verdicts", opposite.get)
    numfill("discover", RECIPE)
    now, then = (lines(folder / "discover/verdicts.jsonl") for folder in (run, FINISHED))
    changed = sum(new["label"] != old["label"] for new, old in zip(now, then, strict=True))
    assert 0 < changed == stored < len(now)


def test_training_continues_from_the_checkpoint(numfill):
    """The checkpoint's weights and optimizer state are seeded, so no fresh start gives this log."""
    run, released = restore_stopped("train"), answers("stopped-in-train")
    # The recipe's limit cuts every reply, so the run stops once it has them.
    assert numfill("run", RECIPE, code=2).ran == ["train", "infer"]
    assert_same(lines(run / "train/log.jsonl"), released["log"], "log")
    cached = {reply["text"] for path in run.glob("cache/replies-*") for _, reply in lines(path)}
    assert {row["reply"] for row in released["replies"]} <= cached


def test_infer_takes_the_stored_replies_as_they_are_and_asks_only_for_the_rest(numfill):
    run = restore_stopped("infer")
    stored = replace_values(run, "replies", lambda reply: reply | {"text": "123456", "cut": False})
    assert numfill("run", RECIPE).ran[0] == "infer"
    assert journal_keys(run, "replies") == journal_keys(FINISHED, "replies")
    replies = [row for path in run.glob("infer/*.jsonl") for row in lines(path)]
    assert 0 < sum(row["answer"] == "123456" for row in replies) == stored < len(replies)
