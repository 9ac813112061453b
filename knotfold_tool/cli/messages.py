"""Errors, warnings and notes on standard error."""

import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from knotfold_tool.core.errors import InputWarning

PROGRAM = "knotfold-tool"

_QUOTED_TEXT_OR_PARAMETER = re.compile(r"(?<![\w`])'[^']*'|`(?P<name>\w+)(?:=(?P<value>[^`]+))?`")


class MessagePrinter(logging.Handler):
    """Prints each message as one line, with option flags in place of the library's parameter names.

    `` `max_length` `` becomes ``--max-length``, `` `pairs="any"` `` becomes ``--pairs any``, and
    `` `circular=True` `` becomes ``--circular``. Quoted text, which comes from the user, is unchanged.
    """

    def __init__(self) -> None:
        super().__init__()
        self._flags: dict[str, str] = {}

    def register_options(self, command: click.Command) -> None:
        """Map each option's Python name, and the name that its flag spells, to the flag."""
        for option in command.params:
            if isinstance(option, click.Option):
                flag = max(option.opts, key=len)
                self._flags[flag.lstrip("-").replace("-", "_")] = flag
                self._flags.setdefault(str(option.name), flag)

    @contextmanager
    def capture_messages(self) -> Iterator[None]:
        """Print the package's log records and every ``InputWarning`` while the block runs."""
        logger, show_other_warning = logging.getLogger("knotfold_tool"), warnings.showwarning

        def show_warning(message: Warning | str, category: type[Warning], *details: Any) -> None:
            if issubclass(category, InputWarning):
                logger.warning("%s", message)
            else:
                show_other_warning(message, category, *details)

        logger.addHandler(self)
        logger.setLevel(logging.INFO)
        try:
            with warnings.catch_warnings(action="always", category=InputWarning):
                warnings.showwarning = show_warning  # type: ignore[assignment]
                yield
        finally:
            logger.removeHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        self.print_message(record.getMessage(), "warning: " if record.levelno >= logging.WARNING else "")

    def print_message(self, message: str, prefix: str) -> None:
        line = " ".join(part.strip() for part in message.splitlines())
        click.echo(f"{PROGRAM}: {prefix}{_QUOTED_TEXT_OR_PARAMETER.sub(self._get_flag, line)}", err=True)

    def _get_flag(self, match: re.Match[str]) -> str:
        if (flag := self._flags.get(match["name"])) is None:
            return match[0]
        return flag if match["value"] in (None, "True") else flag + " " + match["value"].strip("\"'")


@contextmanager
def suppress_warnings() -> Iterator[None]:
    """Discard warnings while the block runs, because a second pass over the input will repeat them."""
    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(logging.NOTSET)
