"""`--help` reads well, and its examples work."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
import typer

from numfill.cli.main import build_app
from numfill.corpora.public import NATURAL_PAIR_SETS
from support.files import save
from support.pairs import stress_pairs, word_problems


def commands_under(group, words=()):
    """Each command that is not a group, as the words that follow `numfill`."""
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands_under(command, (*words, name))
        else:
            yield [*words, name]


COMMANDS = list(commands_under(typer.main.get_command(build_app())))


def examples_in(help_text):
    """The arguments of each line that starts with `numfill`, split as a shell would split them."""
    lines = help_text.replace("\\\n", " ").splitlines()
    return [shlex.split(line)[1:] for line in lines if line.startswith("    numfill ")]


def test_the_main_commands_come_first_and_every_command_is_listed(numfill):
    text = numfill("--help").out
    listed = re.findall(r"^  ([a-z]+)  +\S", text, re.M)
    assert re.findall(r"^(\S.*):$", text, re.M)[0] == "Main commands"
    assert listed[:3] == ["run", "predict", "check"]
    assert set(listed) == {words[0] for words in COMMANDS}


def test_no_help_shows_a_python_type_or_doubled_brackets(numfill):
    for words in [[], ["qnli"], *COMMANDS]:
        text = numfill(*words, "--help").out
        assert not re.search(r"<\w.*>|\[\[|\]\]|[{}]|None|\x08", text), text
    assert "numfill run [OPTIONS] RECIPE [KEY=VALUE ...]\n" in numfill("run", "--help").out


def test_every_command_has_an_example_of_itself(numfill):
    for words in COMMANDS:
        examples = examples_in(numfill(*words, "--help").out)
        assert words in [example[: len(words)] for example in examples], words


@pytest.mark.slow
def test_every_headline_example_runs(numfill, quick, shared, builtin_cache):
    """They run in the order of `--help`, in one folder, and the demo on a tiny model."""
    shutil.copytree(shared / "qwen1/tiny", "Qwen/Qwen-7B-Chat")
    for words in COMMANDS:
        if words[0] not in ("qnli", "serve"):  # `serve` never ends, and has tests of its own.
            for example in examples_in(numfill(*words, "--help").out):
                tiny_settings = quick[1:] if example[1:2] == ["demo"] else []
                assert numfill(*example, *tiny_settings).out, example


@pytest.mark.slow
def test_every_qnli_example_runs(numfill, builtin_cache):
    """Small files stand in for those that `numfill fetch qnli` downloads."""
    Path("data/qnli").mkdir(parents=True)
    for seed, split in enumerate(["train", "dev", "test"]):
        save(f"data/qnli/stress_{split}.json", stress_pairs(8, seed))
    for index, name in enumerate(NATURAL_PAIR_SETS):
        save(f"data/qnli/{name}.json", word_problems(12)[8 * index : 8 * index + 8])
    quick_settings = ["data.folds=2", "network.epochs=1", "search.workers=1"]
    for words in COMMANDS:
        if words[0] == "qnli":
            for example in examples_in(numfill(*words, "--help").out):
                settings = [] if words[1] == "predict" else quick_settings
                assert numfill(*example, *settings).out, example
