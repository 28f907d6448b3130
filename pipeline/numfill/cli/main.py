"""The `numfill` command. Commands import what they need when called, so `--help` is quick."""

import io
import logging
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from numfill import __version__
from numfill.cli import (
    batch_commands,
    cluster_commands,
    experiment_commands,
    file_commands,
    headline_commands,
    qnli_commands,
    recipe_commands,
)
from numfill.cli.help_layout import PlainCommand, SectionedGroup
from numfill.corpora.formats.pipes import delete_copies
from numfill.errors import (
    FULL_DISK_ADVICE,
    PAUSED_EXIT,
    HandedOver,
    NumfillError,
    Paused,
    is_full_disk,
    root_cause,
)
from numfill.extras import require_whole_numfill
from numfill.process_setup import claim_process
from numfill.progress import bars_hidden
from numfill.stages.pipeline import STAGES
from numfill.storage.atomic import abandon_drafts

_BAD_INPUT_EXIT = 2
_FULL_DISK_EXIT = 1
_INTERRUPTED_EXIT = 130  # Typer turns Ctrl-C into this exit code.
_RESUMABLE = {"run", "fetch", "sweep", "ablate", *STAGES}

# The sections of `--help`, in order. A command is named after its function, and the function's
# docstring is its help. There, a line of just `\b` keeps the lines after it from being rewrapped.
_SECTIONS: dict[str, list[Callable[..., None]]] = {
    "Main commands": [
        recipe_commands.run,
        headline_commands.predict,
        headline_commands.check,
        headline_commands.serve,
        recipe_commands.status,
        recipe_commands.show,
        recipe_commands.fetch,
    ],
    "Data and scores": [
        file_commands.read,
        file_commands.score,
    ],
    "Experiments": [
        batch_commands.sweep,
        batch_commands.ablate,
        experiment_commands.runs,
        experiment_commands.compare,
        experiment_commands.ensemble,
        experiment_commands.export,
    ],
    "Large models and clusters": [
        cluster_commands.doctor,
        cluster_commands.plan,
        cluster_commands.slurm,
        cluster_commands.convert,
    ],
}


def _show_version(requested: bool) -> None:
    if requested:
        print(__version__)
        raise typer.Exit


def _global_options(
    context: typer.Context,
    _version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version)
    ] = False,
) -> None:
    """Fill the blanked number in a news headline, or check a headline's numbers.

    `predict`, `check` and `serve` work at once. `numfill COMMAND --help` has examples.
    """
    if context.invoked_subcommand not in ("predict", "check", "serve"):
        require_whole_numfill(f"`numfill {context.invoked_subcommand}`")


def build_app() -> typer.Typer:
    app = typer.Typer(
        cls=SectionedGroup,
        rich_markup_mode=None,
        no_args_is_help=True,
        add_completion=False,
        # Pretty tracebacks can print local variables, and one of them may hold an API key.
        pretty_exceptions_enable=False,
    )
    app.callback()(_global_options)
    for title, commands in _SECTIONS.items():
        for command in commands:
            app.command(cls=PlainCommand, rich_help_panel=title)(command)
    for name, stage in STAGES.items():
        title = "Single stages (each also runs any that it needs)"
        app.command(name, cls=PlainCommand, rich_help_panel=title)(
            recipe_commands.stage_command(stage)
        )
    app.add_typer(_build_qnli_app(), name="qnli", rich_help_panel="Quantitative inference")
    return app


def _build_qnli_app() -> typer.Typer:
    app = typer.Typer(
        cls=SectionedGroup,
        no_args_is_help=True,
        help="Decide whether one statement with numbers entails another.",
    )
    for command in (qnli_commands.train, qnli_commands.predict, qnli_commands.search):
        app.command(cls=PlainCommand)(command)
    return app


def main() -> None:
    claim_process()
    for stop_signal in signal.Signals:
        # A signal that the caller ignores, as `nohup` does SIGHUP, stays ignored.
        is_default = signal.getsignal(stop_signal) == signal.SIG_DFL
        if is_default and stop_signal.name in ("SIGTERM", "SIGHUP"):
            signal.signal(stop_signal, _clean_up_and_die)
    # A notebook exports its own backend, and matplotlib fails to import if that is not installed
    # here. Our charts are SVG, and need none.
    os.environ.pop("MPLBACKEND", None)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    log = logging.getLogger("numfill")
    log.handlers = [_StderrHandler()]
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        build_app()(prog_name="numfill")
    except SystemExit as stop:
        if stop.code == _INTERRUPTED_EXIT and _is_resumable():
            log.error("numfill: interrupted. Finished work is kept: the same command continues it.")
        elif stop.code == _INTERRUPTED_EXIT:
            log.error("numfill: interrupted. The same command starts again from the beginning.")
        raise
    except HandedOver as handover:
        log.info("%s", handover)
        sys.exit(0)
    except Paused as pause:
        log.info("%s", pause)
        sys.exit(PAUSED_EXIT)
    except Exception as error:
        if is_full_disk(error):
            advice = (
                FULL_DISK_ADVICE
                if _is_resumable()
                else "the disk is full. Free some space, and run it again."
            )
            log.error("numfill: %s (%s)", advice, root_cause(error))
            sys.exit(_FULL_DISK_EXIT)
        if isinstance(error, NumfillError | OSError):
            log.error("numfill: %s", error)
        elif not _undecodable_inputs():
            raise
        for name in _undecodable_inputs():
            log.error("numfill: %s is not UTF-8. Convert it, as with iconv, or rename it.", name)
        sys.exit(_BAD_INPUT_EXIT)
    finally:
        delete_copies()


def _clean_up_and_die(number: int, _frame: object) -> None:
    """The process still dies of the signal, and at once, as Slurm and shells expect."""
    abandon_drafts()
    delete_copies()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)


def _is_resumable() -> bool:
    command = sys.argv[1:3]
    return command == ["qnli", "search"] or any(name in _RESUMABLE for name in command[:1])


def _undecodable_inputs() -> list[str]:
    """Python keeps such bytes as lone surrogates. They can name a file, but fail as text."""
    inputs = {f"argument {number}": text for number, text in enumerate(sys.argv[1:], start=1)}
    with suppress(OSError):
        inputs["the working directory's path"] = str(Path.cwd())
    return [
        f"{name}, {os.fsencode(text)!r:.80},"
        for name, text in inputs.items()
        if any("\udc80" <= character <= "\udcff" for character in text)
    ]


class _StderrHandler(logging.Handler):
    """Writes each line to standard error, above any progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        with bars_hidden():
            print(self.format(record), file=sys.stderr, flush=True)
