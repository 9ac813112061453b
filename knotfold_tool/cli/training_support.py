"""What the train and export commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from knotfold_tool.core.errors import InputError

MODELS = ("hybrid", "knotfold", "transufold")
TABLE = click.Path(exists=True, dir_okay=False, path_type=Path)


@contextmanager
def require_training_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(f"{error.name} is missing: install knotfold-tool with its 'train' extra") from None
