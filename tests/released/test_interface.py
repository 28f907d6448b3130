"""What users' programs and stored models rely on. See the rules in docs/architecture.md."""

import dataclasses
import inspect
import json
import zlib

import typer

from numfill import filler
from numfill.cli.main import build_app
from numfill.qnli.quantity.solver import WordProblem
from numfill.qnli.quantity.statements import Statement
from numfill.qnli.settings import QnliRecipe
from numfill.runs.validating import recipe_keys
from numfill.slurm.site import Site
from support.files import ROOT


def commands_and_flags(command, name):
    yield name
    for parameter in command.params:
        yield from (f"{name} {flag}" for flag in parameter.opts if flag.startswith("--"))
    for inner_name, inner in getattr(command, "commands", {}).items():
        yield from commands_and_flags(inner, f"{name} {inner_name}")


def public_names():
    yield from commands_and_flags(typer.main.get_command(build_app()), "numfill")
    yield from recipe_keys(prefix="recipe ")
    yield from recipe_keys(QnliRecipe, "qnli ")
    yield from recipe_keys(Site, "site ")
    for kind in (filler.Evidence, filler.Filled, filler.Verdict):
        yield from (f"{kind.__name__}.{field.name}" for field in dataclasses.fields(kind))
    for name, method in inspect.getmembers(filler.Filler, inspect.isfunction):
        if name == "__init__" or not name.startswith("_"):
            parameters = list(inspect.signature(method).parameters.values())
            required = sum(parameter.default is parameter.empty for parameter in parameters)
            # A call may leave out the parameters that have defaults.
            for count in range(required, len(parameters) + 1):
                yield f"Filler.{name}({', '.join(each.name for each in parameters[:count])})"


def test_no_released_name_is_gone():
    released = json.loads((ROOT / "tests/released/names.json").read_text(encoding="utf-8"))
    assert set(released) - set(public_names()) == set()


def test_a_stored_solver_still_gets_the_features_of_format_1():
    premise = "Ann had 12 pears, found 6 more and gave Bo 3 pears. Each bag holds 5."
    puzzle = WordProblem.of(Statement(premise), Statement("Ann now has 15 pears left in total."))
    assert zlib.crc32(json.dumps(puzzle.features, sort_keys=True).encode()) == 2075222633
