"""Groups of options that several commands share. Each reaches the command under the library's name."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import reduce

import click

from knotfold_tool.core.errors import InputError

Callback = Callable[..., None]
Decorator = Callable[[Callback], Callback]


def combine_decorators(*decorators: Decorator) -> Decorator:
    """Return one decorator that is equivalent to `decorators` stacked from top to bottom."""
    return lambda callback: reduce(lambda inner, decorate: decorate(inner), reversed(decorators), callback)


@contextmanager
def convert_to_usage_errors() -> Iterator[None]:
    """Report an ``InputError`` from validating options as a usage error."""
    try:
        yield
    except InputError as error:
        raise click.UsageError(str(error)) from None
