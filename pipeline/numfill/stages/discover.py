"""Data discovery: keep the maths problems that an LLM classifies as application problems."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from numfill.corpora.records import Problem
from numfill.discovery.labelling import (
    classifier_identity,
    label_problems,
    open_classifier,
    problem_key,
)
from numfill.recipe import Recipe
from numfill.stages.contract import JobSizeName, Outcome, Stage, Workspace
from numfill.storage.digests import digest
from numfill.storage.json_files import read_records, record_writer
from numfill.text.solutions import final_number

_PROBLEMS = "prepare/problems.jsonl"
# The endings of MetaMathQA's types whose problems ask for the value of an unknown variable.
_UNKNOWN_VARIABLE_TYPES = ("_SV", "_FOBAR")


def _settings(recipe: Recipe) -> dict[str, Any]:
    if not recipe.maths_sources:
        return {}
    return recipe.discover.model_dump(include={"variable_only", "keep", "max_problems"}) | {
        "seed": recipe.seed if recipe.discover.max_problems else None,
        "reply_tokens": recipe.discover.endpoint.max_tokens,
        "classifier": classifier_identity(recipe) if recipe.classes_problems else None,
    }


def _run(work: Workspace) -> Outcome:
    recipe = work.recipe
    sampled = _sample_problems(work)
    labels, outcome = {}, Outcome()
    if _job_size(recipe) == "discover":
        from numfill.models.devices import announce_device

        outcome.details |= announce_device("discover:", recipe.model)
    if recipe.classes_problems:
        questions = {key: text for source in sampled.values() for key, text in source.items()}
        labels = label_problems(recipe, questions, work.cache)

    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    with (
        record_writer(work.out / "problems.jsonl") as write_problem,
        record_writer(work.out / "verdicts.jsonl") as write_verdict,
    ):
        for problem in work.read(_PROBLEMS, Problem):
            key = problem_key(problem.question)
            label = None
            reason = None  # Why the problem is dropped, if it is.
            if not _is_eligible(problem, recipe):
                reason = "no_unknown_variable"
            elif key not in sampled[problem.source]:
                reason = "over_max_problems"
            elif recipe.classes_problems:
                label = labels.get(key, "unlabelled")
                tallies[problem.source][label] += 1
                reason = None if label == recipe.discover.keep else label
            if reason is None and final_number(problem.solution) is None:
                reason = "answer_not_a_number"
            write_verdict(
                {"source": problem.source, "id": problem.id, "label": label, "dropped": reason}
            )
            tallies[problem.source].update(rows=1, kept=int(reason is None))
            outcome.rows_in += 1
            if reason:
                outcome.dropped[reason] += 1
            else:
                write_problem(problem)
                outcome.rows_out += 1
    outcome.details["sources"] = {name: _summarise(tally) for name, tally in tallies.items()}
    outcome.notes = list(_notes(outcome.details["sources"]))
    return outcome


def _is_eligible(problem: Problem, recipe: Recipe) -> bool:
    """A source without problem types, such as GSM8K, is eligible as a whole."""
    if problem.type is None or not recipe.discover.variable_only:
        return True
    return problem.type.upper().endswith(_UNKNOWN_VARIABLE_TYPES)


def _sample_problems(work: Workspace) -> dict[str, dict[str, str]]:
    """For each source, its distinct eligible problems by key, up to `discover.max_problems`."""
    eligible: dict[str, dict[str, str]] = defaultdict(dict)
    for problem in work.read(_PROBLEMS, Problem):
        if _is_eligible(problem, work.recipe):
            eligible[problem.source].setdefault(problem_key(problem.question), problem.question)
    if cap := work.recipe.discover.max_problems:
        for source, questions in eligible.items():
            # Sorting by a seeded digest draws a sample that does not depend on the file's order.
            keys = sorted(questions, key=lambda key: digest(work.recipe.seed, key))[:cap]
            eligible[source] = {key: questions[key] for key in keys}
    return eligible


def _summarise(tally: Counter[str]) -> dict[str, Any]:
    classed = tally["application"] + tally["calculation"]
    counted = ("rows", "application", "calculation", "unlabelled", "kept")
    return {name: tally[name] for name in counted} | {
        "classed": classed,
        "application_share_of_classed": tally["application"] / classed if classed else None,
        "application_share_of_all": tally["application"] / tally["rows"] if classed else None,
    }


def _notes(sources: dict[str, dict[str, Any]]) -> Iterator[str]:
    for name, summary in sources.items():
        note = f"{name}: kept {summary['kept']} of {summary['rows']}"
        if summary["classed"]:
            note += (
                f"; application problems are {summary['application_share_of_classed']:.0%} "
                f"of the {summary['classed']} classed "
                f"and {summary['application_share_of_all']:.0%} of all"
            )
        yield note


def _misread_a_solution(work: Workspace) -> bool:
    verdicts: Iterator[dict[str, Any]] = read_records(work.out / "verdicts.jsonl", dict)
    return any(
        (verdict["dropped"] is None) == (final_number(problem.solution) is None)
        for problem, verdict in zip(work.read(_PROBLEMS, Problem), verdicts, strict=True)
        if verdict["dropped"] in (None, "answer_not_a_number")
    )


def _job_size(recipe: Recipe) -> JobSizeName:
    runs_a_model = recipe.classes_problems and recipe.discover.classifier == "local"
    return "discover" if runs_a_model else "data"


STAGE = Stage(
    name="discover",
    summary="Pick the maths problems to train on.",
    version=2,
    kept_versions=(1,),
    was_wrong=_misread_a_solution,
    reads=lambda _: [_PROBLEMS],
    settings=_settings,
    run=_run,
    check=lambda recipe: recipe.classes_problems and open_classifier(recipe),
    resumable=True,
    job_size=_job_size,
)
