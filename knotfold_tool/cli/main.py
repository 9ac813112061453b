"""The ``knotfold-tool`` command. Each subcommand is the ``command`` of its own module, imported on use."""

import errno
import gc
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from types import FrameType
from typing import NoReturn

import click

from knotfold_tool import __version__
from knotfold_tool.cli.messages import PROGRAM, MessagePrinter
from knotfold_tool.core.errors import InputError

COMMANDS = {
    "predict": "Fold RNA sequences, pseudoknots included.",
    "consensus": "Fold homologous RNAs together, aligned or not.",
    "sample": "Sample alternative structures, pseudoknots included.",
    "variants": "Measure how sequence variants change the structure.",
    "decode": "Find the best structure for any predictor's pair probabilities.",
    "convert": "Convert between structure formats.",
    "evaluate": "Score predicted structures against known ones.",
    "annotate": "List stems, loops and pseudoknots.",
    "draw": "Draw 2D layouts, arc diagrams and dot plots.",
    "train": "Train a model on a table of structures.",
    "export": "Turn a trained model into an ONNX file.",
    "warmup": "Compile the numerical code ahead of the first run.",
}

EXIT_INVALID_DATA, EXIT_INVALID_USAGE, EXIT_OUT_OF_MEMORY = 1, 2, 3
EXIT_INTERRUPTED, EXIT_BROKEN_PIPE = 130, 141


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"knotfold_tool.cli.commands.{cmd_name}").command
        if printer := ctx.find_object(MessagePrinter):
            printer.register_options(command)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(
    cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(__version__, message="%(version)s")
def group() -> None:
    """Predict, convert, evaluate and draw RNA secondary structures, pseudoknots included."""


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command line and return its exit status. An expected failure is printed as one line."""
    arguments, printer = list(sys.argv[1:] if argv is None else argv), MessagePrinter()
    try:
        with printer.capture_messages(), group.make_context(PROGRAM, arguments, obj=printer) as context:
            group.invoke(context)
        sys.stdout.flush()
        return 0
    except click.exceptions.Exit as exit_request:
        return exit_request.exit_code
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return EXIT_INVALID_USAGE
    except BrokenPipeError:
        return EXIT_BROKEN_PIPE
    except (KeyboardInterrupt, click.Abort):
        return EXIT_INTERRUPTED
    except (click.ClickException, InputError, OSError, MemoryError) as error:
        message, status = _describe_error(error)
        printer.print_message(message, "error: ")
        return status


def run() -> NoReturn:
    """Run the console script."""
    for name in ("SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _exit_on_signal)
    sys.unraisablehook = _repeat_discarded_exit
    # Imports create many long-lived objects. Garbage collection during the imports and again at exit would
    # take a third of a short run, so the first collection is deferred and the last is skipped.
    default_threshold = gc.get_threshold()
    gc.set_threshold(200_000)
    gc.callbacks.append(lambda phase, info: gc.set_threshold(*default_threshold))
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy would start an idle thread for every core.
    status = main()
    gc.freeze()
    try:
        sys.stdout.flush()
    except OSError:
        # The interpreter flushes again at exit, and would report the same failure twice.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)


def _describe_error(error: Exception) -> tuple[str, int]:
    """Return the message and the exit status of an expected failure."""
    if isinstance(error, click.UsageError):
        command = error.ctx.command_path if error.ctx else PROGRAM
        return f"{error.format_message()} (see '{command} --help')", EXIT_INVALID_USAGE
    if isinstance(error, click.ClickException):
        return error.format_message(), error.exit_code
    if isinstance(error, MemoryError) or (isinstance(error, OSError) and error.errno == errno.ENOMEM):
        return "out of memory", EXIT_OUT_OF_MEMORY  # Workflow engines retry on this line or this status.
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror, EXIT_INVALID_DATA
    return str(error), EXIT_INVALID_DATA


def _exit_on_signal(number: int, frame: FrameType | None) -> NoReturn:
    """Exit by an exception, so that unfinished outputs are removed."""
    sys.exit(128 + number)


def _repeat_discarded_exit(unraisable: "sys.UnraisableHookArgs") -> None:
    """Raise an exit again that a signal raised inside a finalizer, where the interpreter discards it."""
    error = unraisable.exc_value
    if not isinstance(error, SystemExit | KeyboardInterrupt) or not hasattr(signal, "setitimer"):
        sys.__unraisablehook__(unraisable)
        return

    def raise_error(number: int, frame: FrameType | None) -> NoReturn:
        raise error

    signal.signal(signal.SIGALRM, raise_error)
    signal.setitimer(signal.ITIMER_REAL, 0.05)
